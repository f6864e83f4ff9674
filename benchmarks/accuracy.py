"""python -m benchmarks.accuracy SHARED: the reported figures, with default settings."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

import typer

from benchmarks.trials import TASKS, Trial, as_table, encoding_once, row, task
from relshot import Document, Extractor, read
from relshot.metrics import compare, facts


def calibration_error(gold: list[Document], results: list[Document]) -> float:
    """How far the mean score lies from the share that is right, over ten bins of the results."""
    gaps = [0.0] * 10
    for wanted, found in zip(map(facts, gold), map(facts, results), strict=True):
        for fact, relation in found.items():
            gaps[min(int(10 * relation.score), 9)] += relation.score - (fact in wanted)
    return sum(map(abs, gaps)) / max(sum(len(result.relations) for result in results), 1)


def _figures(data: Path, name: str, model: str, split: str) -> Iterator[tuple[str, float]]:
    draws, gold = task(data, name, split)
    for examples in draws:
        complete = Trial("Entities given", examples, gold)
        table = Trial("Entities given, positives only", as_table(examples), gold)
        extractor = complete.fit(model)
        runs = [(extractor, complete), (table.fit(model), table)]
        if name != "semeval":  # it marks only two of a sentence's nouns
            runs.append((extractor, replace(complete, group="Text alone", given=False)))
        for fitted, trial in runs:
            results = list(fitted.extract(trial.inputs))
            yield trial.group, compare(gold, results)["f1"]
            if trial is not table:
                yield f"{trial.group}, calibration error", 100 * calibration_error(gold, results)


def _tasks(data: Path, model: str, split: str) -> None:
    rows: dict[str, dict[str, list[float]]] = {}
    for name in TASKS:
        with encoding_once():
            for title, figure in _figures(data, name, model, split):
                rows.setdefault(title, {}).setdefault(name, []).append(figure)
    row("Per cent", *TASKS, "mean")
    for title, figures in rows.items():
        means = {name: mean(draws) for name, draws in figures.items()}
        row(title, *(means.get(name, "") for name in TASKS), mean(means.values()))


def _cases(folder: Path, model: str) -> None:
    extractor = Extractor.fit(read(folder / "examples.csv"), model=model)
    names = ("plain", "direction", "offsets", "crowded", "unrelated", "negated")
    row("Cases", *names)
    for title, given in (("Text alone", False), ("Entities given", True)):
        figures = []
        for name in names:
            trial = Trial(name, [], list(read(folder / f"{name}.jsonl")), given)
            if any(document.relations for document in trial.gold):
                figures.append(trial.f1(extractor))
            else:  # the share of documents that rightly get no relation
                figures.append(
                    f"{mean(not d.relations for d in extractor.extract(trial.inputs)):.0%}"
                )
        row(title, *figures)


def main(shared: Path, model: str = "base", split: str = "test") -> None:
    _cases(shared / "cases", model)
    print()
    _tasks(shared / "data", model, split)


if __name__ == "__main__":
    typer.run(main)
