"""What extraction finds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, SupportsIndex, overload

from . import _html
from .errors import RelataError

if TYPE_CHECKING:
    import pandas


class Span(NamedTuple):
    """A part of a document: `text[start:end]`."""

    start: int
    end: int


@dataclass(slots=True, unsafe_hash=True)
class Evidence:
    """A sentence that states a fact. All its offsets slice the document's text."""

    document: int
    """The document's position in the call."""
    text: str
    """The sentence."""
    start: int
    end: int
    head: Span
    tail: Span
    score: float
    """What this sentence scores alone."""
    limited: bool
    """Whether it had so many entities that some of its pairs were not asked."""
    truncated: bool
    """Whether the engine read only the part of it around the entities."""
    reduced: bool
    """Whether other sentences about the pair were left out."""

    def _within(self, span: Span) -> slice:
        return slice(span.start - self.start, span.end - self.start)


@dataclass(slots=True, unsafe_hash=True)
class Fact:
    """A relation between two entities."""

    head: str
    """The subject's id. That is its name, unless you gave it another."""
    relation: str
    tail: str
    """The object's id."""
    score: float
    """From 0 to 1."""
    head_type: str
    """Empty if unknown."""
    tail_type: str
    engine: str
    """Which answered: "index" or "model"."""
    description: str | None
    """From a described engine, the description that gave the score."""
    evidence: tuple[Evidence, ...]
    """From one to ten sentences, the strongest first."""
    known: bool | None
    """Whether the call's `KnowledgeBase` has it. None if it had none."""

    @property
    def head_name(self) -> str:
        """The head as the strongest sentence writes it."""
        strongest = self.evidence[0]
        return strongest.text[strongest._within(strongest.head)]

    @property
    def tail_name(self) -> str:
        """The tail as the strongest sentence writes it."""
        strongest = self.evidence[0]
        return strongest.text[strongest._within(strongest.tail)]

    def __repr__(self) -> str:
        return f"Fact({self.head!r}, {self.relation!r}, {self.tail!r}, score={self.score:.3f})"

    def _repr_html_(self) -> str:
        return _html.table([self._html_row(self.evidence)], 1)

    def _html_row(self, shown: Iterable[Evidence]) -> str:
        sentences = [_html.highlight(e.text, e._within(e.head), e._within(e.tail)) for e in shown]
        return _html.row(self.head, self.relation, self.tail, self.score, sentences)


@dataclass(frozen=True, slots=True)
class Notice:
    """A document or a sentence that was passed over, whole or in part."""

    document: int
    """The document's position in the call."""
    sentence: Span | None
    """None if the whole document was refused."""
    error: RelataError

    def __str__(self) -> str:
        place = f" at {self.sentence.start}..{self.sentence.end}" if self.sentence else ""
        return f"document {self.document}{place}: {self.error}"


_COLUMNS = [
    *("head", "relation", "tail", "score", "head_type", "tail_type", "head_name", "tail_name"),
    *("document", "sentence", "start", "end", "head_start", "head_end", "tail_start", "tail_end"),
]


class Facts(list[Fact]):
    """A list of facts, in the order of their documents. A notebook shows it as highlighted text."""

    notices: list[Notice]
    """What was passed over."""

    def __init__(self, facts: Iterable[Fact] = (), notices: Iterable[Notice] = ()) -> None:
        super().__init__(facts)
        self.notices = list(notices)

    @overload
    def __getitem__(self, at: SupportsIndex) -> Fact: ...
    @overload
    def __getitem__(self, at: slice) -> "Facts": ...
    def __getitem__(self, at: SupportsIndex | slice) -> "Fact | Facts":
        if isinstance(at, slice):
            return Facts(super().__getitem__(at), self.notices)
        return super().__getitem__(at)

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each fact, with its strongest sentence."""
        import pandas

        rows = [
            (f.head, f.relation, f.tail, f.score, f.head_type, f.tail_type, f.head_name)
            + (f.tail_name, e.document, e.text, e.start, e.end, *e.head, *e.tail)
            for f in self
            for e in f.evidence[:1]
        ]
        frame = pandas.DataFrame(rows, columns=_COLUMNS)
        known = [fact.known for fact in self]
        return frame.assign(known=pandas.Series(known)) if set(known) - {None} else frame

    def _repr_html_(self) -> str:
        rows = [fact._html_row(fact.evidence[:1]) for fact in self[: _html.MOST_ROWS]]
        return _html.table(rows, len(self))
