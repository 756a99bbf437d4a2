"""Times training on a GPU: bert-base from random weights, on 320 generated bags, 16 to a step.

python gpu_training.py RELATA_PROGRAM [--tiny]   times relata
python gpu_training.py --peers                   times the same in PyTorch

Each gives its median epoch, leaving out the first, so that start-up does not count.
"""

import itertools
import math
import random
import statistics
import sys
import tempfile
from pathlib import Path

from gpu_figures import RELATA, record
from random_bert import BERT_BASE, MARKERS, TINY, words, write_encoder
from training_log import Groups, Row, relata_log
from workload import sentence_lengths

BAGS, TINY_BAGS, EPOCHS, LABELS = 320, 4, 5, 53
LARGEST_BAG, WINDOW = 6, 128
# How many sentences PyTorch pads together. Either padding or extra calls may cost more.
TOGETHER = {"one padded batch": 16 * LARGEST_BAG, "batches of 32 by length": 32}


def generated(vocabulary: list[str], bags: int) -> Groups:
    """Bags of 1 to 6 sentences of news-like lengths, whose words follow Zipf's law."""
    draw, lengths = random.Random(1), iter(sentence_lengths(bags * LARGEST_BAG))
    odds = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def row(bag: int) -> Row:
        text = draw.choices(vocabulary, cum_weights=odds, k=min(WINDOW, next(lengths)) - MARKERS)

        def entity(role: str, at: int) -> Row:
            start = sum(len(word) + 1 for word in text[:at])
            return {"id": f"{role}{bag}", "pos": [start, start + len(text[at])]}

        pair = {"h": entity("h", 1), "t": entity("t", len(text) // 2)}
        return {"text": " ".join(text), "relation": f"r{bag % LABELS}", **pair}

    return [[row(bag) for _ in range(draw.randint(1, LARGEST_BAG))] for bag in range(bags)]


def time_relata(command: str, encoder: str, groups: Groups) -> None:
    log = relata_log(command, encoder, groups, "--epochs", str(EPOCHS), "--device", "cuda")
    print("".join(line for _, line in log))
    epochs = [(at, float(line.split()[3])) for at, line in log if line.startswith("epoch ")]
    ends, losses = zip(*epochs, strict=True)
    if not (all(map(math.isfinite, losses)) and losses[-1] < losses[0]):
        raise SystemExit("the loss did not fall")
    seconds = statistics.median(end - start for start, end in itertools.pairwise(ends))
    record("training", RELATA, sum(map(len, groups)) / seconds)


def time_peers(encoder: str, groups: Groups) -> None:
    from training_peer import epoch_speeds  # only this needs PyTorch

    for name, together in TOGETHER.items():
        speeds = epoch_speeds(encoder, groups, "cuda", together, EPOCHS)
        record("training", f"PyTorch, {name}", statistics.median(speeds[1:]))


def main() -> None:
    config, bags = (TINY, TINY_BAGS) if "--tiny" in sys.argv else (BERT_BASE, BAGS)
    groups = generated(words(config), bags)
    with tempfile.TemporaryDirectory() as encoder:
        write_encoder(Path(encoder), config, words(config))
        if sys.argv[1] == "--peers":
            time_peers(encoder, groups)
        else:
            time_relata(sys.argv[1], encoder, groups)


if __name__ == "__main__":
    main()
