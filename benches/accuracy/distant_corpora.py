"""Annotated corpora as a user of `label` has them: raw text, a list of names, and known facts."""

import gzip
import json
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

Fact = tuple[str, str, str]

# Ten pairs fill a third of the NYT10 subset's training rows.
SENTENCES_A_PAIR = 10


@dataclass
class Text:
    text: str
    names: set[str]
    facts: set[Fact]


def nyt10(path: Path) -> list[Text]:
    """The sentences that have a fact."""
    texts: dict[str, Text] = {}
    seen: Counter[Fact] = Counter()
    rows = [json.loads(line) for line in path.read_text().split("\n") if line]
    random.Random(1).shuffle(rows)
    for row in rows:
        fact = row["h"]["name"], row["relation"], row["t"]["name"]
        seen[fact] += 1
        if row["relation"] != "NA" and (seen[fact] <= SENTENCES_A_PAIR or row["text"] in texts):
            text = texts.setdefault(row["text"], Text(row["text"], set(), set()))
            text.names.update(fact[::2])
            text.facts.add(fact)
    return list(texts.values())


def has_names(padded: str, fact: Fact) -> bool:
    return all(f" {name} " in padded for name in fact[::2])


def labelled_distantly(texts: list[Text], facts: set[Fact]) -> list[Text]:
    """Gives each text every fact whose two names it has. NYT10 has rows for only some of them."""
    for text in texts:
        padded = f" {text.text} "
        text.facts |= {one for one in facts if one[0] in padded and has_names(padded, one)}
    return texts


def conll04(path: Path) -> list[Text]:
    texts = []
    for sentence in json.loads(path.read_text()):
        words = sentence["tokens"]
        names = [" ".join(words[one["start"] : one["end"]]) for one in sentence["entities"]]
        facts = {(names[r["head"]], r["type"], names[r["tail"]]) for r in sentence["relations"]}
        texts.append(Text(" ".join(words), set(names), facts))
    return texts


def redocred(path: Path) -> list[Text]:
    """Each sentence, with its document's facts between the entities that it names."""
    texts = []
    for document in json.loads(gzip.decompress(path.read_bytes())):
        for number, words in enumerate(document["sents"]):
            names = {
                entity: " ".join(" ".join(words[slice(*mention["pos"])]).split())
                for entity, mentions in enumerate(document["vertexSet"])
                for mention in mentions
                if mention["sent_id"] == number and mention["type"] != "NUM"
            }
            facts = {
                (names[one["h"]], one["r"], names[one["t"]])
                for one in document["labels"]
                if one["h"] in names and one["t"] in names
            }
            texts.append(Text(" ".join(" ".join(words).split()), set(names.values()), facts))
    return texts
