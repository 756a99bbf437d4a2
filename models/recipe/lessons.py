"""The documents of one round of training."""

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

import public_data
from document import UNKNOWN, Document, Fact, write_lines
from gaps import filled, with_consequences
from names import Names
from pronouns import PRONOUN_CLASSES
from teacher import Teacher
from variation import Variation
from written import Paragraph, paragraphs

# KnowledgeNet has one property for these and `employer`.
MEMBERSHIPS = {
    "member_of_political_party": re.compile(r"Party|Democrat|Republican"),
    "member_of_sports_team": re.compile(r"\bF\.?C\b"),
    "military_branch": re.compile(r"Army|Navy|Air Force|Marine Corps"),
    "member_of": re.compile(r"Society|Academy of|Association|Fellow"),
}


@dataclass
class Amounts:
    """How many times each corpus is seen, and how many words are written."""

    docred: float
    redocred: float
    knowledgenet: float
    core: float
    written: int


class Sources:
    def __init__(self, data: Path) -> None:
        self.docred = public_data.docred(data / "docred/train.json.gz", is_revised=False)
        self.redocred = public_data.docred(data / "redocred/train.json.gz", is_revised=True)
        self.knowledgenet = public_data.knowledgenet(data / "knowledgenet/train.jsonl.gz")
        self.core = public_data.core(data / "core/train.json.gz")
        web_text = [data / "uner_ewt/dev.iob2.gz", data / "uner_ewt/test.iob2.gz"]
        self.remarks = [remark for path in web_text for remark in public_data.remarks(path)]
        self.entity_files = [*web_text, data / "wikigold/wikigold.conll.gz"]


def lessons(sources: Sources, teacher: Teacher, amounts: Amounts, number: int, path: Path) -> Path:
    """The first round leaves out every tenth passage of KnowledgeNet, to choose settings on."""
    chance, is_first = random.Random(number), number == 1

    def without_gaps(documents: list[Document]) -> list[Document]:
        pairs = zip(documents, teacher.opinions(documents), strict=True)
        return [filled(*pair, teacher_knows_all=not is_first) for pair in pairs]

    def times(documents: list[Document], count: float) -> list[Document]:
        return documents * int(count) + chance.sample(documents, int(count % 1 * len(documents)))

    passages = [one for at, one in enumerate(sources.knowledgenet) if at % 10 or not is_first]
    knowledgenet = without_gaps(teacher.with_all_mentions(list(map(with_memberships, passages))))
    core = without_gaps(teacher.with_all_mentions(sources.core))
    names = Names(sources.docred + sources.redocred + sources.knowledgenet + sources.core, chance)
    variation = Variation(names, chance)

    def in_the_news(passage: Document) -> Document:
        is_fit = passage.text.endswith(".") and not set(passage.entities()) & set(PRONOUN_CLASSES)
        if is_fit and chance.random() < 0.35:
            return with_consequences(Paragraph(names, sources.remarks, chance).attribute(passage))
        return passage

    docred = without_gaps(sources.docred)
    documents = times(docred, amounts.docred) + list(map(first_sentence, docred))
    documents += times(without_gaps(sources.redocred), amounts.redocred)
    for corpus, count in (knowledgenet, amounts.knowledgenet), (core, amounts.core):
        documents += map(in_the_news, variation.of_passages(times(corpus, count)))
    written = paragraphs(amounts.written, names, sources.remarks, chance)
    documents += [variation.recased(with_consequences(one)) for one in written]
    # The check of int8 reads the first few.
    chance.shuffle(documents)
    return write_lines(path, (document.to_json() for document in documents))


def first_sentence(article: Document) -> Document:
    """It shows the rarer relations in a text as short as a user's first try."""
    stop = re.search(r"\w{3}( \))? \. ", article.text)
    return article.edited(stop.end() - 1, len(article.text), "") if stop else article


def with_memberships(passage: Document) -> Document:
    """Tells a member of a party, team or society from an employee."""
    facts = dict(passage.facts)
    for fact in passage.facts:
        head, relation, tail = fact
        if relation != "employer":
            continue
        before = passage.text[: passage.text.find(tail)][-40:]
        fitting = [name for name, cue in MEMBERSHIPS.items() if cue.search(tail)]
        fitting += ["member_of_sports_team"] * bool(re.search(r"play|signed|rode|drafted", before))
        fitting += ["member_of"] * bool(re.search(r"(?i)member|fellow|band", before))
        for other in fitting:
            facts[fact] = facts[Fact(head, other, tail)] = UNKNOWN
    return replace(passage, facts=facts)
