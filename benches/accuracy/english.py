"""The ready model. DATA is the folder that its recipe reads, with `nyt10m_subset` beside the rest."""

import gzip
import json
import os
import re
import sys
from pathlib import Path

from runs import COMMAND, CONLL04, ENCODER, WORK, evaluate, relata

sys.path.append(str(Path(__file__).parents[2] / "models/recipe"))

import public_data
from measure import Extractor, Tally
from relations import BY_WIKIDATA_ID

OF_PEOPLE_AND_COMPANIES = ["founded_by", "chief_executive_officer", "headquarters_location"]
OF_PEOPLE_AND_COMPANIES += ["spouse", "place_of_birth", "educated_at"]
NEWS = {"/business/person/company": "employer", "/business/company/founders": "founded_by"}


def data(path: str) -> Path:
    return Path(os.environ["DATA"], path)


def extractor() -> Extractor:
    return Extractor(Path(COMMAND), Path("english"), WORK / "texts.jsonl")


def english_knowledgenet() -> None:
    tallies = extractor().tallies(public_data.knowledgenet(data("knowledgenet/test.jsonl.gz")))
    together = sum((tallies[relation] for relation in OF_PEOPLE_AND_COMPANIES), Tally())
    print("KnowledgeNet's six relations, english:", together.figures())


def english_news() -> None:
    """A fact is found if each of its entities shares a word with the marked one."""
    lines = data("nyt10m_subset/eng_Latn_final.jsonl").read_text(encoding="utf-8").splitlines()
    rows = list(map(json.loads, lines))
    gold = [(row, NEWS[name]) for row in rows for name in row["relations"] if name in NEWS]

    def words(*names: str) -> set[str]:
        return set(re.findall(r"\w\w+", " ".join(names)))

    recalled = sum(
        any(
            fact["relation"] == relation
            and all(
                words(fact[role]["id"], fact[role]["name"])
                & words(row["text"][slice(*row[f"{role}pos"])])
                for role in "ht"
            )
            for fact in facts
        )
        for (row, relation), facts in zip(
            gold, extractor().facts([row["text"] for row, _ in gold]), strict=True
        )
    )
    print(f"NYT10m's employers and founders, english: {recalled} of {len(gold)}")


def english_no_facts() -> None:
    """The sentences are model-labelled. Thirty deny a fact, and twenty only name things together."""
    texts = (Path(__file__).parent / "no-facts.txt").read_text(encoding="utf-8").splitlines()
    silent = sum(not facts for facts in extractor().facts(texts))
    print(f"Denials and co-mentions that give no fact, english: {silent} of {len(texts)}")


def english_redocred() -> None:
    with gzip.open(data("redocred/test.json.gz"), "rt", encoding="utf-8") as file:
        named = re.sub(r'"r": ?"(P\d+)"', lambda id: f'"r": "{BY_WIKIDATA_ID[id[1]]}"', file.read())
    (WORK / "redocred-named.json").write_text(named, encoding="utf-8")
    own = ["--relations", ",".join(BY_WIKIDATA_ID.values()), "--threshold", "0.5"]
    report = evaluate("english", WORK / "redocred-named.json", "--facts", *own)
    rows = ("mentions", "facts", "facts_with_given_entities")
    print(
        "Re-DocRED, english:", ", ".join(f"{row} F1 {report[row]['micro_f1']:.1f}" for row in rows)
    )


def english_adapted() -> None:
    """Fifty of CoNLL04's training sentences, learnt from the ready model and from a plain encoder."""
    sentences = json.loads((CONLL04 / "train_triples.json").read_text())
    few = WORK / "conll04-50.json"
    few.write_text(json.dumps(sentences[:: len(sentences) // 50][:50]))
    own = ",".join({one["type"] for sentence in sentences for one in sentence["relations"]})
    for start in ["--from", "english"], ["--encoder", ENCODER]:
        model = WORK / f"conll04-50{start[0]}"
        relata("train", few, "--joint", *start, "--out", model)
        report = evaluate(model, CONLL04 / "test_triples.json", "--facts", "--relations", own)
        raw, given = (report[row]["micro_f1"] for row in ("facts", "facts_with_given_entities"))
        print(f"50 CoNLL04 sentences, {' '.join(start)}: F1 {raw:.1f} raw, {given:.1f} given")
