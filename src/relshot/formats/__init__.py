"""Files in and out, one module a format."""

import json
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path

from relshot.documents import Document
from relshot.errors import InputError
from relshot.files import reading
from relshot.formats import crossre, fewrel, jsonl, table, text

_READERS = {
    ".jsonl": jsonl.read,
    ".ndjson": jsonl.read,
    ".json": jsonl.read,
    ".csv": table.read,
    ".tsv": table.read,
    ".txt": text.read,
}
_GLANCE = 1 << 16  # bytes


def read(path: str | PathLike[str], *, relations: bool = True) -> Iterator[Document]:
    """Stream the documents of a JSON Lines, CSV, text, FewRel or CrossRE file.

    After a bad row nothing more is yielded; an `InputError` then lists every bad row.
    With `relations=False` the file's relations are neither read nor checked.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name its files, as in {path / '*.txt'}.")
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: unknown file type. Use one of {', '.join(_READERS)}.")
    return (sentence_reader(path) or reader)(path, relations)


def sentence_reader(path: Path) -> Callable[[Path, bool], Iterator[Document]] | None:
    """The reader of a FewRel or CrossRE file, whose every document is one sentence."""
    if _READERS.get(path.suffix.lower()) is not jsonl.read or not path.is_file():
        return None
    with reading(path) as stream:
        start = stream.read(_GLANCE)
    opening = start.decode(json.detect_encoding(start), "ignore")
    return next((kind.read for kind in (fewrel, crossre) if kind.START.match(opening)), None)
