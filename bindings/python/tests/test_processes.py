"""Threads, signals and other processes. Nothing here is timed: a failure waits, and then says so."""

import functools
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import relata
from samples import DESCRIBED, ENCODER, EXAMPLES, FOUNDED, MODEL, SAMPLE

PATIENCE = 120


def endless_call(engine: relata.Engine, cancel: relata.Cancel | None = None) -> None:
    """A thousand descriptions of ten thousand instances: long work from a small input."""
    described = engine.with_descriptions(
        [(f"r{n % 100}", f"{{head}} {n} {{tail}}.") for n in range(1000)]
    )
    described.score(
        [(f"{FOUNDED.text} {n}", *FOUNDED[1:]) for n in range(10_000)],
        cancel=cancel,
    )


def in_a_call(thread: threading.Thread) -> bool:
    frame = sys._current_frames().get(thread.ident or 0)
    function = frame and frame.f_code.co_name == "call" and frame.f_locals["function"]
    return bool(function == relata._library.lib.relata_engine_score)


def once_scoring(action: Callable[[], object]) -> threading.Thread:
    """Acts while another thread is in the library, which it can do only if the GIL is released."""

    def watch() -> None:
        for _ in range(PATIENCE * 20):
            was_in = any(map(in_a_call, threading.enumerate()))
            threading.Event().wait(0.05)
            if was_in:
                break
        action()

    watcher = threading.Thread(target=watch)
    watcher.start()
    return watcher


def test_another_thread_runs_during_a_call_and_can_close_and_cancel() -> None:
    engine, cancel = relata.open(DESCRIBED), relata.Cancel()

    def stop() -> None:
        engine.close()
        cancel.set()

    watcher = once_scoring(stop)
    with pytest.raises(relata.CancelledError):
        endless_call(engine, cancel)
    watcher.join()


def test_ctrl_c_stops_a_call_and_leaves_the_engine_usable() -> None:
    engine = relata.open(DESCRIBED)
    before = engine.classify(*FOUNDED)
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    watcher = once_scoring(lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        endless_call(engine)
    watcher.join()
    assert not any(map(in_a_call, threading.enumerate()))
    assert engine.classify(*FOUNDED) == before


def test_ctrl_c_ends_a_training_script_with_a_checkpoint(tmp_path: Path) -> None:
    script = (
        "import relata, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "say = lambda progress: print(progress.kind, flush=True)\n"
        "relata.train(*sys.argv[1:3], encoder=sys.argv[3], epochs=10_000, progress=say)"
    )
    arguments = [sys.executable, "-c", script, SAMPLE / "train.jsonl", tmp_path / "model", ENCODER]
    for first in (b"step\n", b"resumed\n"):
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:  # type: ignore[arg-type]
            said = child.stdout and child.stdout.readline()
            child.send_signal(signal.SIGINT)
            _, errors = child.communicate(timeout=PATIENCE)
        assert (said, child.returncode) == (first, -signal.SIGINT)
        assert errors.endswith(b"KeyboardInterrupt\n")


def test_threads_share_an_engine(model: relata.Engine) -> None:
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(model.score, [EXAMPLES] * 32))
    assert answers == [model.score(EXAMPLES)] * 32


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pool_takes_engines_and_finders(
    method: str, index: relata.Index, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(MODEL.parent)
    with relata.open(MODEL.name) as model:
        engine = index.cascade(model, sure=0.5).with_threshold(0.1)
    monkeypatch.chdir("/")
    extract = functools.partial(engine.extract, finder=relata.Finder.from_names(["Lee", "Nova"]))
    texts = [FOUNDED.text, "Nova pays Lee."]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(extract, texts).get(PATIENCE) == list(map(extract, texts))
        # The worker has the index open by now, and must catch up.
        index.add([(*FOUNDED, "owns")], corrections=True)
        assert pool.apply_async(engine.classify, FOUNDED).get(PATIENCE).relation == "owns"
        with pytest.raises(relata.ReadOnlyError):
            pool.apply_async(index.delete, [["a"]]).get(PATIENCE)


INHERITED: list[relata.Engine] = []


def classify_with_inherited(position: int) -> relata.Prediction:
    return INHERITED[position].classify(*FOUNDED)


@pytest.fixture
def inherited(model: relata.Engine, index: relata.Index) -> Iterator[None]:
    INHERITED[:] = model, index, relata.Index()
    yield
    INHERITED.clear()


def test_a_forked_child_uses_its_parents_engines(inherited: None) -> None:
    expected = [classify_with_inherited(0), classify_with_inherited(1)]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(classify_with_inherited, [0, 1]).get(PATIENCE) == expected
        with pytest.raises(relata.UnsupportedError, match="in memory"):
            pool.apply_async(classify_with_inherited, [2]).get(PATIENCE)
    assert classify_with_inherited(0) == expected[0]


def test_a_forked_child_does_not_keep_the_writers_lock(tmp_path: Path) -> None:
    index = relata.Index(tmp_path / "index")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply(int)
        index.close()
        assert relata.Index(tmp_path / "index").index_info.writable


def test_a_pickle_holds_the_path_and_fails_only_when_used(tmp_path: Path) -> None:
    with relata.Index(tmp_path / "index") as index:
        pickled = pickle.dumps(index)
    (tmp_path / "index").unlink()
    copy = pickle.loads(pickled)
    with pytest.raises(FileNotFoundError):
        copy.classify(*FOUNDED)
    with pytest.raises(relata.UnsupportedError, match="give the Index a path"):
        pickle.dumps(relata.Index().with_threshold(0.5))
