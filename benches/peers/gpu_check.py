"""Everything that is worth running on a GPU, the most valuable first, in under ten minutes.

It needs the NVIDIA driver, Python 3.10 and the kit that `make gpu-kit` builds. PyTorch and
compute-sanitizer are used if they are there. A step that fails does not stop the others.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from gpu_figures import read, table, tables
from gpu_kit import COMMAND, LIBRARY, MODEL, ROOT, TESTS, is_stale, unpack
from gpu_steps import SKIPPED, Settings, Steps

PARTS = ("scoring", "facts", "timing", "training", "training-timing", "sanitizers")

# It opens a model, which runs every kernel that the model can use, and names the card.
OPENING = "drivers::auto_takes_the_first_gpu_and_a_missing_one_is_an_error"
# With the check before a run, each of these reaches every training kernel of one head size.
NARROW_HEADS, WIDE_HEADS = "through_trees_and_dropout", "with_wide_heads"
# The only tests of a run on the stand-in, where `make test-cuda` runs them all.
EMULATED_TESTS = ("threads_can_share_handles", NARROW_HEADS)


def script(name: str, *arguments: object) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name(name)), *map(str, arguments)]


def is_training(test: str) -> bool:
    return test.startswith("gradients::") or "training" in test


class Check:
    """A method for each of `PARTS`."""

    def __init__(self, kit: Path, options: argparse.Namespace, steps: Steps) -> None:
        self.kit, self.options, self.steps, self.program = kit, options, steps, str(kit / TESTS)
        self.size = ["--tiny"] if options.stand_in else []
        self.card = ""
        self.families: dict[str, Settings] = {}

    def open(self) -> None:
        """Finds the card, and the families of kernels that pass the opening check on it."""
        for asked in ("portable", "hopper"):
            if asked == "hopper" and self.card and "(sm_90)" not in self.card:
                return
            settings, command = {"RELATA_CUDA_KERNELS": asked}, [self.program, "--exact", OPENING]
            step = self.steps.run(f"opening, {asked}", command, settings, 60)
            if found := re.search(r"Testing on (.*), (\w+) kernels", step.output):
                self.card, self.families[found[2]] = found[1], settings

    def tests(self, training: bool) -> list[str]:
        listing = subprocess.check_output([self.program, "--list"], text=True)
        tests = [
            test for test in re.findall(r"(\S+): test", listing) if is_training(test) == training
        ]
        if self.options.stand_in:
            return [test for test in tests if any(name in test for name in EMULATED_TESTS)]
        return sorted(tests, key=lambda test: not test.startswith("full_size::"))

    def can_train(self, name: str) -> bool:
        if "(sm_75)" in self.card:
            self.steps.skip(name, "this card has no bf16")
        return "(sm_75)" not in self.card

    def peers(self, name: str, command: list[str], seconds: int) -> None:
        if self.options.stand_in or not (find_spec("torch") and find_spec("transformers")):
            self.steps.skip(name, "it needs a GPU, PyTorch and transformers")
        else:
            self.steps.run(name, command, {}, seconds)

    def scoring(self) -> None:
        for family, settings in self.families.items():
            name = f"scoring tests, {family}"
            self.steps.run_tests(name, self.program, self.tests(training=False), settings, 120)

    def facts(self) -> None:
        model, text, names = self.options.facts or (
            self.kit / MODEL,
            ROOT / "examples/sample/story.txt",
            ROOT / "examples/sample/names.csv",
        )
        command = script("gpu_facts.py", self.kit / LIBRARY, model, text, names)
        for family, settings in self.families.items():
            seconds = self.options.seconds if self.options.facts else 60
            self.steps.run(f"facts, {family}", command, settings, seconds)

    def timing(self) -> None:
        command = script("gpu_relata.py", self.kit / LIBRARY, *self.size)
        for family, settings in self.families.items():
            self.steps.run(f"timing, {family}", command, settings, 150)
        self.peers("timing, peers", script("gpu_peers.py"), 180)

    def training(self) -> None:
        if self.can_train("training tests"):
            self.steps.run_tests("training tests", self.program, self.tests(training=True), {}, 180)

    def training_timing(self) -> None:
        if self.can_train("training, timing"):
            command = script("gpu_training.py", self.kit / COMMAND, *self.size)
            self.steps.run("training, timing", command, {}, 90)
            self.peers("training, peers", script("gpu_training.py", "--peers"), 120)

    def sanitizers(self) -> None:
        for family, settings in self.families.items():
            self.sanitize("memcheck", family, ["a_graph_gives", "ragged_lengths_agree"], settings)
            self.sanitize("racecheck", family, [OPENING], settings)
        if self.can_train("sanitizers, training"):
            self.sanitize("memcheck", "training", [NARROW_HEADS, WIDE_HEADS], {})
            self.sanitize("racecheck", "training", [NARROW_HEADS], {})

    def sanitize(self, tool: str, subject: str, tests: list[str], settings: Settings) -> None:
        name, sanitizer = f"{tool}, {subject}", shutil.which("compute-sanitizer")
        if not sanitizer or self.options.stand_in:
            return self.steps.skip(name, "it needs a GPU and compute-sanitizer")
        command = [sanitizer, "--tool", tool, "--error-exitcode", "1", self.program, *tests]
        step = self.steps.run(name, command, settings, 60)
        if "Device not supported" in step.output:
            step.verdict = f"{SKIPPED}: compute-sanitizer does not support this device"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--kit", type=Path, default=ROOT / "target/gpu-kit.tar.xz", help="or its unpacked folder")
    add("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    add("--out", type=Path, default=ROOT / "target/gpu-check", help="for report.md and log.txt")
    add("--seconds", type=int, default=560, help="the limit for the whole run")
    add("--facts", nargs=3, metavar=("MODEL", "TEXT", "NAMES"), help="in place of the sample's")
    add("--stand-in", choices=("T4", "A100", "L4", "H100"), help="a tiny run under emulation")
    options = parser.parse_args()
    if not options.kit.exists():
        parser.error(f"{options.kit} is missing: `make gpu-kit` builds it, on any machine")
    return options


def driver_settings(card: str | None) -> Settings:
    if not card:
        return {"RELATA_TEST_GPU": "1"}
    folder = str(ROOT / "target/stand-in")
    return {"RELATA_STAND_IN": folder, "LD_LIBRARY_PATH": folder, "RELATA_STAND_IN_CARD": card}


def main() -> int:
    options = parse()
    options.out.mkdir(parents=True, exist_ok=True)
    settings = driver_settings(options.stand_in) | {"PYTHONUNBUFFERED": "1"}
    steps = Steps(options.out / "log.txt", settings, options.seconds)
    # Not in /tmp, from which some machines run no program.
    (ROOT / "target").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as scratch:
        kit = options.kit if options.kit.is_dir() else Path(scratch)
        if kit != options.kit:
            unpack(options.kit, kit)
        check, stale = Check(kit.resolve(), options, steps), is_stale(kit)
        check.open()
        for part in PARTS:
            if part in options.only and check.families:
                getattr(check, part.replace("-", "_"))()

    notes = [f"## {check.card or 'No GPU could be used'}\n"]
    if options.stand_in:
        notes.append("Emulated, with tiny models: the times mean nothing.\n")
    if stale:
        notes.append("**The kit was built from other sources than these.** Run `make gpu-kit`.\n")
    verdicts = table("Steps", ["Step", "Result"], [[one.name, one.verdict] for one in steps.done])
    figures = read(line for step in steps.done for line in step.output.splitlines())
    report = "\n".join([*notes, verdicts, tables(figures)])
    (options.out / "report.md").write_text(report, encoding="utf-8")
    print(f"{report}\nAll that the steps printed is in {steps.log}.")
    return int(not check.families or any(step.failed for step in steps.done))


if __name__ == "__main__":
    sys.exit(main())
