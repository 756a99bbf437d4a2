"""The public corpora, as documents with the model's relations and entity types."""

import gzip
import json
import re
from pathlib import Path
from typing import Any

from document import UNKNOWN, Document, Fact, Mention
from pronouns import PRONOUN_CLASSES, pronoun_class
from relations import BY_WIKIDATA_ID, PRODUCT, SYMMETRIC, UNDERLISTED

# Each property's relation, and the types of its subject and its object.
KNOWLEDGENET = {
    "CEO": ("chief_executive_officer", "ORG", "PER"),
    "CHILD_OF": ("~child", "PER", "PER"),
    "DATE_FOUNDED": ("inception", "ORG", "TIME"),
    "DATE_OF_BIRTH": ("date_of_birth", "PER", "TIME"),
    "DATE_OF_DEATH": ("date_of_death", "PER", "TIME"),
    "EDUCATED_AT": ("educated_at", "PER", "ORG"),
    "EMPLOYEE_OR_MEMBER_OF": ("employer", "PER", "ORG"),
    "FOUNDED_BY": ("founded_by", "ORG", "PER"),
    "HEADQUARTERS": ("headquarters_location", "ORG", "LOC"),
    "NATIONALITY": ("country_of_citizenship", "PER", "LOC"),
    "PLACE_OF_BIRTH": ("place_of_birth", "PER", "LOC"),
    "PLACE_OF_RESIDENCE": ("residence", "PER", "LOC"),
    "POLITICAL_AFFILIATION": ("member_of_political_party", "PER", "ORG"),
    "SPOUSE": ("spouse", "PER", "PER"),
    "SUBSIDIARY_OF": ("parent_organization", "ORG", "ORG"),
}
CORE = {
    name: name
    for name in ("acquired_by", "merged_with", "competitor_of", "collaboration", "client_of")
    + ("shareholder_of", "traded_on", "brand_of", "regulated_by")
} | {"subsidiary_of": "parent_organization", "product_or_service_of": f"~{PRODUCT}"}

OTHER_PRONOUNS = re.compile(
    r"who(m|se)?|which|where|that|there|they|them|their|\w+sel(f|ves)", re.IGNORECASE
)
REMARK = r"# text = (?!I |He |She |It )([A-Z][a-z]+(?: [a-z',-]+){4,16})\."
POSSESSIVE = re.compile(r" ?['’]s?$")


def directed(head: str, relation: str, tail: str) -> Fact:
    """A leading ~ swaps the two entities."""
    return Fact(tail, relation[1:], head) if relation[0] == "~" else Fact(head, relation, tail)


def read_json(path: Path) -> Any:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file)) if ".jsonl" in path.name else json.load(file)


def word_spans(words: list[str]) -> list[tuple[int, int]]:
    """Of the words joined by spaces."""
    spans, start = [], 0
    for word in words:
        spans.append((start, start + len(word)))
        start += len(word) + 1
    return spans


def docred(path: Path, is_revised: bool) -> list[Document]:
    complete = frozenset(BY_WIKIDATA_ID.values()) - set(UNDERLISTED) if is_revised else frozenset()
    documents = []
    for source in read_json(path):
        words = [word for sentence in source["sents"] for word in sentence]
        spans, document = word_spans(words), Document(" ".join(words), [], complete=complete)
        for entity, mentions in enumerate(source["vertexSet"]):
            for mention in mentions:
                before = sum(map(len, source["sents"][: mention["sent_id"]]))
                first, last = (
                    spans[before + mention["pos"][0]],
                    spans[before + mention["pos"][1] - 1],
                )
                document.mentions.append(Mention(first[0], last[1], mention["type"], str(entity)))
        for label in source["labels"]:
            document.facts[Fact(str(label["h"]), BY_WIKIDATA_ID[label["r"]], str(label["t"]))] = 1
        documents.append(document)
    return documents


def argument(text: str, start: int, end: int, type: str) -> Mention:
    """Its entity is its words, or for a pronoun its class."""
    words = POSSESSIVE.sub("", text[start:end]) or text[start:end]
    return Mention(start, start + len(words), type, pronoun_class(words) or words)


def knowledgenet(path: Path) -> list[Document]:
    """A passage has only the mentions that its facts need."""
    documents = []
    for passage in read_json(path):
        text, facts, mentions = passage["text"], set(), set()
        for fact in passage["facts"]:
            relation, *types = KNOWLEDGENET[fact["property"]]
            head, tail = (
                argument(text, fact[role][0], fact[role][1], type)
                for role, type in zip(("subject", "object"), types, strict=True)
            )
            if not any(OTHER_PRONOUNS.fullmatch(one.entity) for one in (head, tail)):
                facts.add(directed(head.entity, relation, tail.entity))
                mentions |= {head, tail}
        named = {pronoun for pronoun in PRONOUN_CLASSES if has_a_name(pronoun, facts)}
        listed = (KNOWLEDGENET[name][0].lstrip("~") for name in passage["annotated_properties"])
        documents.append(
            Document(
                text,
                sorted(mention for mention in mentions if mention.entity not in named),
                {fact: 1 for fact in sorted(facts) if not {fact.head, fact.tail} & named},
                frozenset(listed),
            )
        )
    return documents


def has_a_name(pronoun: str, facts: set[Fact]) -> bool:
    """KnowledgeNet repeats each fact of a name for the pronouns that stand for it."""
    own = [fact for fact in facts if pronoun in (fact.head, fact.tail)]
    names = {entity for fact in facts for entity in (fact.head, fact.tail)} - set(PRONOUN_CLASSES)
    return any(
        all(Fact(*(name if part == pronoun else part for part in fact)) in facts for fact in own)
        for name in names
    )


def core(path: Path) -> list[Document]:
    """A row speaks of one pair, and gives it only one of CORE's relations."""
    documents = []
    for row in read_json(path):
        text, spans = " ".join(row["context"]), word_spans(row["context"])
        roles = ("e2", "e1") if row["invert_relation"] else ("e1", "e2")
        types = ("MISC" if row["relation"] == "product_or_service_of" else "ORG", "ORG")
        head, tail = (
            argument(text, spans[row[f"{role}_start"]][0], spans[row[f"{role}_end"]][1], type)
            for role, type in zip(roles, types, strict=True)
        )
        is_apart = head.entity != tail.entity and (head.end <= tail.start or tail.end <= head.start)
        if not is_apart or any(OTHER_PRONOUNS.fullmatch(one.entity) for one in (head, tail)):
            continue
        document = Document(text, sorted([head, tail]))
        for relation in CORE.values():
            for pair in (head.entity, tail.entity), (tail.entity, head.entity):
                document.facts[directed(pair[0], relation, pair[1])] = 0
        if row["relation"] in CORE:
            document.facts[directed(head.entity, CORE[row["relation"]], tail.entity)] = 1
        if row["relation"] in SYMMETRIC:
            document.facts[Fact(tail.entity, row["relation"], head.entity)] = 1
        if row["relation"] == "subsidiary_of":
            document.facts[Fact(head.entity, "acquired_by", tail.entity)] = UNKNOWN
        documents.append(document)
    return documents


def remarks(path: Path) -> list[str]:
    """Sentences of web text that name nothing, from the comments of a Universal NER file."""
    with gzip.open(path, "rt", encoding="utf-8") as file:
        lines = [line.strip() for line in file]
    return [found[1] for line in lines if (found := re.fullmatch(REMARK, line))]
