"""Read documents from files, tables and other objects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from relshot.documents import Document, Errors, checked_errors
from relshot.errors import InputError, Problems, RelshotError
from relshot.formats import records
from relshot.formats.finding import files
from relshot.formats.recognition import READERS, input_format, recognised
from relshot.formats.sources import File, LeftOut, Source, Wanted
from relshot.formats.tables import frames
from relshot.formats.tools import spacy_docs


def read(
    source: str | PathLike[str] | Iterable[Any],
    *,
    format: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    relations: bool = True,
    errors: Errors = "raise",
) -> Iterator[Document]:
    """Stream documents.

    Args:
        source: A file, a folder, a glob pattern or `-` for standard input; a pandas, Polars or
            Arrow table; a Hugging Face dataset; or spaCy `Doc`s.
        format: A format's name, in place of the one that a file is recognised as.
        text_column: The column or field with the text, if that is not `text`.
        id_column: The same for `id`.
        relations: False leaves the relations unread and unchecked.
        errors: With `raise`, nothing is yielded after a bad row, and an `InputError` then lists
            every bad row. With `keep`, a bad row or file is a document with an `error`.
    """
    wanted = Wanted(relations, text_column, id_column)
    if not isinstance(source, str | PathLike):
        found = _in_memory(source, wanted)
    else:
        found = read_files(files(source, format), format, wanted)
    return found if checked_errors(errors) == "keep" else raising(found)


def read_files(paths: Iterable[Path], format: str | None, wanted: Wanted) -> Iterator[Document]:
    """A bad row or file is a document with an `error`."""
    format = format and input_format(format)
    return _files(paths, format, wanted)


def raising(documents: Iterable[Document]) -> Iterator[Document]:
    """Those before the first bad one; then an error with what is wrong with all."""
    problems = Problems()
    for document in documents:
        if document.error:
            problems += document.error.split("\n")
        elif not problems:
            yield document
    problems.raise_any()


def _files(paths: Iterable[Path], format: str | None, wanted: Wanted) -> Iterator[Document]:
    totals, holders = LeftOut(), defaultdict(list)
    for path in paths:
        with ExitStack() as stack:
            try:
                file = File(path, wanted, stack)
                if (kind := format or recognised(file)) in records.KINDS:
                    yield from records.read(file, kind)
                else:
                    yield from import_module(f"relshot.formats.{READERS[kind][0]}").read(file)
            except RelshotError as error:  # a missing extra too
                yield Document.failed(_named(error, path), str(path), str(path))
                continue
        totals += file.left_out
        for what in +file.left_out:
            holders[what].append(file.name)
    for what, (first, *more) in holders.items():
        LeftOut({what: totals[what]}).report(first + f" and {len(more)} more files" * bool(more))


def _named(error: RelshotError, path: Path) -> InputError:
    return error if isinstance(error, InputError) else InputError(f"{path}: {error}")


def _in_memory(items: Any, wanted: Wanted) -> Iterator[Document]:
    source = Source("the input", wanted)
    if frames.is_table(items):
        yield from frames.read(items, source)
    elif spacy_docs.is_doc(items) or not isinstance(items, Iterable) or isinstance(items, dict):
        yield from _in_memory([items], wanted)
    else:
        for number, item in enumerate(items, start=1):
            yield from records.documents(item, source, f"document {number}", f"doc-{number}")
    source.left_out.report(source.name)


def adapted(items: Any, *, relations: bool, errors: Errors = "raise") -> Any:
    """What `fit` or `extract` was given, with tables and spaCy `Doc`s made into documents."""
    if frames.is_table(items) or spacy_docs.is_doc(items):
        return read(items, relations=relations, errors=errors)
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        return items
    return (spacy_docs.record(item) if spacy_docs.is_doc(item) else item for item in items)
