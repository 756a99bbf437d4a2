"""Writes recognizer/, a BERT token classifier that tags Ana and Lee as PER, and Acme as ORG.

Its layer's weights are zero, so a word's state follows from its embedding, which is its tag.
"""

import json
import math
import struct
from pathlib import Path

FOLDER = Path(__file__).with_name("recognizer")
TAGS = ["O", "B-PER", "B-ORG", "I-ORG"]
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "ana", "lee", "acme"]
TAG_OF = {"ana": "B-PER", "lee": "B-PER", "acme": "B-ORG"}
WIDTH, POSITIONS = len(TAGS), 16
LAYER = "bert.encoder.layer.0"

# A shape, and the values.
Tensor = tuple[list[int], list[float]]


def filled(value: float, *shape: int) -> Tensor:
    return list(shape), [value] * math.prod(shape)


def one_hot(tags: list[str]) -> Tensor:
    return [len(tags), WIDTH], [float(tag == column) for tag in tags for column in TAGS]


def weights() -> dict[str, Tensor]:
    modules = {"classifier": one_hot(TAGS), "bert.embeddings.LayerNorm": filled(1, WIDTH)}
    for block in ["attention.output", "output"]:
        modules[f"{LAYER}.{block}.LayerNorm"] = filled(1, WIDTH)
        modules[f"{LAYER}.{block}.dense"] = filled(0, WIDTH, WIDTH)
    for projection in ["query", "key", "value"]:
        modules[f"{LAYER}.attention.self.{projection}"] = filled(0, WIDTH, WIDTH)
    modules[f"{LAYER}.intermediate.dense"] = filled(0, WIDTH, WIDTH)
    tables = {
        "word": one_hot([TAG_OF.get(word, "O") for word in WORDS]),
        "position": filled(0, POSITIONS, WIDTH),
        "token_type": filled(0, 2, WIDTH),
    }
    return (
        {f"{name}.weight": weight for name, weight in modules.items()}
        | {f"{name}.bias": filled(0, WIDTH) for name in modules}
        | {f"bert.embeddings.{name}_embeddings.weight": table for name, table in tables.items()}
    )


def safetensors(tensors: dict[str, Tensor]) -> bytes:
    entries, data = {}, b""
    for name, (shape, values) in tensors.items():
        start = len(data)
        data += struct.pack(f"<{len(values)}f", *values)
        entries[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    header = json.dumps(entries).encode()
    return struct.pack("<Q", len(header)) + header + data


def main() -> None:
    config = {
        "vocab_size": len(WORDS),
        "hidden_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "intermediate_size": WIDTH,
        "max_position_embeddings": POSITIONS,
        "type_vocab_size": 2,
        "layer_norm_eps": 1e-12,
        "id2label": dict(enumerate(TAGS)),
    }
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / "config.json").write_text(json.dumps(config, indent=2) + "\n")
    (FOLDER / "vocab.txt").write_text("\n".join(WORDS) + "\n")
    (FOLDER / "model.safetensors").write_bytes(safetensors(weights()))


if __name__ == "__main__":
    main()
