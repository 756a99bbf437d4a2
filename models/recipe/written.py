"""Model-labelled paragraphs, made from the patterns in grammar.txt and the corpora's names.

They supply what the corpora lack: the style of news, denials, names that only occur together, and
several people and firms in one paragraph.
"""

import random
import re
from dataclasses import dataclass, field

from document import UNKNOWN, Document, Fact, Mention
from grammar import GRAMMAR, Chooser, negated
from names import Names

# A slot's letter gives the type of its entity. Those that are not drawn from `Names` have a list.
TYPES = {"P": "PER", "O": "ORG", "S": "ORG", "L": "LOC", "C": "LOC", "N": "LOC", "R": "LOC"}
TYPES |= {"D": "TIME", "Y": "TIME", "T": "TIME", "M": "NUM", "W": "MISC", "E": "ORG", "G": "ORG"}
TYPES |= {"A": "MISC", "K": "NUM"}
SLOT = re.compile(r"\{(\w+)(:\w+)?\}|<(\w+)>")


@dataclass(eq=False)
class Entity:
    letter: str
    name: str
    short: str
    pronoun: str = "it"
    is_named: bool = False
    relations: set[str] = field(default_factory=set)


class Paragraph(Chooser):
    def __init__(self, names: Names, remarks: list[str], chance: random.Random) -> None:
        super().__init__(remarks, chance)
        self.names = names
        self.document = Document("", [])
        self.cast: list[Entity] = []
        self.subject: Entity | None = None
        self.described = 0.3
        self.couple: list[Entity] = []
        self.depth = 0
        self.in_sentence: list[Entity] = []

    def write(self, sentences: int) -> Document:
        while sentences > 0 or len(self.couple) == 2:
            start, self.in_sentence, sentences = len(self.document.text), [], sentences - 1
            self.sentence()
            self.say(" ")
            text = self.document.text
            start += text[start] in '"“'
            self.document.text = text[:start] + text[start].upper()[0] + text[start + 1 :]
        self.document.text = self.document.text.rstrip()
        if self.chance.random() < 0.06 and all(
            mention.end < len(self.document.text) for mention in self.document.mentions
        ):
            self.document.text = self.document.text.removesuffix(".")
        return self.document

    def attribute(self, passage: Document) -> Document:
        """The passage as someone's statement, so that a description stands in real, long text."""
        self.described = 1
        if self.chance.random() < 0.4:
            self.expand(self.line("before"), {})
            return self.document.followed_by(passage)
        stop = len(passage.text.rstrip(". "))
        self.document = passage.edited(stop, len(passage.text), "")
        self.document.facts = dict(passage.facts)
        self.expand(self.line("after"), {})
        return self.document

    def sentence(self) -> None:
        if self.chance.random() < 0.12 and not self.couple:
            return self.introduce_couple()
        if self.couple and self.chance.random() < 0.8:
            self.subject = subject = self.couple.pop(self.chance.randrange(len(self.couple)))
            self.in_sentence += [subject, *self.couple]
            self.expand(self.line("nameless"), {"X": subject})
            return
        self.couple = []
        if self.chance.random() < 0.35:
            self.subject = None
            self.expand(self.line("sentence"), {})
            return
        if self.chance.random() < 0.55:
            self.subject = None
        subject = self.subject or self.entity(self.chance.choice("PPO"))
        frames = GRAMMAR["frame"]
        if self.subject and self.chance.random() < 0.2:
            frames = GRAMMAR[f"{subject.letter} continued"]
        elif not self.document.text and self.chance.random() < 0.06:
            subject.name = subject.short = subject.pronoun
            subject.is_named, frames = True, GRAMMAR["nameless"]
        self.in_sentence.append(subject)
        self.expand(self.chance.choice(frames), {"X": subject})
        self.subject = None if subject.name == subject.pronoun else self.next_subject(subject)

    def introduce_couple(self) -> None:
        self.couple = [self.new_entity("P", one) for one in self.chance.sample(["he", "she"], 2)]
        self.cast, self.in_sentence, self.subject = self.cast + self.couple, [*self.couple], None
        line = self.line("couple").replace("{X}", "{X:bare}")
        self.expand(line.replace("{Z}", "{Z:bare}"), dict(zip("XZ", self.couple, strict=True)))

    def next_subject(self, subject: Entity) -> Entity:
        """Whom a pronoun may stand for: the last subject, or another that alone has its pronoun."""
        others = [one for one in self.in_sentence if one.letter in "PO" and one.is_named]
        clear = [one for one in others if [two.pronoun for two in others].count(one.pronoun) == 1]
        return self.chance.choice([subject, subject, *clear])

    def expand(self, line: str, slots: dict[str, Entity], holds: bool = True) -> None:
        """Says a line of the grammar, and if it `holds` records its facts."""
        pattern, _, facts = line.partition(" => ")
        pattern, position = self.choose(pattern), 0
        for found in SLOT.finditer(pattern):
            self.say(pattern[position : found.start()])
            position = found.end()
            if found[3]:
                self.predicate(found[3], slots["X"], [slots["Z"]] if found[3] == "both" else [])
                continue
            if found[1] not in slots:
                letter = slots["X"].letter if found[1] == "Z" else found[1][0]
                slots[found[1]] = self.entity(letter)
            is_possessed = pattern.startswith(("'s", "’s", "-"), position)
            self.mention(slots[found[1]], found[2] or (":bare" if is_possessed else ""))
        self.say(pattern[position:])
        for fact in filter(None, facts.split("; ")) if holds else []:
            head, relation, tail = fact.rstrip("?").split()
            if head in slots and tail in slots:
                key = Fact(slots[head].name, relation, slots[tail].name)
                known = self.document.facts.get(key)
                self.document.facts[key] = known or UNKNOWN if fact.endswith("?") else 1

    def predicate(self, mood: str, subject: Entity, others: list[Entity]) -> None:
        """`mood` is yes, no, false (said, but not asserted), base (after "to"), or both."""
        pattern, facts = self.unused_predicate(subject, needs_past=mood in ("both", "base"))
        verb, _, rest = pattern.partition(" ")
        inflected, _, base = verb.partition("/")
        pattern = f"{base if mood == 'base' else inflected} {rest}"
        if mood == "no":
            pattern = self.choose(negated(inflected, base, rest))
        slots = {"X": subject}
        for other in others:
            slots["Z"], facts = other, f"{facts}; {facts.replace('X', 'Z')}"
        self.expand(f"{pattern} => {facts}", slots, holds=mood in ("yes", "both"))

    def unused_predicate(self, subject: Entity, needs_past: bool) -> tuple[str, str]:
        """Nobody is born twice."""
        while True:
            kind = "states" if self.chance.random() < 0.68 else "neutral"
            line = self.line(f"{subject.letter} {kind}")
            pattern, _, facts = line.partition(" => ")
            pattern, relations = self.choose(pattern), set(re.findall(r"[a-z_]{5,}", facts))
            relations.discard("employer")
            is_past = bool(re.match(r"[\w-]*[^s]/", pattern))
            if not relations & subject.relations and (is_past or not needs_past):
                subject.relations |= relations
                return pattern, facts

    def entity(self, letter: str) -> Entity:
        known = [one for one in self.cast if one.letter == letter and one not in self.in_sentence]
        known = [one for one in known if one.name != one.pronoun]
        if known and letter in "POL" and self.chance.random() < 0.35:
            entity = self.chance.choice(known)
        else:
            entity = self.new_entity(letter)
            same = [one for one in self.cast if entity.name == one.name]
            entity = same[0] if same else entity
            self.cast += [entity] * (not same)
        self.in_sentence.append(entity)
        return entity

    def new_entity(self, letter: str, pronoun: str | None = None) -> Entity:
        if letter == "P":
            pronoun = pronoun or self.chance.choice(["he", "she"])
            is_common = self.chance.random() < 0.6
            name = self.names.person(f"({pronoun})", self.choose(f"${pronoun}") * is_common)
            if self.chance.random() < 0.08:
                return Entity(letter, name.split()[0], name.split()[0], pronoun)
            title = "(|||Mr. |Dr. )" if pronoun == "he" else "(|||Ms. |Mrs. |Dr. )"
            return Entity(letter, name, self.choose(title) + name.split()[-1], pronoun)
        if letter == "O":
            is_coined = self.chance.random() < 0.3
            short = self.names.any("surname") if is_coined else self.names.any("ORG")
            name = self.choose(short + (" $trade" if is_coined else "(||||||| $incorporated)"))
            return Entity(letter, name, name if is_coined else short)
        pool = {"L": "town", "S": "school", "W": "work"}.get(letter)
        name = self.names.any(pool) if pool else self.choose(self.line(letter)).replace("¤", "$")
        return Entity(letter, name, name)

    def mention(self, entity: Entity, form: str) -> None:
        """`form` is :bare for a name with no description, or :they, :their or :who."""
        if form == ":who":
            return self.say("who" if entity.letter == "P" else "which")
        if form in (":they", ":their"):
            possessive = {"he": "his", "she": "her", "it": "its"}[entity.pronoun]
            return self.say(entity.pronoun if form == ":they" else possessive)
        if entity is self.subject and not form:
            self.subject = None
            if self.chance.random() < 0.75:
                is_firm = entity.letter == "O" and self.chance.random() < 0.5
                return self.say(
                    self.choose("the (company|firm|group)") if is_firm else entity.pronoun
                )
        descriptions = GRAMMAR.get(f"{entity.letter} described")
        is_described = self.chance.random() < (self.described if entity.letter == "P" else 0.15)
        if descriptions and not form and not entity.is_named and self.depth < 2 and is_described:
            self.depth += 1
            self.expand(self.chance.choice(descriptions).replace("{X}", "{X:bare}"), {"X": entity})
            self.depth -= 1
            return
        shown = entity.short if entity.is_named and self.chance.random() < 0.8 else entity.name
        title = re.match(r"(Mrs?|Ms|Dr)\. ", shown)
        start = len(self.document.text) + (title.end() if title else 0)
        self.document.text += shown
        span = (start, len(self.document.text))
        self.document.mentions.append(Mention(*span, TYPES[entity.letter], entity.name))
        entity.is_named = True

    def say(self, words: str) -> None:
        """A description's closing comma gives way to the punctuation after it."""
        if self.document.text.endswith(",") and words.startswith(tuple(",.;:?]")):
            self.document.text = self.document.text[:-1]
        if self.document.text.endswith(".") and words.startswith("."):
            words = words[1:]
        self.document.text += words.translate(str.maketrans("[]", "()"))


def paragraphs(
    words: int, names: Names, remarks: list[str], chance: random.Random
) -> list[Document]:
    written = []
    while words > 0:
        sentences = chance.choice([1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 7, 10])
        written.append(Paragraph(names, remarks, chance).write(sentences))
        words -= len(written[-1].text.split())
    return written
