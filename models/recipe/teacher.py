"""What an earlier model finds in documents."""

import json
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from document import Document, Mention, write_lines
from pronouns import pronoun_class, with_nameless_pronoun

TITLE = re.compile(
    r"(?:\W*(?:C[EFOT]O|Chief|Executive|Officer|President|Vice|Chair(?:man|woman)?|Founder|Co|Director"
    r"|Managing|Professor|Senior|Manager|Partner|Board|Dr|Mrs?|Ms|Sir|and|of|the|I)\b\W*)+"
)


@dataclass
class Teacher:
    relata: Path
    model: Path
    scratch: Path

    def annotate(self, lines: list[dict[str, Any]], least: float = 0.02) -> list[Document]:
        path = write_lines(self.scratch, lines)
        command = [self.relata, "annotate", self.model, path, "--int8", "--threshold", least]
        output = subprocess.check_output(list(map(str, command)))
        return [Document.from_json(json.loads(line)) for line in output.splitlines()]

    def opinions(self, documents: list[Document]) -> list[Document]:
        """Each document with its own mentions, and the facts that the teacher finds likely at all."""
        return self.annotate([document.to_json() | {"facts": []} for document in documents])

    def with_all_mentions(self, documents: list[Document]) -> list[Document]:
        found = self.annotate([{"text": document.text} for document in documents], least=1)
        return [
            with_nameless_pronoun(with_mentions(document, own))
            for document, own in zip(documents, found, strict=True)
        ]


def with_mentions(document: Document, found: Document) -> Document:
    """The source's own mentions win. One that the teacher links to them joins their entity."""
    mentions: list[Mention] = []
    for mention in sorted(document.mentions, key=lambda one: one.start - one.end):
        if not any(overlap(mention, other) for other in mentions):
            mentions.append(mention)
    # It takes "American" and "United States" for one entity, and only one of them is a headquarters.
    linkable = [old for old in mentions if old.type != "LOC"]
    entities = {
        new.entity: old.entity for new in found.mentions for old in linkable if overlap(new, old)
    }
    entities |= {old.entity: old.entity for old in mentions}
    for mention in found.mentions:
        words = found.name(mention)
        is_name = not TITLE.fullmatch(words) and not pronoun_class(words)
        if is_name and not any(overlap(mention, other) for other in mentions):
            entity = entities.get(words) or entities.get(mention.entity, mention.entity)
            mentions.append(mention._replace(entity=entity))
    missed = (
        word
        for word in re.finditer(r"(?<=\W)[A-Z0-9]\w+", document.text)
        if not any(one.start <= word.start() < one.end for one in mentions)
    )
    all_entities = all(TITLE.fullmatch(word[0]) for word in missed)
    return one_entity_a_name(replace(document, mentions=mentions, all_entities=all_entities))


def overlap(one: Mention, other: Mention) -> bool:
    return one.start < other.end and other.start < one.end


def one_entity_a_name(document: Document) -> Document:
    """Joins "Lee" to "Ana Lee", where only one person can be meant."""
    people = {one.entity for one in document.mentions if one.type == "PER"}
    full_names = {}
    for short in people:
        longer = [name for name in people if name != short and short in name.split()]
        if len(longer) == 1:
            full_names[short] = longer[0]
    return document.renamed(full_names)
