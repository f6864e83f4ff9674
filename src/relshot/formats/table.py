"""CSV tables: one example a row, or one document a row when only `text` is there."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from relshot import names
from relshot.documents import Document
from relshot.errors import InputError, Problems
from relshot.files import read_text
from relshot.formats import rows

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50  # lines


def read(path: Path, relations: bool) -> Iterator[Document]:
    content = read_text(path)
    if not content.strip():
        return
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    lines = io.StringIO(content, newline="")
    header_line, delimiter, header = _find_header(lines, path)
    problems = Problems()
    found = _rows(lines, path, header_line, delimiter, header, problems)
    yield from rows.documents(header, found, f"{path}, line {header_line}", problems, relations)


def _find_header(lines: io.StringIO, path: Path) -> tuple[int, str, list[str]]:
    """Read up to the header, passing over any title above it, which may itself say "text"."""
    first, position = None, 0
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), start=1):
        splits = [(next(csv.reader([line], delimiter=mark)), mark) for mark in _DELIMITERS]
        for cells, delimiter in splits:
            keys = {names.key(cell.strip(' "')) for cell in cells}
            if keys >= {"text", "head", "tail"}:
                return number, delimiter, cells
            if "text" in keys and not first:
                first, position = (number, delimiter, cells), lines.tell()
    if first:
        lines.seek(position)
        return first
    raise InputError(
        f"{path}, line 1: no header with a column 'text'. Start the table with the line "
        "text,head,tail,relation (for examples) or text (for documents)."
    )


def _rows(
    lines: io.StringIO,
    path: Path,
    header_line: int,
    delimiter: str,
    header: list[str],
    problems: Problems,
) -> Iterator[rows.Row]:
    padded = any(cell.startswith(" ") for cell in header[1:])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    while True:
        number = header_line + reader.line_num + 1
        origin = f"{path}, line {number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problems.append(
                f"{origin}: a quotation mark is out of place ({error}). "
                'Put the whole cell in "..." and double each quotation mark inside it.'
            )
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            problems.append(
                f"{origin}: {len(cells)} cells, but the header has {len(header)}. "
                f'Put a cell that contains {delimiter!r} in "...".'
            )
        elif any(cell.strip() for cell in cells) and cells != header:
            yield rows.Row(cells, origin, f"{path}:{number}")
