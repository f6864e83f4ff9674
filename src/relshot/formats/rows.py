"""What the rows of a table mean, whatever kind of file held them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from relshot import limits, names
from relshot.documents import NONE, Document, check_length
from relshot.errors import InputError, Problems, quoted

_ROLES = ("head", "tail")
_REQUIRED = ("text", *_ROLES, "relation")
_KNOWN = {"id", *_REQUIRED, "head_type", "tail_type", "head_start", "tail_start"}

_Span = tuple[int, int]


class Row(NamedTuple):
    cells: list[str]
    origin: str
    default_id: str


def documents(
    header: list[str], rows: Iterable[Row], origin: str, problems: Problems, relations: bool
) -> Iterator[Document]:
    """Turn rows into documents. `problems` may grow while `rows` is read."""
    columns = _columns(header, origin)
    records = (
        (row, {name: row.cells[i] if i < len(row.cells) else "" for name, i in columns.items()})
        for row in rows
    )
    if columns.keys().isdisjoint(_ROLES):
        yield from _texts(records, problems)
    elif missing := [name for name in _REQUIRED if name not in columns]:
        raise InputError(
            f"{origin}: the header lacks {' and '.join(missing)}. "
            f"A table of examples has the columns {', '.join(_REQUIRED)}."
        )
    else:
        yield from _examples(records, problems, relations)


def _columns(header: list[str], origin: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, cell in enumerate(header):
        name = cell.strip(' "') or f"column {index + 1}"
        name = names.key(name) if names.key(name) in _KNOWN else name
        if columns.setdefault(name, index) != index:
            raise InputError(f"{origin}: two columns are called {quoted(name)}. Rename one.")
    return columns


def _texts(records: Iterable[tuple[Row, dict[str, str]]], problems: Problems) -> Iterator[Document]:
    for row, cells in records:
        with problems.gather():
            record = cells | {"id": cells.get("id", "").strip() or row.default_id}
            document = Document.from_dict(record, origin=row.origin, relations=False)
        if not problems:
            yield document
    problems.raise_any()


@dataclass
class _Draft:
    """The rows so far that share one text."""

    id: str
    origin: str
    types: dict[_Span, str] = field(default_factory=dict)
    links: dict[tuple[_Span, _Span], dict[str, dict[str, str]]] = field(default_factory=dict)


def _examples(
    records: Iterable[tuple[Row, dict[str, str]]], problems: Problems, relations: bool
) -> Iterator[Document]:
    drafts: dict[str, _Draft] = {}
    for count, (row, cells) in enumerate(records, start=1):
        if count > limits.EXAMPLES:
            raise InputError(
                f"{row.origin}: over the limit of {limits.EXAMPLES:,} examples. Keep fewer rows."
            )
        with problems.gather():
            check_length(len(cells["text"]), row.origin)
            new = _Draft(cells.get("id", "").strip() or row.default_id, row.origin)
            _add(drafts.setdefault(cells["text"].strip(), new), cells, row.origin, relations)
    problems.raise_any()
    labels = names.usual_spellings(
        label for draft in drafts.values() for labels in draft.links.values() for label in labels
    )
    types = names.usual_spellings(
        kind for draft in drafts.values() for kind in draft.types.values()
    )
    for text, draft in drafts.items():
        spans = {span: index for index, span in enumerate(sorted(draft.types))}
        record: dict[str, Any] = {"id": draft.id, "text": text, "complete": False}
        record["entities"] = [
            {"start": start, "end": end, "type": types[draft.types[start, end]]}
            for start, end in spans
        ]
        record["relations"] = [
            extra | {"head": spans[head], "tail": spans[tail], "label": labels[label]}
            for (head, tail), given in draft.links.items()
            for label, extra in given.items()
        ]
        yield Document.from_dict(record, origin=draft.origin)


def _add(draft: _Draft, cells: dict[str, str], origin: str, relations: bool) -> None:
    if not cells["text"].strip():
        raise InputError(f"{origin}: the text is empty. Repeat the sentence in each of its rows.")
    problems = Problems()
    spans = []
    for role in _ROLES:
        with problems.gather():
            spans.append(span := _locate(role, cells, origin))
            kind, earlier = cells.get(f"{role}_type", "").strip(), draft.types.get(span)
            if kind and earlier and names.key(kind) != names.key(earlier):
                raise InputError(
                    f"{origin}: {role} {quoted(cells[role])} has the type {quoted(kind)} here and "
                    f"{quoted(earlier)} in an earlier row of this text. Choose one."
                )
            draft.types[span] = max(kind, earlier or "")
    label = cells["relation"].strip()
    if relations and not label:
        problems.append(f"{origin}: the relation is empty. Name it, or write {NONE} if unrelated.")
    problems.raise_any()
    head, tail = spans
    if head == tail:
        raise InputError(f"{origin}: head and tail are the same words. Name two entities.")
    if relations:
        extra = {
            name: cell for name, cell in cells.items() if cell and name not in {*_KNOWN, "score"}
        }
        draft.links.setdefault((head, tail), {})[label] = extra


def _locate(role: str, cells: dict[str, str], origin: str) -> _Span:
    """Where the row's head or tail stands in its text, once that is stripped of outer space."""
    text, name = cells["text"], cells[role].strip()
    if not name:
        raise InputError(f"{origin}: the {role} is empty. Copy it from the text.")
    spans = names.occurrences(name, text)
    if given := cells.get(f"{role}_start", "").strip():
        if not (number := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", given)):
            raise InputError(f"{origin}: {role}_start is {quoted(given)}. Use a whole number.")
        start = int(number[1])
        chosen = [span for span in spans if span[0] == start]
        if not chosen and not text.startswith(name, start):
            hint = f"It starts at {_starts(spans)}" if spans else "It is not in the text"
            raise InputError(
                f"{origin}: {role} {quoted(name)} does not start at character {start}. "
                f"{hint}; correct {role}_start, counting from 0."
            )
        spans = chosen or [(start, start + len(name))]
    elif not spans:
        partial = name.casefold() in text.casefold()
        place = "only inside a longer word of" if partial else "not in"
        raise InputError(
            f"{origin}: {role} {quoted(name)} is {place} its text {quoted(text)}. "
            "Copy it from the text, in whole words."
        )
    elif len(spans) > 1:
        raise InputError(
            f"{origin}: {role} {quoted(name)} occurs {len(spans)} times in its text. "
            f"Say which in a column {role}_start: {_starts(spans)}."
        )
    indent = len(text) - len(text.lstrip())
    return spans[0][0] - indent, spans[0][1] - indent


def _starts(spans: list[_Span]) -> str:
    return " or ".join(str(start) for start, _ in spans[:10])
