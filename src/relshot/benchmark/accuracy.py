"""Every model's accuracy on every set and shape, over episodes that all of them share."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import stats

from relshot.arrays import Floats
from relshot.benchmark.contenders import Contender
from relshot.errors import InputError, Problems
from relshot.evaluation.episodes import Sampler, Shape
from relshot.evaluation.pairsets import PairSet
from relshot.evaluation.scorers import Scorer
from relshot.evaluation.trials import answer
from relshot.parallel import Progress

EPISODES = 10_000
_FITTING_EPISODES = 1_000

Record = dict[str, Any]


@dataclass(frozen=True)
class Protocol:
    shapes: Sequence[Shape]
    episodes: int | None
    """In each run. None: as many as the method allows."""
    runs: int
    seed: int
    mean: bool = False
    """Whether to add the mean of the models as one more."""
    corpus: bool = False
    """Whether half of a set's sentences are the extractor's corpus, and only the others scored."""
    effort: float = 1
    """The share that is run of what a costly method allows."""

    def count(self, scorer: Scorer, shape: Shape) -> int:
        if self.episodes or not scorer.affordable:
            return self.episodes or EPISODES
        supports = self.effort * scorer.affordable
        count = math.ceil(supports / (shape.n_way * shape.n_shot * self.runs))
        return min(max(count, 2), EPISODES)


def shape_with_none(n_way: int, n_shot: int, n_query: int, rate: int) -> Shape:
    """About `rate` per cent of its queries are of none of its relations."""
    outside = round(n_way * n_query * rate / (100 - rate))
    return Shape(n_way, n_shot, n_query, max(outside, 1) if rate else 0)


def measure(
    contenders: Sequence[Contender],
    sets: Sequence[PairSet],
    validation: Callable[[PairSet], PairSet],
    protocol: Protocol,
    progress: Progress,
) -> Record:
    """The report. `validation` gives the set on which a set's none threshold is fitted."""
    skipped, grid = Problems(), []
    for pairs in sets:
        samplers, models = [], contenders
        if protocol.corpus:
            half = pairs.sentences % 2 == 0
            models = [contender.with_corpus(pairs.only(half)) for contender in contenders]
            pairs = pairs.only(~half)
        for shape in protocol.shapes:
            with skipped.gather():
                samplers.append(Sampler(pairs, shape))
        grid.append((pairs, samplers, models))
    if not (
        total := sum(len(samplers) for _, samplers, _ in grid) * len(contenders) * protocol.runs
    ):
        skipped.raise_any()
    steps = iter(range(1, total + 1))

    results: list[Record] = []
    for pairs, samplers, models in grid:
        scored = [
            list(
                _cells(
                    c, pairs, samplers, validation, protocol, lambda: progress(next(steps), total)
                )
            )
            for c in models
        ]
        for sampler, cells in zip(samplers, zip(*scored, strict=True), strict=True):
            where = {"set": pairs.name, "relations": len(sampler.usable), **asdict(sampler.shape)}
            where["sentences"] = len(np.unique(pairs.sentences))
            results += [where | record for record in _compared(cells, protocol.mean)]
    report = {"version": 1, "seed": protocol.seed, "corpus": protocol.corpus}
    return report | {"results": results, "skipped": list(skipped)}


def _cells(
    contender: Contender,
    pairs: PairSet,
    samplers: list[Sampler],
    validation: Callable[[PairSet], PairSet],
    protocol: Protocol,
    tick: Callable[[], None],
) -> Iterator[tuple[Record, Floats]]:
    """For each shape, what is known of the model, and its accuracies `(runs, episodes)`."""
    scorer, fitting = contender.scorer(pairs), None
    for sampler in samplers:
        shape, rows = sampler.shape, []
        count = protocol.count(scorer, shape)
        threshold = scorer.threshold if shape.n_outside else -np.inf
        if threshold is None:
            held_out = validation(pairs)
            fitting = fitting or contender.scorer(held_out)
            size = min(count * protocol.runs, _FITTING_EPISODES)
            threshold = answer(fitting, _fitter(held_out, shape), size, (0,)).best_threshold()
        for run in range(protocol.runs):
            rows.append(answer(scorer, sampler, count, (protocol.seed, run)).accuracies(threshold))
            tick()
        record = {
            "model": contender.name,
            "method": contender.kind,
            "seen": contender.leaks(pairs),
            "shortened": len(scorer.shortened),
            "threshold": threshold if math.isfinite(threshold) else None,
        }
        yield record, np.array(rows)


def _fitter(held_out: PairSet, shape: Shape) -> Sampler:
    try:
        return Sampler(held_out, shape)
    except InputError as error:
        raise InputError(f"{error} It sets the threshold for none; --val names another.") from error


def _compared(cells: Sequence[tuple[Record, Floats]], mean: bool) -> Iterator[Record]:
    """Each model's figures, and its difference from the first on the episodes that both saw."""
    first, baseline = cells[0]
    for record, rows in cells:
        record = record | summary(rows)
        if rows is not baseline:
            shared = min(rows.shape[1], baseline.shape[1])
            gains = (rows[:, :shared] - baseline[:, :shared]).ravel()
            record["paired"] = {"against": first["model"], "episodes": len(gains)}
            record["paired"] |= {"difference": _rounded(gains.mean()), "interval": _normal(gains)}
        yield record
    if mean:
        shared = min(rows.shape[1] for _, rows in cells)
        leaks = sorted((count, use) for record, _ in cells for use, count in record["seen"].items())
        record = {"model": "mean", "method": "mean", "seen": {use: count for count, use in leaks}}
        record |= {"shortened": 0, "threshold": None}
        yield record | summary(np.mean([rows[:, :shared] for _, rows in cells], axis=0))


def summary(rows: Floats) -> Record:
    """95% intervals: a normal one within each run, and a t-interval across the runs."""
    means, interval = rows.mean(axis=1), _normal(rows[0])
    if len(rows) > 1:
        interval = _rounded(stats.t.ppf(0.975, len(rows) - 1) * stats.sem(means))
    return {
        "accuracy": _rounded(means.mean()),
        "interval": interval,
        "episodes": rows.shape[1],
        "runs": [{"accuracy": _rounded(row.mean()), "interval": _normal(row)} for row in rows],
    }


def _normal(values: Floats) -> float:
    return _rounded(1.96 * values.std(ddof=1) / math.sqrt(len(values)))


def _rounded(value: Any) -> float:
    return round(float(value), 3)
