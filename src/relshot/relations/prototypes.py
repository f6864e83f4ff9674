"""Compare queries with prototypes. NumPy arrays and PyTorch tensors alike pass through here.

Queries are `(..., queries, width)` and prototypes `(..., relations, width)`. Scores are
`(..., queries, relations)`; higher means closer.
"""

from typing import Any


def dot(queries: Any, prototypes: Any) -> Any:
    return queries @ prototypes.mT


def euclid(queries: Any, prototypes: Any) -> Any:
    """Minus the squared distance."""
    lengths = (queries**2).sum(-1)[..., :, None] + (prototypes**2).sum(-1)[..., None, :]
    return 2 * dot(queries, prototypes) - lengths


METRICS = {"dot": dot, "euclid": euclid}
