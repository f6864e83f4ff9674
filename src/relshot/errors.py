"""Mistakes that a user can fix. Each message names the place and the remedy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class RelshotError(Exception):
    """Base of every error that relshot raises on purpose."""


class InputError(RelshotError, ValueError):
    """Bad documents, examples, options or files. `problems` has one line for each."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class ModelError(RelshotError):
    """A model that cannot be found, is unsupported, or is not the one an extractor needs."""


class TrainingError(RelshotError):
    """A run that cannot go on, such as one whose loss is no longer a number."""


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise RelshotError(
            f"This needs {', '.join(missing)}. Install the {extra} extra: "
            f"pip install 'relshot[{extra}]'"
        )


class Problems(list[str]):
    """Gathers input errors so that a user sees them all at once."""

    @contextmanager
    def gather(self) -> Iterator[None]:
        """Note an `InputError` raised in the block, and go on after the block."""
        try:
            yield
        except InputError as error:
            self.extend(error.problems)

    def raise_any(self) -> None:
        if self:
            raise InputError(*self)


def printable(text: str) -> str:
    """With control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def quoted(value: object) -> str:
    """A user's value for a message: short, on one line, control characters escaped."""
    if isinstance(value, str):
        return repr(value if len(value) <= 60 else value[:57] + "...")
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:57] + "..."
