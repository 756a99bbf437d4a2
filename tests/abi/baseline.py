"""Holds relata.h and the library's exports to baseline.txt, the ABI on 64-bit Linux.

Usage: baseline.py LIBRARY [--update]. Updating records additions, and refuses anything else.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HEADER = Path(__file__).parents[2] / "include/relata.h"
BASELINE = Path(__file__).with_name("baseline.txt")

# From a name, such as "field RelataText.data", to what must stay true of it.
Abi = dict[str, str]


def split_declaration(declaration: str) -> tuple[str, str]:
    """The type and the name in a declaration such as `const struct RelataText *ids`."""
    words = [word for word in declaration.replace("*", " * ").split() if word != "struct"]
    return (" ".join(words[:-1]), words[-1]) if words != ["void"] else ("void", "")


def signature(result: str, parameters: str) -> str:
    types = (split_declaration(parameter)[0] for parameter in parameters.split(","))
    return f"({', '.join(types)}) -> {result}"


def parse(text: str) -> Abi:
    return dict(line.split(": ", 1) for line in text.splitlines())


def measure(header: str) -> Abi:
    """Constants and layouts, as the C compiler sees them."""
    lines = []
    for name in re.findall(r"(?:#define |  )(RELATA_\w+) [=\d(]", header):
        lines.append(f'printf("constant {name}: %lld\\n", (long long){name});')
    for name in re.findall(r"^enum (\w+)", header, re.MULTILINE):
        lines.append(f'printf("enum {name}: %zu bytes\\n", sizeof({name}));')
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.DOTALL):
        fields = [split_declaration(field) for field in body.split(";")[:-1]]
        kind = "growable" if fields[0] == ("size_t", "size") else "struct"
        lines.append(f'printf("{kind} {name}: %zu\\n", sizeof({name}));')
        for field_type, field in fields:
            fact = f"field {name}.{field}: {field_type} at %zu"
            lines.append(f'printf("{fact}\\n", offsetof({name}, {field}));')
    source = f'#include <stdio.h>\n#include "{HEADER}"\nint main(void) {{ {"".join(lines)} }}'
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/layout"
        compiler = [*os.environ.get("CC", "cc").split(), "-x", "c", "-", "-o", program]
        subprocess.run(compiler, input=source, text=True, check=True)
        return parse(subprocess.check_output([program], text=True))


def describe(library: str) -> Abi:
    header = re.sub(r"//.*", "", HEADER.read_text())
    abi = measure(header)
    for result, name, parameters in re.findall(r"typedef (.+) \(\*(\w+)\)\(([^)]*)\)", header):
        abi[f"callback {name}"] = signature(result, parameters)
    for start, parameters in re.findall(r"^(\w.*\brelata_\w+)\(([^)]*)\);", header, re.MULTILINE):
        result, name = split_declaration(start)
        abi[f"function {name}"] = signature(result, parameters)

    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    exported = {f"function {line.split()[-1]}" for line in symbols.splitlines()}
    if unmatched := exported ^ {name for name in abi if name.startswith("function ")}:
        sys.exit(f"not both declared and exported: {', '.join(sorted(unmatched))}")
    return abi


def breaks(old: Abi, new: Abi) -> list[str]:
    """The differences that a client built against `old` would not survive."""
    found = []
    for name, was in old.items():
        now = new.get(name)
        grew = name.startswith("growable ") and now is not None and int(now) > int(was)
        if now != was and not grew:
            found.append(f"{name} was {was}, and is {now or 'gone'}")
    for name in new.keys() - old.keys():
        if name.startswith("field "):
            owner = name.removeprefix("field ").split(".")[0]
            old_size = old.get(f"growable {owner}") or old.get(f"struct {owner}") or "0"
            # An old client's padding may hold anything.
            if int(new[name].split()[-1]) < int(old_size):
                found.append(f"{name} lies within the struct's old size")
    return found


def check_the_rules() -> None:
    old = {"growable A": "16", "struct B": "8", "function f": "(void) -> void"}
    assert not breaks(old, old | {"growable A": "24", "field A.x": "int at 16", "function g": ""})
    assert breaks(old, old | {"field A.x": "int at 12"})
    assert breaks(old, old | {"growable A": "8"})
    assert breaks(old, old | {"struct B": "16"})
    assert breaks(old, old | {"function f": "(int) -> void"})
    assert breaks(old | {"function g": "(void) -> void"}, old)


def main() -> None:
    check_the_rules()
    old, new = parse(BASELINE.read_text()), describe(sys.argv[1])
    if broken := breaks(old, new):
        sys.exit("\n  ".join(["The ABI of librelata.so.1 may only grow:", *broken]))
    if "--update" in sys.argv:
        BASELINE.write_text("".join(f"{name}: {fact}\n" for name, fact in new.items()))
    elif added := [name for name in new if new[name] != old.get(name)]:
        sys.exit("\n  ".join(["The ABI grew; `make abi-baseline` records:", *added]))
    print(f"ok the ABI matches its baseline of {len(new)} facts")


if __name__ == "__main__":
    main()
