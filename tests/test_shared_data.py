"""Floors on accuracy, scored by the evaluation data's own script."""

import json
import runpy
from statistics import mean

import pytest
from conftest import run

from benchmarks.trials import TASKS, task
from relshot import Extractor, read


@pytest.fixture(scope="module")
def scorer(shared):
    return runpy.run_path(str(shared / "score.py"))


def test_the_tasks_with_entities_given(shared, scorer):
    figures = []
    for name in TASKS:
        draws, gold = task(shared / "data", name, "dev")
        results = Extractor.fit(draws[0]).extract(gold)
        dicts = ([document.to_dict() for document in side] for side in (gold, results))
        figures.append(scorer["score"](*dicts)["f1"])
    assert mean(figures) >= 44


def test_the_plain_cases_from_text_alone(shared, scorer):
    gold = scorer["read"](shared / "cases" / "plain.jsonl")
    extractor = Extractor.fit(read(shared / "cases" / "examples.csv"))
    results = extractor.extract({"id": d["id"], "text": d["text"]} for d in gold)
    assert scorer["score"](gold, [document.to_dict() for document in results])["f1"] >= 85


def test_evaluate_agrees_with_the_script(shared, scorer, tmp_path):
    folder = shared / "data" / "tasks" / "politics"
    gold, taught = folder / "dev.jsonl", ["--examples", folder / "examples-0.jsonl"]
    run("extract", gold, *taught, "-o", tmp_path / "out.jsonl")
    expected = scorer["score"](scorer["read"](gold), scorer["read"](tmp_path / "out.jsonl"))
    report = json.loads(run("evaluate", gold, *taught).stdout)["gold_entities"]
    assert {name: report[name] for name in expected} == expected
    assert expected["f1"] > 0
