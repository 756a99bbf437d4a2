"""The model's relations, and what each says of the others."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

with (Path(__file__).parent / "relations.csv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table))
DESCRIPTIONS = {row["relation"]: row["description"] for row in ROWS}
BY_WIKIDATA_ID = {row["wikidata"]: row["relation"] for row in ROWS if row["wikidata"]}

WITHIN = "located_in_the_administrative_territorial_entity"
CONTAINS = "contains_administrative_territorial_entity"
PRODUCT = "product_or_material_produced"

SYMMETRIC = ["spouse", "sibling", "sister_city", "merged_with", "competitor_of", "collaboration"]

ASYMMETRIC = ["child", "father", "mother", "parent_organization", "subsidiary", "acquired_by"]
ASYMMETRIC += ["founded_by", "owned_by", "brand_of", "part_of", "has_part", WITHIN, CONTAINS]

# If (a, relation, b) holds, so does (b, its reverse, a).
INVERSES = [
    ("participant", "participant_of"),
    ("follows", "followed_by"),
    ("part_of", "has_part"),
    ("parent_organization", "subsidiary"),
    ("capital", "capital_of"),
    ("replaces", "replaced_by"),
]
CREATORS = ["performer", "lyrics_by", "composer", "director", "author", "producer"]
REVERSES = {
    **dict(INVERSES),
    **{second: first for first, second in INVERSES},
    **{relation: relation for relation in SYMMETRIC},
    **dict.fromkeys(CREATORS, "notable_work"),
    **dict.fromkeys(["head_of_government", "head_of_state"], "applies_to_jurisdiction"),
    "legislative_body": "applies_to_jurisdiction",
    "father": "child",
    "mother": "child",
    "characters": "present_in_work",
    "conflict": "participant",
    CONTAINS: WITHIN,
}

# If (a, relation, b) holds, then (a, each of these, b) may. A leading ~ swaps a and b.
SUGGESTS = {
    "chief_executive_officer": ["chairperson"],
    "chairperson": ["~employer", "~member_of"],
    "child": ["~father", "~mother"],
    "parent_organization": ["owned_by"],
    "acquired_by": ["owned_by"],
    "brand_of": ["owned_by", f"~{PRODUCT}"],
    "shareholder_of": ["~owned_by"],
    PRODUCT: ["~manufacturer", "~developer", "~publisher"],
    "developer": [f"~{PRODUCT}"],
    "manufacturer": [f"~{PRODUCT}"],
    "capital_of": [WITHIN, f"~{CONTAINS}"],
}

# DocRED lists these whether the text states them or not: "Dallas" and "U.S." anywhere will do.
GEOGRAPHY = frozenset(
    {WITHIN, CONTAINS, "country", "continent", "country_of_citizenship", "country_of_origin"}
    | {"basin_country", "located_in_or_next_to_body_of_water", "located_on_terrain_feature"}
    | {"applies_to_jurisdiction", "official_language", "languages_spoken_written_or_signed"}
)


class Plausible(NamedTuple):
    """A fact can be missing from an annotation only where the types fit and a cue is in the text."""

    heads: str
    tails: str
    cue: re.Pattern[str]


def plausible(heads: str, tails: str, cue: str = "") -> Plausible:
    return Plausible(heads, tails, re.compile(cue, re.IGNORECASE))


OWNING = r"subsidiar|parent|own|division|unit\b|part of|acqui|affiliat|\barm\b"

# The relations of people and companies, of which even Re-DocRED lists few.
UNDERLISTED = {
    "employer": plausible("PER", "ORG"),
    "chairperson": plausible("ORG", "PER", r"chair|president|leader"),
    "chief_executive_officer": plausible("ORG", "PER", r"\bC\.?E\.?O\b|chief exec|managing dir"),
    "founded_by": plausible("ORG", "PER ORG", r"found|establish|creat|formed|start|set up|launch"),
    "headquarters_location": plausible("ORG", "LOC", r"based|headquarter|located|office|\bof\b|in"),
    "residence": plausible(
        "PER", "LOC", r"\bliv|resid|\bmov|settl|grew|home|rais|based|migr|reloc"
    ),
    "parent_organization": plausible("ORG", "ORG", OWNING),
    "subsidiary": plausible("ORG", "ORG", OWNING),
    "acquired_by": plausible(
        "ORG", "ORG PER", r"acqui|bought|buy|purchas|sold|sale|t[ao]+ke? ?over"
    ),
    "merged_with": plausible("ORG", "ORG", r"merg|amalgam|combin|consolidat"),
    "competitor_of": plausible("ORG", "ORG", r"compet|rival|alternative|challeng"),
    "collaboration": plausible(
        "ORG", "ORG", r"partner|collabor|joint|cooperat|allian|team|sponsor"
    ),
    "client_of": plausible("ORG", "ORG", r"client|custom|suppl|contract|provid|\buse[ds]\b|licen"),
    "shareholder_of": plausible("ORG PER", "ORG", r"invest|stake|share|fund|rais|own|backed"),
    "traded_on": plausible("ORG", "ORG", r"exchange|listed|traded|nasdaq|nyse|\bIPO"),
    "brand_of": plausible("ORG MISC", "ORG", r"brand|trademark|label"),
    "regulated_by": plausible("ORG", "ORG", r"regulat|licen[sc]ed|accredit|supervis|authori[sz]ed"),
    PRODUCT: plausible(
        "ORG", "MISC", r"produc|develop|releas|launch|manufact|sell|offer|mak|introd"
    ),
}

# And those that only Re-DocRED lists in full.
PERSONAL = {
    "spouse": plausible("PER", "PER", r"marri|marry|wife|husband|\bwed|widow|spouse|divorc"),
    "child": plausible("PER", "PER", r"\bsons?\b|daughter|child|father|mother|parent|born to"),
    "sibling": plausible("PER", "PER", r"brother|sister|sibling|twin"),
    "educated_at": plausible(
        "PER", "ORG", r"stud|gradu|attend|degree|educat|alum|receiv|earn|holds"
    ),
    "place_of_birth": plausible("PER", "LOC", r"born|native|birth|\("),
    "place_of_death": plausible("PER", "LOC", r"died|death|killed|passed away|\("),
    "date_of_birth": plausible("PER", "TIME", r"born|birth|\("),
    "date_of_death": plausible("PER", "TIME", r"died|death|killed|passed away|\("),
    "inception": plausible("ORG", "TIME", r"found|establish|creat|form|start|incorporat|since"),
    "member_of_political_party": plausible("PER", "ORG", r"party|democrat|republican|politic"),
    "member_of": plausible("PER", "ORG", r"member|fellow|band"),
    "member_of_sports_team": plausible("PER", "ORG", r"play|signed|draft"),
}
