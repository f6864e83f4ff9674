"""Array types and the few operations that entities and relations share."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]


def lengths(rows: Floats) -> Floats:
    """Each row's length, as a column that is safe to divide by."""
    column: Floats = np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-6)[:, None]
    return column


def unit(rows: Floats) -> Floats:
    """Each row scaled to length 1."""
    return rows / lengths(rows)


def span_weights(length: int, spans: Ints) -> Floats:
    """For each `(start, end)` a row that averages those positions; zeros for an empty span."""
    positions = np.arange(length)
    weights = ((spans[:, :1] <= positions) & (positions < spans[:, 1:])).astype(np.float32)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    return weights


def span_means(rows: Floats, spans: Ints) -> Floats:
    return span_weights(len(rows), spans) @ rows


def one_hot(indexes: Ints, width: int) -> Floats:
    """A row for each index; a negative index gives a row of zeros."""
    rows: Floats = (indexes[:, None] == np.arange(width)).astype(np.float32)
    return rows


def softplus(values: Floats) -> Floats:
    smooth: Floats = np.logaddexp(np.float32(0), values)
    return smooth


def sigmoid(values: Floats) -> Floats:
    chances: Floats = np.exp(-softplus(-values))
    return chances
