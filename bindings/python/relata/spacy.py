"""A spaCy pipeline component, which relates the document's own entities.

    nlp.add_pipe("relata", config={"engine": "english"})

It sets `doc._.facts`, which are `Facts`, and `doc._.relations`, which are the same with spans.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import islice
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from . import facts, opening
from .engine import Engine
from .inputs import Document, Entity

# Under this key a document holds plain data, which `DocBin` and `n_process` can serialise.
_KEY = "relata.facts"


class SpanRelation(NamedTuple):
    """A fact, with the mentions of its strongest sentence."""

    head: Span
    relation: str
    tail: Span
    score: float


class RelationExtractor:
    """The component. Set `engine` to use one that you have made, such as a cascade."""

    def __init__(self, engine: Engine, types: Iterable[str] = ()) -> None:
        self.engine = engine
        self.types = list(types)

    def __call__(self, doc: Doc) -> Doc:
        _store(doc, self.engine.extract(_document(doc), types=self.types))
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """A document that cannot be read gets a warning, and None for its facts."""
        waiting = iter(docs)
        while batch := list(islice(waiting, batch_size)):
            found = self.engine.extract(map(_document, batch), types=self.types)
            refused = {notice.document for notice in found.notices if notice.sentence is None}
            by_document: list[list[facts.Fact]] = [[] for _ in batch]
            for fact in found:
                evidence = tuple(replace(each, document=0) for each in fact.evidence)
                by_document[fact.evidence[0].document].append(replace(fact, evidence=evidence))
            for at, doc in enumerate(batch):
                _store(doc, None if at in refused else by_document[at])
                yield doc


@Language.factory(
    "relata",
    default_config={
        "engine": "english",
        "device": "auto",
        "threshold": None,
        "precision": None,
        "relations": None,
        "types": [],
    },
    assigns=["doc._.facts", "doc._.relations"],
)
def make_extractor(
    nlp: Language,
    name: str,
    engine: str,
    device: str,
    threshold: float | None,
    precision: float | None,
    relations: list[str] | None,
    types: list[str],
) -> RelationExtractor:
    """spaCy finds this through the package's entry point."""
    if threshold is not None and precision is not None:
        raise ValueError("set only one of threshold and precision")
    opened = opening.open(engine, device=device)
    if relations is not None:
        opened = opened.with_relations(relations)
    if threshold is not None:
        opened = opened.with_threshold(threshold)
    if precision is not None:
        opened = opened.with_precision(precision)
    return RelationExtractor(opened, types)


def _document(doc: Doc) -> Document:
    if not doc.has_annotation("ENT_IOB"):
        return Document(doc.text)
    # An entity linker writes "NIL" for a mention that it cannot place.
    ids = (("" if ent.kb_id_ == "NIL" else ent.kb_id_) or ent.id_ for ent in doc.ents)
    entities = zip(doc.ents, ids, strict=True)
    return Document(
        doc.text, [Entity(e.start_char, e.end_char, e.label_, id) for e, id in entities]
    )


def _store(doc: Doc, found: Iterable[facts.Fact] | None) -> None:
    doc.user_data[_KEY] = None if found is None else [_plain(fact) for fact in found]


def _plain(fact: facts.Fact) -> dict[str, Any]:
    evidence = [asdict(e) | {"head": list(e.head), "tail": list(e.tail)} for e in fact.evidence]
    return asdict(replace(fact, evidence=())) | {"evidence": evidence}


def _facts(doc: Doc) -> facts.Facts | None:
    stored = doc.user_data.get(_KEY)
    return None if stored is None else facts.Facts(map(_restored, stored))


def _restored(fact: dict[str, Any]) -> facts.Fact:
    evidence = tuple(
        facts.Evidence(**e | {"head": facts.Span(*e["head"]), "tail": facts.Span(*e["tail"])})
        for e in fact["evidence"]
    )
    return replace(facts.Fact(**fact), evidence=evidence)


def _relations(doc: Doc) -> list[SpanRelation] | None:
    def tokens(span: facts.Span) -> Span:
        # A joint model's own mention may end inside one of spaCy's tokens.
        covering = doc.char_span(*span, alignment_mode="expand")
        assert covering is not None, "a mention lies within its document"
        return covering

    if (found := _facts(doc)) is None:
        return None
    entities = {(ent.start_char, ent.end_char): ent for ent in doc.ents}
    return [
        SpanRelation(
            entities.get(strongest.head) or tokens(strongest.head),
            fact.relation,
            entities.get(strongest.tail) or tokens(strongest.tail),
            fact.score,
        )
        for fact in found
        for strongest in fact.evidence[:1]
    ]


Doc.set_extension("facts", getter=_facts, force=True)
Doc.set_extension("relations", getter=_relations, force=True)
