"""Builds what the package holds beside its Python: the native files, and cffi's view of relata.h."""

import re
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

import cffi
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path(__file__).with_name("relata")


def write_declarations(header: Path) -> None:
    """cffi takes no directives but `#define`, and knows the standard types by itself."""
    source = re.sub(r"^#include .*", "", header.read_text(encoding="utf-8"), flags=re.MULTILINE)
    constants = re.findall(r"^#define \w+ \d+$", source, flags=re.MULTILINE)
    preprocess = ["cc", "-std=c11", "-E", "-P", "-"]
    declarations = subprocess.check_output(preprocess, input=source, encoding="utf-8")
    ffi = cffi.FFI()
    ffi.cdef("\n".join([*constants, declarations]))
    ffi.set_source("relata._ffi", None)
    ffi.emit_python_code(str(PACKAGE / "_ffi.py"))


class NativeFiles(BuildHookInterface[Any]):
    """They are written into the source tree, so that `pip install -e` has them too."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Through make, which fetches the CUDA compiler and shares its work with every other build.
        subprocess.run(["make", "python-native"], cwd=self.root, check=True)
        write_declarations(Path(self.root, "include/relata.h"))
        # No file is compiled against Python, so one wheel serves every version of it.
        platform = sysconfig.get_platform().replace("-", "_")
        build_data.update(tag=f"py3-none-{platform}", pure_python=False)
