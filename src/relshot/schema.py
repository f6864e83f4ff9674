"""The optional schema: what each relation means and which entity types it joins."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from relshot import names
from relshot.settings import Settings, invalid, listed, read_yaml

_Types = Annotated[tuple[str, ...], BeforeValidator(listed)]


class RelationSpec(Settings):
    """One relation. Empty `head` or `tail` allows any type."""

    description: str = ""
    head: _Types = ()
    tail: _Types = ()
    symmetric: bool = False


Schema: TypeAlias = dict[str, RelationSpec]
SchemaLike: TypeAlias = str | PathLike[str] | Mapping[str, Any]


def as_schema(source: SchemaLike | None) -> Schema:
    """Check a schema given as a YAML file or a mapping from labels to their settings."""
    origin, content = "schema", source or {}
    if isinstance(source, str | PathLike):
        origin, content = str(source), read_yaml(Path(source))
    try:
        specs = TypeAdapter(dict[str, RelationSpec | None]).validate_python(content)
    except ValidationError as error:
        remedy = "Map each label to any of description, head, tail and symmetric."
        raise invalid(error, origin, remedy) from error
    return {label: spec or RelationSpec() for label, spec in specs.items()}


def allows(types: tuple[str, ...], kind: str | None) -> bool:
    """Whether an entity may fill a role. One of unknown type may fill any."""
    return not types or kind is None or names.key(kind) in map(names.key, types)
