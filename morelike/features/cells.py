"""A table's cells as text, and the numbers, dates and lists that they spell."""

import math
import re
from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np

from morelike.document import Document

Notation = Literal["decimal point", "decimal comma", "month first", "day first"]
DATE_NOTATIONS = ("month first", "day first")
OTHER_NOTATION: dict[Notation, Notation] = {
    "decimal point": "decimal comma",
    "decimal comma": "decimal point",
    "month first": "day first",
    "day first": "month first",
}

GAPS = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "[]"})
UNITS = re.compile(r"[\s$€£¥₹%'’]")
POINT_NUMBER = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:e[-+]?\d\d?)?")
SWAP_POINT_AND_COMMA = str.maketrans(".,", ",.")
DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[t ].*)?")
LIST_SEPARATOR = re.compile(r"[,;|]")


class Cells:
    """Lower-case text, so that a value counts the same from CSV, JSON or a spreadsheet.

    They are packed, because a whole corpus waits in this form until its columns have been learned.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        rows = [document.fields for document in documents]
        spellings: dict[str, list[str]] = {}
        for name in sorted(set().union(*rows)):
            spellings.setdefault(fold(name), []).append(name)
        self.names = [first for first, *_ in spellings.values()]
        self._columns, self._rows = {}, len(rows)
        for folded, (first, *others) in spellings.items():
            values = [row.get(first) for row in rows]
            for other in others:
                values = [row.get(other) if value is None else value for row, value in zip(rows, values, strict=True)]
            places: dict[str, int] = {}
            codes = [places.setdefault("" if value is None else str(value), len(places)) for value in values]
            distinct = np.array([text.strip().lower() for text in places], np.dtypes.StringDType())
            self._columns[folded] = distinct, np.array(codes, np.min_scalar_type(len(places)))

    def packed(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A column's texts, and each row's place among them."""
        return self._columns.get(fold(name)) or (np.array([""]), np.zeros(self._rows, np.uint8))

    def column(self, name: str) -> list[str]:
        distinct, codes = self.packed(name)
        return list(distinct[codes].tolist())


def fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def listed(cell: str) -> list[str]:
    if cell in GAPS:
        return [""]
    values = (part.strip(" []'\"").removesuffix(".0") for part in LIST_SEPARATOR.split(cell))
    return list(dict.fromkeys(filter(None, values)))


def likeliest_notation(cells: Sequence[str]) -> Notation:
    distinct = set(cells)
    return max(OTHER_NOTATION, key=lambda each: sum(not math.isnan(_read(cell, each)) for cell in distinct))


def read_all(cells: Sequence[str], notation: Notation) -> np.ndarray:
    """A cell that the column's notation cannot read may come from a file that has the other one."""
    values = {cell: _read(cell, notation) for cell in set(cells)}
    values |= {cell: _read(cell, OTHER_NOTATION[notation]) for cell, value in values.items() if math.isnan(value)}
    return np.array([values[cell] for cell in cells], float)


def _read(cell: str, notation: Notation) -> float:
    try:
        return _read_date(cell, notation) if notation in DATE_NOTATIONS else _read_number(cell, notation)
    except ValueError:
        return math.nan


def _read_number(cell: str, notation: Notation) -> float:
    text = UNITS.sub("", cell[:64])
    if notation == "decimal comma":
        text = text.translate(SWAP_POINT_AND_COMMA)
    return float(text.replace(",", "")) if POINT_NUMBER.fullmatch(text) else math.nan


def _read_date(cell: str, notation: Notation) -> float:
    if not (parts := DATE.fullmatch(cell)):
        return math.nan
    order = (1, 2, 3) if len(parts[1]) == 4 else (3, 2, 1) if notation == "day first" else (3, 1, 2)
    year, month, day = map(int, parts.group(*order))
    if year < 100:
        year += 2000 if year < 69 else 1900
    return date(year, month, day).toordinal()
