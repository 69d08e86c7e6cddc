"""Make a document storable, alike on every path: Postgres refuses NUL, lone surrogates and NaN."""

import math
import unicodedata
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import orjson

from morelike.document import Document
from morelike.errors import LimitExceeded
from morelike.limits import Limits

LIGATURES = {point: unicodedata.normalize("NFKC", chr(point)) for point in range(0xFB00, 0xFB07)}
LIGATURE_LEAD_BYTE = 0xEF
INT64 = range(-(2**63), 2**63)


def clean_document(document: Document, limits: Limits) -> Document:
    """Cleans in place. Raises `LimitExceeded` for a document that is too large."""
    document.id = clean_text(document.id).strip()
    document.title = clean_text(document.title)
    document.text = clean_text(document.text)
    size = len(document.title) + len(document.text)
    if document.url:
        document.url = clean_text(document.url)
        size += len(document.url)
    if document.label:
        document.label = clean_text(document.label)
        size += len(document.label)
    if document.fields:
        document.fields = _clean_value(document.fields, limits.max_nesting)
        size += len(orjson.dumps(document.fields).decode())
    if size > limits.max_document_chars:
        message = f"The document has {size:,} characters, more than max_document_chars ({limits.max_document_chars:,})."
        raise LimitExceeded("document_too_large", message)
    if len(document.id) > limits.max_id_chars:
        raise LimitExceeded("id_too_long", f"The id is longer than max_id_chars ({limits.max_id_chars}).")
    return document


def clean_text(text: str) -> str:
    if "\0" in text:
        text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    try:
        encoded = text.encode()
    except UnicodeEncodeError:
        return clean_text(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    return text.translate(LIGATURES) if LIGATURE_LEAD_BYTE in encoded else text


def one_line(text: str) -> str:
    return " ".join(text.split())


def as_text(value: object) -> str:
    """A scalar as a person would type it, so that 7 from JSON, 7.0 from a sheet and "7" from CSV agree."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return ""
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="replace")
    return str(value)


def _clean_value(value: Any, levels_left: int) -> Any:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, int):
        return value if value in INT64 else str(value)
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if not isinstance(value, dict | list | tuple):
        return None if value is None else clean_text(as_text(value))
    if not levels_left:
        raise LimitExceeded("too_deep", "The fields are nested deeper than max_nesting.")
    if isinstance(value, dict):
        return {clean_text(str(key)): _clean_value(item, levels_left - 1) for key, item in value.items()}
    return [_clean_value(item, levels_left - 1) for item in value]
