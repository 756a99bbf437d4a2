"""Python's inputs as the structs of relata.h, with offsets in bytes."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ._library import CData, Spans, error_of, ffi, in_bytes, lib
from .errors import RelataError
from .inputs import Description, EntityLike, ExampleLike, InstanceLike

Fields: TypeAlias = tuple[Any, ...]
"""A struct's fields in order, which cffi turns into the struct."""

NO_TEXT = (ffi.NULL, 0)
# Looked up once, since they serve every item of a batch.
_lend, _new = ffi.from_buffer, ffi.new
_CHARS, _MENTIONS = ffi.typeof("char[]"), ffi.typeof("RelataMention[]")


class Packer:
    """Owns the memory that packed structs point to, so it must outlive the call."""

    def __init__(self) -> None:
        self._kept: list[CData] = []
        self._words: dict[str, Fields] = {"": NO_TEXT}
        self.text_bytes = 0
        self.pairs = 0
        """The most pairs of entities that an engine may be asked about."""
        self.faults: dict[int, RelataError] = {}
        """By item, why its offsets have no form in bytes. It is packed with empty spans, so the
        library refuses it, and it alone. This error then replaces the library's."""

    def array(self, kind: str, items: Sequence[object]) -> CData:
        array = ffi.new(kind, items)
        self._kept.append(array)
        return array

    def data(self, data: bytes) -> Fields:
        pointer = _lend(_CHARS, data)
        self._kept.append(pointer)
        return pointer, len(data)

    def word(self, word: str) -> Fields:
        """A text that is likely to recur, such as a type."""
        packed = self._words.get(word)
        if packed is None:
            packed = self._words[word] = self.data(encode(word))
        return packed

    def words(self, words: Iterable[str]) -> Fields:
        """An array of texts, and its length."""
        packed = [self.word(word) for word in listed(words)]
        return self.array("RelataText[]", packed), len(packed)

    def path(self, path: str | os.PathLike[str]) -> Fields:
        return self.data(os.fsencode(path))

    def instance(self, instance: InstanceLike, item: int) -> Fields:
        try:
            text, head, tail = instance[0], instance[1], instance[2]
        except (TypeError, LookupError):
            form = "a text, a head and a tail"
            raise TypeError(f"expected {form}, but item {item} is {instance!r:.80}") from None
        data, (packed_head, packed_tail) = self._text(text, (head, tail), item)
        self.pairs += 1
        return data, packed_head, packed_tail

    def instances(self, instances: Iterable[InstanceLike]) -> CData:
        pack = self.instance
        packed = [pack(instance, item) for item, instance in enumerate(listed(instances))]
        return self.array("RelataInstance[]", packed)

    def example(self, example: ExampleLike, item: int) -> Fields:
        """Its instance, its label and its id."""
        if not isinstance(example, tuple | list) or len(example) not in (4, 5):
            form = "a text, a head, a tail and a label"
            raise TypeError(f"expected {form}, but item {item} is {example!r:.80}")
        id = self.data(encode(example[4])) if len(example) > 4 else NO_TEXT
        return self.instance(example, item), self.word(example[3]), id

    def document(self, text: str, entities: Sequence[EntityLike] | None, item: int) -> Fields:
        if entities is None:
            return self._text(text, (), item)[0], ffi.NULL, 0
        entities = tuple(entities)
        data, packed = self._text(text, entities, item)
        self.pairs += len(entities) * (len(entities) - 1)
        mentions: list[Fields] = []
        for at, entity in enumerate(entities):
            # cffi leaves a struct's missing fields at zero.
            mentions.append(
                (packed[at], self.word(entity[3])) if len(entity) > 3 else (packed[at],)
            )
        array = _new(_MENTIONS, mentions)
        self._kept.append(array)
        return data, array, len(packed)

    def descriptions(self, descriptions: Iterable[Description]) -> Fields:
        """An array of them, and its length."""
        whole = (Description(*each) for each in descriptions)
        packed = [(*map(self.word, each[:4]), bool(each.symmetric)) for each in whole]
        return self.array("RelataDescription[]", packed), len(packed)

    def _text(
        self, text: str, entities: Sequence[EntityLike], item: int
    ) -> tuple[Fields, list[Fields]]:
        """A `RelataText`, and a `RelataEntity` for each entity."""
        data = encode(text)
        pointer, length = _lend(_CHARS, data), len(data)
        self._kept.append(pointer)
        self.text_bytes += length
        is_in_bytes = length == len(text)
        packed: list[Fields] = []
        for entity in entities:
            try:
                start, end = entity[0], entity[1]
                if start < 0 or end < 0:
                    is_in_bytes = False
            except (TypeError, LookupError):
                form = "an entity as its start and its end"
                raise TypeError(f"expected {form}, but item {item} has {entity!r:.80}") from None
            packed.append((start, end, self.word(entity[2])) if len(entity) > 2 else (start, end))
        if packed and not is_in_bytes:
            spans = self._in_bytes(data, [each[:2] for each in packed], item)
            packed = [span + each[2:] for span, each in zip(spans, packed, strict=True)]
        return (pointer, length), packed

    def _in_bytes(self, data: bytes, spans: Spans, item: int) -> Spans:
        try:
            return in_bytes(data, spans)
        except RelataError as fault:
            self.faults[item] = fault.with_traceback(None)
        except OverflowError:
            start, end = min(spans, key=min)
            message = f"span {start}..{end} is outside the text"
            self.faults[item] = error_of(lib.RELATA_STATUS_INVALID_INPUT, message)
        return [(0, 0)] * len(spans)


def encode(text: str) -> bytes:
    try:
        # A lone surrogate becomes invalid UTF-8, for which the library refuses that item alone.
        return text.encode("utf-8", "surrogatepass")
    except AttributeError:
        raise TypeError(f"expected a str, but got {text!r:.80}") from None


def listed(items: Iterable[Any]) -> list[Any]:
    """Refuses a lone item where many are expected. A str would pass as a list of letters."""
    if isinstance(items, str | bytes | os.PathLike) or hasattr(type(items), "_fields"):
        raise TypeError(f"expected a list, but got one {type(items).__name__}: {items!r:.80}")
    return list(items)
