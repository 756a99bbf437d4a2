"""Names from the corpora, to put into other sentences."""

import random
import re
from collections import Counter

from document import Document
from relations import CREATORS

SCHOOL = re.compile(r"University|College|School|Academy|Institute|Polytechnic")
NO_COMPANY = re.compile(r"Party|Army|Navy|Force|Church|Parliament|Congress|Senate|Exchange|League")
PLAIN = re.compile(r"[A-Z][\w&]+( [A-Z&][\w&]*){0,3}")
BODY = re.compile(r"[A-Z][\w&]+(( of| for| and| of the)? [A-Z&][\w&]*){0,5}")
TOWN_RELATIONS = ("place_of_birth", "place_of_death", "headquarters_location", "residence")


class Names:
    def __init__(self, documents: list[Document], chance: random.Random) -> None:
        self.chance = chance
        pools: dict[str, set[str]] = {
            kind: set() for kind in ("ORG", "school", "town", "surname", "work")
        }
        women: Counter[str] = Counter()
        countries, employers = set(), set()
        for document in documents:
            entities = document.entities()
            names = {entity: document.name(own[0]) for entity, own in entities.items()}
            for head, relation, tail in document.likely_facts():
                if relation in TOWN_RELATIONS and tail in names:
                    pools["town"].add(names[tail])
                elif relation in CREATORS and re.fullmatch(
                    r"[A-Z][\w ]{3,30}", names.get(head, "")
                ):
                    pools["work"].add(names[head])
                elif relation in ("country", "country_of_citizenship") and tail in names:
                    countries.add(names[tail])
            for place, (entity, own) in enumerate(entities.items()):
                name = names[entity]
                if own[0].type == "ORG" and SCHOOL.search(name) and " " in name and "," not in name:
                    pools["school"].add(name.removeprefix("the "))
                elif own[0].type == "ORG" and BODY.fullmatch(name) and not NO_COMPANY.search(name):
                    employers.add(name)
                elif own[0].type == "PER" and " " in name and PLAIN.fullmatch(name):
                    pools["surname"].add(name.split()[-1])
                    if place == 0:
                        women[name.split()[0]] += femininity(document.text)
        pools["ORG"] = employers - {"It", "Its", "We", "Our", "The"} - pools["town"] - countries
        pools["town"] = {name for name in pools["town"] - countries if PLAIN.fullmatch(name)}
        pools["(she)"] = {name for name, count in women.items() if count > 1}
        pools["(he)"] = {name for name, count in women.items() if count < -1}
        self.pools = {kind: sorted(pool) for kind, pool in pools.items()}

    def any(self, kind: str) -> str:
        return self.chance.choice(self.pools[kind])

    def person(self, pronoun: str, first_name: str | None = None) -> str:
        """`pronoun` is "(he)" or "(she)"."""
        initial = f" {self.chance.choice('ABCDEFGHJKLMPRSTW')}." * (self.chance.random() < 0.08)
        return f"{first_name or self.any(pronoun)}{initial} {self.any('surname')}"


def femininity(text: str) -> int:
    """How many more of the text's pronouns are feminine than masculine."""
    counts = [
        len(re.findall(words, text, re.IGNORECASE)) for words in (r"\b(she|her)\b", r"\b(he|his)\b")
    ]
    return counts[0] - counts[1]
