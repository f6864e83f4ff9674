"""JSON Lines, relshot's own format: one document a line."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from relshot.documents import Document
from relshot.errors import InputError, Problems
from relshot.files import reading


def read(
    path: Path, relations: bool, convert: Callable[[object, str], object] = lambda item, _: item
) -> Iterator[Document]:
    """`convert` turns another format's line, given with its place, into relshot's record."""
    problems = Problems()
    for number, line in _lines(path):
        with problems.gather():
            origin = f"{path}, line {number}"
            document = Document.from_dict(
                convert(parse(line, origin), origin),
                origin=origin,
                default_id=f"{path}:{number}",
                relations=relations,
            )
        if not problems:
            yield document
    problems.raise_any()


def write(documents: Iterable[Document], stream: IO[bytes]) -> None:
    for document in documents:
        line = json.dumps(document.to_dict(), ensure_ascii=False)
        # A lone surrogate has no UTF-8 form; its backslash form is its JSON escape.
        stream.write(line.translate(_ESCAPES).encode("utf-8", "backslashreplace") + b"\n")


# JSON allows these as they are, but terminals obey them or line readers split at them.
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with reading(path) as stream:
        encoding = json.detect_encoding(stream.peek(4))
        try:
            for number, line in enumerate(io.TextIOWrapper(stream, encoding), start=1):
                if not line.strip():
                    continue
                if line.strip() == "{" or (line.lstrip().startswith("[") and number == 1):
                    raise InputError(
                        f"{path}, line {number}: this is a JSON list or indented JSON. "
                        "Write one whole document a line, with no list around them."
                    )
                yield number, line
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: not valid {encoding}. Save the file as UTF-8.") from error


def parse(line: str, origin: str, remedy: str = "Write one JSON object a line.") -> object:
    try:
        return json.loads(line.rstrip())
    except (ValueError, RecursionError) as error:
        reason = str(error).replace(": line 1 column", ", column").partition(" (char")[0]
        raise InputError(f"{origin}: not valid JSON ({reason}). {remedy}") from error
