"""What Python adds to a batch call. Arguments: an OpenNRE file with `text`, and then engines.

A call's CPU time is split into the time within the C function that does the work, and the rest:
packing the input, the thread that lets Ctrl-C through, and reading each answer into objects.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median

import relata
from relata import _library

ROUNDS = 5
BATCH = 256
WORK = {_library.lib.relata_engine_score, _library.lib.relata_engine_extract}


def measure(task: Callable[[], object]) -> tuple[float, float]:
    """The CPU seconds in the library, and those around it."""
    call, inside = _library.call, 0.0

    def timed_call(function: _library.CData, *arguments: object) -> None:
        nonlocal inside
        if function not in WORK:
            return call(function, *arguments)
        start = time.process_time()
        call(function, *arguments)
        inside += time.process_time() - start

    _library.call = timed_call
    start = time.process_time()
    task()
    total = time.process_time() - start
    _library.call = call
    return inside, total - inside


def report(path: str, instances: list[relata.Instance]) -> None:
    engine = relata.open(path, device="cpu")
    instances = instances[: BATCH // 4] if engine.info.has_model else instances
    batches = [instances[at : at + BATCH] for at in range(0, len(instances), BATCH)]
    documents = [[relata.Document(x.text, [x.head, x.tail]) for x in batch] for batch in batches]
    tasks: dict[str, Callable[[], object]] = {
        "score": lambda: [(p.relation, p.score) for b in batches for p in engine.score(b)],
        "extract": lambda: [engine.extract(batch) for batch in documents],
    }
    for name, task in tasks.items():
        rounds = [measure(task) for _ in range(ROUNDS)]
        inside, around = (1e6 * median(x) / len(instances) for x in zip(*rounds, strict=True))
        print(f"{path} {name}: {inside:.1f} µs an item, and {around:.1f} ({around / inside:.1%})")


def main(data: str, *engines: str) -> None:
    with Path(data).open(encoding="utf-8") as lines:
        rows = list(map(json.loads, islice(lines, 8 * BATCH)))
    instances = [
        relata.Instance(x["text"], tuple(x["h"]["pos"]), tuple(x["t"]["pos"])) for x in rows
    ]
    relata.set_threads(1)
    warnings.simplefilter("ignore", relata.RelataWarning)
    for path in engines:
        report(path, instances)


if __name__ == "__main__":
    main(*sys.argv[1:])
