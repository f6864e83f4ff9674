"""Arrow tables with one row a document, whose entities and relations are lists."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from relshot.documents import Document
from relshot.errors import require_extra
from relshot.formats import jsonl
from relshot.formats.shards import write_sharded
from relshot.formats.sources import LeftOut, encodable

require_extra("parquet", "pyarrow")

import pyarrow as pa  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402

_GROUP = 1_000  # rows
_WHOLE, _TEXT = pa.int64(), pa.string()
_ENTITY = pa.struct({"start": _WHOLE, "end": _WHOLE, "type": _TEXT, "text": _TEXT})
_RELATION = pa.struct({"head": _WHOLE, "tail": _WHOLE, "label": _TEXT, "score": pa.float64()})
FOUND = pa.schema(
    {
        "entities": pa.list_(_ENTITY),
        "relations": pa.list_(_RELATION),
        "complete": pa.bool_(),
        "skipped_pairs": _WHOLE,
        "error": _TEXT,
    }
)


def found_columns(documents: Sequence[Document]) -> "pa.Table":
    records = [
        d.to_dict() | {"complete": d.complete, "skipped_pairs": d.skipped_pairs, "error": d.error}
        for d in documents
    ]
    return pa.Table.from_pylist(records, FOUND)


def _table(documents: Sequence[Document], left_out: LeftOut) -> "pa.Table":
    extras = [entity.extra for d in documents for entity in d.entities or ()]
    extras += [relation.extra for d in documents for relation in d.relations]
    left_out["further fields of entities and relations"] += sum(map(len, extras))
    own = {
        "id": [d.id if isinstance(d.id, str) else jsonl.dumps(d.id) for d in documents],
        "text": [d.text for d in documents],
        "extra": [jsonl.dumps(d.extra) if d.extra else None for d in documents],
    }
    found = found_columns(documents)
    columns = [pa.array(values, _TEXT) for values in own.values()]
    return pa.table([*columns, *found.columns], [*own, *FOUND.names])


def write_shards(documents: Iterable[Document], folder: Path, left_out: LeftOut) -> None:
    def write(own: Iterator[Document], stream: IO[bytes]) -> None:
        with pq.ParquetWriter(stream, _table([], left_out).schema) as writer:
            while group := [*islice(own, _GROUP)]:
                writer.write_table(_table(group, left_out))

    write_sharded(encodable(documents, left_out), folder, ".parquet", write)
