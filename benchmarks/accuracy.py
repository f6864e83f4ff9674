"""python -m benchmarks.accuracy SHARED: the reported figures, with default settings."""

from dataclasses import replace
from pathlib import Path
from statistics import mean

import typer

from benchmarks.trials import TASKS, Trial, as_table, task
from relshot import Extractor, read
from relshot.evaluation.metrics import compare


def _row(*cells: object) -> None:
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def _f1(extractor: Extractor, trial: Trial) -> float:
    return compare(trial.gold, extractor.extract(trial.inputs))["f1"]


def _tasks(data: Path, model: str, split: str) -> None:
    rows: dict[str, dict[str, list[float]]] = {}
    for name in TASKS:
        draws, gold = task(data, name, split)
        for examples in draws:
            complete = Trial("Entities given", examples, gold)
            table = Trial("Entities given, positives only", as_table(examples), gold)
            extractor = Extractor.fit(examples, model=model)
            runs = [(extractor, complete), (Extractor.fit(table.examples, model=model), table)]
            if name != "semeval":  # it marks only two of a sentence's nouns
                runs.append((extractor, replace(complete, group="Text alone", given=False)))
            for fitted, trial in runs:
                rows.setdefault(trial.group, {}).setdefault(name, []).append(_f1(fitted, trial))
    _row("F1", *TASKS, "mean")
    for title, figures in rows.items():
        means = {name: mean(draws) for name, draws in figures.items()}
        _row(title, *(means.get(name, "") for name in TASKS), mean(means.values()))


def _cases(folder: Path, model: str) -> None:
    extractor = Extractor.fit(read(folder / "examples.csv"), model=model)
    names = ("plain", "direction", "offsets", "crowded", "unrelated", "negated")
    _row("Cases", *names)
    for title, given in (("Text alone", False), ("Entities given", True)):
        figures = []
        for name in names:
            trial = Trial(name, [], list(read(folder / f"{name}.jsonl")), given)
            if any(document.relations for document in trial.gold):
                figures.append(_f1(extractor, trial))
            else:  # the share of documents that rightly get no relation
                figures.append(
                    f"{mean(not d.relations for d in extractor.extract(trial.inputs)):.0%}"
                )
        _row(title, *figures)


def main(shared: Path, model: str = "base", split: str = "test") -> None:
    _cases(shared / "cases", model)
    print()
    _tasks(shared / "data", model, split)


if __name__ == "__main__":
    typer.run(main)
