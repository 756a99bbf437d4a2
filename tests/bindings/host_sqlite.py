"""A host with its own copy of SQLite loses none of the writes that relata acknowledged.

Usage: host_sqlite.py LIBRARY
"""

import ctypes
import sqlite3
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

WRITES = 100

# Reads until its standard input is closed.
OTHER_PROCESS = """
import select, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], timeout=60)
print(flush=True)
while not select.select([sys.stdin], [], [], 0.0002)[0]:
    connection.execute("SELECT count(*) FROM examples").fetchall()
"""


class Text(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("length", c_size_t))


class Entity(ctypes.Structure):
    _fields_ = (("start", c_size_t), ("end", c_size_t), ("kind", Text))


class Example(ctypes.Structure):
    _fields_ = (
        ("text", Text),
        ("head", Entity),
        ("tail", Entity),
        ("label", Text),
        ("id", Text),
        ("flags", c_uint64),
    )


def add(library: ctypes.CDLL, index: c_void_p, number: int) -> None:
    text = f"Ana met Bo on day {number}".encode()
    example = Example(Text(text, len(text)), Entity(0, 3), Entity(8, 10), Text(b"met", 3))
    writes = c_void_p()
    status = library.relata_index_add(index, byref(example), c_size_t(1), byref(writes), None)
    assert status == 0, f"write {number} failed with status {status}"
    library.relata_writes_free(writes)


def count(path: Path) -> int:
    with closing(sqlite3.connect(path, timeout=60)) as connection:
        return connection.execute("SELECT count(*) FROM examples").fetchone()[0]


def vacuum(path: Path) -> None:
    with closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.executescript("ANALYZE; VACUUM")


def open_and_close(path: Path) -> None:
    path.open("rb").close()


def check(library: ctypes.CDLL, path: Path, disturb: Callable[[Path], object]) -> None:
    index, name = c_void_p(), bytes(path)
    assert library.relata_index_open(name, c_size_t(len(name)), None, byref(index), None) == 0
    done, failures = threading.Event(), []

    def keep_disturbing() -> None:
        try:
            while not done.wait(0.0002):
                disturb(path)
        except sqlite3.Error as failure:
            failures.append(failure)

    command = [sys.executable, "-c", OTHER_PROCESS, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout and other.stdout.readline()
        thread = threading.Thread(target=keep_disturbing)
        thread.start()
        try:
            for number in range(WRITES):
                add(library, index, number)
        finally:
            done.set()
            thread.join()
        other.communicate()
    library.relata_engine_close(index)
    assert (count(path), failures, other.returncode) == (WRITES, [], 0)
    print(f"ok {WRITES} writes are kept beside a host thread that runs {disturb.__name__}")


if __name__ == "__main__":
    for disturbance in (count, open_and_close, vacuum):
        with tempfile.TemporaryDirectory() as folder:
            check(ctypes.CDLL(sys.argv[1]), Path(folder, "index"), disturbance)
