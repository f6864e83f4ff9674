"""Files in and out, one module a format."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from relshot.documents import Document
from relshot.errors import InputError
from relshot.formats import jsonl, table, text

_READERS = {
    ".jsonl": jsonl.read,
    ".ndjson": jsonl.read,
    ".json": jsonl.read,
    ".csv": table.read,
    ".tsv": table.read,
    ".txt": text.read,
}


def read(path: str | PathLike[str], *, relations: bool = True) -> Iterator[Document]:
    """Stream the documents of a JSON Lines file, a CSV table or a text file.

    After a bad row nothing more is yielded; an `InputError` then lists every bad row.
    With `relations=False` the file's relations are neither read nor checked.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name its files, as in {path / '*.txt'}.")
    if (reader := _READERS.get(path.suffix.lower())) is None:
        raise InputError(f"{path}: unknown file type. Use one of {', '.join(_READERS)}.")
    return reader(path, relations)
