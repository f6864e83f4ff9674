"""Parquet, in the `parquet` extra."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from relshot.documents import Document
from relshot.errors import require_extra
from relshot.formats.sources import File, LeftOut, encodable
from relshot.formats.tables import frames

require_extra("parquet", "pyarrow")

import pyarrow as pa  # noqa: E402
import pyarrow.parquet as pq  # noqa: E402

_GROUP = 16_384  # rows
_NUMBERS = {"score": "double", "page": "int64", "head_start": "int64", "tail_start": "int64"}


def read(file: File) -> Iterator[Document]:
    with file.parsing("Parquet file", pa.ArrowException, OSError):
        table = pq.ParquetFile(file.seekable(), buffer_size=1 << 20, pre_buffer=False)
        batches = table.iter_batches(256, use_threads=False)
        items = (item for batch in batches for item in batch.to_pylist())
        yield from frames.documents(items, file, f"{file.name}, ", f"{file.name}:")


def write(documents: Iterable[Document], stream: IO[bytes], left_out: LeftOut) -> None:
    from relshot.formats.tables.facts import Fact, facts

    schema = pa.schema([(name, _NUMBERS.get(name, "string")) for name in Fact._fields])
    found = facts(encodable(documents, left_out), left_out)
    with pq.ParquetWriter(stream, schema) as writer:
        while group := list(islice(found, _GROUP)):
            columns = [[None if c == "" else c for c in own] for own in zip(*group, strict=True)]
            writer.write_batch(pa.record_batch(columns, schema=schema))
