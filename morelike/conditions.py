"""Conditions on a document's fields, such as `year>=2020` or `folder=Recipes`."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from morelike.document import Document
from morelike.errors import InvalidInput

CONDITION = re.compile(r"^([^=!<>]+)(!=|<=|>=|=|<|>)([\s\S]*)$")
NUMBER = re.compile(r"[+-]?\d{1,15}(\.\d+)?(e[+-]?\d+)?")
ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def meeting(conditions: Iterable[str]) -> Callable[[Document], bool]:
    """A test that all the conditions hold, except that several `=` on one field are alternatives."""
    alternatives: dict[tuple[str, str, int], list[str]] = {}
    for place, condition in enumerate(conditions):
        if not (parts := CONDITION.match(condition)):
            message = f"{condition!r:.80} is not a condition. Write it like year>=2020 or folder=Recipes."
            raise InvalidInput("invalid_condition", message)
        name, sign, value = (part.strip() for part in parts.groups())
        alternatives.setdefault((name.casefold(), sign, 0 if sign == "=" else place), []).append(value)
    tests = [_field_test(name, sign, values) for (name, sign, _), values in alternatives.items()]

    def meets(document: Document) -> bool:
        values = {"id": document.id, "label": document.label, "url": document.url}
        values |= {name.casefold(): value for name, value in document.fields.items()}
        return all(test(values) for test in tests)

    return meets


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _field_test(name: str, sign: str, wanted: list[str]) -> Callable[[dict[str, Any]], bool]:
    bounds = [_comparable(value) for value in wanted]

    def holds(value: float | str, bound: float | str) -> bool:
        if sign in ORDERINGS:
            return value != "" and type(value) is type(bound) and ORDERINGS[sign](value, bound)
        return value == bound or (name == "folder" and f"/{bound}/" in f"/{value}/")

    def test(fields: dict[str, Any]) -> bool:
        found = fields.get(name)
        values = found if isinstance(found, list) else [found]
        return any(holds(_comparable(value), bound) for value in values for bound in bounds) != (sign == "!=")

    return test


def _comparable(value: object) -> float | str:
    """A number where it reads as one, so that "2020" from a CSV file equals 2020 from JSON."""
    text = "" if value is None else folded(str(value)).strip()
    return float(text) if NUMBER.fullmatch(text) else text
