"""Examples typed one a line: `treats: [Aspirin|drug] relieves {headache|symptom}.`"""

import re
from collections.abc import Iterator
from itertools import product

from relshot.documents import Document
from relshot.errors import InputError
from relshot.formats.sources import File
from relshot.formats.tables import contents, rows

START = re.compile(
    r"(#.*\n\s*)*+[\w :/-]{1,60}:(?=[^\n]{0,999}\[[^\n]{1,300}?\])(?=[^\n]{0,999}\{[^\n]{1,300}?\})"
)
"""How such a file begins."""

_HEADER = ["text", "relation", "head", "head_type", "head_start", "tail", "tail_type", "tail_start"]
_PIECE = re.compile(r"\\([][{}|\\])|([][{}|])|([^][{}|\\]+|\\)")
_LABEL = re.compile(r"([^][{}]+?):\s+|([^][{}:]+):")
_CLOSERS = {"[": "]", "{": "}"}
_REMEDY = "Write: label: [head] and {tail}. Put \\ before any other bracket."


def read(file: File) -> Iterator[Document]:
    return contents.documents(rows.Table(file, file.name, _HEADER, lettered=False), _rows(file))


def _rows(file: File) -> Iterator[rows.Row | Document]:
    for number, line in enumerate(map(str.strip, file.lines()), start=1):
        origin, key = f"{file.name}, line {number}", f"{file.name}:{number}"
        if line and not line.startswith("#"):
            try:
                yield from (rows.Row(cells, number, origin, key) for cells in _cells(line))
            except ValueError as error:
                yield Document.failed(InputError(f"{origin}: {error}. {_REMEDY}"), origin, key)


def _cells(line: str) -> list[list[object]]:
    """A row for every head with every tail. Marks may nest."""
    if not (label := _LABEL.match(line)):
        raise ValueError("no label and colon at the start")
    text, kind = "", None
    opened: list[tuple[str, int]] = []
    ends: dict[str, list[tuple[str, str, int]]] = {"]": [], "}": []}
    for escaped, mark, plain in _PIECE.findall(line, label.end()):
        if mark in _CLOSERS and kind is None:
            opened.append((_CLOSERS[mark], len(text)))
        elif mark == "|" and opened and kind is None:
            kind = ""
        elif mark and mark != "|":
            if not opened or opened[-1][0] != mark:
                raise ValueError(f"a {mark} is out of place")
            name = text[opened.pop()[1] :].lstrip()
            ends[mark].append((name, kind or "", len(text) - len(name)))
            kind = None
        elif kind is None:
            text += escaped or mark or plain
        else:
            kind += escaped or mark or plain
    if opened:
        raise ValueError(f"a {opened[-1][0]} is missing")
    if not all(ends.values()):
        raise ValueError(f"no {'{tail}' if ends[']'] else '[head]'} is marked")
    return [[text, label[1] or label[2], *head, *tail] for head, tail in product(*ends.values())]
