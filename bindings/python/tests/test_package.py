"""The installed package, as a new user meets it."""

import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import relata
from samples import ROOT, command


def test_the_package_is_whole(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    assert Path(relata.__file__).with_name("py.typed").exists()
    assert relata.__version__ == importlib.metadata.version("relata")
    assert command("--version") == f"relata {relata.__version__}\n"

    monkeypatch.chdir(tmp_path)
    text = "Ilse Varga was born in Lisbon."
    (tmp_path / "text").write_text(text)
    facts = relata.open("english").extract(text)
    printed = map(json.loads, command("extract", "english", "text").splitlines())
    assert [f.relation for f in facts] == [line["relation"] for line in printed]
    assert ("Ilse Varga", "Lisbon") in [(fact.head, fact.tail) for fact in facts]


def test_importing_it_imports_no_extra() -> None:
    script = "import relata, sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas", "spacy", "pyspark", "pycparser"} & set(modules)


def test_a_glibc_that_is_too_old_is_named(tmp_path: Path) -> None:
    """The copy's library asks for a version that no glibc has."""
    package, copy = Path(relata.__file__).parent, tmp_path / "relata"
    shutil.copytree(package, copy, ignore=shutil.ignore_patterns("bin", "share"))
    library = copy / "_native/lib/librelata.so.1"
    library.write_bytes(library.read_bytes().replace(b"GLIBC_2.17\0", b"GLIBC_9.99\0"))
    arguments = [sys.executable, "-c", "import relata"]
    ran = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "ImportError: this system's glibc is too old, and lacks GLIBC_9.99" in ran.stderr


def test_the_pages_programs_print_what_it_says(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    """It runs each `python` block that a `text` block follows, all in one namespace."""
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    pairs = re.findall(r"^```python\n([^`]*)```\n\n```text\n([^`]*)```", page, re.MULTILINE)
    assert len(pairs) >= 4
    monkeypatch.chdir(tmp_path)
    namespace: dict[str, object] = {}
    for program, output in pairs:
        exec(program, namespace)  # noqa: S102
        assert capsys.readouterr().out == output, program
