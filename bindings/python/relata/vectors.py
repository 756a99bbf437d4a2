"""The vectors that an HFMRE model makes of sentences."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ._library import CData, batch_error, error_of, ffi, fill, lib, read_error
from .errors import RelataError


@dataclass(frozen=True, slots=True)
class SentenceVector:
    """An instance as a model sees it."""

    values: "array[float]"
    """32-bit floats. `numpy.asarray` takes them without a copy."""
    key: int
    """A hash of the tokens, which decides ties in a bag's tree."""
    truncated: bool
    """Whether the text was cut to fit the model's window."""


def read_vectors(handle: CData, faults: Mapping[int, RelataError]) -> list[SentenceVector]:
    view = fill(lib.relata_vectors_view, handle)
    failures = {
        item: faults.get(item) or read_error(lib.relata_vectors_error(handle, item))
        for item in range(view.count)
        if view.statuses[item]
    }
    if failures:
        raise batch_error(failures, view.count, "")
    rows = read_rows(view.values, view.count, view.width)
    return [SentenceVector(row, view.keys[at], view.truncated[at]) for at, row in enumerate(rows)]


def read_rows(floats: CData, count: int, width: int) -> list["array[float]"]:
    size = width * ffi.sizeof("float")
    return [array("f", ffi.buffer(floats + at * width, size)[:]) for at in range(count)]


def pack_vectors(vectors: Sequence[SentenceVector], width: int) -> CData:
    """End to end. The library takes their width on trust."""
    floats = array("f")
    for vector in vectors:
        if width and len(vector.values) != width:
            message = f"a vector has {len(vector.values)} floats, and this model's have {width}"
            raise error_of(lib.RELATA_STATUS_INVALID_INPUT, message)
        floats.extend(vector.values)
    return ffi.from_buffer("float[]", floats)
