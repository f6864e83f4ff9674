"""Tell relations apart by the kinds of entity in their examples, where no types name those.

The regression learns that the right entities alone make no relation, so with few examples it
undervalues them when it chooses between relations.
"""

import numpy as np

from relshot.arrays import Floats, unit
from relshot.relations.corpus import best_pairs
from relshot.relations.pairs import Pairs
from relshot.relations.space import PairSpace, Placed

_WEIGHT = 3  # in the margin, with one example a relation
_ROUNDS, _NEIGHBOURS, _NEIGHBOUR_WEIGHT = 3, 10, 0.3


def contrast_between(
    space: PairSpace,
    like: Pairs,
    vectors: Floats,
    members: list[list[int]],
    corpus: Placed | None,
) -> Floats:
    """A column a relation. `members` holds each one's rows of `vectors`."""
    columns = space.columns(("head", "tail"), like)
    own = np.array([unit(vectors[rows][:, columns]).sum(axis=0) for rows in members])
    sums = own
    if corpus:  # Each relation's entities move towards those of the corpus's nearest pairs.
        others = unit(corpus.vectors[:, columns])
        for _ in range(_ROUNDS):
            nearest = best_pairs(others @ unit(sums).T, _NEIGHBOURS)
            sums = own + _NEIGHBOUR_WEIGHT * np.array([others[n].sum(axis=0) for n in nearest])
    matrix = np.zeros((len(columns), len(members)), dtype=np.float32)
    directions, size = unit(sums).T, np.mean([len(rows) for rows in members])
    matrix[columns] = (directions - directions.mean(axis=1, keepdims=True)) * _WEIGHT / size**0.5
    return matrix
