"""Turns OpenNRE JSON lines with `text` into the input of score_bags.c, grouped by entity pair."""

import fileinput
import json

# One byte for one byte, so that the offsets hold.
BLANKS = str.maketrans("\t\r\n\0", "    ")


def main() -> None:
    bags: dict[tuple[str, ...], list[str]] = {}
    with fileinput.input(encoding="utf-8-sig") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    for row in rows:
        text = row["text"].translate(BLANKS)
        pair = tuple(str(row[role].get("id", text[slice(*row[role]["pos"])])) for role in "ht")
        offsets = [str(len(text[:at].encode())) for role in "ht" for at in row[role]["pos"]]
        bags.setdefault(pair, []).append("\t".join([" / ".join(pair), *offsets, text]))
    for lines in bags.values():
        print(*lines, sep="\n")


if __name__ == "__main__":
    main()
