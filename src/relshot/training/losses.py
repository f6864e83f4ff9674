"""Losses on pair vectors: episodic cross-entropy, and the contrastive losses of both papers."""

from typing import Literal

import torch
from pydantic import PositiveFloat
from torch import Tensor
from torch.nn import functional

from relshot.errors import TrainingError
from relshot.training.parts import Batch, Loss


def _cosines(first: Tensor, second: Tensor) -> Tensor:
    return functional.normalize(first) @ functional.normalize(second).T


def _distances(first: Tensor, second: Tensor) -> Tensor:
    """IDA's Eq. 10: it falls as the cosine rises."""
    return torch.sigmoid(-_cosines(first, second))


class CrossEntropy(Loss):
    stages = ("episodes",)

    def forward(self, batch: Batch) -> Tensor:
        losses = functional.cross_entropy(batch.logits, batch.query_labels, reduction="none")
        return (losses * batch.query_weights if len(batch.query_weights) else losses).mean()


class LabelContrast(Loss):
    """HCRP: a label text's vector should match its own prototype and no other."""

    stages = ("episodes",)

    def forward(self, batch: Batch) -> Tensor:
        if not len(batch.meanings):
            raise TrainingError("label_contrast needs label texts' vectors. Use the hybrid head.")
        logits = batch.meanings @ batch.prototypes.T / batch.temperature
        same = torch.eye(len(logits), device=logits.device)
        return functional.binary_cross_entropy_with_logits(logits, same)


class SupCon(Loss):
    """Supervised contrast (Khosla et al. 2020; ClearRE's Eq. 3), over anchors with a positive."""

    def __init__(self, temperature: PositiveFloat = 0.05) -> None:
        super().__init__()
        self.temperature = temperature

    def forward(self, batch: Batch) -> Tensor:
        logits = _cosines(batch.vectors, batch.vectors) / self.temperature
        itself = torch.eye(len(logits), dtype=torch.bool, device=logits.device)
        chances = logits - logits.masked_fill(itself, -torch.inf).logsumexp(dim=1, keepdim=True)
        positive = (batch.labels[:, None] == batch.labels) & ~itself
        counts = positive.sum(dim=1)
        by_anchor = -(chances * positive).sum(dim=1) / counts.clamp(min=1)
        return by_anchor.sum() / (counts > 0).sum().clamp(min=1)


class S2S(Loss):
    """IDA's Eq. 8, between supports.

    As printed it lacks a bracket and its numerator is constant: `repel` and `attract` are the two
    ways to close the bracket. `both` also puts the distance into the numerator.
    """

    stages = ("episodes",)

    def __init__(self, reading: Literal["both", "repel", "attract"] = "both") -> None:
        super().__init__()
        self.reading = reading

    def forward(self, batch: Batch) -> Tensor:
        distances = _distances(batch.vectors, batch.vectors)
        same = (batch.labels[:, None] == batch.labels).float()
        above = same * distances if self.reading == "both" else same
        below = 1 - same * distances if self.reading == "attract" else (1 - same) * distances
        return (above.exp().sum(dim=1) / below.exp().sum(dim=1)).sum() / len(batch.prototypes) ** 2


class S2V(Loss):
    """IDA's Eq. 11, between supports and prototypes. It is negative, and right without a minus."""

    stages = ("episodes",)

    def forward(self, batch: Batch) -> Tensor:
        distances = _distances(batch.vectors, batch.prototypes)
        own = functional.one_hot(batch.labels, len(batch.prototypes)).bool()
        return torch.where(own, distances, 1 - distances).log().sum() / len(batch.prototypes) ** 2
