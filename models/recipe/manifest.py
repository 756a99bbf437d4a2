"""What the recipe writes into a model's manifest."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from measure import Tally
from public_data import CORE, KNOWLEDGENET
from relations import ASYMMETRIC, BY_WIKIDATA_ID, DESCRIPTIONS, GEOGRAPHY, SYMMETRIC

# Relations that only DocRED teaches are right less often, so they take a higher score.
THRESHOLD = 0.8
TAUGHT_WELL = [name for name, *_ in KNOWLEDGENET.values()] + [*CORE.values(), "subsidiary"]
THRESHOLDS = {name.lstrip("~"): 0.5 for name in TAUGHT_WELL}
# News states employers in more ways than the data shows. CoNLL04's training text chose this.
THRESHOLDS["employer"] = 0.3
# Above the score that implied geography was taught.
THRESHOLDS |= dict.fromkeys(GEOGRAPHY, 0.9)

STRICTER = (0.95, 0.99)

# A pair of types that has less of a relation's facts than this is a mistake in the data.
LEAST_TYPE_SHARE = 0.015

# As relata fits them: the precisions that `--precision` offers, and the facts that it takes.
PRECISIONS = (10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 95, 99)
MIN_FACTS = 20

TYPE_NAMES = {"PER": "person", "ORG": "organization", "LOC": "location", "MISC": "other"}


def name_relations(model: Path) -> None:
    """Re-DocRED calls its relations by their Wikidata ids."""
    path = model / "manifest.json"
    text = path.read_text(encoding="utf-8")
    path.write_text(re.sub(r'"(P\d+)"', lambda id: f'"{BY_WIKIDATA_ID[id[1]]}"', text), "utf-8")


def amend(model: Path, fields: dict[str, Any]) -> None:
    path = model / "manifest.json"
    manifest = json.loads(path.read_text(encoding="utf-8")) | fields
    path.write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def schema(lessons: Path) -> dict[str, Any]:
    """Between which types each relation holds in the documents of a round, and in which directions."""
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    with lessons.open(encoding="utf-8") as file:
        for line in map(json.loads, file):
            types = [TYPE_NAMES.get(one["type"], one["type"].lower()) for one in line["entities"]]
            for fact in line["facts"]:
                if not fact.get("unknown"):
                    counts[fact["relation"]][types[fact["h"]], types[fact["t"]]] += 1
    usual = {
        relation: sorted(pair for pair in own if own[pair] >= LEAST_TYPE_SHARE * own.total())
        for relation, own in sorted(counts.items())
    }
    symmetry = dict.fromkeys(SYMMETRIC, "symmetric") | dict.fromkeys(ASYMMETRIC, "asymmetric")
    return {"schema": {"types": usual, "head_first": False, "symmetry": symmetry}}


def measurements(tallies: dict[str, Tally]) -> dict[str, Any]:
    """A relation that is wrong more often than right is not accepted by default."""
    pooled = cutoffs(sum(tallies.values(), Tally()), THRESHOLD)
    relations, thresholds = {}, {}
    for relation, description in DESCRIPTIONS.items():
        tally = tallies.get(relation, Tally())
        threshold = default_threshold(relation, tally)
        figures = tally.figures(threshold)
        is_accepted = figures.get("precision", 1) >= 0.5
        relations[relation] = {"description": description, **figures, "accepted": is_accepted}
        has_enough = len(tally.gold) >= MIN_FACTS
        thresholds[relation] = (
            cutoffs(tally, threshold) if has_enough else pooled | {"best_f1": threshold}
        )
    return {"relations": relations, "thresholds": {"pooled": pooled, "relations": thresholds}}


def default_threshold(relation: str, tally: Tally) -> float:
    """A stricter one is tried before a relation is withheld."""
    usual = THRESHOLDS.get(relation, THRESHOLD)
    if tally.figures(usual).get("precision", 1) >= 0.5:
        return usual
    sound = (one for one in STRICTER if tally.figures(one).get("precision", 0) >= 0.55)
    return next(sound, usual)


def cutoffs(tally: Tally, default: float) -> dict[str, Any]:
    """The lowest score from which the facts found reach each precision."""
    lowest: dict[int, float] = {}
    right = 0
    for count, (score, is_right) in enumerate(sorted(tally.found, reverse=True), start=1):
        right += is_right
        reached = [percent for percent in PRECISIONS if 100 * right >= percent * (count + 1)]
        lowest |= dict.fromkeys(reached, round(score, 5))
    return {"best_f1": default, "precision": dict(sorted(lowest.items()))}
