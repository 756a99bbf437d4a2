import json
import pickle
import random
from html.parser import HTMLParser
from pathlib import Path

import pandas
import pytest
import relata
from relata import Document, Finder, Name
from samples import JOINT, ROOT, SAMPLE, command


def test_facts_are_the_commands(sample_index: Path) -> None:
    story, names = SAMPLE / "story.txt", SAMPLE / "names.csv"
    printed = command("extract", sample_index, story, "--entities", names).splitlines()
    facts = relata.open(sample_index).extract(story.read_text(), finder=Finder.from_names(names))
    assert len(facts) >= 5
    for fact, line in zip(facts, map(json.loads, printed), strict=True):
        assert [fact.head, fact.tail] == [line["h"]["id"], line["t"]["id"]]
        assert [fact.head_name, fact.tail_name] == [line["h"]["name"], line["t"]["name"]]
        assert fact.relation == line["relation"]
        assert fact.score == pytest.approx(line["score"], 1e-4)
        assert [e.text for e in fact.evidence] == [e["text"] for e in line["evidence"]]
    assert pickle.loads(pickle.dumps(facts)) == facts
    assert len(set(facts + facts)) == len(facts)


def test_offsets_slice_any_text(index: relata.Index) -> None:
    rng = random.Random(1)
    words = ["😀", "𠮷田", "Zoë", "e\u0301", "\0", "plain", "\r\n", "\ufeff"]
    texts = [
        f"{' '.join(rng.choices(words, k=rng.randrange(9)))}\n\n{head} founded {tail}."
        for head, tail in rng.choices([("Lee", "Nova"), ("𠮷川", "Növa😀")], k=60)
    ]
    finder = Finder.from_names(["Lee", "Nova", "𠮷川", "Növa😀"])
    facts = index.with_threshold(0.01).extract(texts, finder=finder)
    assert {fact.evidence[0].document for fact in facts} == set(range(60))
    for fact in facts:
        [evidence] = fact.evidence
        text = texts[evidence.document]
        assert text[evidence.head.start : evidence.head.end] == fact.head == fact.head_name
        assert text[slice(*evidence.tail)] == fact.tail == fact.tail_name
        assert text[evidence.start : evidence.end] == evidence.text == text.rpartition("\n")[2]
    brought = [Document(texts[e.document], [e.head, e.tail]) for f in facts for e in f.evidence]
    assert facts[0] in index.with_threshold(0.01).extract(brought)


def test_a_bad_document_raises_alone_and_warns_among_others(index: relata.Index) -> None:
    good = Document("Lee founded Nova.", [(0, 3, "PER", "Q1"), (12, 16)])
    bad = Document("Zoë founded Nova.", [(0, 3), (12, 18)])
    with pytest.raises(ValueError, match=r"12\.\.18"):
        index.extract(bad)
    with pytest.warns(relata.RelataWarning, match=r"document 0: span 12\.\.18.*1 more") as caught:
        facts = index.extract([bad, good, Document("It rained.", []), "No finder reads this."])
    assert caught[0].filename == __file__
    assert [(f.head, f.head_type, f.head_name) for f in facts] == [("Q1", "PER", "Lee")]
    assert [notice.document for notice in facts.notices] == [0, 3]


def test_names_and_recognisers_find_entities(index: relata.Index) -> None:
    names = Finder.from_names([Name("Ana Lee", "PER", aliases=["Lee"]), "Nova"], ignore_case=True)
    [fact] = index.extract(["LEE founded nova."] * 2, finder=names, merge=True)
    assert (fact.head, fact.head_name, fact.tail) == ("Ana Lee", "LEE", "Nova")
    recognizer = Finder.recognizer(ROOT / "tests/bindings/recognizer")
    [fact] = index.extract("Ana founded Acme.", finder=recognizer)
    assert (fact.head_type, fact.tail_type) == ("PER", "ORG")
    assert not index.extract("Ana founded Acme.", finder=recognizer, types=["founded=ORG,PER"])
    with pytest.raises(FileNotFoundError):
        Finder.recognizer(Path("absent/folder"))


def test_a_knowledge_base_marks_facts(index: relata.Index, tmp_path: Path) -> None:
    text = "Lee founded Nova. Zoë founded Nova."
    names = Finder.from_names([Name("Ana Lee", id="Q1", aliases=["Lee"]), "Zoë", "Nova"])
    assert [fact.known for fact in index.extract(text, finder=names)] == [None, None]
    (tmp_path / "kb.csv").write_text("head,relation,tail\nAna Lee,founded,Nova\n")
    for known in (
        relata.KnowledgeBase([("Ana Lee", "founded", "Nova")], names=names),
        pickle.loads(pickle.dumps(relata.KnowledgeBase(tmp_path / "kb.csv", names=names))),
    ):
        facts = index.extract(text, finder=known.finder(), known=known)
        assert [(fact.head, fact.known) for fact in facts] == [("Q1", True), ("Zoë", False)]
        assert list(facts.to_pandas()["known"]) == [True, False]


def test_a_joint_model_needs_no_finder() -> None:
    joint = relata.open(JOINT)
    assert joint.info.finds_entities
    [fact] = joint.extract("Ana Lee founded Acme.")
    assert (fact.head, fact.relation, fact.tail) == ("Ana Lee", "founded", "Acme")


def test_facts_make_a_frame(index: relata.Index) -> None:
    texts = pandas.Series(["It rained.", "😀 Zoë. Lee founded Nova."], index=[7, 3])
    facts = index.extract(texts, finder=Finder.from_names(["Lee", "Nova"]))
    frame = facts.to_pandas()
    [row] = frame.to_dict("records")
    assert [row["head"], row["relation"], row["tail"]] == ["Lee", "founded", "Nova"]
    assert texts.iloc[row["document"]][row["tail_start"] : row["tail_end"]] == "Nova"
    assert list(facts[:0].to_pandas().columns) == list(frame.columns)
    assert list(pandas.DataFrame(facts)["head"]) == ["Lee"]


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.marked: list[str] = []
        self.text = ""
        self._in_mark = False
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags.append(tag)
        self._in_mark = tag == "mark"

    def handle_endtag(self, tag: str) -> None:
        self._in_mark = False

    def handle_data(self, data: str) -> None:
        self.text += data
        self.marked += [data] * self._in_mark


def test_a_notebook_gets_escaped_and_highlighted_text() -> None:
    text = "😀 <i>Bank of &amp;</i> <script>x</script>"
    head, tail = (2, 18, "", "<b>"), (13, 22, "", "<u>")
    index = relata.Index()
    index.add([(text, head, tail, "<img>"), (text, tail, head, "NA")], corrections=True)
    facts = index.extract(Document(text, [head, tail]), unsplit=True)
    for shown in (facts, facts[0]):
        page = Page(shown._repr_html_())
        assert set(page.tags) == {"table", "thead", "tbody", "tr", "th", "td", "mark"}
        assert page.marked == ["<b>", "<u>", "<i>Bank of ", "&amp;", "</i>"]
        assert text in page.text and "<img>" in page.text
    assert "The first 100 of 101 facts" in relata.Facts(facts * 101)._repr_html_()
