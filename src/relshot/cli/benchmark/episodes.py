"""The commands that compare models on N-way K-shot episodes."""

import importlib
import sys
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from relshot.cli import options, terminal
from relshot.cli.benchmark.reports import REPORTS, Reports, check_outputs, deliver
from relshot.errors import InputError, quoted, require_extra
from relshot.files import replacing

if TYPE_CHECKING:
    from relshot.benchmark.contenders import Contender
    from relshot.evaluation.pairsets import PairSet

_SET_HELP = "Labelled documents, or wiki, pubmed, semeval or music."
_PICTURES = (".png", ".svg", ".pdf")

OneSet = Annotated[str, Argument(metavar="SET", callback=options.set_names, help=_SET_HELP)]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="NAME", help="base (the default), small or a folder. Repeatable."),
]
AsExtractor = Annotated[
    bool,
    Option("--as-extractor", help="Run trained models as `extract` does, not by their method."),
]
Device = Annotated[
    Literal["cpu", "cuda"] | None,
    Option(help="Run trained models in PyTorch here, and not as int8 graphs."),
]
Imports = Annotated[
    list[str] | None,
    Option("--import", metavar="MODULE", help="The module of a model's own head. Repeatable."),
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N")]


def episodes(
    sets: Annotated[
        list[str] | None,
        Argument(
            metavar="[SET]...",
            callback=options.set_names,
            help=f"{_SET_HELP} The first three by default.",
        ),
    ] = None,
    models: Models = None,
    output: Reports = None,
    way: Annotated[
        list[int] | None, Option(min=2, metavar="N", help="5 and 10 by default. Repeatable.")
    ] = None,
    shot: Annotated[
        list[int] | None, Option(min=1, metavar="K", help="1 and 5 by default. Repeatable.")
    ] = None,
    queries: Annotated[int, Option(min=1, metavar="Q", help="For each relation.")] = 1,
    none: Annotated[
        list[int] | None,
        Option(min=0, max=90, metavar="PERCENT", help="Queries of other relations. Repeatable."),
    ] = None,
    val: Annotated[
        str | None,
        Option(
            metavar="SET",
            callback=options.set_names,
            help="Fit the threshold for --none on this set.",
        ),
    ] = None,
    episodes: Annotated[
        int | None,
        Option(
            min=2,
            max=1_000_000,
            metavar="N",
            help="In each run: 10,000, or fewer for a method that cannot embed once.",
        ),
    ] = None,
    runs: Annotated[int, Option(min=1, metavar="N")] = 5,
    mean: Annotated[bool, Option("--mean", help="Add a row for the models' mean.")] = False,
    corpus: Annotated[
        bool,
        Option("--corpus", help="Give the extractor half of a set unlabelled; score the rest."),
    ] = False,
    seed: Seed = 0,
    as_extractor: AsExtractor = False,
    data: options.DataFolder = None,
    schema: options.Descriptions = None,
    device: Device = None,
    imports: Imports = None,
    threads: options.Threads = None,
) -> None:
    """Measure accuracy with intervals, and compare each further model with the first.

    Shows tables on a terminal, and writes JSON to a pipe.

    Example: `relshot benchmark episodes pubmed --model base --model my-model -o results.md`
    """
    from relshot.benchmark import accuracy, pages
    from relshot.evaluation.datasets import EVALUATION, SELECTION

    sets = list(dict.fromkeys(sets or ["wiki", "pubmed", "semeval"]))
    check_outputs(output or (), REPORTS, [*sets, val, schema], models)
    datasets = options.datasets(data, schema)
    loaded = {name: datasets.load(name) for name in sets}

    @cache
    def validation(name: str) -> "PairSet":
        return datasets.load(val or SELECTION[EVALUATION.get(name, "fewrel")]).without(loaded[name])

    grid = product(none or [0], way or [5, 10], shot or [1, 5])
    shapes = dict.fromkeys(accuracy.shape_with_none(n, k, queries, rate) for rate, n, k in grid)
    protocol = accuracy.Protocol(list(shapes), episodes, runs, seed, mean, corpus)
    found = _contenders(models, as_extractor, device, imports, threads)
    with terminal.progress_bar("Scoring") as bar:
        report = accuracy.measure(
            found, list(loaded.values()), lambda pairs: validation(pairs.name), protocol, bar
        )
    warnings = [f"skipped {line}" for line in report["skipped"]]
    for name in sets:
        warnings += pages.leak_notes(name, [r for r in report["results"] if r["set"] == name])
    deliver(report, pages.accuracy_page, output, warnings)


def cases(
    name: OneSet,
    models: Models = None,
    output: Reports = None,
    way: Annotated[int, Option(min=2, metavar="N")] = 5,
    shot: Annotated[int, Option(min=1, metavar="K")] = 1,
    episodes: Annotated[int, Option(min=1, max=1_000_000, metavar="N")] = 1_000,
    top: Annotated[int, Option(min=1, metavar="N", help="How many confusions to list.")] = 10,
    seed: Seed = 0,
    as_extractor: AsExtractor = False,
    data: options.DataFolder = None,
    schema: options.Descriptions = None,
    device: Device = None,
    imports: Imports = None,
    threads: options.Threads = None,
) -> None:
    """List the pairs that the first model confuses and the second gets right.

    Example: `relshot benchmark cases music --model lpd --model clearre`
    """
    from relshot.benchmark import pages
    from relshot.benchmark.cases import case_study
    from relshot.evaluation.episodes import Shape

    if len(models or ()) != 2:
        raise InputError("Give --model twice: the one that errs, then the one that does better.")
    check_outputs(output or (), REPORTS, [name, schema], models)
    pairs = options.datasets(data, schema).load(name)
    first, second = _contenders(models, as_extractor, device, imports, threads)
    with terminal.progress_bar("Scoring") as bar:
        report = case_study((first, second), pairs, Shape(way, shot), episodes, seed, top, bar)
    deliver(report, pages.cases_page, output, pages.leak_notes(name, report["models"]))


def tsne(
    name: OneSet,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A .png, .svg or .pdf to write.")
    ],
    models: Models = None,
    relation: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The five most alike by default. Repeatable."),
    ] = None,
    seed: Seed = 0,
    as_extractor: AsExtractor = False,
    data: options.DataFolder = None,
    schema: options.Descriptions = None,
    device: Device = None,
    imports: Imports = None,
    threads: options.Threads = None,
) -> None:
    """Draw each model's vectors of similar relations. Needs the train extra.

    Example: `relshot benchmark tsne music --model lpd --model clearre -o tsne.png`
    """
    require_extra("train", "matplotlib", "sklearn")
    from relshot.benchmark import pages
    from relshot.benchmark.tsne import draw, similar_sample

    check_outputs([output], _PICTURES, [name, schema], models)
    pairs = similar_sample(options.datasets(data, schema).load(name), relation or (), seed)
    found = _contenders(models, as_extractor, device, imports, threads)
    with replacing(output) as stream:
        report = draw(found, pairs, seed, stream, output.suffix[1:].lower())
    deliver(report, pages.tsne_page, None, pages.leak_notes(name, report["models"]))


def _contenders(
    models: list[str] | None,
    as_extractor: bool,
    device: str | None,
    imports: list[str] | None,
    threads: int | None,
) -> list["Contender"]:
    from relshot.benchmark.contenders import contenders
    from relshot.parallel import thread_count

    sys.path += [str(Path.cwd())] * bool(imports)
    for module in imports or ():
        try:
            importlib.import_module(module)
        except (ImportError, ValueError, TypeError) as error:
            raise InputError(f"--import {quoted(module)}: {error}. Check the name.") from error
    return contenders(models or ["base"], as_extractor, device, thread_count(threads))
