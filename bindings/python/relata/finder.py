"""Finding the entities of documents that bring none."""

import os
from collections.abc import Callable, Iterable
from typing import final

from ._handle import Handle, Resource, build
from ._library import CData, StrPath, lib, make, path_arguments
from ._options import anchored, open_options
from ._packing import Packer, listed
from .command import download
from .errors import MissingFileError
from .inputs import Name


@final
class Finder(Resource):
    """A list of names, or an entity recogniser. Give it to `Engine.extract`."""

    def __init__(self, create: Callable[..., CData], *arguments: object) -> None:
        """Use `from_names` or `recognizer`."""
        self._handle = Handle(*build(create, *arguments))

    @classmethod
    def from_names(
        cls, names: Iterable[str | Name] | StrPath, *, ignore_case: bool = False
    ) -> "Finder":
        """Finds these names as whole words. A path is a name list, as `--entities` reads."""
        flags = lib.RELATA_NAMES_IGNORE_CASE if ignore_case else 0
        if isinstance(names, str | os.PathLike):
            return cls(_open_names, anchored(names), flags)
        return cls(
            _list_names, [Name(x) if isinstance(x, str) else Name(*x) for x in listed(names)], flags
        )

    @classmethod
    def recognizer(
        cls, model: StrPath, *, device: str = "auto", int8: bool = False, f32: bool = False
    ) -> "Finder":
        """Finds entities with a token classifier or a joint model.

        `model` is a folder, "english", or a name on Hugging Face. The rest is as for `open`.
        """
        options = device, {"int8": int8, "f32": f32}
        try:
            return cls(_open_recognizer, anchored(model), *options)
        except MissingFileError:
            if not isinstance(model, str):
                raise
        return cls(_open_recognizer, anchored(download(model)), *options)


def _open_names(path: str, flags: int) -> CData:
    return make(lib.relata_finder_free, lib.relata_finder_open_names, *path_arguments(path), flags)


def _list_names(names: list[Name], flags: int) -> CData:
    packer = Packer()
    word = packer.word
    rows = [(word(x.name), word(x.id), word(x.type), *packer.words(x.aliases)) for x in names]
    array = packer.array("RelataNameRow[]", rows)
    return make(lib.relata_finder_free, lib.relata_finder_from_name_rows, array, len(rows), flags)


def _open_recognizer(path: str, device: str, fields: dict[str, int]) -> CData:
    arguments = *path_arguments(path), open_options(device, fields)
    return make(lib.relata_finder_free, lib.relata_finder_open_recognizer, *arguments)
