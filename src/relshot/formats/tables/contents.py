"""A table's rows as examples or as documents, as its header says."""

from collections.abc import Iterable, Iterator

from relshot.documents import Document
from relshot.formats.tables import examples
from relshot.formats.tables.rows import Row, Table


def documents(table: Table, rows: Iterable[Row | Document]) -> Iterator[Document]:
    """A `Document` among the rows stands for one that could not be read."""
    if table.examples:
        return examples.documents(table, rows)
    return (row if isinstance(row, Document) else _text(table, row) for row in rows)


def _text(table: Table, row: Row) -> Document:
    record = table.record(row)
    if not isinstance(record["text"], str | list | dict):
        record["text"] = "" if record["text"] is None else str(record["text"])
    if isinstance(key := record.get("id"), str):
        record["id"] = key.strip() or None
    if isinstance(record.get("relations"), str):  # a column of the user's own
        record["original_relations"] = record.pop("relations")
    return table.source.document(lambda: record, row.origin, row.default_id)
