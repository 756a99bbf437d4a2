"""Relation extraction inside your own process.

    import relata

    for fact in relata.open("english").extract("Ilse Varga was born in Lisbon."):
        print(fact.head, fact.relation, fact.tail, fact.score)

Every offset counts as a `str` does, so it slices your text.
"""

from .cancelling import Cancel
from .command import download
from .describing import describe
from .engine import Engine, EngineInfo
from .errors import (
    BusyError,
    CancelledError,
    DamagedError,
    DeviceError,
    InvalidArgumentError,
    InvalidInputError,
    LimitError,
    MissingFileError,
    NotFoundError,
    NumericError,
    OutOfMemoryError,
    ReadOnlyError,
    RelataError,
    RelataWarning,
    StorageError,
    UnsupportedError,
)
from .facts import Evidence, Fact, Facts, Notice, Span
from .finder import Finder
from .index import Index, IndexInfo
from .inputs import (
    AnnotatedDocument,
    Description,
    Document,
    Entity,
    Example,
    Instance,
    Name,
    Relation,
)
from .knowledge import KnowledgeBase
from .opening import open as open
from .predictions import Explanation, Merge, Neighbour, Prediction, Sentence
from .process import set_threads, version
from .text import default_id
from .training import Progress, train
from .vectors import SentenceVector

__version__ = version()

# Not `open`, with which `import *` would hide Python's own.
__all__ = [
    "AnnotatedDocument", "BusyError", "Cancel", "CancelledError", "DamagedError", "Description",
    "DeviceError", "Document", "Engine", "EngineInfo", "Entity", "Evidence", "Example",
    "Explanation", "Fact", "Facts", "Finder", "Index", "IndexInfo", "Instance",
    "InvalidArgumentError", "InvalidInputError", "KnowledgeBase", "LimitError", "Merge",
    "MissingFileError", "Name", "Neighbour", "NotFoundError", "Notice", "NumericError",
    "OutOfMemoryError", "Prediction", "Progress", "ReadOnlyError", "RelataError", "RelataWarning",
    "Relation", "Sentence", "SentenceVector", "Span", "StorageError", "UnsupportedError",
    "default_id", "describe", "download", "set_threads", "train",
]  # fmt: skip
