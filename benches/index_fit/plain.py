"""Short, plain sentences of the kind that a user first teaches an index. They are model-labelled.

The public corpora have almost none. Nor do they show that a known pair of names can come in a sentence
that says something else. None of the relations of examples/sample is here, so it stays a fair check.
"""

import random
from typing import Any

Row = dict[str, Any]

# A relation, the types of its head (H) and tail (T), and ways to say it. `+` joins labels that hold together.
RELATIONS = """
spouse person person: H married T | H is married to T | H, the wife of T, | H and T were married | T's husband H | H wed T
parent person person: H is the father of T | T is a daughter of H | H, mother of T, | T's father H | H raised T | T, the son of H,
taught person person: H taught T | T studied under H | T was taught by H | T, a pupil of H, | H was the teacher of T
works_for person organization: H works for T | H works at T | H is employed by T | T employs H | H, an employee of T, | T hired H
leads+works_for person organization: H is the chief executive of T | T is led by H | H leads T | T chief H | H, who heads T, | Led by H, T
studied_at person organization: H studied at T | H graduated from T | H, a graduate of T, | H was educated at T | Educated at T, H
plays_for person organization: H plays for T | H signed for T | T striker H | H, who played for T, | T signed H
invested_in person organization: H invested in T | T is backed by H | H, an investor in T, | H funded T | T was funded by H
died_in person location: H died in T | H passed away in T | T, where H died, | H, who died in T, | H was killed in T | H's death in T
lives_in person location: H lives in T | H resides in T | H, a resident of T, | T is the home of H | H settled in T | Living in T, H
mayor_of+lives_in person location: H is the mayor of T | T elected H | H, mayor of T, | T mayor H | H governs T
acquired organization organization: H acquired T | H bought T | T was acquired by H | H took over T | T, bought by H, | H's purchase of T
supplies organization organization: H supplies T | T is supplied by H | H, a supplier of T, | T buys parts from H | H delivers goods to T
sued organization organization: H sued T | T was sued by H | H filed a lawsuit against T | H took T to court | H is suing T
operates_in organization location: H operates in T | H has a factory in T | T hosts a plant of H | H's factory in T | H runs shops in T
capital_of+part_of location location: H is the capital of T | T's capital is H | H, the capital of T, | The capital of T is H
part_of location location: H lies in T | H is located in T | H is a town in T | T includes H | H, a district of T, | Located in T, H
wrote person work: H wrote T | T was written by H | H is the author of T | T, a novel by H, | H's book T | Written by H, T
directed person work: H directed T | T was directed by H | H, the director of T, | T, a film by H, | Directed by H, T
treats substance illness: H treats T | H is used to treat T | T is treated with H | H relieves T | H, a remedy for T, | H cures T
causes substance illness: H causes T | T is caused by H | H can lead to T | H triggers T | T results from H | H, a cause of T,
"""

VERBS = """thanked praised criticised mentioned ignored admired noticed described avoided remembered blamed
discussed resembles likes followed photographed warned contacted surprised annoyed watched mocked saw
recalled defended feared studied reviewed questioned welcomed delayed prevents masks"""
PREPOSITIONAL = """spoke about|laughed at|wrote to|looked at|arrived in|lectured in|fell on|heard of|asked for|
dreamt of|argued with|went to|was seen in|was seen with|is older than|is far from|was compared to|slept in|
complained about|is popular in|is unknown in|waited for|read a story about|was delayed in|stayed at|
passed a long weekend in|gave two short talks in|has many friends in|lost an old bag in|is a common sight in|
was briefly held up by|sent a polite note to|made a passing remark about|is the subject of a joke by"""
NOUNS = "critic fan rival neighbour guest admirer visitor picture copy enemy"
LISTS = """H and T were in the news | The report lists H and T | H, T and others appear on the list |
Nobody confuses H with T | After H came T | Unlike H, T | In T, H"""

OPENINGS = """In 1987|Last year,|Years ago,|According to the papers,|Reportedly,|After the war,|As we know,|
Soon afterwards|The report says that|On Monday|In the end,|Everybody knows that"""
ENDINGS = """in 1962|last spring|for many years|after a long delay|with great success|at the time|that summer|
and never looked back|before the crisis|, the report says|, to general surprise|during the winter|in May 2004"""
PREDICATES = """made the news|is well known|drew a crowd|has changed a lot|was on the front page|won a prize|
remains popular|needs no introduction"""
ASIDES = """, who is 54,|, as expected,|, now famous,|, once little known,| (see above)|, after some thought,| later|
 also| finally| once| then| reportedly| soon| really|, with a little luck,|, a stranger to most,|, against all advice,"""
TITLES = {
    "person": "the young|the painter|the famous|Dr.|her friend",
    "organization": "the firm|the company|the small|the well-known|a group called",
    "location": "the city of|nearby|the old town of|central",
    "work": "the popular|the classic",
    "substance": "the drug|pure",
    "illness": "severe|chronic|some kinds of",
}
SYLLABLES = (
    "ka lo mi ru te vo zan bri el an dor quil sha pen tor ix ul ber na son ham wick ta fe gor"
)


def pick(choices: str, separator: str = "|") -> str:
    return random.choice(choices.replace("|\n", "|").replace("\n", " ").split(separator))


def name(kind: str) -> str:
    """Half of all names are among a few, so that an index often knows one of a pair."""
    draw = random.Random(f"{kind} {random.randrange(random.choice((4, 1_000_000)))}")

    def word() -> str:
        return "".join(draw.choices(SYLLABLES.split(), k=draw.randint(2, 3)))

    if kind in ("substance", "illness"):
        return word()
    count = draw.choice({"person": (1, 2, 2, 2), "location": (1, 1, 1, 2)}.get(kind, (1, 1, 2, 3)))
    return " ".join(word().capitalize() for _ in range(count))


def neutral() -> str:
    """A sentence in the frames of the relations, that states none of them."""
    verb, noun = pick(VERBS, " "), pick(NOUNS, " ")
    frames = [f"H {verb} T"] * 3 + [f"H {pick(PREPOSITIONAL)} T"] * 4 + [pick(LISTS).strip()]
    frames += [f"H, a {noun} of T,", f"H is the {noun} of T"]
    frames += [f"T was {verb} by H"] * 2 if verb.endswith("ed") else []
    return random.choice(frames)


def decorate(frame: str, kinds: list[str]) -> str:
    """Adds words around and between the entities that do not change what is said."""
    if frame.endswith((",", ", H", ", T")):
        frame += " " + pick(PREDICATES)
    if frame[1] == " " and frame[2:5] != "and" and random.random() < 0.35:
        frame = frame[0] + pick(ASIDES) + frame[1:]
    for letter, kind in zip("HT", kinds, strict=True):
        if frame.endswith(" " + letter) and random.random() < 0.3:
            frame = f"{frame[:-1]}{pick(TITLES[kind])} {letter}"
    if random.random() < 0.55:
        frame = f"{frame} {pick(ENDINGS)}".replace(" ,", ",")
    if random.random() < 0.25:
        first = frame[0] if frame[1] in " ,'" else frame[0].lower()
        frame = f"{pick(OPENINGS)} {first}{frame[1:]}"
    return frame + "."


def row(typed: bool) -> Row:
    heading, frames = random.choice(RELATIONS.strip().split("\n")).split(": ")
    labels, *kinds = heading.split()
    frame, chance = pick(frames, " | "), random.random()
    if chance < 0.3:
        frame, labels = neutral(), "NA"
    elif chance < 0.33 and frame.startswith("H "):
        # The relation is stated, but of someone else.
        frame, labels = f"H {pick(VERBS, ' ')} {name(kinds[0])}, who{frame[1:]}", "NA"
    words = (
        decorate(frame, kinds).replace("'s", " 's").replace(",", " ,").replace(".", " .").split()
    )
    text, entities = "", {}
    for word in words:
        text += " " if text and word not in (",", ".", "'s") else ""
        if word in ("H", "T"):
            kind = kinds["HT".index(word)]
            side, word = word.lower(), name(kind)
            entities[side] = {"id": word, "pos": [len(text), len(text) + len(word)]}
            entities[side] |= {"type": kind} if typed else {}
        text += word
    if chance > 0.95 and labels != "spouse":
        entities, labels = {"h": entities["t"], "t": entities["h"]}, "NA"
    return {"text": text, **entities, "relation": labels.split("+")}


def rows(count: int, typed: bool) -> list[Row]:
    return [row(typed) for _ in range(count)]
