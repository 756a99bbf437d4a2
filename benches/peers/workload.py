"""What the encoder benchmarks share: sentence lengths and a stopwatch."""

import random
import statistics
import time
from collections.abc import Callable
from typing import TypeVar

Run = Callable[[], object]
Name = TypeVar("Name")


def sentence_lengths(count: int) -> list[int]:
    """Word-piece counts shaped like news sentences: log-normal, 12 to 130, mean about 45."""
    draw = random.Random(7)
    return [min(130, max(12, round(draw.lognormvariate(3.72, 0.42)))) for _ in range(count)]


def median_seconds(runs: dict[Name, Run], rounds: int, pause: float = 0) -> dict[Name, float]:
    """Times the runs in turn, so that a slow spell of the machine falls on all of them.

    `pause` lets the last runtime's threads stop spinning.
    """
    times: dict[Name, list[float]] = {name: [] for name in runs}
    for _ in range(1 + rounds):
        for name, run in runs.items():
            time.sleep(pause)
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
