"""Compare queries with prototypes. The metrics take NumPy arrays and PyTorch tensors alike.

Queries are `(..., queries, width)` and prototypes `(..., relations, width)`. Scores are
`(..., queries, relations)`; higher means closer.
"""

from typing import Any

import numpy as np

from relshot.arrays import Floats


def dot(queries: Any, prototypes: Any) -> Any:
    return queries @ prototypes.mT


def euclid(queries: Any, prototypes: Any) -> Any:
    """Minus the squared distance."""
    lengths = (queries**2).sum(-1)[..., :, None] + (prototypes**2).sum(-1)[..., None, :]
    return 2 * dot(queries, prototypes) - lengths


METRICS = {"dot": dot, "euclid": euclid}


def equalised(support: Floats) -> Floats:
    """Supports `(..., N, K, width)`, scaled so that each relation's mean has the average length.

    A relation whose supports disagree has a short mean, which loses dot products it should win.
    """
    lengths = np.linalg.norm(support.mean(axis=-2, keepdims=True), axis=-1, keepdims=True)
    scaled: Floats = support * (lengths.mean(axis=-3, keepdims=True) / np.maximum(lengths, 1e-12))
    return scaled
