"""Relations described in words: with no labels, as a teacher, and on relations between companies."""

import gzip
import json
import os
import shutil
from itertools import accumulate
from pathlib import Path
from typing import Any

from joint import given_entities, show
from runs import CONLL04, WORK, evaluate, index, model, relata

RECOGNIZER = "dslim/bert-base-NER"
CONLL04_RELATIONS = Path(__file__).with_name("conll04-relations.csv")


def described(name: str, relations: Path) -> Path:
    relata("describe", relations, "--out", WORK / name)
    return WORK / name


def described_conll04() -> None:
    """Students learn from the teacher's answers on the training text, without its relations."""
    teacher, test = described("conll04-described", CONLL04_RELATIONS), CONLL04 / "test_triples.json"
    text, data = given_entities("train"), WORK / "conll04-taught"
    shutil.rmtree(data, ignore_errors=True)
    relata("label", "--engine", teacher, text, "--unsplit", "--test-share", "0", "--out", data)
    student = index("conll04-student", data / "train.jsonl")
    gold = index("conll04", CONLL04 / "train_triples.json")
    for name, engine in (("described", teacher), ("an index of it", student), ("gold index", gold)):
        report = evaluate(engine, test, "--facts", "--ner", RECOGNIZER)
        given, raw = (report[row]["micro_f1"] for row in ("facts_with_given_entities", "facts"))
        print(f"CoNLL04, {name}: F1 {given:.1f} with the entities given, {raw:.1f} from raw text")
    hfmre = evaluate(model("conll04-taught-model", data / "train.jsonl"), test, "--facts")
    print(f"CoNLL04, an HFMRE student: F1 {hfmre['facts_with_given_entities']['micro_f1']:.1f}")
    joint = model("conll04-taught-joint", data / "train.jsonl", "--joint")
    show("CoNLL04, a student", evaluate(joint, test, "--facts"))


def core_row(item: dict[str, Any]) -> dict[str, Any]:
    starts = [0, *accumulate(len(word) + 1 for word in item["context"])]
    sides = ("e2", "e1") if item["invert_relation"] else ("e1", "e2")
    head, tail = ([starts[item[f"{e}_start"]], starts[item[f"{e}_end"] + 1] - 1] for e in sides)
    relation = "NA" if item["relation"] == "undefined" else item["relation"]
    text = " ".join(item["context"])
    return {"text": text, "h": {"pos": head}, "t": {"pos": tail}, "relation": relation}


def described_core() -> None:
    """Each relation is described by one plain sentence, made from its name."""
    with gzip.open(Path(os.environ["CORE"], "test.json.gz"), "rt", encoding="utf-8") as file:
        rows = [core_row(item) for item in json.load(file)]
    (WORK / "core.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    engine = described("core-described", Path(__file__).with_name("core-relations.csv"))
    report = evaluate(engine, WORK / "core.jsonl", "--int8")
    print(f"CORE, described: F1 {report['micro_f1']:.1f}, AUC {report['auc']:.1f}")
