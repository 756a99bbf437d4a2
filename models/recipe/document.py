"""A text with its mentions and facts, in relata's format for annotated documents."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

UNKNOWN = None


class Mention(NamedTuple):
    start: int
    end: int
    type: str
    entity: str


class Fact(NamedTuple):
    head: str
    relation: str
    tail: str


@dataclass
class Document:
    text: str
    mentions: list[Mention]
    # Each fact's probability, or UNKNOWN. A fact that is not here is false.
    facts: dict[Fact, float | None] = field(default_factory=dict)
    # The relations of which the source lists every fact.
    complete: frozenset[str] = frozenset()
    all_entities: bool = True

    def name(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def entities(self) -> dict[str, list[Mention]]:
        """In the order of their first mentions."""
        entities: dict[str, list[Mention]] = {}
        for mention in sorted(self.mentions):
            entities.setdefault(mention.entity, []).append(mention)
        return entities

    def likely_facts(self) -> list[Fact]:
        return [fact for fact, probability in self.facts.items() if (probability or 0) >= 0.5]

    def between(self, one: Mention, other: Mention) -> str:
        return self.text[min(one.end, other.end) : max(one.start, other.start)]

    def share_a_sentence(self, one: Mention, other: Mention) -> bool:
        return not re.search(r"( |\w{3}|\))[.!?] ", self.between(one, other))

    def edited(self, start: int, end: int, words: str) -> "Document":
        """With `words` in place of that stretch. A mention of exactly that stretch follows it."""
        shift = len(words) - (end - start)
        mentions = [
            one._replace(start=one.start + shift * (one.start >= end), end=one.end + shift)
            if one.end > start
            else one
            for one in self.mentions
            if one.end <= start or one.start >= end or (one.start, one.end) == (start, end)
        ]
        return replace(self, text=self.text[:start] + words + self.text[end:], mentions=mentions)

    def renamed(self, ids: dict[str, str]) -> "Document":
        """With other ids for some entities. Where two become one, a true fact of either holds."""
        facts: dict[Fact, float | None] = {}
        for (head, relation, tail), probability in self.facts.items():
            fact = Fact(ids.get(head, head), relation, ids.get(tail, tail))
            facts[fact] = facts.get(fact) or probability
        mentions = [one._replace(entity=ids.get(one.entity, one.entity)) for one in self.mentions]
        return replace(self, mentions=mentions, facts=facts)

    def followed_by(self, other: "Document") -> "Document":
        text = self.text + " "
        return Document(
            text + other.text,
            self.mentions + other.edited(0, 0, text).mentions,
            self.facts | other.facts,
            all_entities=self.all_entities and other.all_entities,
        )

    def to_json(self) -> dict[str, Any]:
        mentions = sorted(self.mentions)
        places = {mention.entity: at for at, mention in reversed(list(enumerate(mentions)))}
        facts = [
            {"h": places[head], "t": places[tail], "relation": relation} | belief(probability)
            for (head, relation, tail), probability in self.facts.items()
            if head != tail and head in places and tail in places and probability != 0
        ]
        entities = [
            {"pos": [at.start, at.end], "type": at.type, "id": at.entity} for at in mentions
        ]
        line = {"text": self.text, "entities": entities, "facts": facts}
        return line | {"all_entities": self.all_entities}

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> "Document":
        mentions = [
            Mention(one["pos"][0], one["pos"][1], one["type"], one["id"])
            for one in line["entities"]
        ]
        document = cls(line["text"], mentions)
        for fact in line["facts"]:
            head, tail = mentions[fact["h"]].entity, mentions[fact["t"]].entity
            document.facts[Fact(head, fact["relation"], tail)] = fact["probability"]
        return document


def belief(probability: float | None) -> dict[str, Any]:
    if probability is UNKNOWN:
        return {"unknown": True}
    return {} if probability == 1 else {"probability": probability}


def write_lines(path: Path, lines: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    return path
