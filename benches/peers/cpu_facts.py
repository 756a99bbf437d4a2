"""Text to facts with the ready model, for docs/performance.md: the last part of `make bench`."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

SAMPLE = Path(__file__).parents[2] / "examples/sample"
WAYS = {"default": [], "`--f32`": ["--f32"]}


def write_documents(path: Path, count: int) -> int:
    """Ten sample sentences each, in another order, since relata reads equal texts only once.

    Gives the number of words.
    """
    rows = (SAMPLE / "train.jsonl").read_text().splitlines()
    sentences, draw = sorted({json.loads(row)["text"] for row in rows}), random.Random(0)
    texts = [" ".join(draw.sample(sentences, 10)) for _ in range(count)]
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return sum(len(text.split()) for text in texts)


def extract(command: Path, text: Path, flags: list[str]) -> tuple[float, float, int]:
    """The seconds from start to exit, the peak megabytes, and the number of facts."""
    timed = ["time", "-f%M", str(command), "extract", "english", str(text), "--device", "cpu"]
    start = time.perf_counter()
    ran = subprocess.run(timed + flags, text=True, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    return seconds, int(ran.stderr.split()[-1]) / 1e3, ran.stdout.count("\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the built relata")
    parser.add_argument("--documents", type=int, default=400, help="fewer, to try the script")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "documents.jsonl")
        words = write_documents(corpus, options.documents)
        # The two ways take turns, so that a slow spell of the machine falls on both.
        rounds = [
            {
                (way, text): extract(options.command, text, flags)
                for text in (corpus, SAMPLE / "story.txt")
                for way, flags in WAYS.items()
            }
            for _ in range(3)
        ]
    print(f"\n{options.documents} documents of {words:,} words in all\n")
    print("| Text to facts | Words a second | Facts | Peak memory | One short story |")
    print("|---|--:|--:|--:|--:|")
    for way in WAYS:
        seconds, megabytes, facts = min(one[way, corpus] for one in rounds)
        story = min(one[way, SAMPLE / "story.txt"][0] for one in rounds)
        print(
            f"| {way} | {words / seconds:,.0f} | {facts:,} | {megabytes:.0f} MB | {story:.2f} s |"
        )


if __name__ == "__main__":
    main()
