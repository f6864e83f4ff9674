"""The command that measures time and memory."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from relshot.cli import options, terminal
from relshot.cli.benchmark.reports import REPORTS, Reports, check_outputs, deliver
from relshot.errors import InputError
from relshot.formats import write
from relshot.formats.reading import raising
from relshot.names import choice

_GENERATED, _LEAST = 3_000, 100  # sentences


def speed(
    docs: Annotated[
        list[Path] | None,
        Argument(metavar="[DOCS]...", help="Labelled sentences. Generated ones by default."),
    ] = None,
    examples: options.Examples = None,
    part: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="rates, start and features by default; or growth or ray. Repeatable.",
        ),
    ] = None,
    output: Reports = None,
    threads: options.Threads = None,
) -> None:
    """Time every feature through every interface. Run it on an idle machine.

    Rows that need an extra which is not installed are left out.

    Example: `relshot benchmark speed test.jsonl --examples examples.jsonl --part rates`
    """
    from relshot.benchmark import pages
    from relshot.benchmark.speed.parts import PARTS
    from relshot.benchmark.speed.workload import Workload, generated
    from relshot.parallel import thread_count

    parts = {n.lower(): choice(PARTS, n, "part") for n in part or ("rates", "start", "features")}
    inputs = options.Inputs.named(docs or ())
    check_outputs(output or (), REPORTS, [*inputs.paths, examples])
    documents = [*(raising(inputs.read(relations=True)) if docs else generated(_GENERATED))]
    if sum(bool(document.relations) for document in documents) < _LEAST:
        raise InputError(f"Timing needs {_LEAST} sentences with relations. Give more, or no file.")
    tables = []
    with tempfile.TemporaryDirectory() as scratch:
        if not examples:
            write(documents[:30], examples := Path(scratch, "examples.jsonl"))
        load = Workload(documents, examples, Path(scratch), thread_count(threads))
        for name, measure in parts.items():
            rows = []
            for row in measure(load):
                terminal.say(f"{name}: " + " | ".join(map(pages.figure, row)))
                rows.append(row)
            tables.append(
                {"part": name, "about": measure.__doc__, "header": rows[0], "rows": rows[1:]}
            )
    report = {"version": 1, "sentences": len(documents), "threads": load.threads, "tables": tables}
    deliver(report, pages.speed_page, output, [])
