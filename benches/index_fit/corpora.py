"""Writes the corpora that the scores are fitted and checked on, beside the benchmarks' own splits.

    python3 benches/index_fit/corpora.py DIR CONLL04 REDOCRED CORE

The last three are the folders of those corpora, as published. Each ordered pair of entities in a sentence
is a row, as in extraction.
"""

import gzip
import itertools
import json
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import plain
from plain import Row

# Re-DocRED has about 300 pairs a document.
DOCUMENTS = 80


def load(path: Path) -> Any:
    return json.loads(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    )


def pairs(
    words: list[str], entities: dict[int, Row], facts: list[tuple[int, int, str]]
) -> Iterator[Row]:
    for head, tail in itertools.permutations(entities, 2):
        labels = [label for *pair, label in facts if pair == [head, tail]]
        yield {"token": words, "h": entities[head], "t": entities[tail], "relation": labels or "NA"}


def conll04(path: Path) -> Iterator[Row]:
    for sentence in load(path):
        entities = [
            {"pos": [one["start"], one["end"]], "type": one["type"]} for one in sentence["entities"]
        ]
        facts = [(fact["head"], fact["tail"], fact["type"]) for fact in sentence["relations"]]
        yield from pairs(sentence["tokens"], dict(enumerate(entities)), facts)


def redocred(path: Path) -> Iterator[Row]:
    for document in load(path)[:DOCUMENTS]:
        facts = [(fact["h"], fact["t"], fact["r"]) for fact in document["labels"]]
        for number, words in enumerate(document["sents"]):
            entities = {
                entity: {"pos": mention["pos"], "type": mention["type"]}
                for entity, mentions in enumerate(document["vertexSet"])
                for mention in mentions
                if mention["sent_id"] == number
            }
            yield from pairs(words, entities, facts)


def core(path: Path) -> Iterator[Row]:
    for row in load(path):
        sides = [{"pos": [row[f"{side}_start"], row[f"{side}_end"] + 1]} for side in ("e1", "e2")]
        head, tail = sides[:: -1 if row["invert_relation"] else 1]
        label = "NA" if row["relation"] == "undefined" else row["relation"]
        yield {"token": row["context"], "h": head, "t": tail, "relation": label}


def write(path: Path, rows: Iterable[Row]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


out, conll04_folder, redocred_folder, core_folder = map(Path, sys.argv[1:])
random.seed(1)
for split in ("train", "test"):
    write(out / f"conll04/{split}.jsonl", conll04(conll04_folder / f"{split}_triples.json"))
    write(out / f"redocred/{split}.jsonl", redocred(redocred_folder / f"{split}.json.gz"))
    write(out / f"core/{split}.jsonl", core(core_folder / f"{split}.json.gz"))
    write(out / f"plain/{split}.jsonl", plain.rows(3000, typed=False))
    write(out / f"plain-typed/{split}.jsonl", plain.rows(3000, typed=True))
