"""Options that several calls share."""

import os
import re

from ._library import CData, StrPath, default_options, error_of, lib


def set_device(options: CData, device: str) -> None:
    match = re.fullmatch(r"(auto|cpu|cuda)(?:(?<=cuda):(\d+))?", device)
    if not match:
        message = f"the device is auto, cpu, cuda or cuda:N, and not {device!r}"
        raise error_of(lib.RELATA_STATUS_INVALID_ARGUMENT, message)
    options.device = getattr(lib, f"RELATA_DEVICE_{match[1].upper()}")
    options.gpu = int(match[2] or 0)


def open_options(device: str, fields: dict[str, int]) -> CData:
    options = default_options(lib.relata_open_options_init)
    set_device(options, device)
    for name, value in fields.items():
        setattr(options, name, value)
    return options


def anchored(path: StrPath) -> str:
    """A path that means the same after `chdir`. A name such as "english" is left as it is."""
    return os.path.join(os.getcwd(), path) if os.path.exists(path) else os.fspath(path)
