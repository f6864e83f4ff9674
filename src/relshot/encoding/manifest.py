"""What `relshot train` adds to a checkpoint's config.json, under the key `relshot`."""

import json
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt, ValidationError

from relshot.encoding.inputs import InputSettings
from relshot.errors import ModelError
from relshot.settings import Settings

KEY = "relshot"
FOLDER_VERSION = 1

Metric = Literal["dot", "euclid", "max"]


class FilterSettings(Settings):
    """ClearRE's filters for similar relations."""

    semantic: bool = True
    feature: bool = True
    k: NonNegativeInt = 5
    instances: PositiveInt = 50
    """Of each source relation, for its mean vector."""


class Manifest(Settings):
    version: int = FOLDER_VERSION
    method: str
    inputs: InputSettings
    filters: FilterSettings
    metric: Metric | None
    """How a query is compared with prototypes. None if the method needs its PyTorch head."""
    equal_lengths: bool
    """Whether an episode's prototypes are brought to one length first."""
    reader: Literal["base", "small"] | None
    """The model that finds entities and reads a sentence's grammar. None: this one does."""


def read_manifest(config: str | bytes, origin: str) -> Manifest | None:
    """None for a checkpoint that relshot did not train."""
    try:
        if (record := json.loads(config).get(KEY)) is None:
            return None
        if (version := record["version"]) <= FOLDER_VERSION:
            return Manifest.model_validate(record)
    except (ValidationError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise ModelError(
            f"{origin}: config.json is damaged. Restore it from its source."
        ) from error
    raise ModelError(
        f"{origin}: this model has the newer format version {version}, and this relshot reads up "
        f"to {FOLDER_VERSION}. Upgrade relshot."
    )
