"""The head of REGRAB and IDA."""

import zlib
from typing import Literal

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor

from relshot.relations.prototypes import dot
from relshot.training.heads.prior import GraphPrior, relation_vectors
from relshot.training.parts import Head, Setup


def support_gradient(support: Tensor, prototypes: Tensor, temperature: float) -> Tensor:
    """`temperature` times the gradient of the supports' mean log-likelihood, for each chain."""
    n_way, n_shot, _ = support.shape
    vectors = support.flatten(end_dim=1)
    wanted = torch.eye(n_way, device=support.device).repeat_interleave(n_shot, dim=1)
    chances = (prototypes @ vectors.T / temperature).softmax(dim=-2)
    return (wanted - chances) @ vectors / len(vectors)


class Langevin(Head):
    """Prototypes sampled from their posterior under a graph prior (REGRAB; IDA's Eq. 2 to 6).

    With `predict="dot"`, as in IDA, the graph and the noise serve training alone.
    """

    def __init__(
        self,
        setup: Setup,
        predict: Literal["langevin", "dot"] = "langevin",
        chains: PositiveInt = 10,
        steps: NonNegativeInt = 5,
        step_size: PositiveFloat = 0.1,
        step_decay: PositiveFloat = 0.01,
        temperature: PositiveFloat = 10,
        prior_weight: NonNegativeFloat = 0.1,
        mean_weight: NonNegativeFloat = 0,
        neighbours: PositiveInt = 10,
        transe: bool = True,
    ) -> None:
        super().__init__()
        self.metric = "dot" if predict == "dot" else None
        self.chains, self.temperature = chains, temperature
        self.sizes = [step_size * step_decay**step for step in range(steps)]
        self.prior_weight, self.mean_weight = prior_weight, mean_weight
        keys, vectors, kind = relation_vectors(
            setup.labels, setup.relation_vectors if transe else None
        )
        self.prior = GraphPrior(keys, vectors, neighbours, setup.width)
        self.note = f"The relation graph has {len(keys)} nodes, from {kind}."

    def forward(self, support: Tensor, queries: Tensor, keys: list[str]) -> tuple[Tensor, Tensor]:
        prototypes = self.sample(support, keys, None).mean(dim=0)
        return dot(queries, prototypes), prototypes  # the same as the chains' mean logits

    def predict(self, support: Tensor, queries: Tensor, keys: list[str]) -> Tensor:
        noise = torch.Generator(support.device).manual_seed(zlib.crc32(repr(keys).encode()))
        logits: Tensor = dot(queries, self.sample(support, keys, noise))
        return logits.softmax(dim=-1).mean(dim=0)

    def sample(self, support: Tensor, keys: list[str], noise: torch.Generator | None) -> Tensor:
        """`(chains, N, width)`. Gradients reach the prior, and not the supports."""
        support, prior = support.detach(), self.prior(keys)
        start = support.mean(dim=1) - self.mean_weight * support.mean(dim=(0, 1))
        chains: Tensor = (start + self.prior_weight * prior).expand(self.chains, -1, -1)
        for size in self.sizes:
            drift = support_gradient(support, chains.detach(), self.temperature)
            drift = drift + self.prior_weight * (prior - chains)
            jolt = torch.randn(chains.shape, generator=noise, device=chains.device)
            chains = chains + size / 2 * drift + size**0.5 * jolt
        return chains
