"""Plain text: one file is one document."""

from collections.abc import Iterator
from pathlib import Path

from relshot.documents import Document, check_length
from relshot.files import read_text


def read(path: Path, relations: bool) -> Iterator[Document]:
    if path.is_file():  # No character takes over four bytes, so a huge file need not be read.
        check_length(path.stat().st_size // 4 - 1, str(path))
    yield Document.from_dict({"id": str(path), "text": read_text(path)}, origin=str(path))
