"""ClearRE's filters for similar relations, and the prompts that name them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relshot.arrays import Floats, unit
from relshot.encoding.inputs import InputSettings, Prompt


class Label(NamedTuple):
    key: str
    """As the data spells it."""
    name: str
    text: str
    """Its description, or else its name."""


def similar_relations(
    count: int, k: int, meanings: Floats | None, centres: Floats | None
) -> list[list[int]]:
    """For each relation, those among its `k` nearest by both filters, nearest in meaning first.

    `meanings` embeds the label texts and `centres` holds the relations' mean pair vectors. Either
    may be None, to switch its filter off. One relation at least is always left dissimilar.
    """
    distances = []
    if meanings is not None:
        distances.append(-unit(meanings) @ unit(meanings).T)
    if centres is not None:
        distances.append(np.array([np.linalg.norm(centres - row, axis=1) for row in centres]))
    if not distances:
        return [[] for _ in range(count)]
    stacked = np.where(np.eye(count, dtype=bool), np.inf, distances)
    nearest = np.argsort(stacked, axis=2, kind="stable")[:, :, : max(0, min(k, count - 2))].tolist()
    return [
        [other for other in first if other in last]
        for first, last in zip(nearest[0], nearest[-1], strict=True)
    ]


def support_prompt(
    relation: int,
    labels: Sequence[Label],
    similar: Sequence[int],
    settings: InputSettings,
    rng: np.random.Generator,
) -> Prompt:
    """The label text, the names of the `similar` relations, and random names of the others."""
    others = [n for n in range(len(labels)) if n != relation and n not in similar]
    named = [*similar] if settings.similar_names else []
    named += rng.permutation(others)[: settings.random_names].tolist()
    return Prompt(labels[relation].text, tuple(labels[n].name for n in named))
