"""python -m benchmarks.calibrate DATA: choose the weights in relshot/relations/calibration.py.

A logistic regression from the evidence for each pair's best relation to whether it is right, over
the selection trials. Each weight keeps the sign that its meaning demands.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from unittest.mock import patch

import numpy as np
import typer
from rich.progress import track
from scipy.optimize import minimize
from scipy.special import expit, logit

from benchmarks.trials import Trial, encoding_once, row, selection
from relshot import Extractor
from relshot.metrics import facts
from relshot.relations.calibration import (
    THRESHOLD_RANGE,
    WEIGHTS,
    best_threshold,
    clarity,
    scarcity,
)
from relshot.relations.decision import Decision, all_evidence

THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5)

_TYPICAL = ("complete", "table", "pooled", "complete; text")  # real text, with all its relations
_SHOWN = ("complete", "complete; text", "one each", "wiki one", "own", "own one each")
_PARTS = {
    "nothing": [],
    "the sentence's other pairs": ["outshone", "outlinked"],
    "the entities' types": ["types seen", "odd types"],
    "the odds of a link": ["stated", "close, if plain", "outlinked"],
    "the examples' plainness": ["plainness", "close, if plain"],
    "the odds of a denial": ["denied"],
    "the likeness to the prototype": ["likeness"],
}

_BOUNDS = {
    **dict.fromkeys(["margin", "likeness", "named", "entities"], (0, np.inf)),
    **dict.fromkeys(["stated", "odd types"], (0, np.inf)),
    **dict.fromkeys(["rivals", "reverse", "outshone", "outlinked"], (-np.inf, 0)),
    "denied": (-np.inf, -2),  # the trials hold too few denials to show how much one should weigh
}


@dataclass
class Outcome:
    group: str
    evidence: np.ndarray
    """A row for each proposed relation: its evidence, weighed for few examples and for many."""
    right: np.ndarray
    n_gold: int
    clarity: float


class _Traced(float):
    """A score that remembers the evidence behind it."""

    evidence: list[float]


def _tracing(decision, found, strengths, _):
    """In place of `Decision.choose`: all that any threshold above 0 could keep."""
    few, table = scarcity(decision.counts.sum()), all_evidence(found, strengths)
    table = np.stack([few * table, (1 - few) * table], axis=2).reshape(len(table), -1)
    for number in np.flatnonzero(~found.outdone):
        traced = _Traced(1)
        traced.evidence = table[number]
        yield *found.ends[number].tolist(), found.labels[number], traced


def run(trial: Trial, extractor: Extractor) -> Outcome:
    evidence, right, n_gold = [], [], 0
    with patch.object(Decision, "choose", _tracing):
        for gold, result in zip(trial.gold, extractor.extract(trial.inputs), strict=True):
            wanted, found = facts(gold), facts(result)
            n_gold += len(wanted)
            evidence += [relation.score.evidence for relation in found.values()]
            right += [fact in wanted for fact in found]
    rows = np.array(evidence).reshape(-1, 2 * len(WEIGHTS))
    decision = extractor._fitted.decision
    clearness = clarity(decision.plainness, decision.counts)
    return Outcome(trial.group, rows, np.array(right, dtype=bool), n_gold, clearness)


def _shares(outcomes: list[Outcome]) -> np.ndarray:
    """Every group counts alike, and a typical one double."""
    sizes = Counter(outcome.group for outcome in outcomes)
    return np.array([(1 + (o.group in _TYPICAL)) / sizes[o.group] for o in outcomes])


def choose_weights(outcomes: list[Outcome]) -> np.ndarray:
    rows = np.concatenate([outcome.evidence for outcome in outcomes]).astype(float)
    right = np.concatenate([outcome.right for outcome in outcomes])
    shares = _shares(outcomes) / [outcome.n_gold for outcome in outcomes]
    share = np.repeat(shares, [len(outcome.right) for outcome in outcomes])
    scale = np.sqrt(share @ rows**2 / share.sum()) + 1e-9
    rows /= scale

    def loss(weights):
        logits = rows @ weights
        value = share @ (np.logaddexp(0, logits) - right * logits) + 0.002 * weights @ weights
        return value, (share * (expit(logits) - right)) @ rows + 0.004 * weights

    bounds = np.repeat([_BOUNDS.get(name, (-np.inf, np.inf)) for name in WEIGHTS], 2, axis=0)
    bounds[2 * list(WEIGHTS).index("likeness") + 1] = 0  # with many examples it lowers F1
    bounds = bounds * scale[:, None]
    return minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x / scale


def _f1(outcome: Outcome, kept: np.ndarray) -> np.ndarray:
    return 200 * (kept @ outcome.right) / (kept.sum(axis=-1) + outcome.n_gold)


def choose_threshold(outcomes: list[Outcome], weights: np.ndarray) -> tuple[float, float]:
    """The line with the best mean F1. A soft cut smooths each trial's curve."""
    grid = np.linspace(*logit(THRESHOLD_RANGE), 30)
    curves = [_f1(o, expit(6 * (o.evidence @ weights - grid[:, None]))) for o in outcomes]

    def loss(line):
        cuts = (line[0] + line[1] * outcome.clarity for outcome in outcomes)
        return -_shares(outcomes) @ [*map(np.interp, cuts, repeat(grid), curves)]

    return tuple(minimize(loss, [-1, 0], method="Powell").x.round(2).tolist())


def f1_table(
    outcomes: list[Outcome], weights: np.ndarray, line: tuple[float, float]
) -> dict[str, np.ndarray]:
    """Each group's mean F1 at the default threshold, then at each of the fixed ones."""
    groups: dict[str, list[np.ndarray]] = {}
    for outcome in outcomes:
        cuts = np.array([best_threshold(outcome.clarity, line), *THRESHOLDS])
        kept = expit(outcome.evidence @ weights) >= cuts[:, None]
        groups.setdefault(outcome.group, []).append(_f1(outcome, kept.astype(float)))
    return {group: np.mean(found, axis=0) for group, found in groups.items()}


def without(outcomes: list[Outcome], *names: str) -> list[Outcome]:
    kept = np.repeat([name not in names for name in WEIGHTS], 2)
    return [replace(outcome, evidence=outcome.evidence * kept) for outcome in outcomes]


def ablation(outcomes: list[Outcome]) -> None:
    """F1 at the default threshold, with the other weights chosen anew each time."""
    row("Without", *_SHOWN)
    for part, names in _PARTS.items():
        rest = without(outcomes, *names)
        weights = choose_weights(rest)
        table = f1_table(rest, weights, choose_threshold(rest, weights))
        row(part, *(table[group][0] for group in _SHOWN))


def main(data: Path, model: str = "base") -> None:
    trials = track(list(selection(data)), "Trials")
    with encoding_once():
        outcomes = [run(trial, trial.fit(model)) for trial in trials]
    weights = choose_weights(outcomes)
    for name, (few, many) in zip(WEIGHTS, weights.reshape(-1, 2), strict=True):
        print(f'    "{name}": ({few:.2f}, {many:.2f}),')
    print("THRESHOLD =", line := choose_threshold(outcomes, weights))
    table = f1_table(outcomes, weights, line)
    table["mean"] = np.mean(list(table.values()), axis=0)
    print(f"{'F1 at the threshold':26}", "  own", *(f"{threshold:5}" for threshold in THRESHOLDS))
    for group, figures in table.items():
        print(f"{group:26}", *(f"{f1:5.1f}" for f1 in figures))
    ablation(outcomes)


if __name__ == "__main__":
    typer.run(main)
