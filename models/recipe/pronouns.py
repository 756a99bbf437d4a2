"""Pronouns. One that stands for a name in the text is no mention: its facts go to that name.

Until a passage is varied, a pronoun with no name is a mention whose entity is its class.
"""

import re
from dataclasses import replace

from document import Document, Mention

PRONOUN_CLASSES = {
    "(he)": re.compile(r"[Hh](e|is|im)"),
    "(she)": re.compile(r"[Ss]he|[Hh]er"),
    "(I)": re.compile(r"I|[Mm]y|me"),
    "(we)": re.compile(r"[Ww]e|[Oo]ur|us"),
    "(it)": re.compile(r"[Ii]ts?|[Tt]h(e|is) [a-z]+"),
}
SUBJECTS = ["He", "he", "She", "she", "It", "it", "I"]
SUBJECT = re.compile(r"\b([Hh]e|[Ss]he|I(?= [a-z]))\b|^It\b")


def pronoun_class(words: str) -> str | None:
    return next((name for name, forms in PRONOUN_CLASSES.items() if forms.fullmatch(words)), None)


def with_nameless_pronoun(document: Document) -> Document:
    """Keeps one mention of each nameless pronoun, and marks the first if the source did not."""
    entities = document.entities()
    mentions = [
        mention
        for entity, own in entities.items()
        for mention in (own[:1] if entity in PRONOUN_CLASSES else own)
    ]
    found = SUBJECT.search(document.text)
    if found and (entity := pronoun_class(found[0])) and entity not in entities:
        type = "ORG" if entity == "(it)" else "PER"
        rivals = [one for one in mentions if one.type == type and not found[0][0].isupper()]
        rivals += [one for one in mentions if one.type == type and one.start < found.end()]
        if not rivals and not any(one.start <= found.start() < one.end for one in mentions):
            mentions.append(Mention(found.start(), found.end(), type, entity))
    return replace(document, mentions=sorted(mentions))
