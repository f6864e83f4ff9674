"""The commands."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from relshot.cli import benchmark, options, terminal, train
from relshot.cli.options import Source, read_all
from relshot.documents import Document
from relshot.errors import InputError
from relshot.evaluation.metrics import compare
from relshot.files import replacing
from relshot.formats import jsonl, read

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)

_OTHER_FORMATS = {".csv", ".tsv", ".xlsx", ".parquet", ".html", ".graphml", ".ttl", ".gz"}


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"relshot {version('relshot')}")
        raise Exit


@app.callback()
def _relshot(
    _: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Learn relations from a handful of examples, and extract them from any text.

    Start with `relshot extract report.txt --examples examples.csv`, where the table has the
    columns text, head, tail and relation.
    """


@app.command()
def extract(
    docs: Annotated[
        list[Path], Argument(metavar="DOCS", help="Text files, JSON Lines, or CSV tables.")
    ],
    examples: options.Examples = None,
    extractor: options.Saved = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write JSON Lines here.")
    ] = None,
    threshold: options.Threshold = None,
    target_precision: options.TargetPrecision = None,
    target_recall: options.TargetRecall = None,
    terms: options.Terms = None,
    schema: options.Schema = None,
    corpus: options.Corpus = None,
    model: options.Model = None,
    threads: options.Threads = None,
) -> None:
    """Find relations in documents.

    Shows a table on a terminal, and writes JSON Lines to a pipe or to `-o`.

    Example: `relshot extract reports/*.txt --examples examples.csv -o relations.jsonl`
    """
    source = Source(examples, extractor, schema, corpus, terms, model, threads)
    source.check_output(output, docs)
    if output and output.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{output}: relshot writes JSON Lines. End the name with .jsonl.")
    # Reading ahead finds every bad row before the long work starts. A pipe can be read only once.
    size = sum(len(d.text) for d in read_all(path for path in docs if not path.is_fifo()))
    listed = source.term_lists()
    fitted = source.extractor()
    with terminal.progress_bar("Extracting") as bar:
        tally = _Tally(bar, size)
        results = tally.count(
            fitted.extract(
                read_all(docs),
                threshold=threshold,
                target_precision=target_precision,
                target_recall=target_recall,
                terms=listed,
                threads=threads,
                progress=tally.progress,
            )
        )
        if output:
            with replacing(output) as stream:
                jsonl.write(results, stream)
        elif sys.stdout.isatty():
            terminal.show_relations(results)
        else:
            with terminal.pipe() as stream:
                jsonl.write(results, stream)
    if sys.stderr.isatty() or tally.skipped:
        terminal.say(tally.summary())


@app.command()
def fit(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The file to save the extractor in.")
    ],
    examples: Annotated[
        Path | None, Argument(metavar="EXAMPLES", help=options.EXAMPLES_HELP)
    ] = None,
    terms: options.Terms = None,
    schema: options.Schema = None,
    corpus: options.Corpus = None,
    model: options.Model = None,
    threads: options.Threads = None,
) -> None:
    """Learn from examples and save the extractor.

    The saved file holds the examples' text.

    Example: `relshot fit examples.csv -o drugs.relshot`
    """
    if not (examples or schema):
        raise InputError("Name a file of examples, or give --schema with descriptions.")
    source = Source(examples, None, schema, corpus, terms, model, threads)
    source.check_output(output)
    fitted = source.extractor(source.term_lists())
    fitted.save(output)
    terminal.say(
        f"Saved {output}: {_counted(len(fitted.labels), 'relation')} "
        f"from {_counted(len(fitted.examples), 'example text')}."
    )


@app.command()
def evaluate(
    gold: Annotated[
        Path, Argument(metavar="GOLD", help="Documents with the right entities and relations.")
    ],
    examples: options.Examples = None,
    extractor: options.Saved = None,
    threshold: options.Threshold = None,
    target_precision: options.TargetPrecision = None,
    target_recall: options.TargetRecall = None,
    terms: options.Terms = None,
    schema: options.Schema = None,
    corpus: options.Corpus = None,
    model: options.Model = None,
    threads: options.Threads = None,
) -> None:
    """Measure precision, recall and F1, with the gold entities and from plain text.

    Shows tables on a terminal, and writes JSON to a pipe.

    Example: `relshot evaluate gold.jsonl --examples examples.csv`
    """
    source = Source(examples, extractor, schema, corpus, terms, model, threads)
    documents = list(read(gold))
    if not documents:
        raise InputError(f"{gold}: no documents in this file. Give some, with their relations.")
    listed = source.term_lists()
    fitted = source.extractor()
    inputs = {
        "gold_entities": [replace(d, entities=d.entities or ()) for d in documents],
        "plain_text": [replace(d, entities=None) for d in documents],
    }
    report = {}
    with terminal.progress_bar("Evaluating") as bar:
        tally = _Tally(bar, len(inputs) * sum(len(document.text) for document in documents))
        for name, given in inputs.items():
            results = fitted.extract(
                given,
                threshold=threshold,
                target_precision=target_precision,
                target_recall=target_recall,
                terms=listed,
                threads=threads,
                progress=tally.progress,
            )
            report[name] = compare(documents, tally.count(results), fitted.symmetric_labels)
    if sys.stdout.isatty():
        for name, scores in report.items():
            terminal.show_scores(name.replace("_", " "), scores)
    else:
        with terminal.pipe() as stream:
            stream.write(json.dumps(report).encode() + b"\n")
    if not all(document.complete for document in documents):
        terminal.say(f"warning: {gold} may not list every relation, so precision may be higher.")
    taught = {example.text for example in fitted.examples}
    if seen := sum(document.text in taught for document in documents):
        terminal.say(f"warning: {_counted(seen, 'gold text')} also taught the extractor.")


@app.command()
def download(model: options.Model = None) -> None:
    """Fetch and prepare a model, so that later runs need no network."""
    from relshot.encoding import cache, models

    found = models.resolve(model or "base")
    cache.fetch(found)
    terminal.say(f"The model {found.name} is ready in {cache.entry(found)}.")


app.command()(train.train)
app.add_typer(benchmark.app, name="benchmark")


class _Tally:
    """Counts what an extraction yields, and moves the progress bar by characters read."""

    def __init__(self, bar: Callable[[int, int], None], size: int) -> None:
        self._bar, self._size = bar, size
        self._characters = self.documents = self.relations = self.skipped = 0

    def progress(self, done: int, _: int) -> None:
        self._bar(self._characters + done, self._size)

    def count(self, results: Iterable[Document]) -> Iterator[Document]:
        for document in results:
            self._characters += len(document.text)
            self.documents += 1
            self.relations += len(document.relations)
            self.skipped += document.skipped_pairs
            yield document

    def summary(self) -> str:
        found = f"{_counted(self.relations, 'relation')} in {_counted(self.documents, 'document')}."
        return found + f" {self.skipped:,} pairs were too far apart to score." * bool(self.skipped)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
