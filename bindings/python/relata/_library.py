"""The loaded C library, and its conventions for errors, results and text."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import errors
from ._ffi import ffi as ffi  # noqa: PLC0414

CData: TypeAlias = Any
"""A pointer, array or struct of cffi."""

StrPath: TypeAlias = str | os.PathLike[str]

NATIVE = Path(__file__).with_name("_native")
"""The library, the command and the ready model, laid out as `make install` does."""

try:
    lib = ffi.dlopen(str(NATIVE / "lib/librelata.so.1"))
except OSError as cause:
    # The system's loader names a symbol version such as this only if it cannot find it.
    if version := re.search(r"GLIBC_[\d.]+", str(cause)):
        advice = "use a newer system, or build relata on one that is as old as this"
        message = f"this system's glibc is too old, and lacks {version[0]}; {advice}"
        raise ImportError(message) from cause
    raise

_ERRORS: dict[int, type[errors.RelataError]] = {
    lib.RELATA_STATUS_INVALID_ARGUMENT: errors.InvalidArgumentError,
    lib.RELATA_STATUS_INVALID_INPUT: errors.InvalidInputError,
    lib.RELATA_STATUS_IO: errors.StorageError,
    lib.RELATA_STATUS_DAMAGED: errors.DamagedError,
    lib.RELATA_STATUS_UNSUPPORTED: errors.UnsupportedError,
    lib.RELATA_STATUS_LIMIT: errors.LimitError,
    lib.RELATA_STATUS_DEVICE: errors.DeviceError,
    lib.RELATA_STATUS_OUT_OF_MEMORY: errors.OutOfMemoryError,
    lib.RELATA_STATUS_NUMERIC: errors.NumericError,
    lib.RELATA_STATUS_CANCELLED: errors.CancelledError,
    lib.RELATA_STATUS_NOT_FOUND: errors.NotFoundError,
    lib.RELATA_STATUS_BUSY: errors.BusyError,
    lib.RELATA_STATUS_READ_ONLY: errors.ReadOnlyError,
}

# The library tells a missing file from other faults by its message alone.
_MISSING = re.compile(r"\(os error 2\)|no such (file|folder)")

ENGINE_KINDS = {lib.RELATA_ENGINE_KIND_INDEX: "index", lib.RELATA_ENGINE_KIND_MODEL: "model"}


def error_of(status: int, message: str) -> errors.RelataError:
    is_missing = status == lib.RELATA_STATUS_IO and _MISSING.search(message)
    kind = errors.MissingFileError if is_missing else _ERRORS.get(status, errors.RelataError)
    error = kind(message)
    error.status = status
    return error


def read_error(error: CData) -> errors.RelataError:
    return error_of(lib.relata_error_status(error), read_message(lib.relata_error_message(error)))


def batch_error(
    failures: Mapping[int, errors.RelataError], count: int, others: str
) -> errors.RelataError:
    """One exception for the failed items of a batch, of the first one's class."""
    position, first = next(iter(failures.items()))
    summary = f"item {position}: {first} ({len(failures)} of {count} failed{others})"
    error = error_of(first.status, str(first) if count == 1 else summary)
    error.failures = failures
    return error


def call(function: CData, *arguments: object) -> None:
    """Calls a function that ends with `error`, and raises that. cffi releases the GIL."""
    error = ffi.new("RelataError **")
    if function(*arguments, error):
        raise read_error(ffi.gc(error[0], lib.relata_error_free))


def make(free: CData, function: CData, *arguments: object) -> CData:
    """Calls a function that ends with `out` and `error`. The result is freed with its last user."""
    out = ffi.new(ffi.typeof(function).args[-2])
    call(function, *arguments, out)
    return ffi.gc(out[0], free)


def fill(function: CData, *arguments: object) -> CData:
    """Calls a function that fills a struct which starts with `size`."""
    pointer = ffi.typeof(function).args[-2]
    out = ffi.new(pointer, [ffi.sizeof(pointer.item)])
    call(function, *arguments, out)
    return out


def default_options(init: Callable[[CData, int], int]) -> CData:
    pointer = ffi.typeof(init).args[0]
    options = ffi.new(pointer)
    init(options, ffi.sizeof(pointer.item))
    return options


_unpack: Callable[[CData, int], bytes] = ffi.unpack


def read_text(text: CData) -> str:
    length = text.length
    return _unpack(text.data, length).decode() if length else ""


def read_texts(texts: CData, count: int) -> list[str]:
    return [read_text(texts[at]) for at in range(count)]


def read_message(message: CData) -> str:
    return str(ffi.string(message), "utf-8", "replace")


def path_arguments(path: StrPath) -> tuple[bytes, int]:
    encoded = os.fsencode(path)
    return encoded, len(encoded)


Spans: TypeAlias = list[tuple[int, int]]
_BYTES, _CODE_POINTS = lib.RELATA_OFFSET_UNIT_BYTES, lib.RELATA_OFFSET_UNIT_CODE_POINTS


def in_bytes(data: bytes, spans: Spans) -> Spans:
    return _convert(data, spans, _CODE_POINTS, _BYTES)


def in_code_points(text: str, spans: Spans) -> Spans:
    return _convert(text.encode(), spans, _BYTES, _CODE_POINTS)


def _convert(data: bytes, spans: Spans, source: int, target: int) -> Spans:
    """Each call walks the whole text, so give it all the text's spans at once."""
    array = ffi.new("RelataSpan[]", spans)
    call(lib.relata_convert_spans, data, len(data), array, len(spans), source, target, array)
    return [(span.start, span.end) for span in array]
