"""Paths and small data that the tests share. The sentences are model-labelled."""

import json
import subprocess
import sys
from pathlib import Path

from relata import Entity, Example, Instance

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "tests/fixtures"
SAMPLE = ROOT / "examples/sample"
MODEL = FIXTURES / "pytorch/entities"
JOINT = FIXTURES / "model-v2"
DESCRIBED = FIXTURES / "model-v2-described"
ENCODER = FIXTURES / "families/distilbert"
COMMAND = Path(sys.executable).with_name("relata")

FOUNDED = Instance("Lee founded Nova.", (0, 3), (12, 16))
EXAMPLES = [
    Example("Ana founded Acme.", (0, 3), (12, 16), "founded", "a"),
    Example("Ana founded Acme.", (12, 16), (0, 3), "NA", "b"),
    Example("Zoë works at Orbis.", (0, 3), (13, 18), "works_at", "c"),
    Example("Zoë works at Orbis.", (13, 18), (0, 3), "NA", "d"),
]


def sample_examples() -> list[Example]:
    rows = map(json.loads, (SAMPLE / "train.jsonl").read_text(encoding="utf-8").splitlines())
    return [
        Example(row["text"], _entity(**row["h"]), _entity(**row["t"]), row["relation"])
        for row in rows
    ]


def _entity(pos: list[int], type: str) -> Entity:
    return Entity(pos[0], pos[1], type)


def command(*arguments: str | Path) -> str:
    return subprocess.check_output([COMMAND, *arguments], encoding="utf-8")
