"""The facts that a corpus leaves out: each is deduced, filled in by a teacher, or left unknown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, product

from document import UNKNOWN, Document, Fact, Mention
from public_data import directed
from relations import CONTAINS, GEOGRAPHY, PERSONAL, REVERSES, SUGGESTS, UNDERLISTED, WITHIN

# A teacher's fact is learnt from this score on. Below it, any fact that it gives is unknown.
SURE = 0.85
# Where the gaps in its own data have made a teacher too cautious.
SURE_IF_CAUTIOUS = 0.65

# A text this long is like the articles that the first teacher learnt from.
ARTICLE = 400

# The score to learn for geography that is true, but that the text does not state. It is above 0.5
# and below the default threshold of these relations.
IMPLIED = 0.8

MAX_STATED_WORDS = 8
PLACING = re.compile(r"\b(in|of|from|on|near|at|within|include[sd]?|contains)\b|^\W*$")


def filled(document: Document, opinion: Document, teacher_knows_all: bool) -> Document:
    """The first teacher has seen only Re-DocRED, so its silence on people and companies is no sign."""
    facts = dict(document.facts)
    possible = set(plausible_facts(document))
    for fact, score in opinion.facts.items():
        is_barred = fact.relation in UNDERLISTED and fact not in possible
        if fact.relation not in document.complete and not is_barred:
            is_article = len(document.text) > ARTICLE and fact.relation not in UNDERLISTED
            is_cautious = is_article or fact.relation == "employer"
            least = SURE_IF_CAUTIOUS if is_cautious and teacher_knows_all else SURE
            is_sure = (score or 0) >= least and (teacher_knows_all or is_article)
            facts.setdefault(fact, 0.92 if is_sure else UNKNOWN)
    for fact in sorted(possible):
        # Every teacher misses many employers, so its silence on one is never a sign.
        is_open = not teacher_knows_all or fact.relation == "employer"
        if is_open and fact.relation not in document.complete:
            facts.setdefault(fact, UNKNOWN)
    return with_consequences(replace(document, facts=facts))


def plausible_facts(document: Document) -> Iterator[Fact]:
    """Between two entities of one sentence, or the text's first entity and any other."""
    entities = document.entities()
    topic = next(iter(entities), None)
    cued = [
        (relation, rule)
        for relation, rule in (UNDERLISTED | PERSONAL).items()
        if rule.cue.search(document.text)
    ]
    for (head, heads), (tail, tails) in permutations(entities.items(), 2):
        fitting = [
            (relation, rule)
            for relation, rule in cued
            if heads[0].type in rule.heads and tails[0].type in rule.tails
        ]
        if not fitting:
            continue
        near = [pair[0] for pair in product(heads, tails) if document.share_a_sentence(*pair)]
        near += tails if head == topic else heads if tail == topic else []
        context = " ".join(document.text[max(0, one.start - 200) : one.end + 200] for one in near)
        for relation, rule in fitting:
            if near and rule.cue.search(context):
                yield Fact(head, relation, tail)


def with_consequences(document: Document) -> Document:
    facts = document.facts = dict(document.facts)

    def deduce(fact: Fact, probability: float | None) -> None:
        if fact.head != fact.tail and (facts.get(fact) or 0) < (probability or 0):
            facts[fact] = probability

    for fact in document.likely_facts():
        if fact.relation == "chief_executive_officer":
            deduce(Fact(fact.tail, "employer", fact.head), facts[fact])
        if fact.relation in REVERSES:
            deduce(Fact(fact.tail, REVERSES[fact.relation], fact.head), facts[fact])
    if WITHIN not in document.complete:
        for fact in geographical_consequences(document):
            deduce(fact, 0.98)
    for (head, relation, tail), probability in list(facts.items()):
        reverse = [f"~{REVERSES[relation]}"] if relation in REVERSES and probability != 0 else []
        for other in reverse + (SUGGESTS.get(relation, []) if probability else []):
            if other.lstrip("~") not in document.complete:
                facts.setdefault(directed(head, other, tail), UNKNOWN)
    return with_implied_geography(document)


def geographical_consequences(document: Document) -> Iterator[Fact]:
    """What is in a place is in all that hold that place, as Re-DocRED has it."""
    likely = document.likely_facts()
    types = {entity: own[0].type for entity, own in document.entities().items()}
    holders: dict[str, set[str]] = {}
    for head, relation, tail in likely:
        if relation == WITHIN or (relation == "country" and types.get(head) in ("LOC", "ORG")):
            holders.setdefault(head, set()).add(tail)
    countries = {tail for _, relation, tail in likely if relation == "country"}
    for inner, outer in holders.items():
        for holder in sorted(outer.union(*(holders.get(one, set()) for one in outer))):
            yield Fact(inner, WITHIN, holder)
            if holder in countries:
                yield Fact(inner, "country", holder)


def with_implied_geography(document: Document) -> Document:
    """Geography that the text does not state, or that a better fact already gives, scores less."""
    entities, likely = document.entities(), set(document.likely_facts())
    for fact in likely:
        head, relation, tail = fact
        if relation not in GEOGRAPHY:
            continue
        better = {
            WITHIN: ["country", "headquarters_location"],
            "country": ["headquarters_location"],
        }
        is_repeated = any(Fact(head, other, tail) in likely for other in better.get(relation, []))
        pairs = product(entities.get(head, []), entities.get(tail, []))
        if is_repeated or not any(states(document, relation, *pair) for pair in pairs):
            document.facts[fact] = min(document.facts[fact] or 0, IMPLIED)
    return document


def states(document: Document, relation: str, head: Mention, tail: Mention) -> bool:
    if not document.share_a_sentence(head, tail):
        return False
    between = document.between(head, tail)
    is_near = len(re.findall(r"\w+", between)) <= MAX_STATED_WORDS
    if relation in ("country_of_citizenship", "country_of_origin"):
        return is_near or bool(re.search(r"\b(is|was) an? (\S+ ){0,3}$", between))
    if relation == CONTAINS and tail.start < head.start:
        return False
    return is_near and head.start < tail.start and bool(PLACING.search(between))
