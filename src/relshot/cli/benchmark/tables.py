"""The command that reruns a table of the papers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from relshot.cli import options, terminal
from relshot.cli.benchmark.reports import REPORTS, Reports, check_outputs, deliver
from relshot.cli.train import Display
from relshot.errors import InputError
from relshot.files import writable
from relshot.names import choice


def table(
    name: Annotated[
        str, Argument(metavar="TABLE", help="clearre-1 to clearre-8, ida-1 to ida-4, or others.")
    ],
    budget: Annotated[
        str, Option(metavar="NAME", help="smoke, quick (the default), cpu or paper.")
    ] = "quick",
    folder: Annotated[
        Path, Option(metavar="DIR", help="Keeps the models and scores, for every table.")
    ] = Path("relshot-tables"),
    output: Reports = None,
    seeds: Annotated[
        int, Option(min=1, metavar="N", help="Train the paper's own method with this many seeds.")
    ] = 1,
    row: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this row. Repeatable.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this column. Repeatable.")
    ] = None,
    llm: Annotated[
        str | None,
        Option(metavar="NAME", help="For clearre-4: a hub id, a folder, or a model of --address."),
    ] = None,
    address: Annotated[
        str | None,
        Option(metavar="URL", help="An OpenAI-compatible server to send the prompts to."),
    ] = None,
    questions: Annotated[
        int, Option(min=2, metavar="N", help="The language model's episodes, of one query each.")
    ] = 300,
    overrides: options.Overrides = None,
    data: options.DataFolder = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Train what a table of the papers needs, and show our figures beside the published ones.

    The same command again continues a run that was stopped. Needs the train extra.

    Example: `relshot benchmark table ida-3 --budget quick --seeds 3`
    """
    from relshot.benchmark import pages
    from relshot.benchmark.papers import layouts
    from relshot.parallel import thread_count

    layout = choice(layouts.tables(), name, "table")
    scoring = choice(layouts.scorings(), budget, "budget")
    if address and not llm:
        raise InputError("Name the model at that address with --llm.")
    if llm and not any(own.prompt for own in layout.rows.values()):
        raise InputError(f"{name} has no language model. Use clearre-4, or leave --llm out.")
    check_outputs(output or (), REPORTS, ())
    from relshot.benchmark.llm.models import language_model
    from relshot.benchmark.papers.reproduce import Request, reproduce
    from relshot.benchmark.papers.workshop import Workshop

    request = Request(
        layout, budget.lower(), overrides or (), seeds, row or (), column or (), questions
    )
    datasets, threads = options.datasets(data, None), thread_count(threads)
    model = language_model(llm, address, device, threads) if llm else None
    with terminal.progress_bar("Working") as bar:
        kept = writable(folder, folder=True)
        workshop = Workshop(kept, datasets, scoring, device, threads, Display(bar))
        report = reproduce(request, workshop, model, bar)
    deliver(report, pages.table_page, output, [])
