"""The patterns of grammar.txt, and the choices that they leave open."""

import random
import re
from pathlib import Path

AUXILIARY = re.compile(r"(is|was|has been|had been|were)\b")


def read_grammar() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (Path(__file__).parent / "grammar.txt").read_text(encoding="utf-8").splitlines():
        if found := re.fullmatch(r"\[(.+)\]", line):
            lines = sections.setdefault(found[1], [])
        elif line and not line.startswith("#"):
            weight = re.match(r"(\d+)x ", line)
            lines += [line[weight.end() :]] * int(weight[1]) if weight else [line]
    return sections


GRAMMAR = read_grammar()


class Chooser:
    def __init__(self, remarks: list[str], chance: random.Random) -> None:
        self.remarks, self.chance = remarks, chance

    def line(self, section: str) -> str:
        return self.chance.choice(self.remarks if section == "remark" else GRAMMAR[section])

    def choose(self, pattern: str) -> str:
        """Fills each $list, and picks one of each (this|that)."""
        while True:
            pattern, lists = re.subn(r"\$([a-z]+)", lambda found: self.line(found[1]), pattern)
            pattern, choices = re.subn(
                r"\(([^()]*)\)", lambda found: self.chance.choice(found[1].split("|")), pattern
            )
            if not lists + choices:
                return pattern


def negated(inflected: str, base: str, rest: str) -> str:
    """A pattern that denies the predicate with this verb."""
    if AUXILIARY.match(f"{inflected} {rest}"):
        never = "n’t" if inflected == "is" else " never| never| at no time"
        return f"{inflected}( not| not|n't|{never}) {rest}"
    if inflected.endswith("s"):
        return f"(does not|doesn't|does not actually) {base} {rest}"
    return f"(never {inflected}|never {inflected}|(did not|didn't|did not, in fact,) {base}) {rest}"
