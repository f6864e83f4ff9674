"""Fill a table with our figures, and set them beside the published ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from relshot.benchmark.accuracy import Record
from relshot.benchmark.llm import comparison
from relshot.benchmark.llm.models import LanguageModel
from relshot.benchmark.papers import layouts
from relshot.benchmark.papers.layouts import Column, Row, Table
from relshot.benchmark.papers.workshop import Workshop
from relshot.evaluation.episodes import Shape
from relshot.parallel import Progress
from relshot.training.recipe import Recipe
from relshot.training.recipe_files import load_recipe


@dataclass(frozen=True)
class Request:
    table: Table
    budget: str
    overrides: Sequence[str] = ()
    seeds: int = 1
    """Of the paper's own method. The other rows have one."""
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    questions: int = 300
    """For a language model."""

    def recipes(self, name: str, row: Row) -> Iterator[Recipe]:
        settings = [*row.set, *(row.paper if self.budget == "paper" else ()), *self.overrides]
        first = load_recipe(row.method or name, self.budget, row.without, settings)
        for step in range(self.seeds if row.full else 1):
            yield first.model_copy(update={"seed": first.seed + step})


def reproduce(
    request: Request, workshop: Workshop, model: LanguageModel | None, progress: Progress
) -> Record:
    table = request.table
    columns = layouts.chosen(table.columns, request.columns, "column")
    rows = layouts.chosen(table.rows, request.rows, "row")
    # All of them now, so that a wrong setting is refused before any training.
    recipes = {n: [] if row.prompt else [*request.recipes(n, row)] for n, row in rows.items()}
    results = []
    for name, row in rows.items():
        runs = [_cells(recipe, columns, workshop) for recipe in recipes[name]]
        if row.prompt and model:
            [(title, column)] = columns.items()
            shape = Shape(*column.shapes[0], workshop.scoring.queries)
            asked = workshop.load(column.set), shape, row.prompt, request.questions
            runs = [{title: [comparison.measure(model, *asked, workshop.threads, progress)]}]
        published = dict(zip(table.columns, row.published, strict=False))
        cells = {
            title: {"published": published.get(title)} | _summed([run[title] for run in runs])
            for title in columns
        }
        results.append({"row": name, "cells": cells})
    about = {"version": 1, "title": table.title, "note": table.note, "budget": request.budget}
    return about | {"columns": list(columns), "rows": results}


def _cells(
    recipe: Recipe, columns: dict[str, Column], workshop: Workshop
) -> dict[str, list[Record]]:
    together: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for column in columns.values():
        for train in column.train:
            together.setdefault((train, column.set), []).extend(column.shapes)
    for (train, target), shapes in together.items():  # so that a set is encoded once a model
        workshop.scores(recipe, train, target, shapes)
    return {
        title: [r for train in c.train for r in workshop.scores(recipe, train, c.set, c.shapes)]
        for title, c in columns.items()
    }


def _summed(seeds: list[list[Record]]) -> dict[str, Any]:
    """The first seed's figure, as every row has that seed, and then each seed's."""
    if not seeds:
        return {}
    means = [round(mean(record["accuracy"] for record in own), 3) for own in seeds]
    by_shape: dict[tuple[int, int], list[float]] = {}
    for record in seeds[0]:  # Models share their episodes, so only shapes are independent.
        by_shape.setdefault((record["n_way"], record["n_shot"]), []).append(record["interval"])
    interval = math.hypot(*map(mean, by_shape.values())) / len(by_shape)
    return {"accuracy": means[0], "interval": round(interval, 3), "seeds": means, "parts": seeds[0]}
