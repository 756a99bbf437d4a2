"""Extracts facts from text with a trained model, through the C ABI, on a GPU and on the CPU.

python gpu_facts.py LIBRARY MODEL TEXT NAMES.csv
"""

import csv
import sys
from pathlib import Path

from gpu_figures import record
from relata_abi import CPU, CUDA, Engine, Triple

TOLERANCE = 0.01
# A score beside its threshold, or a near-tie in a tree, may change a rare fact of a long text.
MAY_DIFFER = 0.01


def read_names(path: str) -> list[Triple]:
    """From the columns `name`, `type` and `aliases`, which are separated by `|`."""
    with open(path, newline="", encoding="utf-8") as file:
        return [
            (spelling, row["name"], row.get("type") or "")
            for row in csv.DictReader(file)
            for spelling in filter(None, [row["name"], *(row.get("aliases") or "").split("|")])
        ]


def main() -> None:
    library, model, text_file, names_file = sys.argv[1:]
    text, names = Path(text_file).read_text(encoding="utf-8"), read_names(names_file)
    cuda, cpu = (Engine(library, model, device) for device in (CUDA, CPU))
    got, expected = (engine.extract(text, names) for engine in (cuda, cpu))
    for kind, facts in ((cuda.device_reason(), got), ("CPU", expected)):
        for triple, score in facts.items():
            record(f"facts/{kind}", " · ".join(triple), score)

    gaps = {fact: abs(got.get(fact, 2) - expected.get(fact, -1)) for fact in got | expected}
    differing = [fact for fact, gap in gaps.items() if gap > TOLERANCE]
    worst = max((gap for gap in gaps.values() if gap <= TOLERANCE), default=0)
    print(f"{len(got)} facts. {len(differing)} differ from the CPU's; the rest by {worst:.5f}")
    if not got:
        raise SystemExit("no fact was found")
    if len(differing) > MAY_DIFFER * len(gaps):
        raise SystemExit(f"the devices disagree on {differing}")


if __name__ == "__main__":
    main()
