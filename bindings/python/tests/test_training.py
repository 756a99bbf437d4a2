import json
import shutil
from pathlib import Path

import pytest
import relata
from relata import AnnotatedDocument, Progress, Relation
from samples import ENCODER, EXAMPLES, SAMPLE, command, sample_examples

DATA = SAMPLE / "train.jsonl"


def weights(folder: Path) -> bytes:
    return (folder / "model.safetensors").read_bytes()


def test_files_and_examples_give_the_commands_model(tmp_path: Path) -> None:
    flags = ["--epochs=1", "--seed=7", "--rate=0.01", "--batch=32", "--pooling=cls", "--dropout=0"]
    command("train", DATA, "--encoder", ENCODER, "--out", tmp_path / "command", *flags)
    for name, data in {"file": [DATA], "examples": sample_examples()}.items():
        news: list[Progress] = []
        model = relata.train(
            data,  # type: ignore[arg-type]
            tmp_path / name,
            encoder=ENCODER,
            epochs=1,
            seed=7,
            rate=0.01,
            batch=32,
            pooling="cls",
            dropout=0,
            progress=news.append,
        )
        assert weights(tmp_path / name) == weights(tmp_path / "command")
        assert "born_in" in model.labels
        *steps, epoch = news
        assert [(n.kind, n.step) for n in steps] == [("step", n + 1) for n in range(epoch.steps)]
        assert (epoch.kind, epoch.epoch) == ("epoch", 1) and epoch.loss


def test_a_callback_that_raises_stops_a_run_that_then_resumes(tmp_path: Path) -> None:
    def stop(progress: Progress) -> None:
        if progress.step == 2:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        relata.train(DATA, tmp_path / "model", encoder=ENCODER, epochs=1, progress=stop)
    assert not (tmp_path / "model").exists()
    news: list[Progress] = []
    relata.train(DATA, tmp_path / "model", encoder=ENCODER, epochs=1, progress=news.append)
    assert (news[0].kind, news[0].step) == ("resumed", 2)


def test_a_joint_model_learns_from_documents_and_further(tmp_path: Path) -> None:
    def document(verb: str) -> AnnotatedDocument:
        text = f"Zoë {verb} Acme."
        entities = [(0, 3, "PER"), (len(text) - 5, len(text) - 1, "ORG")]
        return AnnotatedDocument(text, entities, [Relation(0, verb, 1)])

    first, second = tmp_path / "first", tmp_path / "second"
    joint = relata.train([document("founded")] * 4, first, encoder=ENCODER, joint=True, epochs=1)
    assert joint.info.finds_entities and joint.labels == ["NA", "founded"]
    further = relata.train([document("runs")] * 4, second, from_model=first, epochs=1)
    assert "runs" in further.labels


def test_a_bad_row_is_named_in_the_callers_offsets(tmp_path: Path) -> None:
    rows = [*EXAMPLES, relata.Example("Zoë", (0, 1), (2, 9), "NA")]
    message = r"row 4: span 2\.\.9 is past the end"
    with pytest.raises(ValueError, match=message):
        relata.train(rows, tmp_path / "model", encoder=ENCODER, epochs=1)
    with pytest.warns(relata.RelataWarning, match=message) as caught:
        relata.train(rows, tmp_path / "model", encoder=ENCODER, epochs=1, skip_bad_rows=True)
    assert caught[0].filename == __file__
    with pytest.raises(TypeError, match="item 0"):
        relata.train([DATA, *rows], tmp_path / "model", encoder=ENCODER)  # type: ignore[arg-type]
    with pytest.raises(FileNotFoundError, match="absent"):
        relata.train(tmp_path / "absent", tmp_path / "model", encoder=ENCODER)


def test_an_encoders_name_is_looked_up_in_the_cache(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(OSError, match=r"^acme/tiny .* HF_HUB_OFFLINE"):
        relata.train(EXAMPLES, tmp_path / "model", encoder="acme/tiny")
    with pytest.raises(OSError, match=r"^acme/tiny .* HF_HUB_OFFLINE"):
        relata.Finder.recognizer("acme/tiny")

    cached, commit = tmp_path / "models--acme--tiny", "0" * 40
    shutil.copytree(ENCODER, cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(commit)
    assert relata.download("acme/tiny") == cached / "snapshots" / commit
    model = relata.train(EXAMPLES, tmp_path / "model", encoder="acme/tiny", epochs=1)
    assert "works_at" in model.labels


def test_evaluation_gives_what_the_command_prints(sample_index: Path, tmp_path: Path) -> None:
    index, page = relata.open(sample_index), tmp_path / "report.html"
    expected = json.loads(command("eval", sample_index, DATA, "--json"))
    assert index.evaluate(DATA, report=page) == index.evaluate(sample_examples()) == expected
    assert "born_in" in page.read_text(encoding="utf-8")
    in_bags = json.loads(command("eval", sample_index, DATA, "--json", "--bags"))
    assert index.evaluate(DATA, bags=True) == in_bags

    names = SAMPLE / "names.csv"
    facts = command("eval", sample_index, DATA, "--json", "--facts", "--entities", names)
    finder = relata.Finder.from_names(names)
    assert index.evaluate(DATA, facts=True, finder=finder) == json.loads(facts)
