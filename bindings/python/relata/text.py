"""The library's rules for text, for programs that prepare its input themselves."""

from ._library import call, ffi, lib
from ._packing import encode


def default_id(mention: str) -> str:
    """The id of an entity that was given none. Group instances by it to get extraction's bags."""
    data, length = encode(mention), ffi.new("size_t *")
    call(lib.relata_default_id, data, len(data), ffi.NULL, 0, length)
    out = ffi.new("char[]", length[0])
    call(lib.relata_default_id, data, len(data), out, len(out), length)
    return str(ffi.buffer(out), "utf-8")
