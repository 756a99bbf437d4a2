#!/usr/bin/env python3
"""Compiles one CUDA file with NVRTC, and takes the few options of nvcc that build.rs uses.

NVIDIA's wheels for CUDA 12 hold no nvcc, but they do hold NVRTC: the same compiler as a library,
for device code only. `make` installs the wheel, and a copy of this script beside it.
"""

import argparse
import ctypes
import os
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

NVRTC = ctypes.CDLL(str(Path(__file__).resolve().parent / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"))
NVRTC.nvrtcGetErrorString.restype = c_char_p


def check(status: int) -> None:
    if status:
        raise SystemExit(NVRTC.nvrtcGetErrorString(status).decode())


def version() -> str:
    major, minor = c_int(), c_int()
    check(NVRTC.nvrtcVersion(byref(major), byref(minor)))
    return f"NVRTC, release {major.value}.{minor.value}"


def output(program: c_void_p, kind: str) -> bytes:
    size = c_size_t()
    check(NVRTC[f"nvrtcGet{kind}Size"](program, byref(size)))
    buffer = ctypes.create_string_buffer(size.value)
    check(NVRTC[f"nvrtcGet{kind}"](program, buffer))
    return buffer.raw if kind == "CUBIN" else buffer.value


def compile_file(source: Path, options: list[str], kind: str) -> bytes:
    program, text = c_void_p(), source.read_bytes()
    check(NVRTC.nvrtcCreateProgram(byref(program), text, os.fsencode(source), 0, None, None))
    array = (c_char_p * len(options))(*map(os.fsencode, options))
    status = NVRTC.nvrtcCompileProgram(program, len(options), array)
    sys.stderr.buffer.write(output(program, "ProgramLog"))
    check(status)
    return output(program, kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=version())
    kinds = parser.add_mutually_exclusive_group(required=True)
    kinds.add_argument("--cubin", dest="kind", action="store_const", const="CUBIN")
    kinds.add_argument("--ptx", dest="kind", action="store_const", const="PTX")
    parser.add_argument("--output-file", type=Path, required=True)
    parser.add_argument("source", type=Path)
    own, for_nvrtc = parser.parse_known_args()
    # Without this, NVRTC takes a generic lambda in a kernel for a host function.
    for_nvrtc.append("--device-as-default-execution-space")
    own.output_file.write_bytes(compile_file(own.source, for_nvrtc, own.kind))


if __name__ == "__main__":
    main()
