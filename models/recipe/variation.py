"""New passages from annotated ones: other names, a denial, or several passages as one paragraph."""

import random
import re
from dataclasses import replace

from document import UNKNOWN, Document, Mention
from names import NO_COMPANY, SCHOOL, Names, femininity
from pronouns import PRONOUN_CLASSES, SUBJECT

INTRODUCTIONS = {
    "(he)": ["{} is a well-known figure.", "{} has had a long career.", "This is {}.", "Meet {}."],
    "(I)": ["My name is {}.", "I am {}.", "Hello, I'm {}."],
    "(we)": ["Welcome to {}.", "We are {}.", "Thank you for choosing {}."],
    "(it)": ["{} is a private company.", "{} has grown quickly.", "{} has a long history."],
}
INTRODUCTIONS["(she)"] = INTRODUCTIONS["(he)"]

# The relations that each verb states.
VERBS = {
    "founded|established": ["founded_by", "inception", "location_of_formation"],
    "born": ["place_of_birth", "date_of_birth"],
    "married": ["spouse"],
    "educated|attended|studied|graduated": ["educated_at"],
    "headquartered|based": ["headquarters_location", "residence"],
    "worked|joined|served|employed": ["employer", "chief_executive_officer", "member_of"],
    "acquired|purchased|bought": ["acquired_by", "owned_by"],
    "merged": ["merged_with"],
    "lived|moved|settled": ["residence"],
    "listed|traded": ["traded_on"],
}


class Variation:
    def __init__(self, names: Names, chance: random.Random) -> None:
        self.names, self.chance = names, chance

    def of_passages(self, passages: list[Document]) -> list[Document]:
        """Each passage in a new form."""
        varied: list[Document] = []
        for passage in self.chance.sample(passages, len(passages)):
            joins = bool(varied) and len(varied[-1].text) < 600 and self.chance.random() < 0.3
            passage = self.with_other_names(self.with_pronouns_named(passage, may_stay=not joins))
            if self.chance.random() < 0.15:
                passage = self.denied(passage)
            varied.append(varied.pop().followed_by(passage) if joins else passage)
        return [self.recased(passage) for passage in varied]

    def with_pronouns_named(self, passage: Document, may_stay: bool) -> Document:
        """A nameless pronoun gives way to a name, gets one in an opening sentence, or stays."""
        for entity in sorted(set(passage.entities()) & set(PRONOUN_CLASSES)):
            mention = passage.entities()[entity][0]
            words, draw = passage.name(mention), self.chance.random()
            is_first = all(one.type != mention.type or one >= mention for one in passage.mentions)
            if may_stay and is_first and draw < 0.25 and SUBJECT.match(passage.text, mention.start):
                continue
            is_person = entity in ("(he)", "(she)", "(I)")
            sex = self.chance.choice(["(he)", "(she)"]) if entity == "(I)" else entity
            name = self.names.person(sex) if is_person else self.names.any("ORG")
            if entity in ("(I)", "(we)") or draw > 0.7:
                opening = self.chance.choice(INTRODUCTIONS[entity])
                start = opening.index("{}")
                named = Mention(start, start + len(name), mention.type, entity)
                rest = replace(
                    passage, mentions=[one for one in passage.mentions if one != mention]
                )
                passage = Document(opening.format(name), [named]).followed_by(rest)
            else:
                if words.lower() in ("his", "her", "its"):
                    passage = passage.edited(mention.end, mention.end, "'s")
                shown = name.split()[-1] if is_person and draw < 0.4 else name
                passage = passage.edited(mention.start, mention.end, shown)
            passage = passage.renamed({entity: name})
        return passage

    def with_other_names(self, passage: Document) -> Document:
        """So that the words around a name decide, and not the name."""
        related = {entity for fact, known in passage.facts.items() if known == 1 for entity in fact}
        for entity, own in passage.entities().items():
            is_free = entity in related and entity not in PRONOUN_CLASSES and len(own) == 1
            name = self.other_name(passage, own[0]) if is_free else None
            if name and self.chance.random() < 0.5:
                mention = passage.entities()[entity][0]
                passage = passage.edited(mention.start, mention.end, name).renamed({entity: name})
        return passage

    def other_name(self, passage: Document, mention: Mention) -> str | None:
        name = passage.name(mention)
        people = sum(one.type == "PER" for one in passage.mentions)
        if mention.type == "PER" and " " not in name:
            return self.names.any("surname")
        if mention.type == "PER" and people == 1:
            return self.names.person("(she)" if femininity(passage.text) > 0 else "(he)")
        if mention.type == "ORG" and not NO_COMPANY.search(name):
            return self.names.any("school" if SCHOOL.search(name) else "ORG")
        return None

    def denied(self, passage: Document) -> Document:
        """Negates a verb whose object follows it closely. The passage's other facts become unknown."""
        for verbs, relations in VERBS.items():
            found = list(re.finditer(rf"\b({verbs})\b", passage.text))
            if len(found) != 1 or not (negation := self.negation(passage, found[0].start())):
                continue
            after = [one for one in sorted(passage.mentions) if 0 < one.start - found[0].end() < 16]
            denied = [
                fact
                for fact in passage.likely_facts()
                if after and fact.relation in relations and after[0].entity in fact
            ]
            if denied:
                pairs = [{fact.head, fact.tail} for fact in denied]
                facts: dict = {
                    fact: UNKNOWN for fact in passage.facts if {fact.head, fact.tail} not in pairs
                }
                start = found[0].start()
                return replace(passage.edited(start, start, negation), facts=facts)
        return passage

    def negation(self, passage: Document, verb: int) -> str | None:
        if re.search(r"\b(was|is|were|has|had) $", passage.text[:verb]):
            return self.chance.choice(["not ", "never "])
        follows_name = any(one.end + 1 == verb for one in passage.mentions)
        follows_pronoun = re.search(r"\b(he|she|it|who) $", passage.text[:verb], re.IGNORECASE)
        return "never " if follows_name or follows_pronoun else None

    def recased(self, passage: Document) -> Document:
        draw = self.chance.random()
        text = passage.text.lower() if draw < 0.02 else passage.text.upper()
        is_recased = draw < 0.027 and len(text) == len(passage.text)
        return replace(passage, text=text) if is_recased else passage
