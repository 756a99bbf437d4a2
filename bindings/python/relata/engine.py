"""Any engine: a model, an index, or a cascade of both."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from typing_extensions import Self

from . import _engine_recipes as recipes
from ._corpus import Corpus, Data
from ._handle import Handle, Recipe, build, lend
from ._library import (
    CData,
    StrPath,
    call,
    default_options,
    ffi,
    fill,
    lib,
    make,
    read_text,
    read_texts,
)
from ._packing import Packer, listed
from ._reading_facts import read_facts
from ._scoring import Scorer
from .cancelling import Cancel
from .errors import RelataWarning
from .facts import Facts
from .finder import Finder
from .inputs import Description, Document
from .knowledge import KnowledgeBase


@dataclass(frozen=True, slots=True)
class EngineInfo:
    """What does not change while an engine is open."""

    device: str
    """Where it runs: "cpu" or "cuda:N"."""
    device_reason: str
    """The card's name, or why CUDA is not used."""
    has_model: bool
    has_index: bool
    finds_entities: bool
    """Whether it reads raw text with no `Finder`, as a joint model does."""
    vector_width: int
    """The floats in a `SentenceVector`; 0 if it makes none."""
    tree_leaves: int
    """The most sentences of a bag's tree; 0 if it has none."""


class Engine(Scorer):
    """Finds and scores relations. `relata.open` gives one.

    Threads may share it. It may be pickled, or used after a fork: the other process then opens
    the same files, for reading.
    """

    @classmethod
    def _of(cls, pointer: CData, recipe: Recipe | None) -> Self:
        engine = cls.__new__(cls)
        engine._adopt(pointer, recipe)
        return engine

    def _adopt(self, pointer: CData, recipe: Recipe | None) -> None:
        self._handle = Handle(pointer, recipe, recipes.catch_up)
        self._has_model = bool(fill(lib.relata_engine_info, pointer).has_model)

    def _derive(self, create: Callable[..., CData], *arguments: object) -> Self:
        return self._of(*build(create, self, *arguments))

    def extract(
        self,
        documents: str | Document | Iterable[str | Document],
        *,
        finder: Finder | None = None,
        known: KnowledgeBase | None = None,
        merge: bool = False,
        unsplit: bool = False,
        types: Iterable[str] = (),
        cancel: Cancel | None = None,
    ) -> Facts:
        """Finds the facts in one document, or in many.

        One document that cannot be read raises. Among many it gets a notice and a warning, and
        the rest are read.

        Args:
            finder: Finds the entities of documents that bring none. A joint model needs none.
            known: Marks each fact as known or new.
            merge: Gives each fact once for all the documents, and not once for each.
            unsplit: Takes each document as one sentence.
            types: Rules such as "founded=PER,ORG", which replace the types that training saw.
        """
        is_lone = isinstance(documents, str | Document)
        given: list[Any] = [documents] if is_lone else listed(documents)
        packer, texts, packed = Packer(), [], []
        for item, each in enumerate(given):
            text, entities = each if isinstance(each, Document) else (each, None)
            packed.append(packer.document(text, entities, item))
            texts.append(text)
        rules = [_type_rule(packer, rule) for rule in listed(types)]

        def work(engine: CData, flag: CData) -> CData:
            options = default_options(lib.relata_extract_options_init)
            options.merge, options.unsplit = bool(merge), bool(unsplit)
            options.type_rules = packer.array("RelataTypeRule[]", [rule[0] for rule in rules])
            options.type_rule_count = len(rules)
            array = packer.array("RelataDocument[]", packed)
            with lend(finder) as entities, lend(known) as options.known:
                arguments = engine, entities, array, len(packed), options, flag
                return make(lib.relata_facts_free, lib.relata_engine_extract, *arguments)

        found = self._run(work, cancel, None if finder else packer)
        facts = read_facts(found, texts, packer.faults, is_marked=known is not None)
        if notices := facts.notices:
            if is_lone and notices[0].sentence is None:
                raise notices[0].error
            more = f" (and {len(notices) - 1} more: see `notices`)" if notices[1:] else ""
            warnings.warn(f"{notices[0]}{more}", RelataWarning, stacklevel=2)
        return facts

    def evaluate(
        self,
        data: Data,
        *,
        bags: bool = False,
        facts: bool = False,
        finder: Finder | None = None,
        report: StrPath | None = None,
        cancel: Cancel | None = None,
    ) -> dict[str, Any]:
        """Measures it on labelled data, and gives what `relata eval --json` prints.

        Args:
            bags: Scores all the rows about one pair of entities together.
            facts: Judges extraction from whole annotated texts, with the entities of `finder`.
            report: Where to write an HTML page of the results.
        """
        corpus = Corpus(data)

        def work(engine: CData, flag: CData) -> CData:
            packer, options = Packer(), default_options(lib.relata_evaluate_options_init)
            options.bags, options.facts = bool(bags), bool(facts)
            options.page = packer.path(report or "")
            with lend(finder) as entities:
                arguments = engine, entities, corpus.pointer, options, flag
                return corpus.report(lib.relata_engine_evaluate, *arguments)

        return corpus.read(self._run(work, cancel))

    def fit_thresholds(
        self, data: Data, *, bags: bool = False, cancel: Cancel | None = None
    ) -> None:
        """Fits and stores thresholds, on data that it has not learnt. That needs 20 facts."""
        corpus, flags = Corpus(data), lib.RELATA_FIT_BAGS if bags else 0

        def work(engine: CData, flag: CData) -> CData:
            arguments = engine, corpus.pointer, flags, flag
            return corpus.report(lib.relata_engine_fit_thresholds, *arguments)

        corpus.read(self._run(work, cancel))

    def with_threshold(self, threshold: float) -> Self:
        """The same engine, accepting every relation from this score. Nothing is loaded again."""
        return self._derive(recipes.with_threshold, threshold)

    def with_precision(self, precision: float) -> Self:
        """The same engine, accepting each relation where it had this precision when fitted."""
        return self._derive(recipes.with_precision, precision)

    def with_relations(self, relations: Iterable[str]) -> Self:
        """The same engine, accepting only these relations. No score changes."""
        return self._derive(recipes.with_relations, listed(relations))

    def with_neighbour_texts(self) -> Self:
        """The same engine, whose neighbours have their `instance`. Scoring then reads the file."""
        return self._derive(recipes.with_neighbour_texts)

    def with_descriptions(self, descriptions: Iterable[Description | tuple[str, str]]) -> Self:
        """A described engine with these relations in place of its own."""
        return self._derive(recipes.with_descriptions, listed(descriptions))

    @property
    def info(self) -> EngineInfo:
        """Its device and its kind."""
        with self._handle as engine:
            info = fill(lib.relata_engine_info, engine)
            return EngineInfo(
                f"cuda:{info.gpu}" if info.device == lib.RELATA_DEVICE_CUDA else "cpu",
                read_text(info.device_reason),
                bool(info.has_model),
                bool(info.has_index),
                bool(info.finds_entities),
                info.vector_width,
                info.tree_leaves,
            )

    def summary(self) -> list[tuple[str, str]]:
        """The lines that `relata info` prints of it, as names and values."""
        with self._handle as engine:
            summary = make(lib.relata_summary_free, lib.relata_engine_summary, engine)
        view = fill(lib.relata_summary_view, summary)
        names, values = read_texts(view.names, view.count), read_texts(view.values, view.count)
        return list(zip(names, values, strict=True))


def _type_rule(packer: Packer, rule: str) -> CData:
    parsed = ffi.new("RelataTypeRule *")
    call(lib.relata_type_rule_parse, *packer.word(rule), parsed)
    return parsed
