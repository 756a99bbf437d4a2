"""Facts that are already known."""

import os
from collections.abc import Iterable
from typing import final

from ._handle import Handle, Resource, build
from ._library import CData, StrPath, ffi, lib, make, path_arguments
from ._options import anchored
from ._packing import Packer, listed
from .finder import Finder


@final
class KnowledgeBase(Resource):
    """Give it to `Engine.extract`, which then marks each fact as known or new."""

    def __init__(
        self, triples: Iterable[tuple[str, str, str]] | StrPath, *, names: Finder | None = None
    ) -> None:
        """Takes `(head, relation, tail)` tuples, or a file of them, as `--kb` reads.

        With the name list that will find the mentions, a triple may call an entity by any name.
        """
        if isinstance(triples, str | os.PathLike):
            self._handle = Handle(*build(_open, anchored(triples), names))
        else:
            self._handle = Handle(*build(_list, listed(triples), names))

    def finder(self, *, ignore_case: bool = False) -> Finder:
        """Finds the names of its entities."""
        return Finder(_finder, self, lib.RELATA_NAMES_IGNORE_CASE if ignore_case else 0)


def _open(path: str, names: CData | None) -> CData:
    arguments = *path_arguments(path), names or ffi.NULL
    return make(lib.relata_knowledge_base_free, lib.relata_knowledge_base_open, *arguments)


def _list(triples: list[tuple[str, str, str]], names: CData | None) -> CData:
    packer = Packer()
    word = packer.word
    packed = [(word(head), word(relation), word(tail)) for head, relation, tail in triples]
    arguments = packer.array("RelataTriple[]", packed), len(packed), names or ffi.NULL
    return make(lib.relata_knowledge_base_free, lib.relata_knowledge_base_from_triples, *arguments)


def _finder(known: CData, flags: int) -> CData:
    return make(lib.relata_finder_free, lib.relata_finder_from_knowledge_base, known, flags)
