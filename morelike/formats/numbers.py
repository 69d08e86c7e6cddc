"""Read the cells of `kind=table` as numbers, so that the same rows from CSV, a workbook and JSON agree."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

Mark = Literal[".", ","]

# Longer runs of digits are identifiers, and so is anything with a leading zero.
MAX_DIGITS = 15
GROUPING = " \u00a0\u202f'’"
CURRENCY = r"(?:[$€£¥][ \u00a0]?)?"
SIGNS = str.maketrans({"−": "-", "(": "-"})
NARROW = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")
NEVER_VALUES = frozenset({"", "nan", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"})
# Among categories these may be meant: NA is Namibia.
GAPS_AMONG_NUMBERS = frozenset({"na", "n/a", "n.a.", "null", "none", "-", "–", "—", "?", ".", "inf", "-inf"})
TRUTH = {"true": True, "false": False}
MAX_REMEMBERED = 2_000


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{GROUPING}]\d{{3}}){{1,4}}"
    return re.compile(
        rf"{CURRENCY}(?P<sign>[-+−]|\((?=.*\)$))?{CURRENCY}(?=[{decimal}]?\d)"
        rf"(?P<whole>0|[1-9]\d{{0,{MAX_DIGITS - 1}}}|{grouped})?(?:[{decimal}](?P<fraction>\d{{1,40}}))?"
        r"(?P<exponent>[eE][-+]\d{1,3}|(?<=[.,]\d)[eE]\d{1,2})?[ \u00a0\u202f]?(?P<unit>[%$€£])?(?(sign)\)?)",
        re.ASCII,
    )


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}


def parse_number(cell: str, mark: Mark) -> int | float | None:
    found = NUMBER[mark].fullmatch(cell)
    if not found:
        return None
    sign, whole, fraction, exponent, unit = found.groups("")
    digits = "".join(filter(str.isdigit, whole))
    number = Decimal(f"{sign.translate(SIGNS)}{digits or 0}.{fraction or 0}{exponent}")
    return _plain(float(number / 100 if unit == "%" else number))


def decimal_mark(cells: Iterable[str]) -> Mark | None:
    """The mark under which more of the cells are numbers; None when they do not tell."""
    lead = sum(
        bool(NUMBER[","].fullmatch(cell)) - bool(NUMBER["."].fullmatch(cell))
        for cell in cells
        if "," in cell or "." in cell
    )
    return "," if lead > 0 else "." if lead < 0 else None


class Column(dict[str, Any]):
    """Gives the value of each cell of one column, None for a gap. Most columns repeat a few cells."""

    def __init__(self, sample: Iterable[str], mark: Mark) -> None:
        self.mark = mark
        filled = [cell for cell in sample if cell.lower() not in NEVER_VALUES | GAPS_AMONG_NUMBERS]
        is_numeric = 2 * sum(bool(NUMBER[mark].fullmatch(cell)) for cell in filled) >= len(filled)
        self.gaps = NEVER_VALUES | GAPS_AMONG_NUMBERS if is_numeric else NEVER_VALUES

    def __missing__(self, cell: str) -> Any:
        value: Any = parse_number(_usual_form(cell), self.mark)
        if value is None and cell.lower() not in self.gaps:
            value = TRUTH.get(cell.lower(), cell)
        if len(self) < MAX_REMEMBERED:
            self[cell] = value
        return value


def _usual_form(cell: str) -> str:
    """Accounting systems put the minus last, and East Asian keyboards type wide digits."""
    cell = cell if cell.isascii() else cell.translate(NARROW)
    return f"-{cell[:-1]}" if cell.endswith("-") else cell


def row_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Without the gaps, and with 3.0 as 3."""
    plain = ((name, _plain(value) if isinstance(value, float) else value) for name, value in fields.items())
    return {name: value for name, value in plain if value is not None and value != ""}


def _plain(number: float) -> int | float | None:
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
