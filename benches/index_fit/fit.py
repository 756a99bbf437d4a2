"""Fits the network that turns a label's signals into its score, and writes it as Rust.

cargo bench --bench index_reliability -- DIR --validation --signals=FOLDER
python3 benches/index_fit/fit.py FOLDER src/index/query/fitted.rs
"""

import sys
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float32]

# The columns of a row that the benchmark writes. The signals follow.
SIZE, DRAW, FIRST, RIGHT, POSITION, CEILING = range(6)
SIGNALS, HIDDEN = 32, 32

# It shows how the scores do on a corpus that they were not fitted on.
HELD_OUT = "core"

STEPS, BATCH, RATE, DECAY = 12_000, 1024, 0.01, 1e-4

HEADER = """//! The network's weights. `benches/index_fit/fit.py` writes this file.
#![allow(clippy::approx_constant, reason = "by chance")]

use super::signals::SIGNALS;

pub(super) const HIDDEN: usize = {HIDDEN};
"""


def read(path: Path) -> Array:
    return np.fromfile(path, "<f4").reshape(-1, CEILING + 1 + SIGNALS)


def importance(rows: Array) -> Array:
    """Each size of index counts alike, however many sentences it was asked.

    Only a whole corpus counts three times, and a draw of a few labels a third.
    """
    _, group = np.unique(rows[:, SIZE] * 3 + rows[:, DRAW], return_inverse=True)
    sentences = np.bincount(group, rows[:, FIRST])
    weights = np.where(rows[:, DRAW] == 0, 1, 1 / 3) / np.maximum(sentences[group], 2000)
    return (weights * np.where(rows[:, SIZE] > 1e6, 3, 1)).astype(np.float32)


def fit(rows: Array, weights: Array) -> list[Array]:
    """Adam on the cross-entropy of the scores, with the signals standardised."""
    random = np.random.default_rng(1)
    signals = rows[:, CEILING + 1 :]
    mean, deviation = signals.mean(0, dtype=np.float64), signals.std(0, dtype=np.float64) + 1e-6
    inputs = ((signals - mean) / deviation).astype(np.float32)
    shapes = [(SIGNALS, HIDDEN), (HIDDEN,), (HIDDEN,), (1,)]
    network = [random.normal(0, 0.15, shape).astype(np.float32) for shape in shapes]
    first, second = ([np.zeros_like(part) for part in network] for _ in range(2))
    counts = random.multinomial(
        STEPS * BATCH, weights.astype(np.float64) / weights.sum(dtype=np.float64)
    )
    batches = random.permutation(np.repeat(np.arange(len(rows)), counts)).reshape(STEPS, BATCH)
    for step, batch in enumerate(batches, 1):
        matrix, biases, outputs, bias = network
        chosen, right, ceiling = inputs[batch], rows[batch, RIGHT], rows[batch, CEILING]
        hidden = np.maximum(chosen @ matrix + biases, 0)
        open_score = 1 / (1 + np.exp(-np.clip(hidden @ outputs + bias, -14, 14)))
        score = ceiling * open_score
        error = (score - right) * (1 - open_score) / (1 - score) / BATCH
        back = np.outer(error, outputs) * (hidden > 0)
        gradients = [
            chosen.T @ back + DECAY * matrix,
            back.sum(0),
            hidden.T @ error + DECAY * outputs,
            error.sum(keepdims=True),
        ]
        rate = RATE * (1 - step / STEPS) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for part, gradient, one, two in zip(network, gradients, first, second, strict=True):
            one += 0.1 * (gradient - one)
            two += 0.01 * (gradient * gradient - two)
            part -= rate * one / (np.sqrt(two) + 1e-8)
    matrix, biases, outputs, bias = network
    return [matrix / deviation[:, None], biases - (mean / deviation) @ matrix, outputs, bias]


def rust(network: list[Array]) -> str:
    def listed(values: Array) -> str:
        return "[" + ", ".join(f"{value:.4f}" for value in values) + "]"

    matrix, biases, outputs, bias = network
    rows = "".join(f"    {listed(row)},\n" for row in matrix)
    items = [
        f"static HIDDEN_WEIGHTS: [[f32; HIDDEN]; SIGNALS] = [\n{rows}]",
        f"const HIDDEN_BIASES: [f32; HIDDEN] =\n    {listed(biases)}",
        f"const OUTPUT_WEIGHTS: [f32; HIDDEN] =\n    {listed(outputs)}",
        f"const OUTPUT_BIAS: f32 = {bias[0]:.4f}",
    ]
    body = "".join(f"\n#[rustfmt::skip]\npub(super) {item};\n" for item in items)
    return HEADER.format(HIDDEN=HIDDEN) + body


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).glob("*.f32"))
    corpora = [read(path) for path in paths if path.stem != HELD_OUT]
    all_weights = np.concatenate([importance(corpus) for corpus in corpora])
    Path(sys.argv[2]).write_text(rust(fit(np.concatenate(corpora), all_weights)))
