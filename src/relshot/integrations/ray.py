"""Extraction on Ray Data, in the `ray` extra. Each actor loads the model once."""

import logging
import os
import socket
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from os import PathLike
from typing import Any
from unittest.mock import patch

from relshot.documents import Document
from relshot.entities.terms import Terms
from relshot.errors import InputError, RelshotError, quoted, require_extra
from relshot.extractor import Extractor
from relshot.formats.jsonl import packed, unpacked
from relshot.parallel import grouped

require_extra("ray", "ray", "pyarrow", "pandas")

import pyarrow as pa  # noqa: E402

from relshot.formats.tables.nested import FOUND, found_columns  # noqa: E402

RETRIES = 3
"""Of a block, and restarts of an actor."""
_PATIENCE = 10  # seconds
_BLOCK = 24_000  # characters: a few seconds of work
_ROUND = 200  # blocks an actor that are read ahead


class Extract:
    """For `Dataset.map_batches`. A row needs `text`, and may have `entities`.

    Every row comes out with its other columns, and with `entities`, `relations`, `complete`,
    `skipped_pairs` and `error`. Given entities stay as `original_entities`. `options` are
    those of `Extractor.extract`.
    """

    def __init__(self, extractor: Extractor | str | PathLike[str], **options: Any) -> None:
        own = extractor if isinstance(extractor, Extractor) else Extractor.load(extractor)
        if options.get("terms"):
            options["terms"] = Terms(options["terms"])
        self._extractor = own
        self._options: dict[str, Any] = {"threads": 1, "errors": "keep"} | options

    def __call__(self, batch: Any) -> "pa.Table":
        if self._options.get("explain"):
            raise InputError("These columns have no place for explain. Leave it out.")
        table = batch if isinstance(batch, pa.Table) else pa.table(batch)
        if "text" not in table.column_names:
            raise InputError(
                f"No column is called text. Rename one of {quoted(table.column_names)}."
            )
        rows = table.select([n for n in ("text", "entities") if n in table.column_names])
        found = found_columns([*self._extractor.extract(rows.to_pylist(), **self._options)])
        if "entities" in table.column_names:  # It may have fields that the new column lacks.
            table = table.rename_columns({"entities": "original_entities"})
        kept = table.drop_columns([name for name in FOUND.names if name in table.column_names])
        return pa.table([*kept.columns, *found.columns], [*kept.column_names, *FOUND.names])


class _ExtractPacked(Extract):
    """On whole documents, with fields that no fixed columns could hold."""

    def __call__(self, batch: Any) -> "pa.Table":
        documents = map(unpacked, batch["document"].to_pylist())
        return _block(self._extractor.extract(documents, **self._options))


def _block(documents: Iterable[Document]) -> "pa.Table":
    return pa.table({"document": pa.array(map(packed, documents), pa.large_binary())})


@contextmanager
def private_start() -> Iterator[None]:
    """A Ray that starts in this block keeps to the loopback interface, and asks no outside host."""
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    from ray._private.node import Node

    # Even with statistics off, that server asks the metadata addresses of three clouds.
    with patch.object(Node, "start_api_server"):
        yield


@contextmanager
def connected(address: str | None, cores: int) -> Iterator[None]:
    """To that cluster, or to a new one on this machine with so many cores."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address and address != "local":
            if address != "auto":  # Ray itself would wait for many minutes.
                host, _, port = address.rpartition(":")
                socket.create_connection((host.strip("[]"), int(port)), _PATIENCE).close()
            import ray

            ray.init(address, **quiet)
        else:
            with private_start():
                import ray

                ray.init("local", num_cpus=cores, include_dashboard=False, **quiet)
    except (OSError, OverflowError, ValueError, RuntimeError) as error:
        remedy = (
            "Give --address HOST:PORT of a running cluster." if address else "Use --engine local."
        )
        raise RelshotError(f"Cannot reach Ray ({_reason(error)}). {remedy}") from error
    try:
        yield
    finally:
        ray.shutdown()


def extract(
    extractor: Extractor, documents: Iterable[Document], **options: Any
) -> Iterator[Document]:
    """As `Extractor.extract`, with an actor on each core of the connected cluster, or each GPU."""
    import ray
    import ray.data

    context = ray.data.DataContext.get_current().copy()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    gpu = options.get("device") == "cuda"
    if not (actors := int(ray.cluster_resources().get(kind := "GPU" if gpu else "CPU", 0))):
        raise InputError(f"The Ray cluster has no {kind}. Add a node that has one.")
    blocks = grouped(documents, lambda document: 20 + len(document.text), _BLOCK, actors)
    while tables := [_block(block) for block in islice(blocks, actors * _ROUND)]:
        size = min(actors, len(tables))
        with ray.data.DataContext.current(context), warnings.catch_warnings(action="ignore"):
            dataset = ray.data.from_arrow(tables).map_batches(
                _ExtractPacked,
                fn_constructor_args=(extractor,),
                fn_constructor_kwargs=options,
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=size, initial_size=size),
                num_cpus=1,
                num_gpus=int(gpu),
                max_restarts=RETRIES,
                max_task_retries=RETRIES,
            )
        del tables
        try:
            batches: Any = dataset.iter_batches(batch_size=None, batch_format="pyarrow")
            yield from map(
                unpacked, chain.from_iterable(b["document"].to_pylist() for b in batches)
            )
        except ray.exceptions.RayError as error:
            raise RelshotError(
                f"Ray gave up ({_reason(error)}). Check that every node has relshot, the model "
                "and free memory. With -o, --resume then continues."
            ) from error


def _reason(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2][:300]
