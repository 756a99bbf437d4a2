"""The figures of `gpu_check.py`: how its processes report them, and their Markdown tables."""

import json
from collections import defaultdict
from collections.abc import Iterable

SENTENCES, BAG = 16384, 6
FLOOR, GRAPH = "floor: the cuBLAS products alone", "packed, compiled, CUDA graph"
RELATA = "relata"

# The kernels of cosines, fusion and scoring. Projection is part of encoding a sentence.
HEAD = ("weigh_", "choose_leaves", "pair_lightest", "make_parents", "score_")

SHOWN_FACTS = 20

MARK = "figure: "

Figures = defaultdict[str, dict[str, float]]


def record(kind: str, name: str, value: float) -> None:
    """Reports a figure at once, so that it outlives a later failure."""
    print(MARK + json.dumps([kind, name, value]), flush=True)


def read(lines: Iterable[str]) -> Figures:
    figures: Figures = defaultdict(dict)
    for line in lines:
        if line.startswith(MARK):
            kind, name, value = json.loads(line.removeprefix(MARK))
            figures[kind][name] = value
    return figures


def table(title: str, header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    lines.insert(1, "|---|" + "--:|" * (len(header) - 1))
    return "\n".join([f"### {title}", "", *lines, ""])


def ratio(value: float | None, base: float | None, style: str = "{:.2f}×") -> str:
    return style.format(value / base) if value is not None and base else ""


def throughput(figures: Figures) -> str:
    rates, flops = figures["sentences"], figures["flops"]
    peers = [rate for name, rate in rates.items() if name != FLOOR and RELATA not in name]
    best, limit = max(peers, default=None), max(figures["limit"].values(), default=None)
    header = ["Runtime", "Sentences a second", "Against the best peer", "TFLOP/s", "Of the limit"]
    rows = [
        [name, f"{rate:,.0f}", ratio(rate, best), f"{flops[name] / 1e12:.0f}"]
        + [ratio(flops[name], limit, "{:.0%}")]
        for name, rate in rates.items()
    ]
    return table("Throughput", header, rows)


def latency(figures: Figures) -> str:
    times = figures["latency"]
    rows = [[name, f"{t * 1e3:.3f}", ratio(times.get(GRAPH), t)] for name, t in times.items()]
    return table("One 45-token sentence", ["Runtime", "ms", "Speed against the CUDA graph"], rows)


def by_family(figures: Figures, kind: str) -> dict[str, dict[str, float]]:
    """The figures that were recorded as `kind/family`."""
    kinds = {name: values for name, values in figures.items() if name.startswith(f"{kind}/")}
    return {name.removeprefix(f"{kind}/"): values for name, values in kinds.items()}


def sweep(figures: Figures, kind: str) -> str:
    families = by_family(figures, kind)
    header = [f"Sentences in the {kind}"]
    header += [f"{family}, {unit}" for family in families for unit in ("ms", "µs a sentence")]
    rows = []
    for size in dict.fromkeys(size for times in families.values() for size in times):
        rows.append([f"{int(size):,}"])
        for seconds in (times.get(size) for times in families.values()):
            rows[-1] += [ratio(seconds, 1e-3, "{:.3f}"), ratio(seconds, int(size) * 1e-6, "{:.1f}")]
    return table(f"Cost against {kind} size", header, rows)


def shares(figures: Figures) -> str:
    families = by_family(figures, "kernel")

    def row(name: str, *prefixes: str) -> list[str]:
        def share(times: dict[str, float]) -> float:
            own = (seconds for kernel, seconds in times.items() if kernel.startswith(prefixes))
            return sum(own) / sum(times.values())

        return [name, *(f"{share(times):.1%}" for times in families.values())]

    busy = [
        ratio(sum(times.values()), figures["bags"][family], "{:.1%}")
        for family, times in families.items()
    ]
    rows = [
        row("Matrix products", "gemm_", "turing_", "hopper_"),
        row("Attention", "attention_"),
        row("Embedding and LayerNorm", "embed", "layer_norm"),
        row("Pooling and projection", "gather_rows", "widen_rows", "project"),
        row("Cosines, fusion and scoring", *HEAD),
        row("Copies", "Memcpy"),
        ["GPU time as a share of the call", *busy],
    ]
    return table(f"Shares of GPU time, bags of {BAG}", ["", *families], rows if families else [])


def facts(figures: Figures) -> str:
    devices = by_family(figures, "facts")
    devices = dict(sorted(devices.items(), key=lambda device: device[0] == "CPU"))
    found = list(dict.fromkeys(fact for scores in devices.values() for fact in scores))
    rows = [
        [fact, *(ratio(scores.get(fact), 1, "{:.4f}") for scores in devices.values())]
        for fact in found[:SHOWN_FACTS]
    ]
    return table(f"Facts and their scores: {len(rows)} of {len(found)}", ["", *devices], rows)


def training(figures: Figures) -> str:
    found = figures["training"]
    best_peer = max((speed for name, speed in found.items() if name != RELATA), default=None)
    rows = [[name, f"{speed:,.0f}", ratio(speed, best_peer)] for name, speed in found.items()]
    return table("Training", ["", "Sentences a second", "Against eager PyTorch"], rows)


def tables(figures: Figures) -> str:
    limits = [
        f"{machine}. The limit is cuBLAS on a large square product: {limit / 1e12:.0f} TFLOP/s.\n"
        for machine, limit in figures["limit"].items()
    ]
    sweeps = [sweep(figures, kind) for kind in ("batch", "bag")]
    timings = [*limits, throughput(figures), latency(figures), shares(figures), *sweeps]
    return "\n".join(filter(None, [facts(figures), *timings, training(figures)]))
