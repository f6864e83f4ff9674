"""Heads without weights. Their models can extract."""

from torch import Tensor

from relshot.encoding.manifest import Metric
from relshot.relations.prototypes import METRICS
from relshot.training.parts import Head


class Dot(Head):
    metric: Metric | None = "dot"

    def forward(self, support: Tensor, queries: Tensor, keys: list[str]) -> tuple[Tensor, Tensor]:
        assert self.metric
        return METRICS[self.metric](queries, support), support.mean(dim=1)


class Euclid(Dot):
    metric = "euclid"


class Max(Dot):
    metric = "max"
