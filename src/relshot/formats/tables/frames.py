"""pandas, Polars and Arrow tables and Hugging Face datasets, without importing any of those."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from relshot.documents import Document
from relshot.errors import InputError, quoted
from relshot.formats import records
from relshot.formats.sources import Source
from relshot.formats.tables import contents, rows

_TABLES = {
    "pandas": {"DataFrame"},
    "polars": {"DataFrame", "LazyFrame"},
    "pyarrow": {"Table", "RecordBatch"},
    "datasets": {"Dataset", "IterableDataset", "DatasetDict", "IterableDatasetDict"},
}
_BATCH = 1024  # rows


def _library(table: object) -> str | None:
    for kind in type(table).__mro__:
        if kind.__name__ in _TABLES.get(library := kind.__module__.partition(".")[0], ()):
            return library
    return None


def is_table(table: object) -> bool:
    return _library(table) is not None


def read(table: Any, source: Source) -> Iterator[Document]:
    return documents(_items(table), source, "", "doc-")


def _items(table: Any) -> Iterator[dict[Any, Any]]:
    library = _library(table)
    if library == "polars":
        frame = table.collect() if hasattr(table, "collect") else table
        yield from frame.iter_rows(named=True)
    elif library == "datasets":
        if isinstance(table, dict):
            raise InputError(f"This dataset has the splits {quoted([*table])}. Pass one of them.")
        coded = {n: own.names for n, own in (table.features or {}).items() if hasattr(own, "names")}
        for item in table.with_format(None):
            yield item | {
                n: own[item[n]] if item[n] in range(len(own)) else None for n, own in coded.items()
            }
    else:
        for start in range(0, len(table), _BATCH):
            if library == "pyarrow":
                yield from table.slice(start, _BATCH).to_pylist()
            else:
                part = table.iloc[start : start + _BATCH].astype(object)
                yield from part.where(part.notna(), None).to_dict("records")


def documents(
    items: Iterable[dict[Any, Any]], source: Source, place: str, key: str
) -> Iterator[Document]:
    """Columns may hold a JSON format's lists. `place` and `key` begin origins and ids."""
    if (first := next(items := iter(items), None)) is None:
        return
    numbered = enumerate(chain([first], items), start=1)
    if not source.wanted.text_column and records.kind_of(rows.plain(first)) != "jsonl":
        for n, item in numbered:
            yield from records.documents(rows.plain(item), source, f"{place}row {n}", f"{key}{n}")
        return
    table = rows.Table(source, source.name, [*first], lettered=False)
    found = (
        rows.Row([*map(item.get, first)], n, f"{place}row {n}", f"{key}{n}") for n, item in numbered
    )
    # Every row of a table of documents gets its result, so that the two line up.
    yield from contents.documents(
        table, (r for r in found if not table.examples or table.holds_data(r))
    )
