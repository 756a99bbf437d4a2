"""Folds of a corpus of bags, and bags made noisy on purpose."""

import random
import zlib
from collections import defaultdict
from typing import Any

Row = dict[str, Any]
FOLDS = 3


def pair(row: Row) -> str:
    return f"{row['h']['id']} {row['t']['id']}"


def fold(row: Row) -> int:
    """From 1 to `FOLDS`. All rows of a bag are in one fold."""
    return zlib.crc32(pair(row).encode()) % FOLDS + 1


def with_noise(rows: list[Row], seed: int) -> list[Row]:
    """Each bag gains up to two sentences that name its entities and state no relation."""
    bags = defaultdict(list)
    for row in rows:
        bags[pair(row)].append(row)
    unrelated = [bag for bag in bags.values() if all(row["relation"] == "NA" for row in bag)]
    donors = [[row for row in bag if apart(row)] for bag in unrelated]
    donors, draw = list(filter(None, donors)), random.Random(seed)
    return rows + [
        reworded(bag[0], draw.choice(donor))
        for bag in bags.values()
        for donor in draw.sample(donors, draw.randint(0, 2))
    ]


def apart(row: Row) -> bool:
    first, second = sorted(row[role]["pos"] for role in "ht")
    return first[1] <= second[0]


def reworded(row: Row, donor: Row) -> Row:
    """The entities and the label of `row`, in the sentence of `donor`."""
    result, text, done = dict(row), "", 0
    for role in sorted("ht", key=lambda role: donor[role]["pos"]):
        start, end = donor[role]["pos"]
        name = row["text"][slice(*row[role]["pos"])]
        text += donor["text"][done:start]
        result[role] = row[role] | {"pos": [len(text), len(text) + len(name)]}
        text, done = text + name, end
    return result | {"text": text + donor["text"][done:]}
