"""The engine that learns from each example at once."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from . import _engine_recipes as recipes
from ._corpus import Corpus, Data
from ._handle import Recipe
from ._library import (
    CData,
    StrPath,
    batch_error,
    call,
    error_of,
    ffi,
    fill,
    lib,
    make,
    path_arguments,
    read_error,
    read_texts,
)
from ._options import anchored
from ._packing import Packer, listed
from .cancelling import Cancel
from .engine import Engine
from .inputs import ExampleLike

_FEATURES = {"rich": lib.RELATA_FEATURES_RICH, "paper": lib.RELATA_FEATURES_PAPER}


@dataclass(frozen=True, slots=True)
class IndexInfo:
    """What an index holds now."""

    examples: int
    distinct: int
    """The distinct sets of features among the examples."""
    corrections: int
    writable: bool


class Index(Engine):
    """An engine that stores examples, and answers by the most similar ones.

    A write that has started runs to its end, and survives a crash. If some of its items are bad,
    the others are written. It then raises, and the exception's `failures` has each bad item.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        negative: str = "",
        features: Literal["rich", "paper"] = "rich",
        hashes: int = 0,
        bands: int = 0,
        neighbours: int = 0,
    ) -> None:
        """Opens the file at `path` for writing, and creates it if it is missing.

        With no path the index lives in memory, and cannot go to another process. The other
        arguments are those of `relata index`. Only a new index takes them, and 0 is the default.
        """
        if features not in _FEATURES:
            message = f"the features are rich or paper, and not {features!r}"
            raise error_of(lib.RELATA_STATUS_INVALID_ARGUMENT, message)
        sizes = {"hashes": hashes, "bands": bands, "neighbours": neighbours}
        file = None if path is None else os.fspath(path)
        pointer = recipes.open_index(file, negative, {"features": _FEATURES[features], **sizes})
        reader = Recipe(recipes.open_for_reading, (anchored(file), "auto", {})) if file else None
        self._adopt(pointer, reader)

    def add(self, examples: Iterable[ExampleLike], *, corrections: bool = False) -> list[str]:
        """Stores examples, and gives their ids. An example replaces the one that had its id.

        A correction alone decides every instance that has the same features.
        """
        packer, flags = Packer(), lib.RELATA_EXAMPLE_CORRECTION if corrections else 0
        packed = [(*packer.example(x, item), flags) for item, x in enumerate(listed(examples))]
        array = packer.array("RelataExample[]", packed)
        return self._write(packer, lib.relata_index_add, array, len(packed))

    def add_corpus(
        self,
        data: Data,
        *,
        corrections: bool = False,
        replace: bool = False,
        ignore_ids: bool = False,
        cancel: Cancel | None = None,
    ) -> int:
        """Stores files or other labelled data as `relata index` does, and counts what it added.

        It warns of bad rows. If it is stopped, the rows that it has stored stay.
        """
        corpus = Corpus(data)
        flags = (
            (lib.RELATA_ADD_CORRECTIONS if corrections else 0)
            | (lib.RELATA_ADD_REPLACE if replace else 0)
            | (lib.RELATA_ADD_IGNORE_IDS if ignore_ids else 0)
        )

        def work(engine: CData, flag: CData) -> CData:
            return corpus.report(lib.relata_index_add_corpus, engine, corpus.pointer, flags, flag)

        return int(corpus.read(self._run(work, cancel))["added"])

    def relabel(self, labels: Mapping[str, str]) -> None:
        """Gives the example with each id a new label."""
        packer = Packer()
        ids, count = packer.words(labels.keys())
        self._write(packer, lib.relata_index_relabel, ids, packer.words(labels.values())[0], count)

    def delete(self, ids: Iterable[str]) -> None:
        """Deletes the examples with these ids."""
        packer = Packer()
        self._write(packer, lib.relata_index_delete, *packer.words(ids))

    def _write(self, packer: Packer, function: CData, *arguments: object) -> list[str]:
        with self._handle as engine:
            writes = make(lib.relata_writes_free, function, engine, *arguments)
        view = fill(lib.relata_writes_view, writes)
        failures = {
            item: packer.faults.get(item) or read_error(lib.relata_writes_error(writes, item))
            for item in range(view.count)
            if view.statuses[item]
        }
        if failures:
            raise batch_error(failures, view.count, "; any others were written")
        return read_texts(view.ids, view.count)

    def refresh(self) -> bool:
        """Catches up with the file's writer, and says whether anything had changed."""
        changed = ffi.new("bool *")
        with self._handle as engine:
            call(lib.relata_index_refresh, engine, changed)
        return bool(changed[0])

    def snapshot(self, path: StrPath) -> None:
        """Copies its file, whole, even while another process writes to it."""
        with self._handle as engine:
            call(lib.relata_index_snapshot, engine, *path_arguments(path))

    def cascade(self, model: Engine, *, sure: float | None = None) -> "Index":
        """Both as one engine, in which a correction overrides the model at once.

        The index answers where its best score is at least `sure`, which is 0.95 by default.
        """
        return self._derive(recipes.cascade, model, sure or 0.0)

    @property
    def index_info(self) -> IndexInfo:
        """Counts what it holds."""
        with self._handle as engine:
            info = fill(lib.relata_index_info, engine)
        return IndexInfo(info.examples, info.distinct, info.corrections, bool(info.writable))
