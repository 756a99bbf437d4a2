"""The joint model: its accuracy, its speed beside a pass for each pair, and long documents."""

import gzip
import json
import os
from pathlib import Path
from typing import Any

from runs import CONLL04, WORK, cost, evaluate, model


def redocred_file(name: str) -> Path:
    return Path(os.environ["REDOCRED"], f"{name}.json.gz")


def conll04_model() -> Path:
    return model("conll04-joint", CONLL04 / "train_triples.json", "--joint")


def redocred_model() -> Path:
    return model("redocred-joint", redocred_file("train"), "--joint")


def show(name: str, report: dict[str, Any]) -> None:
    rows = ("mentions", "facts", "facts_with_given_entities")
    print(f"{name}, joint:", ", ".join(f"{row} F1 {report[row]['micro_f1']:.1f}" for row in rows))


def joint_conll04() -> None:
    show("CoNLL04", evaluate(conll04_model(), CONLL04 / "test_triples.json", "--facts"))


def joint_redocred() -> None:
    show("Re-DocRED", evaluate(redocred_model(), redocred_file("test"), "--facts"))


def given_entities(split: str) -> Path:
    """A split of CoNLL04 as documents that bring their entities."""
    documents = []
    for sentence in json.loads((CONLL04 / f"{split}_triples.json").read_text()):
        words = sentence["tokens"]
        starts = [sum(len(word) + 1 for word in words[:at]) for at in range(len(words) + 1)]
        entities = [
            {"pos": [starts[one["start"]], starts[one["end"]] - 1], "type": one["type"]}
            for one in sentence["entities"]
        ]
        documents.append({"text": " ".join(words), "entities": entities})
    path = WORK / f"conll04-{split}-given.jsonl"
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


def joint_speed() -> None:
    """The same encoder and the same given entities, with a pass for each text or for each pair."""
    path = given_entities("test")
    # How long it was trained does not change its speed.
    pairs = model("conll04-brief", CONLL04 / "dev_triples.json", "--epochs", "1")
    joint, each = (cost("extract", one, path, "--unsplit")[0] for one in (conll04_model(), pairs))
    print(f"CoNLL04, extract: joint {joint:.1f} s, a pass a pair {each:.1f} s: {each / joint:.1f}x")


def joint_scaling() -> None:
    """One document of growing length, and a page that lists names."""
    with gzip.open(redocred_file("test"), "rt", encoding="utf-8") as file:
        documents = json.load(file)
    texts = [" ".join(map(" ".join, document["sents"])) for document in documents]
    entities = (entity[0] for document in documents for entity in document["vertexSet"])
    names = list(dict.fromkeys(entity["name"] for entity in entities if entity["type"] == "PER"))
    pages = {f"{count} documents as one": "\n\n".join(texts[:count]) for count in (1, 10, 100)}
    pages |= {f"a list of {count} names": ", ".join(names[:count]) + "." for count in (50, 500)}
    for name, page in pages.items():
        size = (WORK / "page.txt").write_text(page)
        seconds, megabytes = cost("extract", redocred_model(), WORK / "page.txt")
        print(f"{name}, {size / 1e3:.1f} kB: {seconds:.2f} s, {megabytes:.0f} MB of memory")
