"""HCRP (Han et al. 2021): prototypes from both the supports and the label texts."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from relshot.relations.prototypes import dot, equalised
from relshot.training.network import Network
from relshot.training.parts import Batch, EpisodeInputs, InputHead, Setup


def pool(states: Tensor, others: Tensor) -> Tensor:
    """The tokens of `states`, weighted by how well each matches any of `others`."""
    return (states @ others.T).amax(dim=1).tanh().softmax(dim=0) @ states


def episode_weights(classes: list[Tensor]) -> Tensor:
    """From each episode's class vectors `(N, width)`. Alike classes make a hard episode."""
    units = map(functional.normalize, classes)
    return torch.stack([(own @ own.T).square().sum().sqrt() for own in units]).softmax(dim=0)


class Hybrid(InputHead):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        assert setup.network
        self.linear = nn.Linear(setup.network.transformer.config.hidden_size, setup.width)

    def read(self, network: Network, episode: EpisodeInputs) -> Batch:
        n_way, n_support = len(episode.relations), len(episode.support)
        texts = [network.formatter.label(label.name, label.text) for label in episode.relations]
        outputs = network([*texts, *episode.support, *episode.queries])
        labels, shots = outputs[:n_way], outputs[n_way : n_way + n_support]
        shown = list(zip(shots, (labels[way] for way in episode.labels.tolist()), strict=True))
        support = torch.stack([torch.cat([s.vector, pool(s.states, r.states)]) for s, r in shown])
        local = torch.stack([pool(label.states, shot.states) for shot, label in shown])
        whole = self.linear(torch.stack([label.vector for label in labels]))
        meanings = torch.cat([whole, local.view(n_way, -1, local.shape[1]).mean(dim=1)], dim=1)
        prototypes = support.view(n_way, -1, support.shape[1]).mean(dim=1) + meanings
        if episode.equal_lengths:
            prototypes = equalised(prototypes[:, None])[:, 0]
        asked = outputs[n_way + n_support :]
        queries = torch.stack([torch.cat([q.vector, pool(q.states, q.states)]) for q in asked])
        logits = dot(queries, prototypes)
        return Batch(
            support,
            episode.labels,
            queries,
            logits=logits,
            prototypes=prototypes,
            meanings=meanings,
        )

    @torch.no_grad()
    def weigh(self, batches: list[Batch]) -> list[Batch]:
        """The task-adaptive focal loss: hard queries of hard episodes count most."""
        hardness = episode_weights([torch.cat([b.prototypes, b.meanings], dim=1) for b in batches])
        weights = []
        for batch, own in zip(batches, hardness, strict=True):
            chances = functional.normalize(batch.logits).softmax(dim=1)
            weights.append(own * (1 - chances.gather(1, batch.query_labels[:, None])[:, 0]))
        mean = torch.cat(weights).mean()
        return [replace(b, query_weights=w / mean) for b, w in zip(batches, weights, strict=True)]
