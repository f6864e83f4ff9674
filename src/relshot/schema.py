"""The optional schema: what each relation means and which entity types it joins."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError

from relshot import names
from relshot.errors import InputError
from relshot.files import read_text

_Types = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class RelationSpec(BaseModel):
    """One relation. Empty `head` or `tail` allows any type."""

    model_config = ConfigDict(extra="forbid", frozen=True)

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
        origin = str(source)
        try:
            content = yaml.safe_load(read_text(Path(source))) or {}
        except yaml.YAMLError as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{origin}: not valid YAML ({reason}). Fix the syntax.") from error
    try:
        specs = TypeAdapter(dict[str, RelationSpec | None]).validate_python(content)
    except ValidationError as error:
        raise InputError(
            *(
                f"{origin}: {'.'.join(map(str, item['loc'])) or 'top level'}: {item['msg']}. "
                "Map each label to any of description, head, tail and symmetric."
                for item in error.errors()
            )
        ) from error
    return {label: spec or RelationSpec() for label, spec in specs.items()}


def allows(types: tuple[str, ...], kind: str | None) -> bool:
    """Whether an entity may fill a role. One of unknown type may fill any."""
    return not types or kind is None or names.key(kind) in map(names.key, types)
