"""What a model can honestly say about its own results."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Interval:
    """An estimate with its 90% confidence interval."""

    value: float
    low: float
    high: float | None


@dataclass(frozen=True)
class Estimates:
    """The quality of a cut. A part that the data cannot support is None."""

    recall: Interval | None
    precision: Interval | None
    relevant_count: Interval | None
    basis: Literal["examples", "audit"]
