"""The commands that rerun the papers' tables."""

import json

import pytest
import toy
from conftest import run

from relshot import InputError
from relshot.benchmark import pages
from relshot.benchmark.papers import layouts
from relshot.benchmark.papers.reproduce import Request, reproduce
from relshot.benchmark.papers.workshop import Workshop
from relshot.evaluation.datasets import NAMES, Datasets


class Toys(Datasets):
    def load(self, source):
        return toy.pair_set(f" {source}.", [*toy.VERBS, "asks", "begs", "calls", "draws"])

    def pool(self, target):
        return toy.pair_set(" too.")


@pytest.mark.parametrize("name", layouts.tables())
def test_every_row_is_a_recipe_with_a_figure_for_each_column(name):
    table, digests = layouts.tables()[name], []
    for column in table.columns.values():
        assert {column.set, *column.train} <= set(NAMES)
    for title, row in table.rows.items():
        assert len(row.published) == len(table.columns) * (name != "others")
        if not row.prompt:
            digests += [recipe.digest() for recipe in Request(table, "paper").recipes(title, row)]
    assert len(set(digests)) == len(digests) > 0


def test_the_ablations_first_row_is_the_mean_of_the_main_tables():
    first, second, third = (layouts.tables()[f"clearre-{n}"].rows["clearre"] for n in (1, 2, 3))
    parts = second.published[::2], second.published[1::2], first.published[4:], first.published[:4]
    assert third.published == pytest.approx([sum(own) / len(own) for own in parts], abs=0.01)


def test_a_table_continues_where_it_stopped_and_shares_its_models(tiny, tmp_path):
    settings, started = [f"encoder.checkpoint={tiny}", *toy.QUICK], []

    def table(name, stop=None, **options):
        def report(stage, step, *_):
            started.append(stage)
            if len(started) == stop:
                raise KeyboardInterrupt

        workshop = Workshop(tmp_path, Toys(), layouts.scorings()["smoke"], "cpu", 1, report)
        request = Request(layouts.tables()[name], "smoke", settings, **options)
        return reproduce(request, workshop, None, lambda *_: None)

    with pytest.raises(KeyboardInterrupt):
        table("ida-3", stop=5, rows=["Without Both", "ida"], seeds=2)
    report = table("ida-3", rows=["Without Both", "ida"], seeds=2)
    assert len(started) == 3 * 4 + 1
    cell = report["rows"][1]["cells"]["10-way 5-shot"]
    assert cell["published"] == 75.84 and len(cell["seeds"]) == 2
    page = pages.table_page(json.loads(json.dumps(report)))
    assert f"{cell['accuracy']:.1f} ± {cell['interval']:.1f} (75.8)" in page and "2 seeds" in page

    [again] = table("ida-1", rows=["ida"], columns=["10-way"])["rows"]
    assert len(started) == 13 and again["cells"]["10-way 5-shot"]["parts"] == cell["parts"]
    assert "--llm names" in pages.table_page(table("clearre-4", rows=["plain"]))
    with pytest.raises(InputError, match="There is no row 'gnn'"):
        table("ida-3", rows=["gnn"])


def test_mistakes_are_refused_before_any_work():
    assert "Use clearre-1, " in run("benchmark", "table", "ida-9").stderr
    assert "with --llm" in run("benchmark", "table", "clearre-4", "--address", "http://x").stderr
