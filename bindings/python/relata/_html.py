"""Facts as a notebook shows them. Every text is escaped here."""

from html import escape
from itertools import pairwise

MOST_ROWS = 100

_HEAD, _TAIL, _BOTH = "#cfe3ff", "#ffe2b8", "#dcd3f5"
_LEFT = 'style="text-align:left"'


def _mark(text: str, colour: str) -> str:
    return f'<mark style="background:{colour};color:#000">{escape(text)}</mark>'


def highlight(text: str, head: slice, tail: slice) -> str:
    """The two mentions may overlap."""
    parts = []
    for start, end in pairwise(
        sorted({0, head.start, head.stop, tail.start, tail.stop, len(text)})
    ):
        in_head, in_tail = head.start <= start < head.stop, tail.start <= start < tail.stop
        colour = _BOTH if in_head and in_tail else _HEAD if in_head else _TAIL
        part = text[start:end]
        parts.append(_mark(part, colour) if in_head or in_tail else escape(part))
    return "".join(parts)


def row(head: str, relation: str, tail: str, score: float, highlighted: list[str]) -> str:
    cells = [_mark(head, _HEAD), escape(relation), _mark(tail, _TAIL), f"{score:.2f}"]
    cells.append("<br>".join(highlighted))
    return "<tr>" + "".join(f"<td {_LEFT}>{cell}</td>" for cell in cells) + "</tr>"


def table(rows: list[str], total: int) -> str:
    titles = ["head", "relation", "tail", "score", "evidence"]
    header = "".join(f"<th {_LEFT}>{title}</th>" for title in titles)
    rest = f"<p>The first {len(rows)} of {total} facts.</p>" if len(rows) < total else ""
    # Without these classes, Jupyter typesets what stands between two dollar signs.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{header}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>{rest}"
    )
