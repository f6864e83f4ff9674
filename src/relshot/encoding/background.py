"""Everyday sentences that show what "typical" and "some other relation" look like to a model.

Each line of background.txt, which is model-written, marks two entities between bars.
"""

from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from relshot.documents import Entity
from relshot.encoding.encoder import Encoded, Encoder


@lru_cache(maxsize=2)
def background(encoder: Encoder) -> list[Encoded]:
    encoded = []
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        parts = line.split("|")
        edges = list(accumulate(map(len, parts)))
        entities = [Entity(edges[0], edges[1]), Entity(edges[2], edges[3])]
        windows = encoder.splitter.windows("".join(parts), entities, "background")
        encoded.append(encoder.encode(next(windows)))
    return encoded
