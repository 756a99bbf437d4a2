"""Times `relata train --joint` beside a like model in PyTorch: `make bench-joint DATA=FILE`.

Both take one epoch on the first texts of a SpERT or DocRED file, about 12,000 words, with the same
number of texts in a step. relata's time includes loading the encoder and writing the model;
PyTorch's does not.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from joint_peer import epoch_seconds

WORDS = 12_000
STEP_WORDS = 320


def main() -> None:
    command, encoder, data = sys.argv[1:]
    with (gzip.open if data.endswith(".gz") else open)(data, "rt", encoding="utf-8") as file:
        every = json.load(file)
    texts, words = [], 0
    for text in every:
        if words < WORDS:
            texts.append(text)
            words += sum(map(len, text.get("sents") or [text["tokens"]]))
    batch = -(-STEP_WORDS * len(texts) // words)
    with tempfile.TemporaryDirectory() as work:
        path = Path(work, "texts.json")
        path.write_text(json.dumps(texts))
        flags = ["--joint", "--epochs", "1", "--validation", "0", "--batch", str(batch)]
        began = time.perf_counter()
        run = [command, "train", str(path), "--encoder", encoder, "--out", f"{work}/model", *flags]
        subprocess.run(run, check=True, capture_output=True)
        ours, theirs = time.perf_counter() - began, epoch_seconds(encoder, str(path), batch)
    print(f"relata {words / ours:.0f} words/s, PyTorch {words / theirs:.0f}: {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
