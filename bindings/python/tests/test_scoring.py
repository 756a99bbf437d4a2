import gc
import logging
import pickle
from array import array
from dataclasses import replace
from pathlib import Path

import numpy
import pytest
import relata
from samples import DESCRIBED, EXAMPLES, FIXTURES, FOUNDED, MODEL


def test_a_prediction_has_every_score_and_outlives_its_engine(model: relata.Engine) -> None:
    labels, prediction = model.labels, model.classify(*FOUNDED)
    model.close()
    gc.collect()
    assert list(prediction.scores) == labels == ["NA", "founded", "works_at"]
    assert prediction.scores[str(prediction.relation)] == prediction.score
    assert prediction.score == max(prediction.scores.values())
    assert (prediction.engine, prediction.error) == ("model", None)
    assert pickle.loads(pickle.dumps(prediction)) == prediction


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (("Ana founded Acme", (0, 3), (12, 17)), r"12\.\.17 is past the end"),
        (("Zoë founded Acme", (0, 3), (12, 17)), r"12\.\.17 is past the end"),
        (("Zoë founded Acme", (12, 4), (0, 3)), r"12\.\.4 is reversed"),
        (("Ana founded Acme", (-1, 3), (12, 16)), r"-1\.\.3 is outside"),
        (("Zoë founded Acme", (0, 3), (-4, -1)), r"-4\.\.-1 is outside"),
        (("An\ud800 founded Acme", (0, 3), (12, 16)), "UTF-8"),
    ],
)
def test_a_bad_item_fails_alone_in_the_callers_offsets(
    model: relata.Engine, bad: relata.Instance, message: str
) -> None:
    first, failed, last = pickle.loads(pickle.dumps(model.score([FOUNDED, bad, FOUNDED])))
    assert first == last == model.classify(*FOUNDED)
    assert isinstance(failed.error, relata.InvalidInputError)
    with pytest.raises(ValueError, match=message):
        _ = failed.relation
    with pytest.raises(ValueError, match=message):
        model.classify(*bad)

    [_, salvaged] = model.score_bags([[FOUNDED], [FOUNDED, bad]], skip_bad=True)
    assert salvaged.scores == first.scores
    assert str(salvaged.skipped[1]) == str(failed.error)


def test_any_iterable_and_any_integer_will_do(model: relata.Engine) -> None:
    head, tail = numpy.array([[0, 3], [12, 16]])
    expected = [model.classify(*FOUNDED)]
    assert model.score(zip([FOUNDED.text], [head], [tail], strict=True)) == expected
    assert model.score_bags(iter([iter([FOUNDED])])) == expected
    assert model.score([]) == model.score_bags([]) == model.fuse([]) == []
    assert model.score_bags([[]])[0].error


def test_wrong_types_are_type_errors(model: relata.Engine) -> None:
    with pytest.raises(TypeError, match="expected a list, but got one Instance"):
        model.score(FOUNDED)  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="expected a str, but got nan"):
        model.classify(float("nan"), (0, 1), (1, 2))  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="start and its end"):
        model.classify("Ana founded Acme", "Ana", "Acme")  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="a text, a head and a tail"):
        model.score([("Ana founded Acme", (0, 3))])  # type: ignore[list-item]


def test_opening_raises_what_python_would(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError, match="absent"):
        relata.open(tmp_path / "absent")
    (tmp_path / "notes").write_text("This is no index, though it is long enough to be read.")
    with pytest.raises(relata.DamagedError):
        relata.open(tmp_path / "notes")
    for device in ["gpu", "cpu:1", "cuda:"]:
        with pytest.raises(ValueError, match="cuda:N"):
            relata.open(MODEL, device=device)


def test_a_closed_engine_refuses_but_its_derivatives_go_on(model: relata.Engine) -> None:
    with model:
        lenient = model.with_threshold(1e-9)
    model.close()
    with pytest.raises(ValueError, match="closed"):
        model.classify(*FOUNDED)
    assert lenient.classify(*FOUNDED).accepted == ["founded", "works_at"]
    with pytest.raises(relata.RelataError, match="fitted"):
        lenient.with_precision(0.9)


def test_only_the_named_relations_are_accepted(model: relata.Engine) -> None:
    lenient = model.with_threshold(1e-9)
    assert lenient.with_relations(["works_at"]).classify(*FOUNDED).accepted == ["works_at"]
    with pytest.raises(ValueError, match="works_at"):
        model.with_relations(["work_at"])


def test_the_arithmetic_can_be_chosen(model: relata.Engine) -> None:
    exact = model.classify(*FOUNDED)
    assert relata.open(MODEL, device="cpu", f32=True).classify(*FOUNDED) == exact
    assert relata.open(MODEL, device="cpu", int8=True).classify(*FOUNDED) != exact
    with pytest.raises(ValueError, match="f32"):
        relata.open(MODEL, int8=True, f32=True)


def test_vectors_score_as_their_sentences_do(model: relata.Engine) -> None:
    vectors = model.encode(EXAMPLES)
    assert model.fuse([vectors])[0].scores == model.score_bags([EXAMPLES])[0].scores
    values = numpy.array([vector.values for vector in vectors])
    assert values.shape == (4, model.info.vector_width)
    units = values / numpy.linalg.norm(values, axis=1, keepdims=True)
    assert numpy.allclose(model.cosines(vectors), units @ units.T, atol=1e-5)

    with pytest.raises(ValueError, match="has 1 floats"):
        model.cosines([replace(vectors[0], values=array("f", [1]))])
    with pytest.raises(ValueError, match="item 1") as raised:
        model.encode([FOUNDED, ("Zoë", (0, 1), (2, 9))])
    assert list(raised.value.failures) == [1]  # type: ignore[attr-defined]


def test_descriptions_replace_the_folders() -> None:
    founding = "{head} founded {tail}."
    folder = relata.open(DESCRIBED)
    own = folder.with_descriptions([("founded", founding)])
    prediction = own.classify(*FOUNDED)
    assert prediction.scores["founded"] == folder.classify(*FOUNDED).scores["founded"]
    assert (own.labels, prediction.evidence.descriptions) == (
        ["NA", "founded"],
        {"founded": founding},
    )
    owning = relata.Description("owns", "{head} owns {tail}.", "ORG", "PER", symmetric=True)
    document = relata.Document(FOUNDED.text, [(0, 3, "PER"), (12, 16, "ORG")])
    fact = folder.with_descriptions([owning]).with_threshold(1e-9).extract(document)[0]
    assert (fact.relation, fact.description) == ("owns", owning.text)


def test_descriptions_make_an_engine(tmp_path: Path) -> None:
    encoder = FIXTURES / "entailment/bert"
    engine = relata.describe([("owns", "{head} owns {tail}.")], tmp_path / "mine", encoder=encoder)
    assert engine.labels == ["NA", "owns"]
    assert engine.classify(*FOUNDED) == relata.open(tmp_path / "mine").classify(*FOUNDED)


def test_an_engine_describes_itself(model: relata.Engine) -> None:
    info = model.info
    assert (info.device, info.has_model, info.has_index) == ("cpu", True, False)
    assert not info.finds_entities
    assert any("works_at" in value for _, value in model.summary())


def test_the_librarys_log_goes_to_logging(caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "relata"):
        relata.open(MODEL)
    assert {record.name for record in caplog.records} == {"relata"}
