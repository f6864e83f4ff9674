"""Compare queries with prototypes. The metrics take NumPy arrays and PyTorch tensors alike.

Queries are `(..., queries, width)` and prototypes `(..., relations, width)`. Scores are
`(..., queries, relations)`; higher means closer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np


def dot(queries: Any, prototypes: Any) -> Any:
    return queries @ prototypes.mT


def euclid(queries: Any, prototypes: Any) -> Any:
    """Minus the squared distance."""
    lengths = (queries**2).sum(-1)[..., :, None] + (prototypes**2).sum(-1)[..., None, :]
    return 2 * dot(queries, prototypes) - lengths


def nearest(queries: Any, support: Any) -> Any:
    """The largest dot product with a relation's supports, after a layer norm."""
    products = dot(_normed(queries)[..., None, :, :], _normed(support))
    return (products.max(-1) if isinstance(products, np.ndarray) else products.amax(-1)).mT


def _normed(vectors: Any) -> Any:
    centred = vectors - vectors.mean(-1)[..., None]
    return centred / ((centred**2).mean(-1)[..., None] + 1e-5) ** 0.5


METRICS: dict[str, Callable[[Any, Any], Any]] = {
    "dot": lambda queries, support: dot(queries, support.mean(-2)),
    "euclid": lambda queries, support: euclid(queries, support.mean(-2)),
    "max": nearest,
}
"""From queries and supports `(..., N, K, width)`."""


def equalised(support: Any) -> Any:
    """Supports `(..., N, K, width)`, scaled so that each relation's mean has the average length.

    A relation whose supports disagree has a short mean, which loses dot products it should win.
    """
    lengths = (support.mean(-2) ** 2).sum(-1) ** 0.5
    return support * (lengths.mean(-1)[..., None] / lengths.clip(1e-12))[..., None, None]
