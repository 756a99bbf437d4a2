"""Opening a stored engine."""

from ._engine_recipes import open_for_reading
from ._handle import Recipe
from ._library import StrPath, fill, lib
from ._options import anchored
from .engine import Engine
from .index import Index


def open(
    path: StrPath,
    *,
    device: str = "auto",
    int8: bool = False,
    f32: bool = False,
    paper_scores: bool = False,
    memory_budget: int = 0,
    max_calls: int = 0,
) -> Engine:
    """Opens "english", which is the ready model, or a model's folder, or an index's file.

    An index is opened for reading, and is an `Index`. `Index(path)` opens it for writing.

    Args:
        device: "auto", "cpu", "cuda" or "cuda:N".
        int8: On the CPU, multiplies in 8 bits, even if the model did not pass its int8 check.
        f32: On the CPU, multiplies in f32, even if it passed.
        paper_scores: Scores a bag by its tree alone, as the HFMRE paper does.
        memory_budget: The most bytes of a model's intermediate results; 0 sets no budget.
        max_calls: The most calls that run or wait; 0 for the default.
    """
    fields = {
        "int8": int8,
        "f32": f32,
        "paper_scores": paper_scores,
        "memory_budget": memory_budget,
        "max_calls": max_calls,
    }
    pointer = open_for_reading(path, device, fields)
    kind = Index if fill(lib.relata_engine_info, pointer).has_index else Engine
    return kind._of(pointer, Recipe(open_for_reading, (anchored(path), device, fields)))
