"""python -m benchmarks.calibrate DATA: choose the weights in relshot/relations/calibration.py.

A logistic regression from the evidence for each pair's best relation to whether it is right, over
the selection trials. Each weight keeps the sign that its meaning demands.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import typer
from rich.progress import track
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.trials import Trial, selection
from relshot import Extractor
from relshot.relations.calibration import WEIGHTS, scarcity
from relshot.relations.decision import Decision

THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)

_BOUNDS = {
    **dict.fromkeys(["margin", "likeness", "stated", "entities"], (0, np.inf)),
    **dict.fromkeys(["rivals", "reverse"], (-np.inf, 0)),
    "denied": (-np.inf, -2),  # the trials hold too few denials to show how much one should weigh
}


@dataclass
class Outcome:
    group: str
    evidence: np.ndarray
    """A row for each proposed relation: its evidence, weighed for few examples and for many."""
    right: np.ndarray
    n_gold: int


class _Traced(float):
    """A score that remembers the evidence behind it."""

    evidence: list[float]


_choose = Decision.choose


def _tracing(decision, evidence, allowed, *rest):
    table = np.stack([np.broadcast_to(evidence[name], allowed.shape) for name in WEIGHTS], axis=2)
    few = scarcity(decision.counts.sum())
    table = np.stack([few * table, (1 - few) * table], axis=3)
    for row, label, score in _choose(decision, evidence, allowed, *rest):
        traced = _Traced(score)
        traced.evidence = table[row, label].flatten()
        yield row, label, traced


def _fact(relation):
    head, tail = relation.head, relation.tail
    return head.start, head.end, tail.start, tail.end, relation.label


def run(trial: Trial, extractor: Extractor, threads: int | None = None) -> Outcome:
    evidence, right, n_gold = [], [], 0
    with patch.object(Decision, "choose", _tracing):
        results = extractor.extract(trial.inputs, threshold=0, threads=threads)
        for gold, result in zip(trial.gold, results, strict=True):
            facts = set(map(_fact, gold.relations))
            n_gold += len(facts)
            evidence += [relation.score.evidence for relation in result.relations]
            right += [_fact(relation) in facts for relation in result.relations]
    rows = np.array(evidence).reshape(-1, 2 * len(WEIGHTS))
    return Outcome(trial.group, rows, np.array(right, dtype=bool), n_gold)


def choose_weights(outcomes: list[Outcome]) -> np.ndarray:
    """Every group of trials counts alike, however many relations its gold has."""
    sizes = Counter(outcome.group for outcome in outcomes)
    rows = np.concatenate([outcome.evidence for outcome in outcomes]).astype(float)
    right = np.concatenate([outcome.right for outcome in outcomes])
    share = np.concatenate([np.full(len(o.right), 1 / o.n_gold / sizes[o.group]) for o in outcomes])
    scale = np.sqrt(share @ rows**2 / share.sum()) + 1e-9
    rows /= scale

    def loss(weights):
        logits = rows @ weights
        value = share @ (np.logaddexp(0, logits) - right * logits) + 0.002 * weights @ weights
        return value, (share * (expit(logits) - right)) @ rows + 0.004 * weights

    bounds = np.repeat([_BOUNDS.get(name, (-np.inf, np.inf)) for name in WEIGHTS], 2, axis=0)
    bounds = bounds * scale[:, None]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x / scale


def f1_table(outcomes: list[Outcome], weights: np.ndarray) -> dict[str, np.ndarray]:
    """Each group's mean F1 at each of the thresholds."""
    groups: dict[str, list[np.ndarray]] = {}
    for outcome in outcomes:
        kept = expit(outcome.evidence @ weights) >= np.array(THRESHOLDS)[:, None]
        f1 = 200 * (kept & outcome.right).sum(axis=1) / (kept.sum(axis=1) + outcome.n_gold)
        groups.setdefault(outcome.group, []).append(f1)
    return {group: np.mean(found, axis=0) for group, found in groups.items()}


def main(data: Path, model: str = "base") -> None:
    trials = track(list(selection(data)), "Trials")
    outcomes = [run(trial, Extractor.fit(trial.examples, model=model)) for trial in trials]
    weights = choose_weights(outcomes)
    for name, (few, many) in zip(WEIGHTS, weights.reshape(-1, 2), strict=True):
        print(f'    "{name}": ({few:.2f}, {many:.2f}),')
    table = f1_table(outcomes, weights)
    table["mean"] = np.mean(list(table.values()), axis=0)
    print(f"{'F1 at the threshold':24}", *(f"{threshold:5}" for threshold in THRESHOLDS))
    for group, row in table.items():
        print(f"{group:24}", *(f"{f1:5.1f}" for f1 in row))


if __name__ == "__main__":
    typer.run(main)
