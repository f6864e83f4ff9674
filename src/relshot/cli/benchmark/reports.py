"""Where a benchmark's report goes."""

import json
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from relshot.cli import options, terminal
from relshot.errors import InputError
from relshot.files import replacing, writable

REPORTS = (".json", ".md")

Reports = Annotated[
    list[Path] | None,
    Option("--output", "-o", metavar="FILE", help="Write .json or .md here. Repeatable."),
]


def check_outputs(
    outputs: Sequence[Path],
    suffixes: Collection[str],
    sources: Sequence[str | Path | None],
    models: list[str] | None = None,
) -> None:
    inputs = [Path(source) for source in sources if source]
    inputs += [file for model in models or () for file in Path(model).glob("*")]
    for output in outputs:
        if output.suffix.lower() not in suffixes:
            raise InputError(f"{output}: end the name with {' or '.join(suffixes)}.")
        options.check_output([output and writable(output)], inputs)


def deliver(
    report: dict[str, Any],
    page: Callable[[dict[str, Any]], str],
    outputs: list[Path] | None,
    warnings: list[str],
) -> None:
    forms = {".json": json.dumps(report, indent=1) + "\n", ".md": page(report)}
    for output in outputs or ():
        with replacing(output) as stream:
            stream.write(forms[output.suffix.lower()].encode())
    if sys.stdout.isatty():
        terminal.show_markdown(forms[".md"])
        return
    if not outputs:
        with terminal.pipe() as stream:
            stream.write(forms[".json"].encode())
    for warning in warnings:
        terminal.say(f"warning: {warning}")
