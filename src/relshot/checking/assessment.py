"""Results against the right answers: figures with intervals, confusions, a curve, and errors."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from relshot import names
from relshot.documents import NONE, Document, Relation
from relshot.metrics import facts

Report = dict[str, Any]

_FIGURES = ("precision", "recall", "f1")
_DRAWS, _ERRORS = 5000, 20
_FEWEST = 10  # results behind a point of the curve
_CUTS = [step / 50 for step in range(1, 50)]


class Trial(NamedTuple):
    gold: Document
    result: Document
    """With relations below the threshold too."""
    threshold: float

    @property
    def kept(self) -> Document:
        found = [r for r in self.result.relations if (r.score or 0) >= self.threshold]
        return replace(self.result, relations=found)


class _Outcome(NamedTuple):
    """Of a relation that is right, or was proposed, or both."""

    number: int
    relation: Relation
    gold: bool
    score: float
    kept: bool


def _ends(relation: Relation) -> tuple[int, ...]:
    return relation.head.start, relation.head.end, relation.tail.start, relation.tail.end


def _outcomes(trials: Sequence[Trial], symmetric: Collection[str]) -> list[_Outcome]:
    """A document that is not complete judges only the pairs that it lists, in either order."""
    outcomes = []
    for number, (gold, result, threshold) in enumerate(trials):
        wanted, found = facts(gold, symmetric), facts(result, symmetric)
        listed = {own for ends in map(_ends, gold.relations) for own in (ends, ends[2:] + ends[:2])}
        for fact, relation in (found | wanted).items():
            if gold.complete or _ends(relation) in listed:
                score = found[fact].score or 0 if fact in found else 0
                kept = fact in found and score >= threshold
                outcomes.append(_Outcome(number, relation, fact in wanted, score, kept))
    return outcomes


def _figures(outcomes: list[_Outcome], judges_precision: bool) -> Report:
    """In per cent, each with a 95% interval.

    Documents are drawn again with random weights, since their relations fail together. Half a
    right and half a wrong answer (Jeffreys's prior) keep a few successes from looking certain.
    """
    counts = defaultdict[int, list[int]](lambda: [0, 0, 0])
    for own in outcomes:
        if own.gold or own.kept:
            counts[own.number][0 if own.gold == own.kept else 1 if own.kept else 2] += 1
    kinds, rng = Counter(map(tuple, counts.values())), np.random.default_rng(0)
    table = np.array([*kinds], dtype=float).reshape(-1, 3)
    times = np.array([*kinds.values()], dtype=float)
    drawn = rng.gamma(times, size=(_DRAWS, len(times))) @ table + rng.gamma(0.5, size=(_DRAWS, 3))
    right, extra, missed = np.vstack([times @ table, drawn]).T
    wholes = right + extra, right + missed, right + (extra + missed) / 2
    report: Report = {
        "right": int(right[0]),
        "predicted": int(wholes[0][0]),
        "gold": int(wholes[1][0]),
    }
    for name, whole in zip(_FIGURES, wholes, strict=True):
        report[name] = None
        if whole[0] and (judges_precision or name == "recall"):
            value, *others = (100 * right / whole).tolist()
            low, high = np.percentile(others, [2.5, 97.5]).tolist()
            bounds = {"value": value, "low": min(low, value), "high": max(high, value)}
            report[name] = {key: round(own, 1) for key, own in bounds.items()}
    return report


def _confusion(outcomes: list[_Outcome], labels: dict[str, str]) -> Report:
    """Rows are what is right and columns what was found, on the same pair in the same order."""
    pairs = defaultdict[object, list[_Outcome]](list)
    for own in outcomes:
        pairs[own.number, _ends(own.relation)].append(own)
    order = {key: number for number, key in enumerate([*labels, NONE])}
    rows = [[0] * len(order) for _ in order]
    for found in pairs.values():
        keys = [(order[names.key(own.relation.label)], own) for own in found]
        missed, extra = (
            [n for n, o in keys if (o.gold, o.kept) == (g, not g)] for g in (True, False)
        )
        for number in (n for n, own in keys if own.gold and own.kept):
            rows[number][number] += 1
        for index in range(max(len(missed), len(extra))):
            rows[[*missed[index:], -1][0]][[*extra[index:], -1][0]] += 1
    return {"labels": [*labels.values(), NONE], "rows": rows}


def _curve(outcomes: list[_Outcome]) -> list[Report]:
    scores, gold = (np.array([getattr(own, key) for own in outcomes]) for key in ("score", "gold"))
    points = []
    for cut in _CUTS:
        if (kept := scores >= cut).sum() >= min(_FEWEST, gold.sum()) > 0:
            shares = {"precision": gold[kept].mean(), "recall": kept[gold].mean()}
            points.append(
                {"threshold": cut} | {n: round(100 * float(v), 1) for n, v in shares.items()}
            )
    return points


def _errors(outcomes: list[_Outcome], trials: Sequence[Trial]) -> list[Report]:
    """The surest wrong relations, then the right ones with the lowest scores."""
    wrong = sorted((o for o in outcomes if o.kept and not o.gold), key=lambda own: -own.score)
    missed = sorted((o for o in outcomes if o.gold and not o.kept), key=lambda own: own.score)
    errors = []
    for number, relation, gold, score, _ in wrong[:_ERRORS] + missed[:_ERRORS]:
        document, ends = trials[number].gold, _ends(relation)
        errors.append(
            {"kind": "missed" if gold else "wrong", "where": document.origin, "score": score}
            | {"text": document.text[max(min(ends) - 150, 0) : max(ends) + 150]}
            | {"head": relation.head.text, "label": relation.label, "tail": relation.tail.text}
        )
    return errors


def assess(trials: Sequence[Trial], symmetric: Collection[str]) -> Report:
    outcomes, notes = _outcomes(trials, symmetric), []
    incomplete = [trial.gold for trial in trials if not trial.gold.complete]
    unrelated = any(r.label == NONE for document in incomplete for r in document.relations)
    judges = unrelated or len(incomplete) < len(trials)
    if not judges:
        notes.append(
            "Related pairs alone cannot tell precision: nothing shows how often unrelated ones "
            "would pass. Add rows marked none, or documents with all their relations."
        )
    elif incomplete:
        notes.append(
            f"{len(incomplete):,} texts may not list every relation, so only their listed pairs "
            "count. Real text has many more unrelated pairs, so expect a lower precision."
        )
    by_label = defaultdict[str, list[_Outcome]](list)
    for own in sorted(outcomes, key=lambda own: (names.key(own.relation.label), not own.gold)):
        by_label[names.key(own.relation.label)].append(own)
    labels = {key: own[0].relation.label for key, own in by_label.items()}
    return {
        "version": 1,
        "all": _figures(outcomes, judges),
        "relations": {labels[key]: _figures(own, judges) for key, own in by_label.items()},
        "confusion": _confusion(outcomes, labels),
        "curve": _curve(outcomes) if judges else [],
        "errors": _errors(outcomes, trials),
        "notes": notes,
    }
