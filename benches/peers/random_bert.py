"""BERT with seeded random weights, as an encoder or as a relata model. It needs no PyTorch.

python random_bert.py FOLDER DATA.jsonl   writes a tiny encoder that knows the words of DATA
"""

import json
import math
import random
import re
import struct
import sys
from pathlib import Path

Config = dict[str, int]
# A tensor's shape, and the ends of the range that its values are drawn from.
Tensors = dict[str, tuple[list[int], float, float]]

BERT_BASE = {
    "hidden_size": 768,
    "num_attention_heads": 12,
    "num_hidden_layers": 12,
    "intermediate_size": 3072,
    "vocab_size": 30522,
}
# Small enough for the stand-in driver.
TINY = {
    "hidden_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "intermediate_size": 64,
    "vocab_size": 500,
}

# They lie where BERT's do.
SPECIAL = ["[PAD]", *(f"[unused{n}]" for n in range(99)), "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
# The tokens that frame a sentence and its two entities.
MARKERS = 6
POSITIONS, LABELS = 512, 25


def words(config: Config) -> list[str]:
    """Each is one token."""
    return [f"w{n}" for n in range(config["vocab_size"] - len(SPECIAL))]


def halves(draw: random.Random, count: int, low: float, high: float) -> bytearray:
    """Random fp16 numbers. Only each high byte is mapped to the range, which keeps it quick."""
    table = bytes(struct.pack("<e", low + (high - low) * (n + 0.5) / 256)[1] for n in range(256))
    values = bytearray(draw.randbytes(2 * count))
    values[1::2] = values[1::2].translate(table)
    return values


def linear(name: str, outputs: int, inputs: int, gain: float) -> Tensors:
    reach = gain * math.sqrt(3 / inputs)
    weight, bias = ([outputs, inputs], -reach, reach), ([outputs], -0.02, 0.02)
    return {f"{name}.weight": weight, f"{name}.bias": bias}


def norm(name: str, width: int) -> Tensors:
    return {f"{name}.weight": ([width], 0.9, 1.1), f"{name}.bias": ([width], -0.02, 0.02)}


def encoder_tensors(config: Config) -> Tensors:
    """Its layers change a state gently, so that twelve of them do not make all sentences alike."""
    hidden, inner = config["hidden_size"], config["intermediate_size"]
    tensors = norm("bert.embeddings.LayerNorm", hidden)
    for table, rows in (("word", config["vocab_size"]), ("position", POSITIONS), ("token_type", 2)):
        tensors[f"bert.embeddings.{table}_embeddings.weight"] = ([rows, hidden], -0.05, 0.05)
    for number in range(config["num_hidden_layers"]):
        layer = f"bert.encoder.layer.{number}"
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            tensors |= linear(f"{layer}.attention.{part}", hidden, hidden, 0.6)
        tensors |= linear(f"{layer}.intermediate.dense", inner, hidden, 0.6)
        tensors |= linear(f"{layer}.output.dense", hidden, inner, 0.6)
        tensors |= norm(f"{layer}.attention.output.LayerNorm", hidden)
        tensors |= norm(f"{layer}.output.LayerNorm", hidden)
    return tensors


def write_tensors(folder: Path, tensors: Tensors) -> None:
    entries, end, draw = {}, 0, random.Random(1)
    for name, (shape, _, _) in tensors.items():
        start, end = end, end + 2 * math.prod(shape)
        entries[name] = {"dtype": "F16", "shape": shape, "data_offsets": [start, end]}
    header = json.dumps({"__metadata__": {"format": "pt"}, **entries}).encode()
    header += b" " * (-len(header) % 8)
    with open(folder / "model.safetensors", "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        for shape, low, high in tensors.values():
            file.write(halves(draw, math.prod(shape), low, high))


def whole(config: Config) -> dict[str, float]:
    fixed = {"max_position_embeddings": POSITIONS, "type_vocab_size": 2, "layer_norm_eps": 1e-12}
    return {**config, **fixed}


def write_encoder(folder: Path, config: Config, vocabulary: list[str]) -> None:
    config = config | {"vocab_size": len(SPECIAL) + len(vocabulary)}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", **whole(config)}))
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + vocabulary) + "\n", encoding="utf-8")
    write_tensors(folder, encoder_tensors(config))


def write_model(folder: Path, config: Config) -> None:
    manifest = {
        "format": "relata-model",
        "version": 1,
        "labels": [f"r{n}" for n in range(LABELS)],
        "negative": None,
        "encoder": whole(config),
        "markers": {"text": [101, 102], "head": [2, 3], "tail": [4, 5]},
        "window": 130,
        "pooling": "entities",
        "fusion": {"alpha": 0.5, "leaves": 6},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "vocab.txt").write_text("\n".join(SPECIAL + words(config)) + "\n")
    hidden, tensors = config["hidden_size"], encoder_tensors(config)
    for name in ("project", "merge"):
        tensors |= linear(name, hidden, 2 * hidden, 1)
    write_tensors(folder, tensors | linear("queries", LABELS, hidden, 1))


def main() -> None:
    folder, data = map(Path, sys.argv[1:])
    texts = (json.loads(line)["text"] for line in data.read_text(encoding="utf-8").splitlines())
    vocabulary = {word for text in texts for word in re.findall(r"\w+|\S", text.lower())}
    folder.mkdir(parents=True, exist_ok=True)
    write_encoder(folder, TINY | {"num_hidden_layers": 2}, sorted(vocabulary))


if __name__ == "__main__":
    main()
