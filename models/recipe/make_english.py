"""Trains the ready model: make_english.py RELATA DATA WORK OUT.

DATA holds the corpora that docs/english.md lists. Each step's result stays in WORK, so the same
command goes on from where it stopped.
"""

import subprocess
import sys
from pathlib import Path

from lessons import Amounts, Sources, lessons
from manifest import amend, measurements, name_relations, schema
from measure import Extractor, by_relation
from pronouns import SUBJECTS
from teacher import Teacher

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# Each round learns from data whose gaps the round before it filled.
ROUNDS = [
    (Amounts(docred=1.5, redocred=1, knowledgenet=6, core=2, written=500_000), "2e-4"),
    (Amounts(docred=1.7, redocred=2, knowledgenet=8, core=1.5, written=750_000), "1.5e-4"),
    (Amounts(docred=0.35, redocred=0.4, knowledgenet=2.5, core=0.5, written=330_000), "8e-5"),
]


def main(relata: Path, data: Path, work: Path, out: Path) -> None:
    def run(*arguments: object) -> None:
        subprocess.run([relata, *map(str, arguments)], check=True)

    work.mkdir(parents=True, exist_ok=True)
    model = work / "round-0"
    if not model.exists():
        run(
            "train",
            data / "redocred/train.json.gz",
            "--joint",
            "--encoder",
            ENCODER,
            "--out",
            model,
        )
    name_relations(model)

    sources = Sources(data)
    for number, (amounts, rate) in enumerate(ROUNDS, start=1):
        teacher, model = Teacher(relata, model, work / "asked.jsonl"), work / f"round-{number}"
        documents = work / f"round-{number}.jsonl"
        if not documents.exists():
            lessons(sources, teacher, amounts, number, work / "draft.jsonl").rename(documents)
        if not model.exists():
            settings = ["--epochs", "1", "--batch", "10", "--validation", "0", "--rate", rate]
            start = ["--joint", "--from", teacher.model, "--train-encoder", "true"]
            run("train", documents, *sources.entity_files, *start, *settings, "--out", model)

    amend(model, schema(documents) | {"pronouns": SUBJECTS})
    run("compact", model, "--out", out, "--check", documents)
    extractor = Extractor(relata, out, work / "asked.jsonl", ("--threshold", "0.02"))
    amend(out, measurements(by_relation(extractor, data)))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
