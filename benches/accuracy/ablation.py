"""The paper's ablation: its table 3, the BERT rows of its table 5, and the AVG and ONE baselines."""

import os
import statistics

from runs import SPLITS, evaluate, model

ENCODER = os.environ.get("ABLATION_ENCODER", "google/bert_uncased_L-2_H-128_A-2")
SEEDS = (1, 2, 3)
DATA = ("gids", "nyt10")
HEADS = (
    ("tree", "queries"),
    ("attention-tree", "queries"),
    ("tree", "linear"),
    ("cosine-average", "queries"),
    ("att", "linear"),
    ("avg", "queries"),
    ("one", "queries"),
)


def auc(data: str, aggregator: str, classifier: str, seed: int) -> float:
    name = "-".join([ENCODER.split("/")[-1], data, aggregator, classifier, str(seed)])
    flags = f"--bags --epochs 4 --validation 0 --seed {seed}"
    flags += f" --aggregator {aggregator} --classifier {classifier}"
    engine = model(name, SPLITS / data / "train.jsonl", *flags.split(), encoder=ENCODER)
    return evaluate(engine, SPLITS / data / "test.jsonl", "--bags", "--paper-scores")["auc"]


def ablation() -> None:
    print(f"AUC with {ENCODER} on {DATA}: the mean and range of seeds {SEEDS}")
    for head in HEADS:
        results = [[auc(data, *head, seed) for seed in SEEDS] for data in DATA]
        cells = [
            f"{statistics.mean(one):.1f} ({min(one):.1f} to {max(one):.1f})" for one in results
        ]
        print("|", " | ".join([*head, *cells]), "|", flush=True)


def average() -> None:
    """MiniLM with the tree and with a plain average, trained as in `gids` and `nyt10`."""
    for data in DATA:
        for name, flags in ((data, []), (f"{data}-avg", ["--aggregator", "avg"])):
            engine = model(name, SPLITS / data / "train.jsonl", "--bags", *flags)
            result = evaluate(engine, SPLITS / data / "test.jsonl", "--bags", "--paper-scores")
            print(f"{name}: AUC {result['auc']:.1f} by the paper's scores", flush=True)
