"""A model's precision and recall from raw text, on the test parts of the corpora."""

import json
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import public_data
from document import Document, Fact, write_lines
from pronouns import PRONOUN_CLASSES, pronoun_class
from relations import BY_WIKIDATA_ID


@dataclass
class Tally:
    """The score of each fact that was found, with whether it is right; and each gold fact's score."""

    found: list[tuple[float, bool]] = field(default_factory=list)
    gold: list[float] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.found + other.found, self.gold + other.gold)

    def figures(self, threshold: float = 0) -> dict[str, Any]:
        accepted = [is_right for score, is_right in self.found if score >= threshold]
        figures: dict[str, Any] = {"facts": len(self.gold)}
        if accepted:
            figures["precision"] = round(sum(accepted) / len(accepted), 3)
        if self.gold:
            recalled = sum(score > 0 and score >= threshold for score in self.gold)
            figures["recall"] = round(recalled / len(self.gold), 3)
        return figures


@dataclass
class Extractor:
    relata: Path
    model: Path
    scratch: Path
    options: tuple[str, ...] = ()

    def facts(self, texts: list[str]) -> list[list[dict[str, Any]]]:
        path = write_lines(
            self.scratch, ({"id": at, "text": text} for at, text in enumerate(texts))
        )
        command = [str(self.relata), "extract", str(self.model), str(path), *self.options]
        found: list[list[dict[str, Any]]] = [[] for _ in texts]
        for fact in map(json.loads, subprocess.check_output(command).splitlines()):
            found[int(fact["evidence"][0]["document"])].append(fact)
        return found

    def tallies(self, documents: list[Document], exactly: bool = False) -> dict[str, Tally]:
        """Only facts between names count. Unless `exactly`, a name matches one with all its words."""
        tallies: dict[str, Tally] = defaultdict(Tally)
        found = self.facts([document.text for document in documents])
        for document, facts in zip(documents, found, strict=True):
            gold = {
                one: 0.0 for one in document.likely_facts() if not set(one) & set(PRONOUN_CLASSES)
            }
            for fact in facts:
                heads, tails = (entities_meant(document, fact[role], exactly) for role in "ht")
                meant = {Fact(head, fact["relation"], tail) for head in heads for tail in tails}
                is_judged = fact["relation"] in document.complete or meant & document.facts.keys()
                if is_judged and not any(pronoun_class(fact[role]["id"]) for role in "ht"):
                    tallies[fact["relation"]].found.append(
                        (fact["score"], bool(meant & gold.keys()))
                    )
                    gold |= {one: max(gold[one], fact["score"]) for one in meant & gold.keys()}
            for one, score in gold.items():
                tallies[one.relation].gold.append(score)
        return tallies


def entities_meant(document: Document, found: dict[str, str], exactly: bool) -> set[str]:
    def words(name: str) -> set[str]:
        return set(re.findall(r"\w+", name))

    def matches(one: set[str], other: set[str]) -> bool:
        return one == other if exactly else one <= other or other <= one

    return {
        mention.entity
        for mention in document.mentions
        if any(matches(words(document.name(mention)), words(found[key])) for key in ("id", "name"))
    }


def by_relation(extractor: Extractor, data: Path) -> dict[str, Tally]:
    """KnowledgeNet judges the relations that it has, CORE its own, and Re-DocRED the rest."""
    every = frozenset(BY_WIKIDATA_ID.values())
    redocred = public_data.docred(data / "redocred/test.json.gz", is_revised=True)
    tallies = extractor.tallies([replace(one, complete=every) for one in redocred], exactly=True)
    tallies |= extractor.tallies(public_data.core(data / "core/test.json.gz"))
    tallies |= extractor.tallies(public_data.knowledgenet(data / "knowledgenet/test.jsonl.gz"))
    tallies["subsidiary"] = tallies["parent_organization"]
    return tallies
