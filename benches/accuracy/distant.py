"""From a knowledge base to facts, through `label`, `index` and `extract`."""

import json
import shutil
from pathlib import Path

import distant_corpora as corpora
from distant_corpora import Text
from extraction import write_table
from joint import redocred_file
from runs import CONLL04, SPLITS, WORK, index, relata, rows


def write_texts(path: Path, texts: list[Text]) -> Path:
    documents = ({"id": number, "text": one.text} for number, one in enumerate(texts))
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return path


def measure(name: str, train: list[Text], test: list[Text]) -> None:
    """The knowledge base has the facts of `train`, and the name list the names of both."""
    facts = {fact for text in train for fact in text.facts}
    names = {(one,) for text in train + test for one in text.names if one.strip("_ ")}
    kb = write_table(WORK / "distant-kb.csv", "head relation tail", facts)
    flags = "--unsplit", "--entities", write_table(WORK / "distant-names.csv", "name", names)
    known = write_texts(WORK / "distant-known.jsonl", train)
    new = write_texts(WORK / "distant-new.jsonl", test)
    gold = {(str(at), *fact) for at, text in enumerate(test) for fact in text.facts}
    gold = {fact for fact in gold if fact[1] != fact[3]}
    data = WORK / "distant"

    def taught(*options: object) -> Path:
        shutil.rmtree(data, ignore_errors=True)
        relata("label", "--kb", kb, known, *flags, "--out", data, *options)
        return index("distant", data / "train.jsonl")

    def show(way: str, engine: Path, *options: object) -> None:
        found = {
            (fact["evidence"][0]["document"], fact["h"]["id"], fact["relation"], fact["t"]["id"])
            for fact in rows(relata("extract", engine, new, *flags, *options))
        }
        right = 100 * len(found & gold)
        print(
            f"{name}, {way}: precision {right / max(len(found), 1):.1f},"
            f" recall {right / len(gold):.1f}, F1 {2 * right / (len(found) + len(gold)):.1f}",
            flush=True,
        )

    show("--negatives 1", taught("--negatives", 1))
    engine = taught()
    show("defaults", engine)
    show("--threshold 0.5", engine, "--threshold", 0.5)
    relata("index", "--out", engine, "--fit", data / "test.jsonl")
    show("after --fit", engine)
    for precision in 0.7, 0.9:
        show(f"after --fit, --precision {precision}", engine, "--precision", precision)


def distant() -> None:
    train, test = (corpora.nyt10(SPLITS / f"nyt10/{side}.jsonl") for side in ("train", "test"))
    facts = {fact for text in train + test for fact in text.facts}
    first = len(train) * 3 // 4
    last = corpora.labelled_distantly(train[first:], {one for text in train for one in text.facts})
    measure("NYT10 subset, within its training text", train[:first], last)
    train = corpora.nyt10(SPLITS / "nyt10/train.jsonl")
    measure("NYT10 subset", train, corpora.labelled_distantly(test, facts))
    train, test = (corpora.conll04(CONLL04 / f"{side}_triples.json") for side in ("train", "test"))
    measure("CoNLL04", train, test)
    train, test = (corpora.redocred(redocred_file(side)) for side in ("train", "test"))
    measure("Re-DocRED", train, test)
