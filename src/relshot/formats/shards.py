"""A folder of numbered files with one line or row a document, for tools that read in parallel."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from typing import IO

from relshot.documents import Document
from relshot.formats import jsonl
from relshot.formats.sources import LeftOut

DOCUMENTS = 10_000
"""In a shard."""


def write_sharded(
    documents: Iterable[Document],
    folder: Path,
    ending: str,
    write: Callable[[Iterator[Document], IO[bytes]], None],
) -> None:
    """There is always a first shard, so that an empty result can be read too."""
    remaining = iter(documents)
    for number in count():
        if not (first := [*islice(remaining, 1)]) and number:
            return
        with (folder / f"part-{number:06}{ending}").open("wb") as stream:
            write(chain(first, islice(remaining, DOCUMENTS - 1)), stream)


def write(documents: Iterable[Document], folder: Path, _: LeftOut) -> None:
    write_sharded(documents, folder, ".jsonl", jsonl.write)
