"""The graph network of Garcia and Bruna (2017): a graph of the supports and one query."""

from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from relshot.errors import InputError
from relshot.evaluation.scorers import COSTLY
from relshot.training.parts import Head, Setup

_EDGE_WIDTHS = (192, 192, 96, 96)
_FIRST_GAIN, _FIRST_VOTE = 0.1, 5


class _GraphNorm(nn.InstanceNorm1d):
    """Batch norm over one graph. Running statistics of the source misjudge another field's gaps."""

    def __init__(self, width: int) -> None:
        super().__init__(width, affine=True)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.mT).mT


class _Layer(nn.Module):
    def __init__(self, width: int, out: int) -> None:
        super().__init__()
        blocks = [
            nn.Sequential(nn.Linear(*sizes, bias=False), _GraphNorm(sizes[1]), nn.LeakyReLU())
            for sizes in pairwise((width, *_EDGE_WIDTHS))
        ]
        self.edges = nn.Sequential(*blocks, nn.Linear(_EDGE_WIDTHS[-1], 1, bias=False))
        self.mix = nn.Linear(2 * width, out)

    def forward(self, nodes: Tensor) -> Tensor:
        """`nodes` is `(graphs, nodes, width)`."""
        graphs, size, _ = nodes.shape
        first, second = torch.triu_indices(size, size, 1, device=nodes.device)
        gaps = (nodes[:, first] - nodes[:, second]).abs()
        scores = nodes.new_full((graphs, size, size), -torch.inf)
        scores[:, first, second] = scores[:, second, first] = self.edges(gaps)[..., 0]
        mixed: Tensor = self.mix(torch.cat([nodes, scores.softmax(dim=2) @ nodes], dim=2))
        return mixed


class GNN(Head):
    """It has `ways` label slots. A smaller episode takes random ones in training."""

    tempered = False
    affordable = COSTLY

    def __init__(
        self,
        setup: Setup,
        ways: Annotated[int, Field(ge=2)] = 10,
        features: PositiveInt = 48,
        start_as_vote: bool = True,
    ) -> None:
        super().__init__()
        self.ways, width = ways, setup.width + ways
        self.layers = nn.ModuleList(_Layer(width + n * features, features) for n in range(2))
        self.norms = nn.ModuleList(_GraphNorm(features) for _ in range(2))
        self.last = _Layer(width + 2 * features, ways)
        if start_as_vote:
            self._start_as_vote()

    @torch.no_grad()
    def _start_as_vote(self) -> None:
        """Near nodes get strong edges, and the query takes its neighbours' labels."""
        for layer in (module for module in self.modules() if isinstance(module, _Layer)):
            first, *others = (m for m in layer.edges.modules() if isinstance(m, nn.Linear))
            first.weight.abs_().neg_()
            for linear in others:
                linear.weight.abs_()
        for name, parameter in self.norms.named_parameters():
            parameter.fill_(_FIRST_GAIN * name.endswith("weight"))
        self.last.mix.bias.zero_()
        neighbours = self.last.mix.weight.zero_().chunk(2, dim=1)[1]
        neighbours[:, : self.ways] = _FIRST_VOTE * torch.eye(self.ways)

    def forward(self, support: Tensor, queries: Tensor, keys: list[str]) -> tuple[Tensor, Tensor]:
        n_way, n_shot, _ = support.shape
        if n_way > self.ways:
            raise InputError(
                f"This gnn tells at most {self.ways} relations apart, not {n_way}. "
                f"Train it with --set head.ways={n_way}."
            )
        slots = (torch.randperm if self.training else torch.arange)(self.ways)[:n_way]
        marks = torch.eye(self.ways)[slots].repeat_interleave(n_shot, dim=0).to(support)
        known = torch.cat([marks, support.flatten(0, 1)], dim=1).expand(len(queries), -1, -1)
        nodes = torch.cat([nn.functional.pad(queries, (self.ways, 0))[:, None], known], dim=1)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            more = nn.functional.leaky_relu(norm(layer(nodes)))
            nodes = torch.cat([nodes, more], dim=2)
        return self.last(nodes)[:, 0, slots], support.mean(dim=1)

    def predict(self, support: Tensor, queries: Tensor, keys: list[str]) -> Tensor:
        return torch.cat([self(support, query[None], keys)[0] for query in queries])
