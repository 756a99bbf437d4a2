"""The calls that make an engine's C handle. A `Recipe` names them, so their arguments pickle."""

from ._library import CData, StrPath, call, default_options, ffi, fill, lib, make, path_arguments
from ._options import open_options
from ._packing import Packer
from .inputs import Description


def _engine(function: CData, *arguments: object) -> CData:
    return make(lib.relata_engine_close, function, *arguments)


def open_for_reading(path: StrPath, device: str, fields: dict[str, int]) -> CData:
    return _engine(lib.relata_engine_open, *path_arguments(path), open_options(device, fields))


def open_index(path: str | None, negative: str, fields: dict[str, int]) -> CData:
    packer, options = Packer(), default_options(lib.relata_index_options_init)
    options.negative = packer.word(negative)
    for name, value in fields.items():
        setattr(options, name, value)
    if path is None:
        return _engine(lib.relata_index_in_memory, options)
    return _engine(lib.relata_index_open, *path_arguments(path), options)


def cascade(index: CData, model: CData, sure: float) -> CData:
    return _engine(lib.relata_engine_cascade, index, model, sure)


def with_threshold(engine: CData, threshold: float) -> CData:
    return _engine(lib.relata_engine_with_threshold, engine, threshold)


def with_precision(engine: CData, precision: float) -> CData:
    return _engine(lib.relata_engine_with_precision, engine, precision)


def with_relations(engine: CData, relations: list[str]) -> CData:
    packer = Packer()
    return _engine(lib.relata_engine_with_relations, engine, *packer.words(relations))


def with_neighbour_texts(engine: CData) -> CData:
    return _engine(lib.relata_engine_with_neighbour_texts, engine)


def with_descriptions(engine: CData, descriptions: list[Description]) -> CData:
    packer = Packer()
    return _engine(lib.relata_engine_describe, engine, *packer.descriptions(descriptions))


def catch_up(engine: CData) -> None:
    """A copy in another process starts from what the index's writer has stored by now."""
    if fill(lib.relata_engine_info, engine).has_index:
        call(lib.relata_index_refresh, engine, ffi.NULL)
