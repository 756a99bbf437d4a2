"""Times relata on the CPU beside the runtimes that a user could embed instead: `make bench`.

relata goes from text to scores. The peers get token ids in length-sorted batches of 16, and stop at
the hidden states. Weights are random: speed does not depend on their values.
"""

import os
import sys
import tempfile
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from relata_client import CPU, Relata
from transformers import BertModel
from workload import ENCODERS, Run, median_seconds, sentence_lengths

SENTENCES = 256
BASELINE = "ONNX Runtime f32"

Scorer = Callable[[list[int]], Run]


class LastHidden(torch.nn.Module):
    def __init__(self, bert: BertModel) -> None:
        super().__init__()
        self.bert = bert

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.bert(input_ids=ids, attention_mask=mask).last_hidden_state


def padded(lengths: list[int]) -> tuple[np.ndarray, np.ndarray]:
    ids = np.random.default_rng(0).integers(1000, 30000, (len(lengths), max(lengths)))
    return ids, (np.arange(max(lengths)) < np.array(lengths)[:, None]).astype(np.int64)


def in_batches(run: Callable[[np.ndarray, np.ndarray], object]) -> Scorer:
    def scorer(lengths: list[int]) -> Run:
        batches = [padded(sorted(lengths)[at : at + 16]) for at in range(0, len(lengths), 16)]
        return lambda: [run(*batch) for batch in batches]

    return scorer


def onnx_runtime(model: LastHidden) -> Scorer:
    with tempfile.TemporaryDirectory() as scratch:
        plain, fused = f"{scratch}/plain.onnx", f"{scratch}/fused.onnx"
        axes = {0: "batch", 1: "length"}
        torch.onnx.export(
            model,
            tuple(map(torch.from_numpy, padded([9, 12]))),
            plain,
            dynamo=False,
            input_names=["ids", "mask"],
            dynamic_axes={"ids": axes, "mask": axes},
        )
        optimize_model(plain, model_type="bert").save_model_to_file(fused)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
        session = onnxruntime.InferenceSession(fused, options)
    kind = np.int32 if "int32" in session.get_inputs()[0].type else np.int64
    return in_batches(
        lambda ids, mask: session.run(None, {"ids": ids.astype(kind), "mask": mask.astype(kind)})
    )


@torch.no_grad()
def compare(library: str, encoder: str) -> None:
    bert = BertModel(ENCODERS[encoder], add_pooling_layer=False)
    bert.set_attn_implementation("eager")
    model = LastHidden(bert).eval()
    scorers = {
        "relata f32": Relata(library, bert, CPU).scorer,
        BASELINE: onnx_runtime(model),
        "PyTorch f32": in_batches(lambda *batch: model(*map(torch.from_numpy, batch))),
    }
    many = {name: scorer(sentence_lengths(SENTENCES)) for name, scorer in scorers.items()}
    batch = median_seconds(many, 3, pause=0.3)
    for name, scorer in scorers.items():
        one = median_seconds({name: scorer([45])}, 40)[name]
        print(
            f"{encoder:10} {name:17} {SENTENCES / batch[name]:7.1f} sentences/s"
            f" {batch[BASELINE] / batch[name]:5.2f}x {one * 1e3:6.1f} ms for one 45-token sentence",
            flush=True,
        )


if __name__ == "__main__":
    print("torch", torch.__version__, "onnxruntime", onnxruntime.__version__)
    for encoder in ENCODERS:
        compare(sys.argv[1], encoder)
