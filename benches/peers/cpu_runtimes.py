"""The runtimes that a user could embed instead of relata, each on all cores.

They get token ids in length-sorted batches of 16, and stop at the hidden states.
"""

import hashlib
import inspect
import os
import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

# Without these, ONNX Runtime, OpenVINO and NNCF report their use to their makers.
os.environ.update(ORT_DISABLE_TELEMETRY="1", CI="true", NNCF_CI="1")

import ctranslate2
import nncf
import numpy as np
import onnxruntime
import openvino
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from relata_client import words
from tokenizers import Tokenizer, models
from transformers import BertModel, PreTrainedTokenizerFast
from workload import Run

THREADS = len(os.sched_getaffinity(0))
PACKAGES = ("torch", "transformers", "onnxruntime", "openvino", "nncf", "ctranslate2")
VERSIONS = ", ".join(f"{package} {version(package)}" for package in PACKAGES)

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


def onnx_runtime(path: Path) -> Scorer:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(str(path), options)
    kind = np.int32 if "int32" in session.get_inputs()[0].type else np.int64
    return in_batches(
        lambda ids, mask: session.run(None, {"ids": ids.astype(kind), "mask": mask.astype(kind)})
    )


def ctranslate(folder: Path, kind: str) -> Scorer:
    encoder = ctranslate2.Encoder(str(folder), compute_type=kind, intra_threads=THREADS)
    return in_batches(
        lambda ids, mask: encoder.forward_batch(
            [row[:length].tolist() for row, length in zip(ids, mask.sum(1), strict=True)]
        )
    )


def open_vino(compiled: openvino.CompiledModel) -> Scorer:
    return in_batches(lambda *batch: compiled(batch))


def export(bert: BertModel, folder: Path) -> None:
    """Writes the encoder in each peer's own format."""
    plain, fused, small = (f"{folder}/{stem}.onnx" for stem in ("plain", "fused", "int8"))
    axes = {0: "batch", 1: "length"}
    bert.set_attn_implementation("eager")
    torch.onnx.export(
        LastHidden(bert).eval(),
        tuple(map(torch.from_numpy, padded([9, 12]))),
        plain,
        dynamo=False,
        input_names=["ids", "mask"],
        dynamic_axes={"ids": axes, "mask": axes},
    )
    bert.set_attn_implementation("sdpa")
    heads, hidden = bert.config.num_attention_heads, bert.config.hidden_size
    optimize_model(plain, "bert", num_heads=heads, hidden_size=hidden).save_model_to_file(fused)
    quantize_dynamic(
        fused, small, weight_type=QuantType.QInt8, extra_options={"DefaultTensorType": 1}
    )

    # One batch is too few to calibrate well, but the speed is the same.
    calibration = nncf.Dataset([padded([12, 45])])
    quantized = nncf.quantize(
        openvino.Core().read_model(plain),
        calibration,
        subset_size=1,
        model_type=nncf.ModelType.TRANSFORMER,
    )
    openvino.save_model(quantized, folder / "int8.xml", compress_to_fp16=False)

    checkpoint = folder / "checkpoint"
    vocabulary = {word: n for n, word in enumerate(words(bert.config.vocab_size))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="aaaaa"))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="aaaaa").save_pretrained(
        checkpoint
    )
    bert.save_pretrained(checkpoint)
    ctranslate2.converters.TransformersConverter(str(checkpoint)).convert(f"{folder}/ct2")
    shutil.rmtree(checkpoint)


def exported(bert: BertModel, cache: Path) -> Path:
    """The folder that `export` filled for an encoder of this size, with today's peers."""
    sizes = bert.config.num_attention_heads, [tuple(weight.shape) for weight in bert.parameters()]
    key = hashlib.sha256(f"{VERSIONS} {sizes} {inspect.getsource(export)}".encode())
    folder = cache / key.hexdigest()[:16]
    if not folder.exists():
        unfinished = folder.with_suffix(".part")
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        export(bert, unfinished)
        unfinished.rename(folder)
    return folder


def runtimes(bert: BertModel, cache: Path) -> dict[tuple[str, str], Scorer]:
    """Each by its name and precision: its default, f32, and int8 if it has that."""
    folder, model = exported(bert, cache), LastHidden(bert).eval()
    # OpenVINO's default depends on the processor. The others keep the model's own f32.
    default = openvino.compile_model(folder / "plain.onnx", "CPU")
    precision = default.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    scorers = {
        ("PyTorch", "f32 (default)"): in_batches(
            lambda *batch: model(*map(torch.from_numpy, batch))
        ),
        ("ONNX Runtime", "f32 (default)"): onnx_runtime(folder / "fused.onnx"),
        ("ONNX Runtime", "int8"): onnx_runtime(folder / "int8.onnx"),
        ("CTranslate2", "f32 (default)"): ctranslate(folder / "ct2", "default"),
        ("CTranslate2", "int8"): ctranslate(folder / "ct2", "int8"),
        ("OpenVINO", f"{precision} (default)"): open_vino(default),
        ("OpenVINO", "int8"): open_vino(openvino.compile_model(folder / "int8.xml", "CPU")),
    }
    if precision != "f32":
        options = {"INFERENCE_PRECISION_HINT": "f32"}
        scorers["OpenVINO", "f32"] = open_vino(
            openvino.compile_model(folder / "plain.onnx", "CPU", options)
        )
    return scorers
