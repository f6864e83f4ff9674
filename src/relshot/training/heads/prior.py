"""REGRAB's prior: a graph of relations, and one graph convolution over it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from relshot.arrays import Floats, unit
from relshot.encoding.meanings import meanings
from relshot.errors import InputError
from relshot.files import DAMAGED_ZIP
from relshot.relations.similar import Label


def adjacency(vectors: Floats, neighbours: int) -> Floats:
    """Each node linked both ways to its nearest by cosine, itself included. Rows sum to 1."""
    nearest = np.argsort(-unit(vectors) @ unit(vectors).T, axis=1, kind="stable")[:, :neighbours]
    links = np.eye(len(vectors), dtype=np.float32)
    np.put_along_axis(links, nearest, 1, axis=1)
    links = np.maximum(links, links.T)
    shares: Floats = links / links.sum(axis=1, keepdims=True)
    return shares


def relation_vectors(labels: Sequence[Label], transe: Path | None) -> tuple[list[str], Floats, str]:
    """The graph's nodes, their vectors, and what those are: TransE's if they cover the labels."""
    if transe:
        try:
            with np.load(transe) as archive:
                keys, vectors = archive["relations"].tolist(), archive["vectors"].astype(np.float32)
        except DAMAGED_ZIP as error:
            raise InputError(f"{transe} is damaged. Restore it from its source.") from error
        if {label.key for label in labels} <= set(keys):
            return keys, vectors, "TransE vectors"
    texts = [label.text for label in labels]
    return [label.key for label in labels], meanings(texts), "embedded label texts"


class GraphPrior(nn.Module):
    """`tanh(W (A E) + b)`. A relation outside the graph has `A E = 0`."""

    smoothed: Tensor

    def __init__(self, keys: Sequence[str], vectors: Floats, neighbours: int, width: int) -> None:
        super().__init__()
        self._rows = {key: row for row, key in enumerate(keys)}
        smoothed = np.pad(adjacency(vectors, neighbours) @ vectors, ((0, 1), (0, 0)))
        self.register_buffer("smoothed", torch.from_numpy(smoothed))
        self.linear = nn.Linear(vectors.shape[1], width)

    def forward(self, keys: Sequence[str]) -> Tensor:
        return torch.tanh(self.linear(self.smoothed[[self._rows.get(key, -1) for key in keys]]))
