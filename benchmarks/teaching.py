"""python -m benchmarks.teaching DATA PICTURE: what examples, descriptions, a corpus and targets do.

Entities are given throughout. The tasks are taught by their first draw and scored on `test`.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import typer
from matplotlib.figure import Figure

from benchmarks.trials import TASKS, Trial, as_table, encoding_once, fewrel, only, row, task
from relshot import Document
from relshot.metrics import compare

SIZES = (1, 5, 20, 100)
TARGETS = (("precision", 0.5), ("precision", 0.7), ("recall", 0.3), ("recall", 0.5))

Figures = Iterator[tuple[str, float]]


def _task(data: Path, name: str, model: str) -> Figures:
    draws, gold = task(data, name, "test")
    dev = task(data, name, "dev")[1]
    pool = [document for part in (*draws, dev) for document in part]
    for size in SIZES:
        trial = Trial("", as_table(pool, size), gold)
        yield f"Tasks: F1, {size} a relation", trial.f1(trial.fit(model))
    trial = Trial("", draws[0], gold)
    extractor = trial.fit(model)
    yield "Tasks: F1 without a corpus", trial.f1(extractor)
    yield "Tasks: F1 with the dev set as the corpus", trial.f1(trial.fit(model, corpus=dev))
    for figure, target in TARGETS:
        results = extractor.extract(trial.inputs, **{f"target_{figure}": target})
        yield f"Tasks: {figure} at a target of {target}", compare(gold, results)[figure]


def _wikipedia(data: Path, model: str) -> Figures:
    """Eight relations are taught at a time; the other eight's sentences must get none."""
    pools, schema = fewrel(data, "wiki")
    for labels in (list(pools)[::2], list(pools)[1::2]):
        gold = only([document for pool in pools.values() for document in pool[200:260]], *labels)
        described = {label: schema[label] for label in labels}
        for size in (0, *SIZES):
            trial = Trial("", _first(pools, dict.fromkeys(labels, size)), gold, schema=described)
            yield f"Wikipedia: F1, {size} a relation", trial.f1(trial.fit(model))
        for few, many in ((0, 5), (1, 200)):
            sizes = {label: (few, many)[number % 2] for number, label in enumerate(labels)}
            trial = Trial("", _first(pools, sizes), gold, schema=described)
            found = compare(gold, trial.fit(model).extract(trial.inputs))["relations"]
            for size, other in ((few, many), (many, few)):
                own = (found[label]["f1"] for label in labels if sizes[label] == size)
                yield (
                    f"Wikipedia: F1 of relations with {size} beside others with {other}",
                    mean(own),
                )


def _first(pools: dict[str, list[Document]], sizes: dict[str, int]) -> list[Document]:
    return as_table([document for label, size in sizes.items() for document in pools[label][:size]])


def main(data: Path, picture: Path, model: str = "base") -> None:
    figures = defaultdict(list)
    for part in (*(_task(data, name, model) for name in TASKS), _wikipedia(data, model)):
        with encoding_once():
            for title, figure in part:
                figures[title].append(figure)
    for title, found in figures.items():
        row(title, mean(found), f"{min(found):.0f} to {max(found):.0f}")

    drawing = Figure((5.5, 3.4), layout="constrained")
    axes = drawing.add_subplot(
        xscale="log", xlabel="examples a relation", ylabel="F1", ylim=(0, 100)
    )
    for name in ("Wikipedia", "Tasks"):
        means = [mean(figures[f"{name}: F1, {size} a relation"]) for size in SIZES]
        axes.plot(SIZES, means, marker="o", label=name)
        for point in zip(SIZES, means, strict=True):
            axes.annotate(f"{point[1]:.0f}", point, (0, 7), textcoords="offset points", ha="center")
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.minorticks_off()
    axes.legend(loc="lower right", frameon=False)
    drawing.savefig(picture, dpi=110)


if __name__ == "__main__":
    typer.run(main)
