"""The `train` command."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from relshot.cli import options, terminal

_LOGGED_EVERY = 30  # seconds, where no bar is drawn


def train(
    recipe: Annotated[
        str,
        Argument(
            metavar="RECIPE",
            help="A YAML file, or a method: clearre, ida, proto and those of docs/methods.md.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="A new folder for the model.")
    ],
    train: Annotated[
        list[str] | None,
        Option(
            metavar="DATA",
            callback=options.set_names,
            help="Labelled documents, fewrel (the default), crossre or crossre-ai and its like. "
            "Repeatable.",
        ),
    ] = None,
    val: Annotated[
        str | None,
        Option(
            metavar="DATA",
            callback=options.set_names,
            help="Keep the weights that do best on these labelled documents.",
        ),
    ] = None,
    unlabelled: Annotated[
        list[str] | None,
        Option(
            metavar="DATA",
            callback=options.set_names,
            help="Text of your field to adapt to, or the pool pubmed, semeval or music. "
            "Repeatable.",
        ),
    ] = None,
    pretrain: Annotated[
        list[str] | None,
        Option(
            metavar="DATA",
            callback=options.set_names,
            help="More labelled documents, for pre-training alone. Repeatable.",
        ),
    ] = None,
    budget: Annotated[
        str | None, Option(metavar="NAME", help="smoke, quick, cpu (the default) or paper.")
    ] = None,
    overrides: options.Overrides = None,
    without: Annotated[
        list[str] | None,
        Option(metavar="PART", help="Leave a part out, as the paper's ablations do. Repeatable."),
    ] = None,
    data: options.DataFolder = None,
    schema: options.Descriptions = None,
    device: options.Device = "auto",
    processes: Annotated[
        int, Option(min=1, metavar="N", help="Share each step's batches, as between GPUs.")
    ] = 1,
    threads: options.Threads = None,
) -> None:
    """Train a model, or adapt one to your field. Needs the train extra.

    The same command again continues a run that was stopped.

    Example: `relshot train ida --unlabelled abstracts.txt -o my-model`
    """
    from relshot.encoding.batched import find_device
    from relshot.parallel import thread_count
    from relshot.training import folder, run
    from relshot.training.data import load_data
    from relshot.training.recipe_files import load_recipe

    sys.path.append(str(Path.cwd()))  # for the user's own parts
    method = load_recipe(recipe, budget, without or (), overrides or ())
    chosen, threads = find_device(device), thread_count(threads)
    model = run.starting_model(method)
    folder.is_finished(output, {})  # refuses a foreign folder before the data is read
    sets = options.datasets(data, schema)
    found = load_data(
        method, sets, train or ["fewrel"], val, unlabelled or (), threads, pretrain or ()
    )
    with terminal.progress_bar("Training") as bar:
        run.train(method, model, found, output, chosen, processes, threads, Display(bar))


class Display:
    """Moves the bar. Prints each validation, and in a log also a line now and then."""

    def __init__(self, bar: Callable[[int, int], None]) -> None:
        self._bar, self._said = bar, time.monotonic()

    def __call__(self, stage: str, step: int, steps: int, figures: dict[str, float]) -> None:
        self._bar(step, steps)
        due = not sys.stderr.isatty() and time.monotonic() - self._said > _LOGGED_EVERY
        if due or step == steps or "accuracy" in figures:
            shown = ", ".join(f"{name} {value:.3g}" for name, value in figures.items() if value)
            terminal.say(f"{stage} {step:,}/{steps:,}: {shown}")
            self._said = time.monotonic()
