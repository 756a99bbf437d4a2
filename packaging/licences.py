"""Prints the licence files of every crate that the binaries link, each text once, and that of the
ready model."""

import json
import subprocess
from pathlib import Path


def cargo(command: str) -> str:
    return subprocess.check_output(["cargo", *command.split(), "--locked"], text=True)


def main() -> None:
    tree = cargo("tree --edges normal,no-proc-macro --prefix none --format {p}")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, list[str]] = {}
    metadata = json.loads(cargo("metadata --format-version 1 --filter-platform host-tuple"))
    for crate in metadata["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if name not in linked or crate["source"] is None:
            continue
        texts = [
            file.read_text(errors="replace").strip()
            for file in sorted(Path(crate["manifest_path"]).parent.iterdir())
            if file.is_file() and file.name.upper().startswith(("LICEN", "COPY", "NOTICE"))
        ]
        for text in texts or [f"Under {crate['license']}; the crate includes no licence file."]:
            users.setdefault(text, []).append(name)
    model = Path(__file__).with_name("english-licence.txt").read_text().strip()
    users[model] = ["the ready model"]
    for text, names in users.items():
        print(f"---- {', '.join(names)} ----\n\n{text}\n")


if __name__ == "__main__":
    main()
