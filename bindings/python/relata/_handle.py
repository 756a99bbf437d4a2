"""Handles that may be closed during a call, pickled, and used in the child of a fork.

A C handle serves only the process that made it. So each has a recipe, from which another process
makes its own when it first needs it.
"""

import functools
import os
import threading
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any

from typing_extensions import Self

from ._library import CData, error_of, ffi, lib


@dataclass(frozen=True)
class Recipe:
    """A call that makes a handle. An argument that is a recipe stands for the handle it makes."""

    make: Callable[..., CData] = field(compare=False)
    arguments: tuple[object, ...] = field(compare=False)
    identity: bytes = field(default_factory=lambda: os.urandom(16))


# A pool pickles the engine again with each task, and its worker must not load it each time.
@functools.lru_cache(maxsize=8)
def _follow(recipe: Recipe) -> CData:
    return recipe.make(*(_follow(x) if isinstance(x, Recipe) else x for x in recipe.arguments))


class Handle:
    """`with handle as pointer` keeps the pointer valid for the block."""

    def __init__(
        self,
        pointer: CData | None,
        recipe: Recipe | None,
        catch_up: Callable[[CData], None] | None = None,
    ) -> None:
        """`catch_up` updates a pointer that was made from the recipe some time ago."""
        self.recipe = recipe
        self._catch_up = catch_up
        self._is_closed = False
        self._reset(pointer)
        _HANDLES.add(self)

    def _reset(self, pointer: CData | None) -> None:
        self._pointer = pointer
        self._is_owner = pointer is not None
        self._users = 0
        self._lock = threading.Lock()

    def __enter__(self) -> CData:
        with self._lock:
            self._check_open()
            if self._pointer is None:
                pointer = _follow(self._recipe_to_share())
                if self._catch_up:
                    self._catch_up(pointer)
                self._pointer = pointer
            self._users += 1
            return self._pointer

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            self._free_if_unused()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._free_if_unused()

    def _free_if_unused(self) -> None:
        if self._is_closed and not self._users and self._pointer is not None:
            # Not left to the collector: a traceback that holds it would keep an index locked.
            if self._is_owner:
                ffi.release(self._pointer)
            self._pointer = None

    def _check_open(self) -> None:
        if self._is_closed:
            raise error_of(lib.RELATA_STATUS_INVALID_ARGUMENT, "this object of relata is closed")

    def _recipe_to_share(self) -> Recipe:
        if self.recipe is None:
            message = "an index in memory cannot go to another process; give the Index a path"
            raise error_of(lib.RELATA_STATUS_UNSUPPORTED, message)
        return self.recipe

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_open()
        # It opens at its first use: a pool hangs if unpickling a task fails.
        return Handle, (None, self._recipe_to_share(), self._catch_up)


_HANDLES: weakref.WeakSet[Handle] = weakref.WeakSet()


def _forget_the_parents() -> None:
    _follow.cache_clear()
    for handle in list(_HANDLES):
        handle._reset(None)


os.register_at_fork(after_in_child=_forget_the_parents)


class Resource:
    """Holds memory or files of the library until it is closed, or no longer referred to."""

    _handle: Handle

    def close(self) -> None:
        """Frees it, as soon as the calls in flight have ended. Closing twice is safe."""
        self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()


def build(make: Callable[..., CData], *arguments: object) -> tuple[CData, Recipe | None]:
    """Calls `make`, with its pointer in place of each resource. The recipe repeats the call."""
    with ExitStack() as borrowed:
        pointer = make(
            *(borrowed.enter_context(lend(x)) if isinstance(x, Resource) else x for x in arguments)
        )
    if any(isinstance(x, Resource) and x._handle.recipe is None for x in arguments):
        return pointer, None
    sources = (x._handle.recipe if isinstance(x, Resource) else x for x in arguments)
    return pointer, Recipe(make, tuple(sources))


def lend(resource: Resource | None) -> AbstractContextManager[CData]:
    return nullcontext(ffi.NULL) if resource is None else resource._handle
