"""What the whole process shares: the library's threads and its log."""

import atexit
import logging
import os

from ._library import CData, call, ffi, lib, read_message

_LOGGER = logging.getLogger("relata")
_LEVELS = {lib.RELATA_LOG_LEVEL_ERROR: logging.ERROR, lib.RELATA_LOG_LEVEL_WARNING: logging.WARNING}


def version() -> str:
    return read_message(lib.relata_version())


def set_threads(count: int) -> None:
    """Sizes the one pool of CPU threads that all engines share. 0, the default, is the CPU quota."""
    call(lib.relata_set_threads, count)


def _log(_context: CData, level: int, message: CData) -> None:
    _LOGGER.log(_LEVELS.get(level, logging.INFO), "%s", read_message(message))


_CALLBACK = ffi.callback("RelataLogCallback", _log)


def _forward_log() -> None:
    lib.relata_set_log(_CALLBACK, ffi.NULL)


_forward_log()
os.register_at_fork(after_in_child=_forward_log)
# The library's threads must not call an interpreter that is shutting down.
atexit.register(lib.relata_set_log, ffi.NULL, ffi.NULL)
