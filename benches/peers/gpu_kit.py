"""The kit: all that `gpu_check.py` needs besides the checkout, in one small file.

python gpu_kit.py FOLDER ARCHIVE   packs FOLDER, which `make gpu-kit` has filled
"""

import hashlib
import lzma
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY, COMMAND, TESTS, MODEL, SOURCES = "librelata.so", "relata", "gpu-tests", "model", "sources"
MOST_BYTES = 35 << 20

# The three programs share most of their code, which a dictionary as long as one of them finds.
FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 48 << 20}]


def sources_digest() -> str:
    digest = hashlib.sha256()
    for folder in ("kernels", "src", "tests/cuda"):
        for path in sorted(path for path in (ROOT / folder).rglob("*") if path.is_file()):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def pack(folder: Path, archive: Path) -> None:
    (folder / SOURCES).write_text(sources_digest())
    partial = archive.with_suffix(".partial")
    with lzma.open(partial, "wb", filters=FILTERS) as file, tarfile.open(None, "w", file) as tar:
        for name in (LIBRARY, COMMAND, TESTS, MODEL, SOURCES):
            tar.add(folder / name, name)
    size = partial.stat().st_size
    if size > MOST_BYTES:
        raise SystemExit(f"the kit has {size / 2**20:.1f} MiB, and the limit is {MOST_BYTES >> 20}")
    partial.replace(archive)
    print(f"{archive}: {size / 2**20:.1f} MiB")


def unpack(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as tar:
        tar.extractall(folder)


def is_stale(folder: Path) -> bool:
    return (folder / SOURCES).exists() and (folder / SOURCES).read_text() != sources_digest()


if __name__ == "__main__":
    pack(*map(Path, sys.argv[1:]))
