"""What the rows of a table mean, whatever kind of file held them."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import Any, NamedTuple

from relshot import names
from relshot.errors import InputError, quoted
from relshot.formats.sources import Record, Source

ROLES = ("head", "tail")
HEADER_WITHIN = 50  # rows

_REQUIRED = ("text", *ROLES, "relation")
KNOWN = {"id", *_REQUIRED, "head_type", "tail_type", "head_start", "tail_start"}
_WRITTEN = {"score", "document", "page"}  # in relshot's own tables


class Row(NamedTuple):
    cells: Sequence[Any]
    number: int
    """As a spreadsheet shows it."""
    origin: str
    default_id: str


def plain(value: Any) -> Any:
    """A cell as JSON can hold it. An empty one is None."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    if isinstance(value, dict):
        return {str(key): plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [*map(plain, value)]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _name(cell: object) -> str:
    return "" if cell is None else str(plain(cell)).strip(' "\ufeff')


def header_rank(cells: Iterable[object], source: Source) -> int:
    """How much a row looks like the header; 0 if it names no text. A title may say "text" too."""
    keys = {names.key(_name(cell)) for cell in cells}
    wanted = source.wanted.text_column
    texts = {names.key(wanted)} if wanted else {"text", "sentence"}
    return (1 + len(keys & KNOWN - texts)) * bool(keys & texts)


def no_header(origin: str, first: Iterable[object], source: Source) -> InputError:
    found = ", ".join(quoted(name) for name in [*filter(None, map(_name, first))][:12])
    return InputError(
        f"{origin}: no header with a column {quoted(source.wanted.text_column or 'text')} among "
        f"{found or 'its cells'}. Name the column with --text-column, or start the table with the "
        "line text,head,tail,relation (for examples) or text (for documents)."
    )


class Table:
    """A header, under the names that relshot knows its columns by."""

    def __init__(
        self, source: Source, origin: str, header: Sequence[object], *, lettered: bool
    ) -> None:
        self.source, self.origin, self._lettered = source, origin, lettered
        self._header = [_name(cell) for cell in header]
        keys = [names.key(name) for name in self._header]
        self.examples = not set(keys).isdisjoint(ROLES)
        renamed = {"sentence": "text"} if "text" not in keys else {}
        if self.examples:
            renamed |= {key: key for key in _WRITTEN}
            renamed |= {"label": "relation"} if "relation" not in keys else {}
        for name, given in (("text", source.wanted.text_column), ("id", source.wanted.id_column)):
            if given and (key := names.key(given)) not in keys:
                known = ", ".join(map(quoted, filter(None, self._header)))
                raise InputError(f"{origin}: no column {quoted(given)}. Name one of {known}.")
            if given and key != name:
                renamed = {old: new for old, new in renamed.items() if new != name}
                renamed |= {name: f"original_{name}", key: name}
        self.columns: dict[str, int] = {}
        for index, (name, key) in enumerate(zip(self._header, keys, strict=True)):
            name = renamed.get(key, key if key in KNOWN else name or f"column {index + 1}")
            if self.columns.setdefault(name, index) != index:
                raise InputError(f"{origin}: two columns are called {quoted(name)}. Rename one.")
        if "text" not in self.columns:
            raise no_header(origin, header, source)
        if self.examples and (missing := [n for n in _REQUIRED if n not in self.columns]):
            raise InputError(
                f"{origin}: the header lacks {' and '.join(missing)}. "
                f"A table of examples has the columns {', '.join(_REQUIRED)}."
            )

    def record(self, row: Row) -> Record:
        cells, size = row.cells, len(row.cells)
        return {name: plain(cells[i]) if i < size else "" for name, i in self.columns.items()}

    def address(self, row: Row, column: str) -> str:
        if not self._lettered:
            return f"{row.origin.rpartition(', ')[2]}, {column}"
        letters, rest = "", self.columns[column] + 1
        while rest:
            rest, last = divmod(rest - 1, 26)
            letters = chr(ord("A") + last) + letters
        return f"cell {letters}{row.number}"

    def holds_data(self, row: Row) -> bool:
        """Not if it is empty, or the header again."""
        filled = any(c is not None and (not isinstance(c, str) or c.strip()) for c in row.cells)
        first = row.cells[0] if filled else None
        again = isinstance(first, str) and first.strip() == self._header[0]
        return filled and not (again and [*map(_name, row.cells)] == self._header)
