"""Stopping a long call: from another thread, or by Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ._library import CData, ffi, lib

_T = TypeVar("_T")

# The system may hand a signal to one of the library's threads, which does not wake this one.
_SIGNAL_CHECK_SECONDS = 0.1


class Cancel:
    """A flag that stops the calls it is passed to, with `CancelledError`. It is never reset."""

    def __init__(self) -> None:
        self._pointer = ffi.gc(lib.relata_cancel_new(), lib.relata_cancel_free)

    def set(self) -> None:
        """Any thread may call this."""
        lib.relata_cancel_raise(self._pointer)


def run(work: Callable[[CData], _T], cancel: Cancel | None, *, is_brief: bool = False) -> _T:
    """Calls `work` with a `RelataCancel`, which is raised if a signal's handler raises.

    Python handles signals on the main thread alone, and not during a C call. So the main thread
    hands the work to another and waits, unless that would take longer than the work itself.
    """
    if is_brief or threading.current_thread() is not threading.main_thread():
        return work(cancel._pointer if cancel else ffi.NULL)

    flag = cancel or Cancel()
    outcome: Future[_T] = Future()

    def serve() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work(flag._pointer))
            except BaseException as error:  # noqa: BLE001
                outcome.set_exception(error)

    try:
        threading.Thread(target=serve, name="relata").start()
        while not wait([outcome], _SIGNAL_CHECK_SECONDS).done:
            pass
    except BaseException:
        flag.set()
        # Training saves a checkpoint now. A second Ctrl-C ends the wait; the thread owns its data.
        if not outcome.cancel():
            wait([outcome])
        raise
    return outcome.result()
