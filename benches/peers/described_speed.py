"""Times a described engine beside the same questions in PyTorch: `make bench-described CONLL04=DIR`.

Both judge the first test sentences of CoNLL04, with the entities given. PyTorch takes a sentence's
questions as one batch. relata's time includes starting and loading the model; PyTorch's does not.
"""

import csv
import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

RELATIONS = Path(__file__).parent.parent / "accuracy/conll04-relations.csv"
SENTENCES = 100


def document(sentence: dict[str, Any]) -> dict[str, Any]:
    starts = [0, *itertools.accumulate(len(word) + 1 for word in sentence["tokens"])]
    entities = [
        {"id": at, "pos": [starts[one["start"]], starts[one["end"]] - 1], "type": one["type"]}
        for at, one in enumerate(sentence["entities"])
    ]
    return {"text": " ".join(sentence["tokens"]), "entities": entities}


@torch.no_grad()
def pytorch_seconds(checkpoint: str, documents: list[dict[str, Any]]) -> float:
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    model = AutoModelForSequenceClassification.from_pretrained(checkpoint).eval()
    relations = list(csv.DictReader(RELATIONS.read_text().splitlines()))
    began = time.perf_counter()
    for one in documents:
        names = [(one["text"][slice(*own["pos"])], own["type"]) for own in one["entities"]]
        asked = [
            row["description"].format(head=head, tail=tail)
            for (head, head_type), (tail, tail_type) in itertools.permutations(names, 2)
            for row in relations
            if (head_type, tail_type) == (row["head_type"], row["tail_type"])
        ]
        if asked:
            model(**tokenizer([one["text"]] * len(asked), asked, padding=True, return_tensors="pt"))
    return time.perf_counter() - began


def main() -> None:
    command, checkpoint, conll04 = sys.argv[1:]
    sentences = json.loads(Path(conll04, "test_triples.json").read_text())[:SENTENCES]
    documents = [document(sentence) for sentence in sentences]
    theirs = pytorch_seconds(checkpoint, documents)
    with tempfile.TemporaryDirectory() as work:
        text, engine = Path(work, "text.jsonl"), f"{work}/engine"
        text.write_text("".join(json.dumps(one) + "\n" for one in documents))
        describe = [command, "describe", str(RELATIONS), "--encoder", checkpoint, "--out", engine]
        subprocess.run(describe, check=True)
        for name, flags in (("f32", ["--f32"]), ("int8", ["--int8"])):
            began = time.perf_counter()
            extract = [command, "extract", engine, str(text), "--unsplit", *flags]
            subprocess.run(extract, check=True, capture_output=True)
            ours = time.perf_counter() - began
            print(f"relata in {name} {ours:.1f} s, PyTorch {theirs:.1f} s: {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
