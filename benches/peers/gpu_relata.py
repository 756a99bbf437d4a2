"""Times relata on a GPU from text to scores, and checks every score that it times.

python gpu_relata.py LIBRARY [--tiny]
"""

import random
import statistics
import sys
import tempfile
from array import array
from importlib.util import find_spec
from pathlib import Path

from gpu_figures import BAG, RELATA, SENTENCES, record
from random_bert import BERT_BASE, LABELS, MARKERS, TINY, words, write_model
from relata_abi import CPU, CUDA, Engine, Scorer, Sentence
from workload import median_seconds, sentence_lengths

BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 256, 1024, 4096)
BAG_SIZES = (1, 2, 6, 10, 50, 250, 1000, 2500)

TINY_SENTENCES = 12
# What fp16 may cost a score, and how many sentences and bags the CPU scores again.
TOLERANCE, SAMPLED_SENTENCES, SAMPLED_BAGS = 0.01, 64, 12


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise SystemExit(f"wrong scores: {complaint}")


def random_sentences(vocabulary: list[str], lengths: list[int]) -> list[Sentence]:
    """Each makes exactly its length in tokens, markers included."""
    draw = random.Random(0)

    def sentence(length: int) -> Sentence:
        chosen = draw.choices(vocabulary, k=length - MARKERS)

        def span(at: int) -> tuple[int, int]:
            start = sum(len(word) + 1 for word in chosen[:at])
            return start, start + len(chosen[at])

        return Sentence(" ".join(chosen), *map(span, draw.sample(range(len(chosen)), 2)))

    return [sentence(length) for length in lengths]


def timed(run: Scorer, sentences: int) -> tuple[float, "array[float]"]:
    """Short runs get more rounds. Two come first, after which a small batch has its graph."""
    rounds = [run()]
    seconds = median_seconds({"": lambda: rounds.append(run())}, max(5, 100 // sentences))[""]
    require(all(scores == rounds[0] for scores in rounds), "the same call gave other bits")
    require(all(0 <= score <= 1 for score in rounds[0]), "one is not between 0 and 1")
    return seconds, rounds[0]


def errors(
    cpu: Engine, sentences: list[Sentence], bag: int, scores: "array[float]", count: int
) -> list[float]:
    """The largest difference from the CPU in each of `count` bags, from all over the batch."""
    bags = len(sentences) // bag
    chosen = range(0, bags, max(1, bags // count))
    sample = [sentence for at in chosen for sentence in sentences[at * bag : (at + 1) * bag]]
    expected = cpu.scorer(sample, bag)()
    return [
        max(abs(scores[at * LABELS + k] - expected[n * LABELS + k]) for k in range(LABELS))
        for n, at in enumerate(chosen)
    ]


def kernel_seconds(run: Scorer) -> dict[str, float]:
    """PyTorch's profiler sees every kernel of the process, relata's included."""
    import torch
    from torch.autograd import DeviceType
    from torch.profiler import profile

    if not torch.cuda.is_available():
        return {}
    torch.cuda.synchronize()
    with profile() as trace:
        run()
    totals: dict[str, float] = {}
    for event in trace.events():
        if event.device_type == DeviceType.CUDA:
            totals[event.name] = totals.get(event.name, 0) + event.time_range.elapsed_us() / 1e6
    return totals


def main() -> None:
    tiny = "--tiny" in sys.argv
    config = TINY if tiny else BERT_BASE
    with tempfile.TemporaryDirectory() as folder:
        write_model(Path(folder), config)
        cuda, cpu = (Engine(sys.argv[1], folder, device) for device in (CUDA, CPU))
    family = cuda.device_reason().split()[-2]
    name = f"{RELATA}, {family} kernels"
    lengths = sentence_lengths(TINY_SENTENCES if tiny else SENTENCES)
    sentences = random_sentences(words(config), lengths)

    seconds, scores = timed(cuda.scorer(sentences), len(sentences))
    spread = statistics.pstdev(scores[::LABELS])
    require(spread > 2 * TOLERANCE, "the sentences score too much alike for a check to mean much")
    worst = max(errors(cpu, sentences, 1, scores, SAMPLED_SENTENCES))
    require(worst <= TOLERANCE, f"one is {worst:.4f} from the CPU's")
    print(
        f"Scores differ from the CPU's by at most {worst:.5f}, and among sentences by {spread:.3f}"
    )
    # As for the peers, though relata skips most of the last layer.
    hidden = config["hidden_size"]
    weights = config["num_hidden_layers"] * hidden * (4 * hidden + 2 * config["intermediate_size"])
    record("sentences", name, len(sentences) / seconds)
    record("flops", name, 2 * weights * sum(lengths) / seconds)

    one = random_sentences(words(config), [45])
    seconds, alone = timed(cuda.scorer(one), 1)
    require(errors(cpu, one, 1, alone, 1)[0] <= TOLERANCE, "a lone sentence's are not the CPU's")
    record("latency", name, seconds)

    for size in (size for size in BATCH_SIZES if size <= len(sentences)):
        seconds, batch = timed(cuda.scorer(sentences[:size]), size)
        require(batch == scores[: size * LABELS], f"a batch of {size} gave other bits")
        record(f"batch/{family}", str(size), seconds)
    for size in (size for size in BAG_SIZES if size <= len(sentences)):
        seconds, bag = timed(cuda.scorer(sentences[:size], size), size)
        backwards = cuda.scorer(sentences[:size][::-1], size)()
        require(bag == backwards, f"a bag of {size} gave other bits in another order")
        record(f"bag/{family}", str(size), seconds)

    in_bags = cuda.scorer(sentences, BAG)
    seconds, scores = timed(in_bags, len(sentences))
    # A near-tie may reshape a tree, so not every bag must agree.
    typical = statistics.median(errors(cpu, sentences, BAG, scores, SAMPLED_BAGS))
    require(typical <= TOLERANCE, f"most bags are {typical:.4f} or more from the CPU's")
    record("bags", family, seconds)

    # Last, since the profiler may slow what follows it.
    if find_spec("torch") and not tiny:
        for kernel, total in kernel_seconds(in_bags).items():
            record(f"kernel/{family}", kernel, total)


if __name__ == "__main__":
    main()
