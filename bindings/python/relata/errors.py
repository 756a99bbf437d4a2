"""What relata raises. Where Python has an exception for the same fault, relata's is one too."""

from collections.abc import Mapping


class RelataError(Exception):
    """The base of relata's exceptions."""

    status: int = 0
    """The C library's `RelataStatus`."""

    failures: Mapping[int, "RelataError"] = {}
    """If some items of a batch failed, the error of each, by its position."""


class InvalidArgumentError(RelataError, ValueError):
    """The call is wrong: an option is out of range, or the engine is closed."""


class InvalidInputError(RelataError, ValueError):
    """An item is wrong, such as by a span past the end of its text."""


class LimitError(RelataError, ValueError):
    """An item is too large."""


class StorageError(RelataError, OSError):
    """The operating system refused a read or a write."""


class MissingFileError(StorageError, FileNotFoundError):
    """There is nothing at a path."""


class DamagedError(RelataError):
    """A stored model or index is cut off, inconsistent or not relata's."""


class UnsupportedError(RelataError):
    """This build or this kind of engine cannot do that."""


class DeviceError(RelataError):
    """The GPU is missing or failed."""


class OutOfMemoryError(DeviceError, MemoryError):
    """The GPU has no room. The next call may succeed."""


class NumericError(RelataError, ArithmeticError):
    """The arithmetic overflowed, so there is no score."""


class CancelledError(RelataError):
    """The call's `Cancel` was set."""


class NotFoundError(RelataError, LookupError):
    """No stored example has that id."""


class BusyError(RelataError):
    """Another writer holds the index file, or a model's queue is full. Try again later."""


class ReadOnlyError(RelataError):
    """A write to an index that is open for reading."""


class RelataWarning(UserWarning):
    """Part of the input was passed over, and the rest was used."""
