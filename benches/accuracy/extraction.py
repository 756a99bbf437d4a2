"""From raw text and from a knowledge base."""

import csv
import itertools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from runs import CONLL04, SPLITS, WORK, cost, evaluate, index, model, relata, rows

RECOGNIZER = "dslim/bert-base-NER"


def write_table(path: Path, header: str, table: Iterable[tuple[str, ...]]) -> Path:
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(), *sorted(table)])
    return path


def gids_loop() -> None:
    """From GIDS's facts, its entities' names and its text, with no row's label or offsets."""
    train = rows((SPLITS / "gids/train.jsonl").read_text())
    facts = {
        (row["h"]["id"], row["relation"], row["t"]["id"])
        for row in train
        if row["relation"] != "NA"
    }
    names = {(row[side]["id"], row[side]["name"]) for row in train for side in "ht"}
    text, labelled = WORK / "gids.txt", WORK / "gids-labelled.jsonl"
    text.write_text("\n".join(dict.fromkeys(row["text"] for row in train)))
    kb = write_table(WORK / "gids-kb.csv", "head relation tail", facts)
    entities = write_table(WORK / "gids-names.csv", "id name", names)
    flags = "--documents", "lines", "--unsplit", "--negatives", 1
    labelled.write_text(relata("label", "--kb", kb, "--entities", entities, text, *flags))
    engine = model("gids-loop", labelled, "--bags", "--aggregator", "tree")
    report = evaluate(engine, SPLITS / "gids/test.jsonl", "--bags")
    print(f"GIDS, trained on what `label` made: AUC {report['auc']:.1f}")


def conll04() -> None:
    """A fact is right if its relation and both of its entities' boundaries are."""
    train, test = CONLL04 / "train_triples.json", CONLL04 / "test_triples.json"
    gold, raw, given = set(), [], []
    for number, sentence in enumerate(json.loads(test.read_text())):
        words, entities = sentence["tokens"], sentence["entities"]
        starts = [sum(len(word) + 1 for word in words[:at]) for at in range(len(words) + 1)]
        spans = [(starts[entity["start"]], starts[entity["end"]] - 1) for entity in entities]
        for relation in sentence["relations"]:
            gold.add(
                (str(number), relation["type"], spans[relation["head"]], spans[relation["tail"]])
            )
        raw.append({"id": number, "text": " ".join(words)})
        mentions = [
            {"id": at, "pos": spans[at], "type": one["type"]} for at, one in enumerate(entities)
        ]
        given.append(raw[-1] | {"entities": mentions})

    def extracted(engine: Path, documents: list[dict[str, Any]], *flags: str) -> float:
        text = WORK / "conll04.jsonl"
        text.write_text("".join(json.dumps(document) + "\n" for document in documents))
        found = {
            (where["document"], fact["relation"], tuple(where["h"]), tuple(where["t"]))
            for fact in rows(relata("extract", engine, text, "--unsplit", *flags))
            for where in fact["evidence"]
        }
        return 200 * len(found & gold) / (len(found) + len(gold))

    for name, engine in (("index", index("conll04", train)), ("model", model("conll04", train))):
        print(
            f"CoNLL04, {name}: F1 {evaluate(engine, test)['micro_f1']:.1f} by `eval`,"
            f" {extracted(engine, given):.1f} by `extract` with the given entities,"
            f" {extracted(engine, raw, '--ner', RECOGNIZER):.1f} from raw text",
            flush=True,
        )


def scaling() -> None:
    """Extraction with the index from a text, and from ten times as much."""
    test = rows((SPLITS / "semeval/test.jsonl").read_text())
    names = {(row[side]["name"],) for row in test for side in "ht"}
    engine = index("semeval", SPLITS / "semeval/train.jsonl")
    flags = ["--entities", write_table(WORK / "names.csv", "name", names), "--documents"]
    for layout, copies in itertools.product(("lines", "text"), (1, 10)):
        size = (WORK / "long.txt").write_text("\n".join(row["text"] for row in test * copies))
        seconds, megabytes = cost("extract", engine, WORK / "long.txt", *flags, layout)
        print(f"{size / 1e6:.2f} MB as {layout}: {seconds:.1f} s, {megabytes:.0f} MB of memory")
