"""Running `relata train` for a benchmark."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Groups = list[list[Row]]


def relata_log(
    command: str, encoder: str, groups: Groups, *options: str
) -> list[tuple[float, str]]:
    """Trains, and gives each line that it printed with the time at which it came."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.jsonl")
        data.write_text("".join(json.dumps(row) + "\n" for rows in groups for row in rows))
        train = [command, "train", str(data), "--bags", "--encoder", encoder, *options]
        # The peer grows trees too.
        train += ["--aggregator", "tree", "--validation", "0", "--out", f"{folder}/model"]
        with subprocess.Popen(train, stderr=subprocess.PIPE, text=True) as child:
            log = [(time.perf_counter(), line) for line in child.stderr or ()]
    if child.returncode:
        raise SystemExit("".join(line for _, line in log))
    return log
