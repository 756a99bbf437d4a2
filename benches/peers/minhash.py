"""Time the index on SemEval beside rensa, a MinHash library in Rust, on one thread.

    python3 benches/peers/minhash.py target/release/relata DIR

rensa only signs sets and looks them up, in memory: the character 4-grams between and including the
two entities, made before the clock starts, with 400 hashes in 200 bands of 2 rows. relata starts
from text and ends with a vote. Every figure is the best of five runs, in processor time.
"""

import argparse
import json
import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ["RAYON_NUM_THREADS"] = "1"

import rensa

HASHES, BANDS = 400, 200
RUNS = 5


def quadgram_sets(path: Path) -> list[list[str]]:
    sets = []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        edges = row["h"]["pos"] + row["t"]["pos"]
        span = row["text"][min(edges) : max(edges)]
        sets.append(sorted({span[at : at + 4] for at in range(len(span) - 3)}))
    return sets


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], object]) -> float:
    start = processor_time()
    work()
    return processor_time() - start


def time_rensa(train: list[list[str]], test: list[list[str]]) -> tuple[float, float]:
    index = rensa.RMinHashLSH(threshold=0.1, num_perm=HASHES, num_bands=BANDS)

    def sign(grams: list[str]) -> rensa.RMinHash:
        signature = rensa.RMinHash(num_perm=HASHES, seed=1)
        signature.update(grams)
        return signature

    return (
        seconds(lambda: [index.insert(key, sign(grams)) for key, grams in enumerate(train)]),
        seconds(lambda: [index.query(sign(grams)) for grams in test]),
    )


def time_commands(relata: Path, train: Path, test: Path) -> tuple[float, float]:
    def run(*arguments: str | Path) -> float:
        command = [relata, *arguments, "--threads", "1"]
        quiet = subprocess.DEVNULL
        return seconds(lambda: subprocess.run(command, stdout=quiet, stderr=quiet, check=True))

    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "semeval.index")
        return run("index", train, "--out", index), run("predict", index, test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("relata", type=Path, help="the command")
    parser.add_argument("data", type=Path, help="the folder of benchmark splits")
    options = parser.parse_args()
    relata, data = options.relata.resolve(), options.data.resolve()
    files = data / "semeval/train.jsonl", data / "semeval/test.jsonl"
    train, test = map(quadgram_sets, files)

    runs = []
    for _ in range(RUNS):
        # A new process each time, as relata has: a second run would find its memory warm.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            peer = process.submit(time_rensa, train, test).result()
        runs.append((*peer, *time_commands(relata, *files)))
    inserts, queries, index, predict = map(min, zip(*runs, strict=True))
    print(f"rensa, in memory         {inserts:.3f} s + {queries:.3f} s = {inserts + queries:.3f} s")
    print(f"relata index + predict   {index:.3f} s + {predict:.3f} s = {index + predict:.3f} s\n")
    rates = f"{len(train) / inserts:8.0f} inserts/s {len(test) / queries:8.0f} queries/s"
    print(f"{'rensa':19} {rates}", flush=True)
    in_memory = ["cargo", "bench", "--quiet", "--bench", "index_speed", "--", str(data)]
    subprocess.run(in_memory, cwd=Path(__file__).parent, check=True)


if __name__ == "__main__":
    main()
