"""Write Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from relshot.errors import printable

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<!\w)_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
