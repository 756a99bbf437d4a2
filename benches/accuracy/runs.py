"""Running the command, for the checks beside this file."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
COMMAND = sys.argv[1]
SPLITS, CONLL04, WORK = map(Path, sys.argv[2:5])


def relata(*arguments: object) -> str:
    return subprocess.check_output([COMMAND, *map(str, arguments)], text=True)


def cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of the command, on one thread."""
    command = [COMMAND, *map(str, arguments), "--threads", "1"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def rows(lines: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lines.split("\n") if line]


def evaluate(*arguments: object) -> dict[str, Any]:
    return json.loads(relata("eval", *arguments, "--json"))


def model(name: str, *data: object, encoder: str = ENCODER) -> Path:
    if not (WORK / name).exists():
        relata("train", *data, "--encoder", encoder, "--out", WORK / name)
    return WORK / name


def index(name: str, data: Path) -> Path:
    path = WORK / f"{name}.index"
    path.unlink(missing_ok=True)
    relata("index", data, "--out", path)
    return path
