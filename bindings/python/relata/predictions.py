"""What an engine answers about an instance or a bag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, zip_longest
from typing import Any, NamedTuple, NoReturn

from ._library import (
    ENGINE_KINDS,
    CData,
    error_of,
    ffi,
    fill,
    in_code_points,
    lib,
    read_error,
    read_message,
    read_text,
    read_texts,
)
from .errors import RelataError
from .inputs import Entity, Instance


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence's part in a prediction."""

    score: float
    """What it scores alone for the best label."""
    weight: float
    """The sum of its cosines with the bag's sentences. For an index, its nearest similarity."""
    depth: int | None
    """The merges between it and the tree's root. None if it is a duplicate or was left out."""
    duplicate_of: int | None
    """The earlier sentence of the bag that stands for both."""
    truncated: bool
    """Whether some of its text was cut. The entities never are."""


class Merge(NamedTuple):
    """Two nodes of a tree becoming one. Sentence `i` of `n` is node `i`; merge `j` is `n + j`."""

    heavy: int
    light: int


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A stored example that resembles a sentence."""

    id: str
    label: str
    similarity: float
    """From 0 to 1, which means the same features."""
    examples: int
    """How many stored examples have these features and this label."""
    sentence: int
    """The position in the bag of the sentence that it resembles."""
    correction: bool
    """Whether it is a correction that matched exactly, and so decided alone."""
    instance: Instance | None
    """Its text and entities, if the engine is from `with_neighbour_texts`."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """How a prediction came about."""

    sentences: list[Sentence]
    """The bag's sentences in your order, without any that were skipped."""
    merges: list[Merge]
    """A model's tree. The last merge makes the root."""
    neighbours: list[Neighbour]
    """The examples of an index that voted, the most similar first."""
    descriptions: dict[str, str]
    """For a described engine, the description that gave each relation its score."""
    reduced: bool
    """Whether any sentence was left out, as one that was corrected to "no relation" is."""
    truncated: bool
    """Whether any sentence was cut."""


class _Batch:
    """The library's answers to one call. Most callers want few of them, so each is read on demand."""

    def __init__(self, handle: CData, faults: Mapping[int, RelataError], starts: Sequence[int]):
        self.handle = handle
        self.view = fill(lib.relata_predictions_view, handle)
        self.labels = read_texts(self.view.labels, self.view.label_count)
        self._faults = faults
        self._starts = starts

    def row(self, array: CData, item: int) -> list[Any]:
        width = len(self.labels)
        return list(ffi.unpack(array + item * width, width)) if width else []

    def error(self, item: int) -> RelataError:
        sentences = range(self._starts[item], self._starts[item + 1])
        faults = (self._faults[at] for at in sentences if at in self._faults)
        return next(faults, None) or read_error(lib.relata_predictions_error(self.handle, item))

    def skipped(self, item: int) -> dict[int, RelataError]:
        evidence = fill(lib.relata_predictions_evidence, self.handle, item)
        return {
            bad.sentence: self._faults.get(self._starts[item] + bad.sentence)
            or error_of(bad.status, read_message(bad.message))
            for bad in _items(evidence.skipped, evidence.skipped_count)
        }

    def explanation(self, item: int) -> Explanation:
        evidence = fill(lib.relata_predictions_evidence, self.handle, item)
        descriptions = read_texts(evidence.descriptions, evidence.description_count)
        neighbours = _items(evidence.neighbours, evidence.neighbour_count)
        instances = _items(evidence.neighbour_instances, evidence.neighbour_instance_count)
        return Explanation(
            [
                Sentence(
                    s.score, s.weight, _position(s.depth), _position(s.duplicate_of), s.truncated
                )
                for s in _items(evidence.sentences, evidence.sentence_count)
            ],
            [Merge(m.heavy, m.light) for m in _items(evidence.merges, evidence.merge_count)],
            [
                Neighbour(
                    read_text(n.id),
                    self.labels[n.label],
                    n.similarity,
                    n.examples,
                    n.sentence,
                    n.correction,
                    instance,
                )
                for n, instance in zip_longest(neighbours, map(_instance, instances))
            ],
            {label: text for label, text in zip(self.labels, descriptions, strict=False) if text},
            bool(evidence.reduced),
            bool(evidence.truncated),
        )


def _items(array: CData, count: int) -> list[CData]:
    return [array[at] for at in range(count)]


def _instance(instance: CData) -> Instance | None:
    """None if its example has been deleted meanwhile."""
    if not (text := read_text(instance.text)):
        return None
    entities = instance.head, instance.tail
    spans = in_code_points(text, [(entity.start, entity.end) for entity in entities])
    head, tail = (Entity(*span, read_text(e.kind)) for span, e in zip(spans, entities, strict=True))
    return Instance(text, head, tail)


def _position(value: int) -> int | None:
    return None if value < 0 else value


class Prediction:
    """An engine's answer. If its item was bad, `error` says why, and the answer's fields raise it."""

    relation: str | None
    """The best label, which may be "no relation". None if an index holds nothing similar."""
    score: float
    """That label's score, from 0 to 1."""
    error: RelataError | None = None

    def __init__(self, relation: str | None, score: float, batch: _Batch, item: int) -> None:
        self.relation = relation
        self.score = score
        self._batch = batch
        self._item = item

    @cached_property
    def scores(self) -> dict[str, float]:
        """Every label's score."""
        batch = self._batch
        return dict(zip(batch.labels, batch.row(batch.view.scores, self._item), strict=True))

    @cached_property
    def accepted(self) -> list[str]:
        """The relations that reach their thresholds."""
        batch = self._batch
        return list(compress(batch.labels, batch.row(batch.view.accepted, self._item)))

    @cached_property
    def engine(self) -> str:
        """Which answered: "index" or "model"."""
        return ENGINE_KINDS[self._batch.view.engines[self._item]]

    @cached_property
    def evidence(self) -> Explanation:
        """The sentences, neighbours or descriptions behind the answer."""
        return self._batch.explanation(self._item)

    @cached_property
    def skipped(self) -> dict[int, RelataError]:
        """The sentences that `skip_bad` took out, by their positions in the bag."""
        return self._batch.skipped(self._item)

    def __getstate__(self) -> dict[str, object]:
        answer = ["relation", "score", "scores", "accepted", "engine", "evidence"]
        return {name: getattr(self, name) for name in ["skipped", *answer]}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Prediction):
            return NotImplemented
        return self.__getstate__() == other.__getstate__()

    def __repr__(self) -> str:
        return f"Prediction(relation={self.relation!r}, score={self.score:.3f})"


class _Failure(Prediction):
    error: RelataError

    def __init__(self, error: RelataError, skipped: dict[int, RelataError]) -> None:
        self.error = error
        self.skipped = skipped

    def _raise(self) -> NoReturn:
        raise self.error.with_traceback(None)

    relation = score = scores = accepted = engine = evidence = property(_raise)

    def __getstate__(self) -> dict[str, object]:
        return vars(self)

    def __repr__(self) -> str:
        return f"Prediction(error={self.error!r})"


def read_labels(handle: CData) -> list[str]:
    return _Batch(handle, {}, []).labels


def read_predictions(
    handle: CData, faults: Mapping[int, RelataError], bag_sizes: Sequence[int] | None
) -> list[Prediction]:
    """`faults` are those of the `Packer`, by sentence."""
    count = fill(lib.relata_predictions_view, handle).count
    starts = range(count + 1) if bag_sizes is None else [0, *accumulate(bag_sizes)]
    batch = _Batch(handle, faults, starts)
    if not count:
        return []
    labels, width, scores = batch.labels, len(batch.labels), batch.view.scores
    predictions = [
        Prediction(None, 0.0, batch, item)
        if best < 0
        else Prediction(labels[best], scores[item * width + best], batch, item)
        for item, best in enumerate(ffi.unpack(batch.view.best, count))
    ]
    for item in compress(range(count), ffi.unpack(batch.view.statuses, count)):
        predictions[item] = _Failure(batch.error(item), batch.skipped(item))
    return predictions
