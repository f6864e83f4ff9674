"""The commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from relshot.cli import benchmark, checks, extract, options, serve, terminal, train
from relshot.cli.options import Inputs, Source
from relshot.cli.results import Tally, check_terminal, counted, deliver
from relshot.errors import InputError
from relshot.files import writable
from relshot.formats.writing import Output

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


app.command()(extract.extract)


@app.command()
def convert(
    given: Annotated[list[Path], Argument(metavar="IN", help=options.INPUT_HELP)],
    output: options.OutputPath = None,
    to: options.To = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
) -> None:
    """Write documents, examples or results in another format.

    Example: `relshot convert export.json -o examples.xlsx`
    """
    inputs, out = Inputs.named(given, format, text_column, id_column), Output.at(output, to)
    options.check_output(out.files, inputs.paths)
    check_terminal(out)
    with terminal.progress_bar("Converting") as bar:
        tally = Tally(bar, 0)
        deliver(tally.count(inputs.read(relations=True)), out)
    tally.finish(always=True)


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
    window: options.Window = None,
    format: options.Format = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    model: options.Model = None,
    threads: options.Threads = None,
) -> None:
    """Learn from examples and save the extractor.

    The saved file holds the examples' text.

    Example: `relshot fit examples.csv -o drugs.relshot`
    """
    if not (examples or schema):
        raise InputError("Name a file of examples, or give --schema with descriptions.")
    taught = Inputs.named([examples], format, text_column, id_column) if examples else None
    source = Source(taught, None, schema, corpus, terms, window, model, threads)
    source.check_output([writable(output)])
    fitted = source.extractor(source.term_lists())
    fitted.save(output)
    terminal.say(
        f"Saved {output}: {counted(len(fitted.labels), 'relation')} "
        f"from {counted(len(fitted.examples), 'example text')}."
    )


@app.command()
def download(model: options.Model = None) -> None:
    """Fetch and prepare a model, so that later runs need no network."""
    from relshot.encoding import cache, models

    found = models.resolve(model or "base")
    cache.fetch(found)
    terminal.say(f"The model {found.name} is ready in {cache.entry(found)}.")


for command in (checks.check, checks.evaluate, serve.serve, train.train):
    app.command()(command)
app.add_typer(benchmark.app, name="benchmark")
