"""`relata.spacy` is not imported here: spaCy must find it by its entry point."""

from pathlib import Path

import pytest
import relata
import spacy
from samples import JOINT
from spacy.language import Language
from spacy.tokens import DocBin

TEXTS = ["😀 It rained. Zoë Li founded Nova.", "Nothing here.", "Nova is based in Lima."]
PATTERNS = [
    {"label": "PERSON", "pattern": "Zoë Li", "id": "Q1"},
    {"label": "ORG", "pattern": "Nova"},
    {"label": "GPE", "pattern": "Lima"},
]


@pytest.fixture
def nlp(sample_index: Path) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(PATTERNS)  # type: ignore[attr-defined]
    nlp.add_pipe("relata", config={"engine": str(sample_index), "threshold": 0.4})
    return nlp


def test_the_component_relates_the_documents_entities(nlp: Language) -> None:
    doc = nlp(TEXTS[0])
    [fact], [relation] = doc._.facts, doc._.relations
    assert (fact.head, fact.head_type, fact.relation) == ("Q1", "PERSON", "founded")
    assert (relation.head, relation.tail, relation.score) == (*doc.ents, fact.score)
    assert doc.text[slice(*fact.evidence[0].head)] == "Zoë Li"
    assert nlp.make_doc(TEXTS[0])._.facts is None


def test_batches_processes_and_storage_keep_the_facts(nlp: Language, tmp_path: Path) -> None:
    expected = [nlp(text)._.facts for text in TEXTS]
    assert list(map(len, expected)) == [1, 0, 1]
    docs = list(nlp.pipe(TEXTS, batch_size=2, n_process=2))
    assert [doc._.facts for doc in docs] == expected
    stored = DocBin(docs=nlp.pipe(TEXTS), store_user_data=True).to_bytes()
    loaded = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    assert [doc._.facts for doc in loaded] == expected
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(TEXTS[0])._.facts == expected[0]


def test_without_entities_only_a_joint_model_reads_a_document(nlp: Language) -> None:
    nlp.remove_pipe("entity_ruler")
    with pytest.raises(ValueError, match="entities"):
        nlp(TEXTS[0])
    with pytest.warns(relata.RelataWarning, match="entities"):
        assert [doc._.facts for doc in nlp.pipe(TEXTS[:1])] == [None]
    nlp.replace_pipe("relata", "relata", config={"engine": str(JOINT)})
    [(head, relation, tail, _)] = nlp("Ana Lee founded Acme.")._.relations
    assert (head.text, relation, tail.text) == ("Ana Lee", "founded", "Acme")
