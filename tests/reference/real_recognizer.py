"""Copies a token classifier, beside the entities that the transformers pipeline finds with it.

    python3 tests/reference/real_recognizer.py OUT NAME ROWS.jsonl

`make test-encoders` compares.
"""

import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import snapshot_download
from transformers import pipeline


def main() -> None:
    out, name, rows = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
    source = snapshot_download(name, allow_patterns=["*.json", "vocab.txt", "model.safetensors"])
    shutil.copytree(source, out)
    recognise = pipeline("token-classification", source, aggregation_strategy="first")
    cases = []
    for text in sorted({json.loads(line)["text"] for line in rows.read_text().splitlines()}):
        entities = [
            [
                *(len(text[: entity[edge]].encode()) for edge in ("start", "end")),
                entity["entity_group"],
            ]
            for entity in recognise(text)
        ]
        cases.append([text, entities])
    (out / "expected.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main()
