"""What you give to relata. These are named tuples, and in most places a plain tuple does too."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Entity(NamedTuple):
    """A mention of an entity: `text[start:end]`."""

    start: int
    end: int
    type: str = ""
    """Such as "PER"."""
    id: str = ""
    """What identifies the entity across mentions. By default its text does."""


EntityLike: TypeAlias = tuple[int, int] | tuple[int, int, str] | tuple[int, int, str, str]


class Instance(NamedTuple):
    """A text and two entities, which may come in either order, touch or overlap."""

    text: str
    head: EntityLike
    tail: EntityLike


class Example(NamedTuple):
    """An instance, and the relation that holds in it."""

    text: str
    head: EntityLike
    tail: EntityLike
    label: str
    id: str = ""
    """What an index relabels or deletes it by. By default it is a hash of the other fields."""


ExampleLike: TypeAlias = Example | tuple[str, EntityLike, EntityLike, str]
InstanceLike: TypeAlias = tuple[str, EntityLike, EntityLike] | ExampleLike


class Document(NamedTuple):
    """A text of any length."""

    text: str
    entities: Sequence[EntityLike] | None = None
    """None if you have not looked for them, and empty if it has none."""


class Relation(NamedTuple):
    """A relation of an `AnnotatedDocument`. The head and the tail are positions in its entities."""

    head: int
    label: str
    tail: int


class AnnotatedDocument(NamedTuple):
    """A text with all its entities and relations."""

    text: str
    entities: Sequence[EntityLike]
    relations: Sequence[tuple[int, str, int]]


class Name(NamedTuple):
    """An entity to look for in documents."""

    name: str
    type: str = ""
    id: str = ""
    """What facts call the entity. By default its name."""
    aliases: Sequence[str] = ()


class Description(NamedTuple):
    """A sentence that is true when a relation holds, such as "{head} works for {tail}."."""

    relation: str
    text: str
    head_type: str = ""
    tail_type: str = ""
    symmetric: bool = False
