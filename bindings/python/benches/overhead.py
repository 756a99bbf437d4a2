"""What Python adds to a batch call. Arguments: an OpenNRE file with `text`, and then engines.

A call's CPU time is split into the time within the C function that does the work, and the rest:
packing the input, any thread that lets Ctrl-C through, and reading each answer into objects.
Each is the best of some rounds for each batch, since other programs only ever add to it.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import relata
from relata import _library

ROUNDS = 10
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
    documents = [relata.Document(x.text, [x.head, x.tail]) for x in instances]
    tasks: dict[str, Callable[[slice], object]] = {
        "score": lambda batch: [(p.relation, p.score) for p in engine.score(instances[batch])],
        "extract": lambda batch: engine.extract(documents[batch]),
    }
    for name, task in tasks.items():
        inside = around = 0.0
        for start in range(0, len(instances), BATCH):
            rounds = [measure(partial(task, slice(start, start + BATCH))) for _ in range(ROUNDS)]
            inside += 1e6 * min(seconds for seconds, _ in rounds) / len(instances)
            around += 1e6 * min(seconds for _, seconds in rounds) / len(instances)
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
