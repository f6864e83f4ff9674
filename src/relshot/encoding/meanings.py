"""Sentence embeddings of label texts, for ClearRE's semantic filter and IDA's graph."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from relshot.arrays import Floats, unit
from relshot.encoding.encoder import Encoder
from relshot.encoding.models import resolve

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


@cache
def _embedder() -> Encoder:
    return Encoder(resolve(EMBEDDER))


def meanings(texts: Sequence[str]) -> Floats:
    """A unit vector for each text: its mean token state, as sentence-transformers pools it."""
    return unit(np.array([_embedder().mean_state(text) for text in texts]))
