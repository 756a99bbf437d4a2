"""Times `relata train` on the CPU beside the same in PyTorch: `make bench-training DATA=FILE`.

Both take one epoch on the first 320 bags of an OpenNRE file, 16 to a step. relata's time includes
loading the encoder and writing the model; PyTorch's does not. The encoder must have BERT's uncased
vocabulary.
"""

import argparse
import json
import random
import re

from training_log import Row, relata_log
from training_peer import epoch_speeds

BAGS = 320
# How many sentences PyTorch pads together. On a CPU, padding costs more than extra calls.
CPU_TOGETHER = 8


def on_cpu(command: str, encoder: str, data: str) -> None:
    pairs: dict[tuple[str, str], list[Row]] = {}
    with open(data, encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            pairs.setdefault((row["h"]["id"], row["t"]["id"]), []).append(row)
    groups = list(pairs.values())[:BAGS]
    random.Random(1).shuffle(groups)
    _, summary = relata_log(command, encoder, groups, "--epochs", "1")[-1]
    ours = float(re.findall(r"([\d.]+) sentences/s", summary)[0])
    [theirs] = epoch_speeds(encoder, groups, "cpu", CPU_TOGETHER, 1)
    print(f"relata {ours:.1f} sentences/s, PyTorch {theirs:.1f}: {ours / theirs:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the relata program")
    parser.add_argument("encoder")
    parser.add_argument("data")
    options = parser.parse_args()
    on_cpu(options.command, options.encoder, options.data)


if __name__ == "__main__":
    main()
