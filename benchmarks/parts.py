"""python -m benchmarks.parts DATA: what each part of the learner gives, on the selection data.

The scores' weights stay as they are.
"""

from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import typer

from benchmarks.trials import Trial, encoding_once, row, selection
from relshot import Extractor
from relshot.metrics import facts

_GROUPS = ("own", "own one each", "wiki one", "wiki five")
_PARTS = {
    "Nothing": nullcontext(),
    "Label texts": patch("relshot.relations.learning.label_views", lambda *_: {}),
    "The likeness of untyped entities": patch("relshot.relations.contrast._ENTITIES", 0),
    "Reworded negatives": patch("relshot.relations.rows._REWORDED", 0),
}


def _forced(trial: Trial, extractor: Extractor) -> float:
    """The share of the relations that are their pair's best."""
    related = replace(trial, gold=[document for document in trial.gold if document.relations])
    results = extractor.extract(related.inputs, threshold=0)
    pairs = zip(map(facts, related.gold), map(facts, results), strict=True)
    return 100.0 * mean(fact in found for wanted, found in pairs for fact in wanted)


def main(data: Path, model: str = "base") -> None:
    trials = [trial for trial in selection(data) if trial.group in _GROUPS]
    row("Without: F1 / forced choice", *_GROUPS)
    with encoding_once():
        for part, removal in _PARTS.items():
            f1, forced = defaultdict(list), defaultdict(list)
            with removal:
                for trial in trials:
                    f1[trial.group].append(trial.f1(extractor := trial.fit(model)))
                    forced[trial.group].append(_forced(trial, extractor))
            row(part, *(f"{mean(f1[g]):.1f} / {mean(forced[g]):.1f}" for g in _GROUPS))


if __name__ == "__main__":
    typer.run(main)
