"""The steps of `gpu_check.py`.

Each is a process with a time limit, so one that hangs or crashes costs only its own result. All
that a step prints goes to the log as soon as the step ends.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PASSED, FAILED, SKIPPED = "passed", "FAILED", "SKIPPED"
TESTS_AT_ONCE = 4

Settings = dict[str, str]


@dataclass
class Step:
    name: str
    verdict: str
    output: str = ""

    @property
    def failed(self) -> bool:
        return self.verdict.startswith(FAILED)

    @property
    def passed(self) -> bool:
        return self.verdict.startswith(PASSED)


class Steps:
    """Runs steps until `seconds` have gone, and keeps what came of each."""

    def __init__(self, log: Path, settings: Settings, seconds: float) -> None:
        self.log, self.settings, self.deadline = log, settings, time.monotonic() + seconds
        self.done: list[Step] = []
        self.writing = threading.Lock()
        log.write_text("")

    def add(self, step: Step) -> Step:
        print(f"{step.name}: {step.verdict}", file=sys.stderr, flush=True)
        self.done.append(step)
        return step

    def skip(self, name: str, reason: str) -> None:
        self.add(Step(name, f"{SKIPPED}: {reason}"))

    def run(self, name: str, command: list[str], settings: Settings, seconds: float) -> Step:
        return self.add(self.process(name, command, settings, time.monotonic() + seconds))

    def run_tests(
        self, name: str, program: str, tests: list[str], settings: Settings, seconds: float
    ) -> None:
        """Each test has its own process, since a kernel's fault spoils all CUDA work in one."""
        end = time.monotonic() + seconds

        def run_one(test: str) -> Step:
            # One that hangs leaves the others half of the time.
            own_end = min(end, time.monotonic() + seconds / 2)
            step = self.process(f"{name}: {test}", [program, "--exact", test], settings, own_end)
            # Those that break the driver on purpose run only on the stand-in, and are not counted.
            if step.passed and (SKIPPED in step.output or " 1 passed" not in step.output):
                step.verdict = ""
            return step

        with ThreadPoolExecutor(TESTS_AT_ONCE) as pool:
            results = list(pool.map(run_one, tests))
        passed = sum(step.passed for step in results)
        others = [step for step in results if step.verdict and not step.passed]
        for step in others:
            self.add(step)
        verdict = FAILED if any(step.failed for step in others) else PASSED if passed else SKIPPED
        self.add(Step(name, f"{verdict}: {passed} of {passed + len(others)} tests"))

    def process(self, name: str, command: list[str], settings: Settings, end: float) -> Step:
        start = time.monotonic()
        seconds = min(end, self.deadline) - start
        if seconds < 1:
            return Step(name, f"{FAILED}: no time was left to start it")
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as file:
            child = subprocess.Popen(
                command,
                env=os.environ | self.settings | settings,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            try:
                status = child.wait(seconds)
                verdict = f"{FAILED}: status {status}" if status else PASSED
            except subprocess.TimeoutExpired:
                verdict = f"{FAILED}: not done in {seconds:.0f} s"
            finally:
                if child.returncode is None:
                    os.killpg(child.pid, signal.SIGKILL)
            file.seek(0)
            output = file.read()
        with self.writing, self.log.open("a", encoding="utf-8") as log:
            log.write(f"==== {name}: {verdict}, {time.monotonic() - start:.1f} s\n{output}\n")
        return Step(name, verdict, output)
