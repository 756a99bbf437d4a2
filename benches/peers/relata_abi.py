"""relata through its C ABI, with nothing but Python's standard library."""

import ctypes
from array import array
from collections.abc import Callable
from ctypes import (
    POINTER,
    byref,
    c_char_p,
    c_float,
    c_size_t,
    c_ssize_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import NamedTuple

CPU, CUDA = 1, 2


class Text(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("length", c_size_t))


class LentText(ctypes.Structure):
    """A `RelataText` from the library, which need not end in a NUL."""

    _fields_ = (("data", c_void_p), ("length", c_size_t))

    def __str__(self) -> str:
        return ctypes.string_at(self.data, self.length).decode()


class Entity(ctypes.Structure):
    _fields_ = (("start", c_size_t), ("end", c_size_t), ("kind", Text))


class Instance(ctypes.Structure):
    _fields_ = (("text", Text), ("head", Entity), ("tail", Entity))


class OpenOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("device", c_uint32),
        ("gpu", c_uint32),
        ("memory_budget", c_size_t),
        ("max_calls", c_size_t),
        ("int8", c_uint64),
    )


class EngineInfo(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("device", c_uint32),
        ("gpu", c_uint32),
        ("device_reason", LentText),
        ("vector_width", c_size_t),
        ("tree_leaves", c_size_t),
        ("has_model", c_uint32),
        ("has_index", c_uint32),
    )


class PredictionsView(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("count", c_size_t),
        ("label_count", c_size_t),
        ("labels", c_void_p),
        ("negative", c_ssize_t),
        *((name, c_void_p) for name in ("statuses", "best", "scores", "accepted", "engines")),
    )


class Name(ctypes.Structure):
    _fields_ = (("name", Text), ("id", Text), ("kind", Text))


class Document(ctypes.Structure):
    _fields_ = (("text", Text), ("mentions", c_void_p), ("mention_count", c_size_t))


class Fact(ctypes.Structure):
    _fields_ = (
        *((name, LentText) for name in ("head", "head_kind", "relation", "tail", "tail_kind")),
        ("first_support", c_size_t),
        ("support_count", c_size_t),
        ("score", c_float),
        ("engine", c_uint32),
    )


class FactsView(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("count", c_size_t),
        ("facts", POINTER(Fact)),
        ("support_count", c_size_t),
        ("supports", c_void_p),
        ("notice_count", c_size_t),
        ("notices", c_void_p),
    )


class Sentence(NamedTuple):
    text: str
    head: tuple[int, int]
    tail: tuple[int, int]


Triple = tuple[str, str, str]
Scorer = Callable[[], "array[float]"]


def text(string: str) -> Text:
    encoded = string.encode()
    return Text(encoded, len(encoded))


class Engine:
    def __init__(self, library: str, folder: str, device: int, int8: bool = False) -> None:
        self.library, self.handle = ctypes.CDLL(library), c_void_p()
        self.library.relata_error_message.restype = c_char_p
        self.library.relata_predictions_error.restype = c_void_p
        path, options = folder.encode(), OpenOptions(sizeof(OpenOptions), device, int8=int8)
        self.call("engine_open", path, c_size_t(len(path)), byref(options), byref(self.handle))

    def call(self, function: str, *arguments: object) -> None:
        error = c_void_p()
        if getattr(self.library, f"relata_{function}")(*arguments, byref(error)):
            self.fail(error)

    def fail(self, error: c_void_p) -> None:
        raise RuntimeError(self.library.relata_error_message(error).decode())

    def device_reason(self) -> str:
        info = EngineInfo(sizeof(EngineInfo))
        self.call("engine_info", self.handle, byref(info))
        return str(info.device_reason)

    def scorer(self, sentences: list[Sentence], bag: int = 1) -> Scorer:
        """A call that scores `sentences`, `bag` to a bag, and gives each bag's scores in turn."""
        sizes = [len(sentences[at : at + bag]) for at in range(0, len(sentences), bag)]
        bags = (c_size_t * len(sizes))(*sizes)
        batch = (Instance * len(sentences))(
            *(Instance(text(one.text), Entity(*one.head), Entity(*one.tail)) for one in sentences)
        )
        arguments = (self.handle, batch, c_size_t(len(batch)), bags, c_size_t(len(bags)), None)

        def run() -> "array[float]":
            out, view = c_void_p(), PredictionsView(sizeof(PredictionsView))
            self.call("engine_score", *arguments, byref(out))
            self.call("predictions_view", out, byref(view))
            statuses = ctypes.string_at(view.statuses, 4 * view.count)
            if after_failure := statuses.lstrip(b"\0"):
                item = c_size_t((len(statuses) - len(after_failure)) // 4)
                self.fail(c_void_p(self.library.relata_predictions_error(out, item)))
            scores = array("f", ctypes.string_at(view.scores, 4 * view.count * view.label_count))
            self.library.relata_predictions_free(out)
            return scores

        return run

    def extract(self, document: str, names: list[Triple]) -> dict[Triple, float]:
        """Each fact's highest score. A name is its spelling, its entity's id and its type."""
        finder, out, view = c_void_p(), c_void_p(), FactsView(sizeof(FactsView))
        entries = (Name * len(names))(*(Name(*map(text, name)) for name in names))
        self.call("finder_from_names", entries, c_size_t(len(names)), c_uint64(), byref(finder))
        documents = (byref(Document(text(document))), c_size_t(1))
        self.call("engine_extract", self.handle, finder, *documents, None, None, byref(out))
        self.call("facts_view", out, byref(view))
        facts: dict[Triple, float] = {}
        for fact in view.facts[: view.count]:
            triple = str(fact.head), str(fact.relation), str(fact.tail)
            facts[triple] = max(fact.score, facts.get(triple, 0))
        self.library.relata_facts_free(out)
        self.library.relata_finder_free(finder)
        return facts
