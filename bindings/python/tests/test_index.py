from pathlib import Path

import pytest
import relata
from samples import EXAMPLES, FOUNDED, SAMPLE, sample_examples


def test_each_write_counts_at_once() -> None:
    index = relata.Index()
    assert index.classify(*FOUNDED).relation is None
    assert index.add(EXAMPLES) == ["a", "b", "c", "d"]
    prediction = index.classify(*FOUNDED)
    assert (prediction.relation, prediction.evidence.neighbours[0].id) == ("founded", "a")
    index.relabel({"a": "gründete"})
    assert index.classify(*FOUNDED).relation == "gründete"
    index.delete(["a"])
    assert index.index_info == relata.IndexInfo(3, 3, corrections=0, writable=True)


def test_a_write_keeps_its_good_items_and_raises_for_the_bad(index: relata.Index) -> None:
    with pytest.raises(relata.InvalidInputError, match=r"item 0: span 2\.\.9.*1 of 2") as raised:
        index.add([("Zoë", (0, 1), (2, 9), "NA"), (*FOUNDED, "founded")])
    assert list(raised.value.failures) == [0]
    assert index.index_info.examples == 5
    with pytest.raises(LookupError, match="absent"):
        index.delete(["absent"])
    with pytest.raises(TypeError, match="expected a list"):
        index.delete("ab")
    assert index.index_info.examples == 5


def test_a_file_has_one_writer_and_many_readers(index: relata.Index, tmp_path: Path) -> None:
    reader = relata.open(tmp_path / "index")
    assert isinstance(reader, relata.Index)
    with pytest.raises(relata.ReadOnlyError):
        reader.delete(["a"])
    with pytest.raises(relata.BusyError):
        relata.Index(tmp_path / "index")
    index.delete(["a"])
    assert [reader.refresh(), reader.refresh(), reader.index_info.examples] == [True, False, 3]


def test_closing_frees_the_file_though_a_traceback_lives(tmp_path: Path) -> None:
    with pytest.raises(LookupError) as raised, relata.Index(tmp_path / "index") as index:
        index.delete(["absent"])
    assert relata.Index(tmp_path / "index").index_info.writable and raised.tb


def test_settings_reach_a_new_index() -> None:
    index = relata.Index(negative="works_at", neighbours=1)
    index.add(EXAMPLES)
    prediction = index.with_threshold(1e-9).classify(*EXAMPLES[2][:3])
    assert (prediction.relation, len(prediction.evidence.neighbours)) == ("works_at", 1)
    assert "works_at" not in prediction.accepted
    with pytest.raises(ValueError, match="bands"):
        relata.Index(features="paper", hashes=10, bands=3)


def test_neighbours_have_their_text_on_request(index: relata.Index) -> None:
    asked = "Lee works at Nova.", (0, 3), (13, 17)
    assert index.classify(*asked).evidence.neighbours[0].instance is None
    instance = index.with_neighbour_texts().classify(*asked).evidence.neighbours[0].instance
    assert instance == ("Zoë works at Orbis.", relata.Entity(0, 3), relata.Entity(13, 18))


def test_a_correction_overrides_the_model(model: relata.Engine) -> None:
    cascade = relata.Index().cascade(model)
    assert cascade.classify(*FOUNDED).engine == "model"
    cascade.add([(*FOUNDED, "owns")], corrections=True)
    prediction = cascade.classify(*FOUNDED)
    assert (prediction.relation, prediction.engine) == ("owns", "index")
    assert prediction.evidence.neighbours[0].correction


def test_a_corpus_file_teaches_what_its_rows_do(sample_index: Path) -> None:
    index, examples = relata.Index(), sample_examples()
    assert index.add_corpus(SAMPLE / "train.jsonl") == len(examples)
    assert index.score(examples) == relata.open(sample_index).score(examples)
    with pytest.raises(TypeError, match="expected a list"):
        index.add(SAMPLE / "train.jsonl")  # type: ignore[arg-type]


def test_fitted_thresholds_allow_a_precision() -> None:
    index, examples = relata.Index(), sample_examples()
    index.add(examples[::2])
    with pytest.raises(relata.RelataError, match="fitted"):
        index.with_precision(0.5)
    index.fit_thresholds(examples[1::2])
    assert any(answer.accepted for answer in index.with_precision(0.5).score(examples[1::2]))
