"""The library's facts as Python's, with offsets that slice the documents."""

import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ._library import (
    ENGINE_KINDS,
    CData,
    error_of,
    ffi,
    fill,
    in_code_points,
    lib,
    read_message,
    read_text,
)
from .errors import RelataError
from .facts import Evidence, Fact, Facts, Notice, Span

# A `RelataSupport`, which the ABI never changes. Reading it field by field is slow.
_SUPPORT = struct.Struct("7N f 3? 0N")
# It skips the Python frame of `Span(…)`.
_new = tuple.__new__


def read_facts(
    handle: CData, texts: Sequence[str], faults: Mapping[int, RelataError], is_marked: bool
) -> Facts:
    """`faults` are those of the `Packer`, by document."""
    view = fill(lib.relata_facts_view, handle)
    facts = Facts(notices=_read_notices(view, texts, faults))
    if not view.count:
        return facts
    evidence = _read_evidence(view, texts)
    facts += [
        Fact(
            read_text(fact.head),
            read_text(fact.relation),
            read_text(fact.tail),
            fact.score,
            read_text(fact.head_kind),
            read_text(fact.tail_kind),
            ENGINE_KINDS[fact.engine],
            read_text(description) or None,
            evidence[(first := fact.first_support) : first + fact.support_count],
            known if is_marked else None,
        )
        for fact, description, known in zip(
            view.facts[0 : view.count],
            view.descriptions[0 : view.count],
            view.known[0 : view.count],
            strict=True,
        )
    ]
    return facts


def _read_evidence(view: CData, texts: Sequence[str]) -> tuple[Evidence, ...]:
    supports = ffi.buffer(view.supports, view.support_count * _SUPPORT.size)
    evidence = []
    to_convert: defaultdict[int, list[Evidence]] = defaultdict(list)
    # Many facts may share one long sentence.
    sentences: dict[tuple[int, ...], str] = {}
    for row in _SUPPORT.iter_unpack(supports):
        document, start, end, _, _, _, _, score, limited, truncated, reduced = row
        head, tail, text = _new(Span, row[3:5]), _new(Span, row[5:7]), texts[document]
        each = Evidence(document, "", start, end, head, tail, score, limited, truncated, reduced)
        evidence.append(each)
        if text.isascii():
            each.text = sentences.setdefault(row[:3], text[start:end])
        else:
            to_convert[document].append(each)

    for document, group in to_convert.items():
        text = texts[document]
        spans = in_code_points(text, [x for e in group for x in ((e.start, e.end), e.head, e.tail)])
        for at, each in enumerate(group):
            each.start, each.end = start, end = spans[3 * at]
            each.head, each.tail = _new(Span, spans[3 * at + 1]), _new(Span, spans[3 * at + 2])
            each.text = sentences.setdefault((document, start, end), text[start:end])
    return tuple(evidence)


def _read_notices(
    view: CData, texts: Sequence[str], faults: Mapping[int, RelataError]
) -> list[Notice]:
    notices = [view.notices[at] for at in range(view.notice_count)]
    in_bytes: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for notice in notices:
        if notice.sentence.start < notice.sentence.end:
            in_bytes[notice.document].append((notice.sentence.start, notice.sentence.end))
    spans = {at: iter(in_code_points(texts[at], group)) for at, group in in_bytes.items()}
    return [
        Notice(
            n.document,
            Span(*next(spans[n.document])) if n.sentence.start < n.sentence.end else None,
            faults.get(n.document) or error_of(n.status, read_message(n.message)),
        )
        for n in notices
    ]
