"""The `extract` command."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from relshot.cli import options, terminal
from relshot.cli.options import Inputs, Source
from relshot.cli.results import Tally, check_terminal, deliver
from relshot.documents import Document
from relshot.errors import InputError
from relshot.files import is_stream
from relshot.formats.sources import STDIN
from relshot.formats.writing import Output

if TYPE_CHECKING:
    from relshot.extractor import Extractor
    from relshot.journal import Work


def extract(
    docs: Annotated[list[Path], Argument(metavar="DOCS", help=options.INPUT_HELP)],
    examples: options.Examples = None,
    extractor: options.Saved = None,
    output: options.OutputPath = None,
    to: options.To = None,
    resume: Annotated[
        bool, Option("--resume", help="Continue a run to the same -o that was stopped.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Give each relation its nearest examples and runner-up.")
    ] = False,
    threshold: options.Threshold = None,
    target_precision: options.TargetPrecision = None,
    target_recall: options.TargetRecall = None,
    terms: options.Terms = None,
    schema: options.Schema = None,
    corpus: options.Corpus = None,
    window: options.Window = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    model: options.Model = None,
    device: Annotated[
        Literal["cpu", "cuda"], Option(case_sensitive=False, help="cuda runs the encoder on a GPU.")
    ] = "cpu",
    engine: Annotated[
        Literal["local", "ray"],
        Option(case_sensitive=False, help="ray runs a process on each core of a Ray cluster."),
    ] = "local",
    address: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="The Ray cluster to join. A local one by default."),
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Find relations in documents.

    Shows a table on a terminal, and writes JSON Lines to a pipe. `-o` writes tables, graphs and
    files for review too.

    Example: `relshot extract reports/ --examples examples.csv -o relations.xlsx`
    """
    taught = Inputs.named([examples]) if examples else None
    source = Source(taught, extractor, schema, corpus, terms, window, model, threads)
    inputs = Inputs.named(docs, format, text_column, id_column)
    out = Output.at(output, _sharded(output, to) if engine == "ray" else to)
    source.check_output(out.files, inputs.paths)
    if explain and out.format not in ("jsonl", "jsonl-shards", "json", "html"):
        raise InputError(f"{out.format} has no place for --explain. Write JSON or HTML.")
    if address and engine != "ray":
        raise InputError("--address names a Ray cluster. Add --engine ray.")
    resumable = out.path and not is_stream(out.path) and inputs.repeatable
    if resume and not resumable:
        raise InputError("--resume needs files to read and to write, not pipes. Name one with -o.")
    check_terminal(out)
    settings: dict[str, Any] = {
        "threshold": threshold,
        "target_precision": target_precision,
        "target_recall": target_recall,
        "terms": source.term_lists(),
        "window": window,
        "explain": explain,
        "device": device,
    }
    fitted = source.extractor()
    with ExitStack() as stack:
        bar = stack.enter_context(terminal.progress_bar("Extracting"))
        tally = Tally(bar, inputs.characters() if sys.stderr.isatty() else 0)
        work: Work = partial(
            fitted.extract, **settings, errors="keep", threads=threads, progress=tally.progress
        )
        if engine == "ray":
            work = _on_ray(fitted, settings, address, threads, stack)
        if out.path and resumable:
            from relshot.journal import journalled

            journal = journalled(out.path, _run(fitted, inputs, settings), resume)
            work = partial(stack.enter_context(journal).through, work=work)
        results = tally.count(work(inputs.read(relations=False)))
        if not (output or to) and sys.stdout.isatty():
            terminal.show_relations(results)
        else:
            deliver(results, out)
    tally.finish()


def _sharded(output: Path | None, to: str | None) -> str | None:
    """A folder takes JSON Lines or Parquet as shards."""
    folder = output and output != STDIN and (output.is_dir() or not output.suffix)
    kind = (to or "jsonl").lower()
    wanted = output and folder and not is_stream(output) and kind in ("jsonl", "parquet")
    return f"{kind}-shards" if wanted else to


def _on_ray(
    fitted: "Extractor",
    settings: dict[str, Any],
    address: str | None,
    threads: int | None,
    stack: ExitStack,
) -> "Work":
    from relshot.integrations import ray
    from relshot.parallel import thread_count

    here: dict[str, Any] = settings | {"device": "cpu"}
    fitted.extract([], **here)  # A wrong option is refused now, and not by each actor.

    def work(documents: Iterator[Document]) -> Iterator[Document]:
        stack.enter_context(ray.connected(address, thread_count(threads)))
        return ray.extract(fitted, documents, **settings)

    return work


def _run(fitted: "Extractor", inputs: Inputs, settings: dict[str, Any]) -> dict[str, str]:
    """All that the results depend on."""
    from importlib.metadata import version

    from relshot.journal import files_digest

    return {
        "version of relshot": version("relshot"),
        "input": files_digest(text for path in inputs.paths for text in options.with_text(path)),
        "extractor": hashlib.sha256(bytes(fitted)).hexdigest(),
        "options": hashlib.sha256(
            ascii([settings, inputs.format, inputs.wanted]).encode()
        ).hexdigest(),
    }
