"""The aggregators on held-out folds of the training sets, with and without added noise."""

import json
import statistics
from pathlib import Path

from noise import FOLDS, fold, with_noise
from runs import SPLITS, WORK, evaluate, model, rows

ENCODER = "google/bert_uncased_L-2_H-128_A-2"
DATA = ("gids", "nyt10")
AGGREGATORS = ("max", "tree", "avg", "one")
SEEDS = range(1, FOLDS + 1)


def split(data: str, seed: int, noisy: bool) -> list[Path]:
    """The rows to train on, and those of the fold that `seed` holds out."""
    whole, paths = rows((SPLITS / data / "train.jsonl").read_text()), []
    for part in ("train", "held-out"):
        chosen = [row for row in whole if (fold(row) == seed) == (part == "held-out")]
        chosen = with_noise(chosen, seed) if noisy else chosen
        paths.append(WORK / f"{data}-{seed}-{'noisy' if noisy else 'clean'}-{part}.jsonl")
        paths[-1].write_text("".join(json.dumps(row) + "\n" for row in chosen))
    return paths


def aucs(data: str, aggregator: str, seed: int, noisy: bool) -> dict[str, float]:
    train, held_out = split(data, seed, noisy)
    flags = f"--bags --epochs 3 --window 64 --validation 0 --seed {seed} --aggregator {aggregator}"
    engine = model(f"{train.stem}-{aggregator}", train, *flags.split(), encoder=ENCODER)
    scorings: dict[str, list[object]] = {
        "held out": [held_out],
        "by the paper's scores": [held_out, "--paper-scores"],
    }
    if not noisy:
        scorings["test"] = [SPLITS / data / "test.jsonl"]
    return {name: evaluate(engine, *how, "--bags")["auc"] for name, how in scorings.items()}


def aggregators() -> None:
    for data in DATA:
        for noisy in (False, True):
            for aggregator in AGGREGATORS:
                results = [aucs(data, aggregator, seed, noisy) for seed in SEEDS]
                for scoring in results[0]:
                    each = [result[scoring] for result in results]
                    seeds = ", ".join(f"{auc:.1f}" for auc in each)
                    name = f"{data}{', noisy' * noisy}, {aggregator}, {scoring}"
                    print(f"{name}: AUC {statistics.mean(each):.1f} ({seeds})", flush=True)
