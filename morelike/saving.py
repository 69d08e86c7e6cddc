"""Save dataclasses as JSON and raw arrays, and map them back. Never pickle: stored bytes cannot run code.

A file is the magic, the length of the header, the JSON header, then each array at an aligned offset.
"""

import dataclasses
import importlib
import mmap
import struct
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
import orjson
from scipy import sparse

from morelike.errors import NewerFormat

FORMAT_VERSION = 1
MAGIC = b"morelike"
PREFIX = struct.Struct("<8sQ")
ALIGNMENT = 64

T = TypeVar("T")
FoundArrays = dict[object, tuple[int, np.ndarray]]


def dump(value: object) -> Iterator[memoryview]:
    """The saved form in pieces, without copying the arrays."""
    found: FoundArrays = {}
    tree = _encode(value, found)
    arrays = [np.asarray(array, order="C") for _, array in found.values()]
    layout = [(array.dtype.str, array.shape) for array in arrays]
    header = orjson.dumps({"version": FORMAT_VERSION, "value": tree, "arrays": layout})
    pieces = [array.reshape(-1).view(np.uint8).data for array in arrays]
    for piece in (memoryview(PREFIX.pack(MAGIC, len(header)) + header), *pieces):
        yield piece
        yield memoryview(bytes(-len(piece) % ALIGNMENT))


def parse(buffer: bytes | mmap.mmap, expected: type[T]) -> T:
    """The saved value. Its arrays are read-only views of `buffer`."""
    magic, length = PREFIX.unpack_from(buffer)
    if magic != MAGIC:
        raise ValueError("These bytes were not saved by morelike.")
    offset = PREFIX.size + length
    header = orjson.loads(buffer[PREFIX.size : offset])
    if header["version"] > FORMAT_VERSION:
        raise NewerFormat(
            "newer_format",
            f"This {expected.__name__} has format {header['version']}, from a newer release of morelike; "
            f"this release reads up to format {FORMAT_VERSION}. Upgrade morelike.",
        )
    arrays = []
    for dtype, shape in header["arrays"]:
        offset += -offset % ALIGNMENT
        arrays.append(np.ndarray(shape, dtype, buffer, offset))
        offset += arrays[-1].nbytes
    value = _decode(header["value"], arrays)
    if not isinstance(value, expected):
        raise TypeError(f"Expected a saved {expected.__name__}, found {type(value).__name__}.")
    return value


def _encode(value: Any, arrays: FoundArrays) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            raise TypeError("Arrays of objects cannot be saved.")
        # Arrays that share their memory, as the indices of two matrices may, are saved once.
        place = (value.ctypes.data, value.dtype.str, value.shape, value.strides)
        return {"array": arrays.setdefault(place, (len(arrays), value))[0]}
    if isinstance(value, sparse.csr_array):
        return {"csr": _encode([value.data, value.indices, value.indptr], arrays), "shape": value.shape}
    if dataclasses.is_dataclass(value):
        fields = {field.name: _encode(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
        return {"class": f"{type(value).__module__}:{type(value).__name__}", "fields": fields}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, float | np.floating):
        return {"float": repr(float(value))}  # JSON has no infinity
    return value.item() if isinstance(value, np.generic) else value


def _decode(node: Any, arrays: list[np.ndarray]) -> Any:
    match node:
        case list():
            return [_decode(item, arrays) for item in node]
        case {"array": position}:
            return arrays[position]
        case {"float": text}:
            return float(text)
        case {"csr": parts, "shape": shape}:
            return sparse.csr_array(tuple(_decode(parts, arrays)), shape=tuple(shape))
        case {"dict": items}:
            return {key: _decode(item, arrays) for key, item in items.items()}
        case {"class": name, "fields": fields}:
            return _own_dataclass(name)(**{key: _decode(item, arrays) for key, item in fields.items()})
    return node


def _own_dataclass(name: str) -> type:
    module, _, attribute = name.partition(":")
    found = getattr(importlib.import_module(module), attribute) if module.startswith("morelike.") else None
    if not (isinstance(found, type) and dataclasses.is_dataclass(found) and found.__module__ == module):
        raise TypeError(f"{name} is not one of morelike's own dataclasses.")
    return found
