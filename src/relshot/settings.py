"""Typed settings read from YAML, with messages that name the key."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from relshot.errors import InputError
from relshot.files import read_text


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def listed(value: object) -> object:
    """A lone string stands for a list of it."""
    return [value] if isinstance(value, str) else value


def parse_yaml(text: str, origin: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{origin}: not valid YAML ({reason}). Fix the syntax.") from error


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path), str(path)) or {}


def invalid(error: ValidationError, origin: str, remedy: str) -> InputError:
    return InputError(
        *(
            f"{origin}: {'.'.join(map(str, item['loc'])) or 'top level'}: {item['msg']}. {remedy}"
            for item in error.errors()
        )
    )
