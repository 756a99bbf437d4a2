"""Labelled data for training, evaluation and indexing, and the reports that those give."""

import json
import os
import re
import warnings
from collections.abc import Iterable
from typing import Any, TypeAlias

from ._library import CData, StrPath, error_of, fill, lib, make, read_text, read_texts
from ._packing import NO_TEXT, Fields, Packer, listed
from .errors import RelataError, RelataWarning
from .inputs import AnnotatedDocument, ExampleLike

Data: TypeAlias = StrPath | Iterable[StrPath] | Iterable[ExampleLike] | Iterable[AnnotatedDocument]
"""A corpus file, several files, examples, or annotated documents."""


class Corpus:
    """The library's copy of some `Data`."""

    def __init__(self, data: Data) -> None:
        items: list[Any] = [data] if isinstance(data, str | os.PathLike) else listed(data)
        packer = Packer()
        if all(isinstance(item, str | os.PathLike) for item in items) and items:
            function = lib.relata_corpus_from_files
            array = packer.array("RelataText[]", [packer.path(path) for path in items])
        elif all(isinstance(item, AnnotatedDocument) for item in items) and items:
            function = lib.relata_corpus_from_documents
            packed = [_document(packer, document, at) for at, document in enumerate(items)]
            array = packer.array("RelataAnnotatedDocument[]", packed)
        else:
            function = lib.relata_corpus_from_rows
            array = packer.array("RelataRow[]", [_row(packer, x, at) for at, x in enumerate(items)])
        self.pointer = make(lib.relata_corpus_free, function, array, len(items))
        self._faults = packer.faults

    def report(self, function: CData, *arguments: object) -> CData:
        """Calls a function that reads this corpus and gives a `RelataReport`."""
        try:
            return make(lib.relata_report_free, function, *arguments)
        except RelataError as error:
            raise error_of(error.status, self._with_faults(str(error))) from None

    def read(self, report: CData) -> dict[str, Any]:
        """The report's content. It warns of bad rows, at the line that called its caller."""
        view = fill(lib.relata_report_view, report)
        if view.bad_row_count:
            rows = self._with_faults("\n".join(read_texts(view.messages, view.message_count)))
            message = f"bad rows were left out: {view.bad_row_count}\n{rows}"
            warnings.warn(message, RelataWarning, stacklevel=3)
        return dict(json.loads(read_text(view.json)))

    def _with_faults(self, message: str) -> str:
        """Puts the `Packer`'s reasons in place of the library's, which saw only empty spans."""
        return re.sub(
            r"\b((?:row|document) (\d+): )(.*)",
            lambda found: f"{found[1]}{self._faults.get(int(found[2]), found[3])}",
            message,
        )


def _row(packer: Packer, example: ExampleLike, item: int) -> Fields:
    instance, label, id = packer.example(example, item)
    return (
        instance,
        packer.array("RelataText[]", [label]),
        1,
        *(packer.word(entity[3]) if len(entity) > 3 else NO_TEXT for entity in example[1:3]),
        id,
    )


def _document(packer: Packer, document: AnnotatedDocument, item: int) -> Fields:
    relations = [(head, tail, packer.word(label)) for head, label, tail in document.relations]
    text = packer.document(document.text, document.entities, item)
    return text, packer.array("RelataRelation[]", relations), len(relations)
