"""ClearRE's case study: the relations that one model confuses and another tells apart."""

from collections import Counter
from typing import Any

import numpy as np

from relshot.benchmark.contenders import Contender
from relshot.evaluation.episodes import Sampler, Shape
from relshot.evaluation.pairsets import PairSet
from relshot.evaluation.trials import answer
from relshot.parallel import Progress


def case_study(
    models: tuple[Contender, Contender],
    pairs: PairSet,
    shape: Shape,
    episodes: int,
    seed: int,
    top: int,
    progress: Progress,
) -> dict[str, Any]:
    """The first model's mistakes that the second mends most often, each with its usual query."""
    sampler = Sampler(pairs, shape)
    first, second = (answer(m.scorer(pairs), sampler, episodes, (seed,), progress) for m in models)
    right = [answers.best == answers.gold for answers in (first, second)]
    mended = right[1] & ~right[0]
    confusions = Counter(zip(first.gold[mended], first.best[mended], strict=True))
    cases = []
    for (gold, other), count in confusions.most_common(top):
        made = [(answers.gold == gold) & (answers.best == other) for answers in (first, second)]
        text, head, tail = pairs.instances[np.bincount(first.queries[mended & made[0]]).argmax()]
        cases.append(
            {
                "relation": pairs.labels[gold].name,
                "mistaken_for": pairs.labels[other].name,
                "mended": count,
                "mistakes": [int(found.sum()) for found in made],
                "text": text,
                "head": text[slice(*head)],
                "tail": text[slice(*tail)],
            }
        )
    return {
        "version": 1,
        "set": pairs.name,
        "shape": str(shape),
        "models": [{"model": model.name, "seen": model.leaks(pairs)} for model in models],
        "queries": mended.size,
        "mended": int(mended.sum()),
        "broken": int((right[0] & ~right[1]).sum()),
        "cases": cases,
    }
