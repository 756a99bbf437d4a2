"""Follows each language's page in an empty folder. The argument is the installation's prefix.

A fenced block is a file if its language is followed by a name, commands if its language is `sh`,
and the end of those commands' output if it is `text`. No other block is allowed.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["abi.md", "c.md", "cpp.md", "go.md", "java.md"]
BLOCK = re.compile(r"^```(\S*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def follow(page: Path, folder: Path, prefix: str) -> None:
    model = ROOT / "tests/fixtures/pytorch/entities"
    # java.md installs the jar, which must not land in the user's own Maven repository.
    maven = f"{os.environ.get('MAVEN_OPTS', '')} -Dmaven.repo.local={ROOT}/target/maven-repository"
    environment = os.environ | {"RELATA": prefix, "MODEL": str(model), "MAVEN_OPTS": maven}
    output = ""
    for language, name, body in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(body)
        elif language == "sh":
            run = subprocess.run(
                ["sh", "-ec", body],
                check=False,
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
            )
            output = run.stdout
            if run.returncode:
                sys.exit(f"{page.name}: these commands failed:\n{body}{output}{run.stderr}")
        elif language != "text":
            sys.exit(f"{page.name}: nothing checks this block:\n{body}")
        elif not output.endswith(body):
            sys.exit(f"{page.name}: expected\n{body}but got\n{output}")


def main() -> None:
    prefix = sys.argv[1]
    for name in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            follow(Path(prefix, "share/doc/relata/docs", name), Path(folder), prefix)
        print(f"ok a new project follows docs/{name}", flush=True)


if __name__ == "__main__":
    main()
