"""Runs the shared cases. tests/bindings/README.md describes the arguments and the output."""

import struct
import sys
import warnings
from pathlib import Path

import relata
from relata import Document, Entity, Example, Finder, Instance, Name


def code_points(text: str, byte: int) -> int:
    """Python has no offset inside a character, so another that is no offset stands for it."""
    data = text.encode()
    try:
        return len(data[:byte].decode()) + max(0, byte - len(data))
    except UnicodeDecodeError:
        return -1


def bits(score: float) -> str:
    return f"{int.from_bytes(struct.pack('<f', score), 'little'):x}"


def engine_number(engine: str) -> int:
    return ["index", "model"].index(engine) + 1


class Cases:
    def __init__(self, path: Path) -> None:
        self.examples: list[Example] = []
        self.bags: dict[str, list[Instance]] = {}
        self.documents: list[Document] = []
        self.names: list[Name] = []
        self.heads: list[tuple[str, Entity]] = []
        for line in path.read_text(encoding="utf-8").replace("~", "\0").splitlines():
            verb, name, offsets, _, text = line.split("\t")
            a, b, c, d = (code_points(text, int(byte)) for byte in offsets.split())
            head, tail = Entity(a, b, "PER", name), Entity(c, d, "ORG")
            if verb == "teach":
                self.examples.append(Example(text, (a, b), (c, d), name))
            elif verb == "ask":
                self.bags.setdefault(name, []).append(Instance(text, (a, b), (c, d)))
            else:
                entities = {"given": [head, tail], "bare": [], "named": None}[verb]
                self.documents.append(Document(text, entities))
            if verb == "named":
                self.names += [Name(text[e.start : e.end], e.type, e.id) for e in (head, tail)]
                self.heads.append((text, head))

    def print_extractions(self, model: relata.Engine) -> None:
        index = relata.Index()
        index.add(self.examples)
        lenient = index.cascade(model, sure=0.75).with_threshold(0.25)
        finder = Finder.from_names(self.names, ignore_case=True)
        as_aliases = [Name("unseen", n.type, n.id or n.name, [n.name]) for n in self.names]
        by_alias = Finder.from_names(as_aliases, ignore_case=True)
        documents, rules = self.documents, ["works_at=PER,ORG"]
        warnings.simplefilter("ignore", relata.RelataWarning)
        self.print_facts(lenient.extract(documents, finder=finder))
        self.print_facts(lenient.extract(documents, finder=by_alias, merge=True))
        self.print_facts(lenient.extract(documents, finder=finder, unsplit=True, types=rules))
        self.print_facts(lenient.extract(documents))

    def print_facts(self, facts: relata.Facts) -> None:
        for f in facts:
            words = [f"{f.head}/{f.head_type}", f.relation, f"{f.tail}/{f.tail_type}"]
            words += [bits(f.score), f"e:{engine_number(f.engine)}"]
            for e in f.evidence:
                text = self.documents[e.document].text
                spans = [
                    "-".join(str(len(text[:offset].encode())) for offset in span)
                    for span in [(e.start, e.end), e.head, e.tail]
                ]
                flags = f"{e.limited:d}{e.truncated:d}{e.reduced:d}"
                words.append(":".join([str(e.document), *spans, bits(e.score), flags]))
            print(*words)
        for notice in facts.notices:
            print("notice", notice.document, notice.error.status)


def print_prediction(prediction: relata.Prediction) -> None:
    for position, error in prediction.skipped.items():
        print("skipped", position, error.status)
    if prediction.error:
        print("error", prediction.error.status)
        return
    evidence = prediction.evidence
    words = [prediction.relation or "-", f"e:{engine_number(prediction.engine)}"]
    words += map(bits, prediction.scores.values())
    words += (f"a:{relation}" for relation in prediction.accepted)
    for s in evidence.sentences:
        depth, duplicate_of = (-1 if x is None else x for x in (s.depth, s.duplicate_of))
        words.append(f"s:{bits(s.score)}:{bits(s.weight)}:{depth}:{duplicate_of}:{s.truncated:d}")
    words += (f"m:{merge.heavy}:{merge.light}" for merge in evidence.merges)
    for n in evidence.neighbours:
        words.append(f"n:{n.id}:{n.label}:{n.examples}:{n.sentence}:{bits(n.similarity)}")
    print(*words, int(evidence.reduced), int(evidence.truncated))


def main(mode: str, path: str, engine: str) -> None:
    cases = Cases(Path(path))
    if mode == "teach":
        with relata.Index(engine) as index:
            index.add(cases.examples)
            index.snapshot(f"{engine}.snapshot")
    elif mode == "text":
        for text, head in cases.heads:
            print(relata.default_id(text[head.start : head.end]), f"{head.start}-{head.end}")
    elif mode == "extract":
        cases.print_extractions(relata.open(engine, device="cpu"))
    else:
        opened = relata.open(engine, device="cpu", paper_scores=mode == "paper")
        for skip_bad in (False, True):
            for prediction in opened.score_bags(cases.bags.values(), skip_bad=skip_bad):
                print_prediction(prediction)


if __name__ == "__main__":
    main(*sys.argv[1:])
