"""Choose an output's format, and write it so that a failure harms nothing."""

import gzip
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO, Any

from relshot.documents import Document, Documents, as_document, each
from relshot.errors import InputError
from relshot.files import filling, replacing, writable
from relshot.formats.recognition import named_format
from relshot.formats.sources import STDIN, LeftOut, suffix

# Each format's function, and its extensions.
_WRITERS = {
    "jsonl": ("formats.jsonl.write", ".jsonl .ndjson"),
    "json": ("formats.jsonl.write_json", ".json"),
    "csv": ("formats.tables.delimited.write", ".csv"),
    "tsv": ("formats.tables.delimited.write_tabs", ".tsv"),
    "excel": ("formats.tables.excel.write", ".xlsx"),
    "parquet": ("formats.tables.parquet.write", ".parquet"),
    "jsonl-shards": ("formats.shards.write", ""),
    "parquet-shards": ("formats.tables.nested.write_shards", ""),
    "label-studio": ("formats.tools.label_studio.write", ""),
    "doccano": ("formats.tools.doccano.write", ""),
    "brat": ("formats.tools.brat.write", ""),
    "html": ("reports.documents.write", ".html"),
    "neo4j": ("formats.graphs.neo4j.write", ""),
    "graphml": ("formats.graphs.graphml.write", ".graphml"),
    "turtle": ("formats.graphs.turtle.write", ".ttl"),
}
FORMATS = [*_WRITERS]
BINARY = ("excel", "parquet")
# With the files they replace. The others need an empty folder.
_FOLDERS: dict[str, list[str]] = {"neo4j": ["nodes.csv", "relationships.csv"]} | {
    name: [] for name in ("brat", "jsonl-shards", "parquet-shards")
}
_BY_SUFFIX = {end: name for name, (_, ends) in _WRITERS.items() for end in ends.split()}
_SPELLINGS = {end[1:]: n for end, n in _BY_SUFFIX.items()} | {
    n.replace("-", ""): n for n in FORMATS
}


@dataclass(frozen=True)
class Output:
    """A place and a format that have been checked, before any long work."""

    path: Path | None
    """None is a stream."""
    format: str
    _write: Callable[[Iterable[Document], Any, LeftOut], None]

    @classmethod
    def at(cls, path: Path | None, to: str | None) -> "Output":
        path = None if path == STDIN else path
        ending = suffix(path) if path else ""
        format = named_format(to, _SPELLINGS) if to else _BY_SUFFIX.get(ending or ".jsonl")
        if format is None:
            raise InputError(
                f"{path}: relshot writes no {ending} files. End the name with one of "
                f"{', '.join(_BY_SUFFIX)}, or name a format with --to."
            )
        if path:
            writable(path, folder=format in _FOLDERS)
        elif format in _FOLDERS:
            raise InputError(f"{format} output is a folder of files. Name a folder with -o.")
        if _FOLDERS.get(format) == [] and path and any(path.glob("[!.]*")):
            raise InputError(f"{path}: is not empty, and may hold earlier work. Name a new folder.")
        module, _, name = _WRITERS[format][0].rpartition(".")
        return cls(path, format, getattr(import_module(f"relshot.{module}"), name))

    @property
    def files(self) -> list[Path | None]:
        """Those that it would replace."""
        if self.path and self.format in _FOLDERS:
            return [self.path / name for name in _FOLDERS[self.format]]
        return [self.path]

    def write(self, documents: Iterable[Document], stream: IO[bytes] | None = None) -> LeftOut:
        """To `stream` if there is no path. Returns what the format could not hold."""
        left_out = LeftOut()
        if self.path is None:
            self._write(documents, stream, left_out)
        elif self.format in _FOLDERS:
            with filling(self.path) as folder:
                self._write(documents, folder, left_out)
        elif self.path.suffix.lower() == ".gz":
            with replacing(self.path) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                self._write(documents, packed, left_out)
        else:
            with replacing(self.path) as file:
                self._write(documents, file, left_out)
        return left_out


def write(documents: Documents, path: str | PathLike[str], *, to: str | None = None) -> None:
    """Write documents in the format of the path's extension, or in `to`, one of `FORMATS`.

    An existing file is replaced only when all is written.
    """
    checked = (
        as_document(d, number, relations=True) for number, d in enumerate(each(documents), 1)
    )
    Output.at(Path(path), to).write(checked).report(path)
