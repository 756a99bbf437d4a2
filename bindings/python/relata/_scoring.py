"""An engine's calls on pairs of entities that the caller has marked."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TypeVar

from ._handle import Resource
from ._library import CData, call, ffi, fill, lib, make
from ._packing import Packer, listed
from .cancelling import Cancel, run
from .inputs import EntityLike, InstanceLike
from .predictions import Prediction, read_labels, read_predictions
from .vectors import SentenceVector, pack_vectors, read_rows, read_vectors

_T = TypeVar("_T")

# An index answers this much in about a tenth of a second, so Ctrl-C need not stop it.
_BRIEF_BYTES = 128 << 10
_BRIEF_PAIRS = 1024


class Scorer(Resource):
    """The half of `Engine` that the other half builds on."""

    _has_model: bool

    def _run(
        self, work: Callable[[CData, CData], _T], cancel: Cancel | None, text: Packer | None = None
    ) -> _T:
        """Gives `work` the engine and a `RelataCancel`. `text` is all that the call reads."""

        def with_engine(flag: CData) -> _T:
            with self._handle as engine:
                return work(engine, flag)

        is_brief = (
            text is not None
            and text.text_bytes <= _BRIEF_BYTES
            and text.pairs <= _BRIEF_PAIRS
            and not self._has_model
        )
        return run(with_engine, cancel, is_brief=is_brief)

    @property
    def labels(self) -> list[str]:
        """Every label that it scores, "no relation" included."""
        with self._handle as engine:
            arguments = engine, ffi.NULL, 0, ffi.NULL, 0, ffi.NULL
            return read_labels(_answers(lib.relata_engine_score, *arguments))

    def classify(self, text: str, head: EntityLike, tail: EntityLike) -> Prediction:
        """Scores one pair of entities, and raises if it is bad."""
        [prediction] = self.score([(text, head, tail)])
        if prediction.error:
            raise prediction.error
        return prediction

    def score(
        self, instances: Iterable[InstanceLike], *, cancel: Cancel | None = None
    ) -> list[Prediction]:
        """Scores each instance alone. A bad one has an `error`, and the rest are answered."""
        return self._score(lib.relata_engine_score, instances, None, cancel)

    def score_bags(
        self,
        bags: Iterable[Iterable[InstanceLike]],
        *,
        skip_bad: bool = False,
        cancel: Cancel | None = None,
    ) -> list[Prediction]:
        """Scores each bag: the sentences about one pair of entities.

        A bad sentence fails its bag. With `skip_bad`, the bag is scored without it.
        """
        lists = [listed(bag) for bag in listed(bags)]
        function = lib.relata_engine_score_skipping_bad if skip_bad else lib.relata_engine_score
        return self._score(function, chain.from_iterable(lists), list(map(len, lists)), cancel)

    def _score(
        self,
        function: CData,
        instances: Iterable[InstanceLike],
        bag_sizes: list[int] | None,
        cancel: Cancel | None,
    ) -> list[Prediction]:
        packer = Packer()
        packed = packer.instances(instances)

        def work(engine: CData, flag: CData) -> CData:
            bags = (packer.array("size_t[]", bag_sizes), len(bag_sizes)) if bag_sizes else _NO_BAGS
            return _answers(function, engine, packed, len(packed), *bags, flag)

        return read_predictions(self._run(work, cancel, packer), packer.faults, bag_sizes)

    def encode(
        self, instances: Iterable[InstanceLike], *, cancel: Cancel | None = None
    ) -> list[SentenceVector]:
        """An HFMRE model's vector of each instance. It raises if any instance is bad."""
        packer = Packer()
        packed = packer.instances(instances)

        def work(engine: CData, flag: CData) -> list[SentenceVector]:
            arguments = engine, packed, len(packed), flag
            vectors = make(lib.relata_vectors_free, lib.relata_engine_encode, *arguments)
            return read_vectors(vectors, packer.faults)

        return self._run(work, cancel)

    def cosines(
        self, vectors: Sequence[SentenceVector], *, cancel: Cancel | None = None
    ) -> list["array[float]"]:
        """The cosine of every pair of vectors, as a row for each."""
        count = len(vectors)

        def work(engine: CData, flag: CData) -> list["array[float]"]:
            values, out = _vectors_for(engine, vectors), ffi.new("float[]", count * count)
            call(lib.relata_engine_cosines, engine, values, count, flag, out)
            return read_rows(out, count, count)

        return self._run(work, cancel)

    def fuse(
        self, bags: Iterable[Iterable[SentenceVector]], *, cancel: Cancel | None = None
    ) -> list[Prediction]:
        """Scores bags of vectors, exactly as `score_bags` does their sentences."""
        lists = [listed(bag) for bag in listed(bags)]
        vectors, sizes = list(chain.from_iterable(lists)), list(map(len, lists))

        def work(engine: CData, flag: CData) -> CData:
            sentences = _vectors_for(engine, vectors), [x.key for x in vectors], len(vectors)
            bags = (sizes, len(sizes)) if sizes else _NO_BAGS
            return _answers(lib.relata_engine_fuse, engine, *sentences, *bags, flag)

        return read_predictions(self._run(work, cancel), {}, sizes)


_NO_BAGS = (ffi.NULL, 0)


def _answers(function: CData, *arguments: object) -> CData:
    return make(lib.relata_predictions_free, function, *arguments)


def _vectors_for(engine: CData, vectors: Sequence[SentenceVector]) -> CData:
    return pack_vectors(vectors, fill(lib.relata_engine_info, engine).vector_width)
