"""CSV and TSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO

from relshot import limits
from relshot.documents import Document
from relshot.errors import InputError
from relshot.formats.sources import File, LeftOut, encodable
from relshot.formats.tables import contents, rows

START = re.compile(
    r'(?=.*[,;\t])("?[\w ]{0,40}"?[,;\t])*"?(text|sentence)"?([,;\t]"?[\w ]{0,40}"?)*\r?\n', re.I
)
"""How such a file begins, when its name does not tell."""

_DELIMITERS = ",;\t|"
# A spreadsheet takes these for a formula, unless an apostrophe stands before them.
_FORMULA = re.compile(r"'*(?:\s*[-=+@\uff0b\uff0d\uff1d\uff20]|[\t\r])")


def read(file: File) -> Iterator[Document]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    lines = file.lines()
    start = list(islice(lines, rows.HEADER_WITHIN))
    if not any(map(str.strip, start)) and len(start) < rows.HEADER_WITHIN:
        return
    marks = "\t" * (file.suffix in (".tsv", ".tab")) + _DELIMITERS
    splits = [
        (number, mark, next(csv.reader([line], delimiter=mark)))
        for number, line in enumerate(start, start=1)
        for mark in marks
        if len(line) < 100_000
    ]
    number, mark, header = max(
        splits, key=lambda s: rows.header_rank(s[2], file), default=(1, ",", [])
    )
    if not rows.header_rank(header, file):
        first = max((cells for n, _, cells in splits if n == 1), key=len, default=[])
        raise rows.no_header(f"{file.name}, line 1", first, file)
    table = rows.Table(file, f"{file.name}, line {number}", header, lettered=True)
    yield from contents.documents(
        table, _rows(chain(start[number:], lines), table, number, mark, header)
    )


def _rows(
    lines: Iterable[str], table: rows.Table, header_line: int, delimiter: str, header: list[str]
) -> Iterator[rows.Row | Document]:
    padded = any(cell.startswith(" ") for cell in header[1:])
    ours = {"sentence", "label", "head_start"} <= set(header)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    name, shown = table.source.name, header_line
    while True:
        number, shown = header_line + reader.line_num + 1, shown + 1
        origin, key = f"{name}, line {number}", f"{name}:{number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = (
                f"a quotation mark is out of place ({error}). "
                'Put the whole cell in "..." and double each quotation mark inside it.'
            )
        else:
            if not any(cell.strip() for cell in cells[len(header) :]):
                row = rows.Row([*map(_unguarded, cells)] if ours else cells, shown, origin, key)
                if table.holds_data(row):
                    yield row
                continue
            problem = (
                f"{len(cells)} cells, but the header has {len(header)}. "
                f'Put a cell that contains {delimiter!r} in "...".'
            )
        yield Document.failed(InputError(f"{origin}: {problem}"), origin, key)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_rows(table: Iterable[Sequence[object]], stream: IO[bytes], delimiter: str = ",") -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=delimiter)
    for row in table:
        writer.writerow([f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row])


def write(
    documents: Iterable[Document], stream: IO[bytes], left_out: LeftOut, delimiter: str = ","
) -> None:
    from relshot.formats.tables.facts import Fact, facts

    found = facts(encodable(documents, left_out), left_out)
    write_rows(chain([Fact._fields], found), stream, delimiter)


def write_tabs(documents: Iterable[Document], stream: IO[bytes], left_out: LeftOut) -> None:
    write(documents, stream, left_out, "\t")
