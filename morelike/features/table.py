"""Turn a table's rows into numbers: learn what each column holds, and leave out those that only name a row."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from morelike.document import Document
from morelike.errors import InvalidInput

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
NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
PERSONAL_NAME = re.compile(r"(first|last|full|sur|user|given|family)?name|e?mail(address)?|(tele)?phone(number)?")
CODE_WORDS = frozenset({"id", "uuid", "guid", "key", "zip", "zipcode", "postcode"})

MAX_CATEGORIES = 50
# Even steps on the normal scale, so that a column's rare extremes stay apart.
KNOT_SHARES = ndtr(np.linspace(-4, 4, 81))


@dataclass(frozen=True)
class Quantity:
    """Numbers or dates, as normal scores of their rank: units, skew and outliers then do not matter."""

    name: str
    notation: Notation
    knots: np.ndarray
    normal_scores: np.ndarray
    has_gaps: bool

    @property
    def width(self) -> int:
        return 1 + self.has_gaps

    def encode(self, cells: Sequence[str]) -> np.ndarray:
        values = _read_all(cells, self.notation)
        gaps = np.isnan(values)
        scores = np.where(gaps, 0, np.interp(values, self.knots, self.normal_scores))
        return np.column_stack([scores, gaps])[:, : self.width]


@dataclass(frozen=True)
class Categories:
    """A 0 or 1 for each common value, of which a cell may list several. The value "" is a gap."""

    name: str
    values: list[str]

    @property
    def width(self) -> int:
        return len(self.values)

    def encode(self, cells: Sequence[str]) -> np.ndarray:
        position = {value: column for column, value in enumerate(self.values)}
        encoded = np.zeros((len(cells), self.width), np.float32)
        for row, cell in enumerate(cells):
            encoded[row, [position[value] for value in _listed(cell) if value in position]] = 1
        return encoded


@dataclass(frozen=True)
class Columns:
    used: list[Quantity | Categories]
    ignored: list[str]

    @property
    def sources(self) -> list[str]:
        """The user's column behind each encoded column."""
        return [column.name for column in self.used for _ in range(column.width)]

    def encode(self, documents: Sequence[Document]) -> np.ndarray:
        """Float32 rows without NaN, on scales that suit Euclidean distance."""
        table = _Table(documents)
        parts = []
        for column in self.used:
            distinct: dict[str, int] = {}
            rows = [distinct.setdefault(cell, len(distinct)) for cell in table.cells(column.name)]
            parts.append(column.encode(list(distinct))[rows])
        return np.hstack(parts, dtype=np.float32)

    def filled_in(self, examples: Sequence[Document]) -> np.ndarray:
        """Which encoded columns the examples have. Any other would tell the files apart, and not the rows."""
        table = _Table(examples)
        filled = [not GAPS.issuperset(table.cells(column.name)) for column in self.used]
        if not any(filled):
            raise InvalidInput(
                "no_shared_columns",
                f"The examples have none of the corpus's columns ({', '.join(column.name for column in self.used)}). "
                "Give both tables the same headers.",
            )
        return np.repeat(filled, [column.width for column in self.used])


def learn_columns(sample: Sequence[Document]) -> Columns:
    """What each column holds, from a random sample of the corpus."""
    table = _Table(sample)
    learned = {name: _learn(name, table.cells(name)) for name, *_ in table.spellings.values()}
    used = [column for column in learned.values() if column]
    if not used:
        raise InvalidInput(
            "no_usable_columns",
            f"The corpus has nothing to learn from: each of its columns ({', '.join(learned) or 'none'}) "
            "only identifies a row, or is the same in every row.",
        )
    return Columns(used, [name for name, column in learned.items() if not column])


class _Table:
    """Cells as lower-case text, so that a value counts the same from CSV, JSON or a spreadsheet."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.rows = [document.fields for document in documents]
        self.spellings: dict[str, list[str]] = {}
        for name in sorted(set().union(*self.rows)):
            self.spellings.setdefault(_fold(name), []).append(name)

    def cells(self, name: str) -> list[str]:
        values = [row.get(name) for row in self.rows]
        for other in self.spellings.get(_fold(name), []):
            if other != name:
                values = [row.get(other) if v is None else v for row, v in zip(self.rows, values, strict=True)]
        return ["" if value is None else str(value).strip().lower() for value in values]


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _learn(name: str, cells: list[str]) -> Quantity | Categories | None:
    filled = [cell for cell in cells if cell not in GAPS]
    distinct = len(set(filled))
    # A `phone` column with few values says whether someone has one.
    if not filled or (PERSONAL_NAME.fullmatch(_fold(name)) and distinct > 12):
        return None
    if CODE_WORDS.isdisjoint(word.lower() for word in NAME_WORD.findall(name)[-1:]):
        probe = filled[:: 1 + len(filled) // 1000]
        notation = max(OTHER_NOTATION, key=lambda each: sum(not math.isnan(_read(cell, each)) for cell in probe))
        if np.isfinite(_read_all(probe, notation)).mean() >= 0.8:
            return _learn_quantity(name, cells, notation)
    return _learn_categories(name, cells) if distinct < 0.9 * len(filled) else None


def _learn_quantity(name: str, cells: list[str], notation: Notation) -> Quantity | None:
    values = _read_all(cells, notation)
    known = np.sort(values[~np.isnan(values)])
    has_gaps = len(known) < len(values)
    if (known[0] == known[-1] and not has_gaps) or (notation not in DATE_NOTATIONS and _are_serial_numbers(known)):
        return None
    knots = np.unique(np.quantile(known, KNOT_SHARES, method="nearest"))
    mid_ranks = (known.searchsorted(knots, "left") + known.searchsorted(knots, "right")) / 2
    return Quantity(name, notation, knots, ndtri(mid_ranks / len(known)), has_gaps)


def _are_serial_numbers(ordered: np.ndarray) -> bool:
    """Whole numbers that repeat far less than measurements this dense would, or as long as phone numbers."""
    count = len(ordered)
    repeats = count - len(np.unique(ordered))
    if count < 10 or (ordered % 1).any() or repeats > count / 10:
        return False
    spread = 2 * (ordered[3 * count // 4] - ordered[count // 4])
    expected_repeats = count + spread * math.expm1(-count / spread)
    return bool(expected_repeats > 5 + 3 * repeats or ordered[count // 20] >= 1e8)


def _learn_categories(name: str, cells: list[str]) -> Categories | None:
    counts = Counter(value for cell in cells for value in _listed(cell))
    fewest = max(2, len(cells) // 1000)
    common = [value for value, count in counts.most_common(MAX_CATEGORIES) if fewest <= count < len(cells)]
    return Categories(name, common) if any(common) else None


def _listed(cell: str) -> list[str]:
    if cell in GAPS:
        return [""]
    values = (part.strip(" []'\"").removesuffix(".0") for part in LIST_SEPARATOR.split(cell))
    return list(dict.fromkeys(filter(None, values)))


def _read_all(cells: Sequence[str], notation: Notation) -> np.ndarray:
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
