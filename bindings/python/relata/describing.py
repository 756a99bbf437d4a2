"""Making an engine from relations that are described in words."""

from collections.abc import Iterable

from . import opening
from ._library import StrPath, call, lib, path_arguments
from ._packing import Packer, listed
from .command import download
from .engine import Engine
from .inputs import Description


def describe(
    descriptions: Iterable[Description | tuple[str, str]],
    out: StrPath,
    *,
    encoder: StrPath = "cross-encoder/nli-MiniLM2-L6-H768",
) -> Engine:
    """Writes an engine's folder at `out`, as `relata describe` does, and opens it.

    Args:
        descriptions: Such as `[("founded", "{head} founded {tail}.")]`.
        encoder: An entailment model: a folder, or a name on Hugging Face.
    """
    packer = Packer()
    packed = packer.descriptions(listed(descriptions))
    checkpoint = download(encoder) if isinstance(encoder, str) else encoder
    call(lib.relata_describe, *path_arguments(checkpoint), *packed, *path_arguments(out))
    return opening.open(out)
