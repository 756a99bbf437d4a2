"""The model on the benchmarks, in f32 and in int8."""

import itertools
import time
from pathlib import Path

from runs import SPLITS, WORK, evaluate, index, model

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def show(engine: Path, metric: str, *test: object) -> None:
    exact, quick = (evaluate(engine, *test, *flags)[metric] for flags in (["--f32"], ["--int8"]))
    print(f"{engine.name}: {metric} {exact:.2f}, and {quick:.2f} in int8", flush=True)


def report(data: str, metric: str, *training: object, **encoder: str) -> None:
    engine = model(data, SPLITS / data / "train.jsonl", *training, **encoder)
    show(
        engine, metric, SPLITS / data / "test.jsonl", *(["--bags"] if "--bags" in training else [])
    )


def semeval() -> None:
    report("semeval", "semeval_f1")


def gids() -> None:
    report("gids", "auc", "--bags", "--aggregator", "tree")


def nyt10() -> None:
    engine = model("nyt10", SPLITS / "nyt10/train.jsonl", "--bags", "--aggregator", "tree")
    show(engine, "auc", SPLITS / "nyt10/test.jsonl", "--bags", "--paper-scores")


def wiki80() -> None:
    report("wiki80", "micro_f1")


def sanwen() -> None:
    report("sanwen", "micro_f1", "--epochs", 1, "--batch", 32, encoder=MULTILINGUAL)


def bert_base() -> None:
    """Briefly trained, to see what int8 does to its larger outliers."""
    train = WORK / "semeval-1200.jsonl"
    with open(SPLITS / "semeval/train.jsonl") as lines:
        train.write_text("".join(itertools.islice(lines, 1200)))
    flags = ["--epochs", 1, "--batch", 8, "--rate", 8e-5, "--validation", 0]
    engine = model("bert-base", train, *flags, encoder="google-bert/bert-base-uncased")
    show(engine, "semeval_f1", SPLITS / "semeval/test.jsonl")


def cascade() -> None:
    """The model alone, and behind the index."""
    train, test = SPLITS / "semeval/train.jsonl", SPLITS / "semeval/test.jsonl"
    engine, in_front = model("semeval", train), ["--index", index("semeval", train)]
    seconds = []
    for name, flags in (("model", []), ("cascade", in_front)):
        start = time.perf_counter()
        result = evaluate(engine, test, *flags)
        seconds.append(time.perf_counter() - start)
        print(
            f"SemEval, {name}: official F1 {result['semeval_f1']:.2f},"
            f" {result['index_share'] or 0:.1f}% by the index, {seconds[0] / seconds[-1]:.2f}x"
        )
