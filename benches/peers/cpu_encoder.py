"""The CPU tables and the plot of docs/performance.md: `make bench`.

Weights are random: speed does not depend on their values.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import TypeVar

import torch
from cpu_runtimes import THREADS, VERSIONS, Scorer, runtimes
from encoders import ENCODERS
from matplotlib import pyplot
from relata_abi import CPU
from relata_client import Relata, write_model
from transformers import BertModel
from workload import Run, median_seconds, sentence_lengths

PRECISIONS = ("f32", "int8")
CALLS, BAGS = (2, 4, 16, 64, 256), (2, 6, 20, 250, 2500)

Key = TypeVar("Key")
Name = tuple[str, str]
Speeds = dict[Name, float]
Costs = dict[str, dict[int, float]]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    print()
    row(*cells)
    row(*("--:" for _ in cells))


def operations(bert: BertModel, lengths: list[int]) -> float:
    """In the linear layers, for the mean sentence. The last one's are mostly for two rows."""
    config = bert.config
    square, inner = config.hidden_size**2, config.hidden_size * config.intermediate_size
    tokens, rest = sum(lengths) / len(lengths), 2 * square + 2 * inner
    layers = config.num_hidden_layers
    return 2 * (tokens * layers * 2 * square + (tokens * (layers - 1) + 2) * rest)


def fastest_seconds(runs: dict[Key, Run], pause: float = 0) -> dict[Key, float]:
    """The fastest of two to five passes: a run takes its turn until it has had four seconds.

    Turns spread a slow spell of the machine over all runs. `pause` lets the last one's threads stop
    spinning.
    """
    times: dict[Key, list[float]] = {key: [] for key in runs}
    for number in range(5):
        for key, run in runs.items():
            if number < 2 or sum(times[key]) < 4:
                time.sleep(pause)
                start = time.perf_counter()
                run()
                times[key].append(time.perf_counter() - start)
    return {key: min(seconds) for key, seconds in times.items()}


def one_sentence_seconds(scorers: dict[Name, Scorer], busy: float) -> dict[Name, float]:
    """After a pause, and then `busy` seconds of the same call, in which a scheduler spreads threads.

    It takes three spells, so that no runtime has the best minute to itself.
    """
    times: dict[Name, list[float]] = {name: [] for name in scorers}
    for _ in range(3):
        for name, scorer in scorers.items():
            time.sleep(0.2)
            run, until = scorer([45]), time.perf_counter() + busy
            while time.perf_counter() < until:
                run()
            times[name].append(median_seconds({name: run}, 11)[name])
    return {name: min(medians) for name, medians in times.items()}


def compare(encoder: str, scorers: dict[Name, Scorer], lengths: list[int]) -> Speeds:
    many = fastest_seconds({name: make(lengths) for name, make in scorers.items()}, pause=0.2)
    speeds = {name: len(lengths) / seconds for name, seconds in many.items()}
    paused, busy = (one_sentence_seconds(scorers, seconds) for seconds in (0, 0.2))

    def ratio(name: Name, times: dict[Name, float]) -> str:
        best = min(seconds for (runtime, _), seconds in times.items() if runtime != "relata")
        return f"{best / times[name]:.2f}×" if name[0] == "relata" else ""

    heading(
        encoder, "Sentences a second", "Ratio", "One, after a pause", "Ratio", "One, busy", "Ratio"
    )
    for name in sorted(many, key=many.__getitem__):
        row(
            ("**{} {}**" if name[0] == "relata" else "{} {}").format(*name),
            f"{speeds[name]:,.0f}" if speeds[name] >= 100 else f"{speeds[name]:.1f}",
            ratio(name, many),
            f"{paused[name] * 1e3:.1f} ms",
            ratio(name, paused),
            f"{busy[name] * 1e3:.1f} ms",
            ratio(name, busy),
        )
    return speeds


def costs(engines: dict[str, Relata], unit: str, shapes: dict[int, tuple[int, int]]) -> Costs:
    """Milliseconds a 45-token sentence. A shape is the sentences in a call, and in each bag."""
    heading(f"Sentences in a {unit}", *(f"{size:,}" for size in shapes))
    table = {}
    for precision, engine in engines.items():
        runs = {size: engine.scorer([45] * count, bag) for size, (count, bag) in shapes.items()}
        times = fastest_seconds(runs)
        table[precision] = {size: 1e3 * times[size] / count for size, (count, _) in shapes.items()}
        row(precision, *(f"{value:.2f}" for value in table[precision].values()))
    return table


def start_up(command: Path, encoder: str, bert: BertModel) -> None:
    """The whole command on one sentence, with the model's files in the page cache."""
    line = json.dumps({"text": "aaaba aaabb", "h": {"pos": [0, 5]}, "t": {"pos": [6, 11]}})
    with tempfile.TemporaryDirectory() as folder:
        write_model(bert, Path(folder))
        cells = []
        for flags in ([], ["--int8"]):
            # GNU time, since a child of this process would inherit its peak memory.
            timed = ["time", "-f%M", str(command), "predict", folder, "-", *flags]
            runs = []
            for _ in range(3):
                start = time.perf_counter()
                ran = subprocess.run(timed, input=line, text=True, capture_output=True, check=True)
                runs.append((time.perf_counter() - start, int(ran.stderr.split()[-1])))
            seconds, kilobytes = min(runs)
            cells.append(f"{seconds:.2f} s, {kilobytes / 1e3:.0f} MB")
    row(encoder, *cells)


def plot(path: Path, speeds: dict[str, Speeds], by_call: Costs, by_bag: Costs) -> None:
    figure, (bars, lines) = pyplot.subplots(2, 2, figsize=(10, 6), layout="constrained")
    for axes, (encoder, table) in zip(bars, speeds.items(), strict=True):
        names = sorted(table, key=table.__getitem__)
        colours = ["C0" if name == "relata" else "silver" for name, _ in names]
        drawn = axes.barh(
            [" ".join(name) for name in names], [table[name] for name in names], color=colours
        )
        axes.bar_label(drawn, fmt=" %.0f")
        axes.set(title=encoder, xlabel="sentences a second")
    for axes, unit, curves in zip(lines, ("call", "bag"), (by_call, by_bag), strict=True):
        for precision, values in curves.items():
            axes.plot(list(values), list(values.values()), "o-", label=precision)
        axes.set(
            xscale="log",
            ylim=(0, None),
            xlabel=f"sentences in a {unit}",
            ylabel="ms a sentence, MiniLM",
        )
        axes.legend()
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=90)


def processor() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    wanted = ("avx2", "avx512f", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_int8")
    features = [flag for flag in wanted if flag in facts.get("flags", "").split()]
    return f"{facts.get('model name', 'an unnamed processor')} ({', '.join(features)})"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="the folder of the built library and command")
    parser.add_argument("peak", type=Path, help="the program of benches/peak.c")
    parser.add_argument("cache", type=Path, help="a folder that keeps the peers' converted models")
    parser.add_argument("plot", type=Path, help="the image to write")
    parser.add_argument("--sentences", type=int, default=256, help="fewer, to try the script")
    return parser.parse_args()


@torch.no_grad()
def main() -> None:
    options = arguments()
    library, lengths = str(options.release / "librelata.so"), sentence_lengths(options.sentences)
    limit = THREADS * float(subprocess.check_output([options.peak]))
    print(f"{THREADS} cores of {processor()}, with an f32 limit of {limit:.0f} GFLOP/s; {VERSIONS}")

    berts = {name: BertModel(config) for name, config in ENCODERS.items()}
    engines = {
        name: {kind: Relata(library, bert, CPU, kind) for kind in PRECISIONS}
        for name, bert in berts.items()
    }
    speeds = {}
    for name, bert in berts.items():
        ours = {("relata", kind): engine.scorer for kind, engine in engines[name].items()}
        ours["relata", "default"] = Relata(library, bert, CPU, "default").scorer
        speeds[name] = compare(name, ours | runtimes(bert, options.cache), lengths)

    heading("Share of the limit", *PRECISIONS)
    for name, bert in berts.items():
        share = operations(bert, lengths) / (1e9 * limit)
        f32, int8 = (share * speeds[name]["relata", kind] for kind in PRECISIONS)
        row(name, f"{f32:.0%}", f"{int8 / 4:.0%}")

    most = options.sentences
    calls = {size: (size, 1) for size in CALLS if size <= most}
    bags = {size: (size * max(1, most // size), size) for size in BAGS if size <= 10 * most}
    by_call, by_bag = costs(engines["MiniLM"], "call", calls), costs(engines["MiniLM"], "bag", bags)
    plot(options.plot, speeds, by_call, by_bag)

    heading("Time and peak memory", *PRECISIONS)
    for name, bert in berts.items():
        start_up(options.release / "relata", name, bert)


if __name__ == "__main__":
    main()
