"""The `relata` command that the package carries. It alone uses the network."""

import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from ._library import NATIVE, error_of, lib

_COMMAND = NATIVE / "bin/relata"


def main() -> NoReturn:
    """Becomes the command, which so gets this process's signals and streams."""
    os.execv(_COMMAND, ["relata", *sys.argv[1:]])


def download(name: str) -> Path:
    """The folder of a Hugging Face checkpoint, which is fetched if it is not in the cache.

    A folder that exists is returned as it is.
    """
    ran = subprocess.run([_COMMAND, "download", "--", name], capture_output=True, check=False)
    said = [x.removeprefix("relata: ") for x in ran.stderr.decode(errors="replace").splitlines()]
    if ran.returncode:
        message = "\n".join(said) or f"fetching {name} ended with status {ran.returncode}"
        raise error_of(lib.RELATA_STATUS_IO, message)
    for note in said:
        logging.getLogger("relata").warning("%s", note)
    return Path(os.fsdecode(ran.stdout.removesuffix(b"\n")))
