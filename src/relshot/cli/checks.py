"""The commands that say how good an extractor is."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from relshot.cli import options, terminal
from relshot.cli.options import Inputs, Source
from relshot.cli.results import Tally, counted
from relshot.errors import InputError
from relshot.files import replacing, writable
from relshot.formats import jsonl
from relshot.formats.reading import raising
from relshot.metrics import compare
from relshot.reports import assessment

ReportPath = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write the report: .html or .json.")
]


def _checked(output: Path | None) -> Path | None:
    if output and output.suffix.lower() not in (".html", ".json"):
        raise InputError(f"{output}: a report is HTML or JSON. End the name with .html or .json.")
    return output and writable(output)


def _deliver(whole: Any, output: Path | None, title: str, reports: Mapping[str, Any]) -> bool:
    """Whether it is left to show on the terminal."""
    if output:
        html = output.suffix.lower() == ".html"
        with replacing(output) as stream:
            stream.write(
                (assessment.page(title, reports) if html else jsonl.dumps(whole) + "\n").encode()
            )
    elif not sys.stdout.isatty():
        with terminal.pipe() as stream:
            jsonl.write_lines([whole], stream)
    return sys.stdout.isatty()


def check(
    examples: Annotated[Path, Argument(metavar="EXAMPLES", help=options.EXAMPLES_HELP)],
    output: ReportPath = None,
    corpus: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Unlabelled documents to pick sentences from. Repeatable."),
    ] = None,
    schema: options.Schema = None,
    window: options.Window = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    model: options.Model = None,
    threads: options.Threads = None,
) -> None:
    """Say how good these examples are, which look wrong, and what to add.

    Shows tables on a terminal, and writes JSON to a pipe.

    Example: `relshot check examples.csv --corpus reports/ -o check.html`
    """
    taught, pool = (
        Inputs.named([examples], format, text_column, id_column),
        Inputs.named(corpus or ()),
    )
    source = Source(taught, None, schema, None, None, window, model, threads)
    source.check_output([_checked(output)], pool.paths)
    extractor = source.extractor()
    with terminal.progress_bar("Checking"):
        report = extractor.check(
            raising(pool.read(relations=False)) if corpus else None, threads=threads
        )
    if _deliver(report, output, f"Check of {examples}", {"": report}):
        terminal.show_report(report)


def evaluate(
    gold: Annotated[
        Path, Argument(metavar="GOLD", help="Documents with the right entities and relations.")
    ],
    examples: options.Examples = None,
    extractor: options.Saved = None,
    output: ReportPath = None,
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
    threads: options.Threads = None,
) -> None:
    """Measure precision, recall and F1, with the gold entities and from plain text.

    Shows tables on a terminal, and writes JSON to a pipe.

    Example: `relshot evaluate gold.jsonl --examples examples.csv`
    """
    from relshot.checking.assessment import Trial, assess
    from relshot.rehearsal import LOWEST

    taught = Inputs.named([examples]) if examples else None
    source = Source(taught, extractor, schema, corpus, terms, window, model, threads)
    given = Inputs.named([gold], format, text_column, id_column)
    source.check_output([_checked(output)], given.paths)
    documents = list(raising(given.read(relations=True)))
    if not documents:
        raise InputError(f"{gold}: no documents in this file. Give some, with their relations.")
    listed = source.term_lists()
    fitted = source.extractor()
    inputs = {
        "gold_entities": [replace(d, entities=d.entities or ()) for d in documents],
        "plain_text": [replace(d, entities=None) for d in documents],
    }
    cuts = fitted.thresholds(
        threshold, target_precision, target_recall, window=window, threads=threads
    )
    scores, reports, symmetric = {}, {}, fitted.symmetric_labels
    with terminal.progress_bar("Evaluating") as bar:
        tally = Tally(bar, len(inputs) * sum(len(document.text) for document in documents))
        for (name, own), cut in zip(inputs.items(), cuts, strict=True):
            found = fitted.extract(
                own,
                threshold=min(cut, LOWEST),
                terms=listed,
                window=window,
                threads=threads,
                progress=tally.progress,
            )
            trials = [Trial(*two, cut) for two in zip(documents, tally.count(found), strict=True)]
            report = reports[name.replace("_", " ")] = assess(trials, symmetric)
            report["confusable"] = fitted.confusable(report["confusion"])
            scores[name] = compare(documents, (t.kept for t in trials), symmetric) | {
                "report": report
            }
    if _deliver(scores, output, f"Evaluation on {gold}", reports):
        for name, own_scores in scores.items():
            terminal.show_scores(name.replace("_", " "), own_scores)
        terminal.say("With the gold entities:")
        terminal.show_report(reports["gold entities"])
    if not all(document.complete for document in documents):
        terminal.say(f"warning: {gold} may not list every relation, so precision may be higher.")
    texts = {example.text for example in fitted.examples}
    if seen := sum(document.text in texts for document in documents):
        terminal.say(f"warning: {counted(seen, 'gold text')} also taught the extractor.")
