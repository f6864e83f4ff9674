"""BERT-PAIR (Gao et al. 2019): each support and each query in one input."""

from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

from relshot.encoding.inputs import joined
from relshot.errors import InputError
from relshot.evaluation.scorers import COSTLY
from relshot.training.network import Network
from relshot.training.parts import Batch, EpisodeInputs, InputHead, Setup

_CHUNK = 256  # inputs a pass
_FIRST_SCALE = 20


def against_none(logits: Tensor) -> Tensor:
    """From "different" and "same" `(queries, N, 2)`: how far each relation outscores none."""
    different, same = logits.unbind(dim=2)
    return same - different.amin(dim=1, keepdim=True)


class Pair(InputHead):
    """Reads `cls`, as published. Under another readout it reads the two pairs' product."""

    tempered = False
    affordable = COSTLY // 5
    threshold = 0

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        assert setup.network
        settings = setup.network.formatter.settings
        if settings.pairs != "marked" or 2 * settings.max_tokens > setup.network.positions:
            raise InputError(
                "The pair head reads two marked sentences at once. Use inputs.pairs=marked, and "
                f"an inputs.max_tokens of {setup.network.positions // 2} at most."
            )
        self.compares, self.linear = settings.readout != ("cls",), nn.Linear(setup.width, 2)
        if self.compares:  # so that it starts as their cosine
            with torch.no_grad():
                self.linear.weight[:] = torch.tensor([[-1], [1]]) * _FIRST_SCALE / setup.width

    def read(self, network: Network, episode: EpisodeInputs) -> Batch:
        features, logits = self._logits(network, episode)
        return Batch(features, episode.labels, logits=logits[..., 1])

    def answer(self, network: Network, episode: EpisodeInputs) -> Tensor:
        return against_none(self._logits(network, episode)[1])

    def _logits(self, network: Network, episode: EpisodeInputs) -> tuple[Tensor, Tensor]:
        inputs = [joined(shot, query) for query, shot in product(episode.queries, episode.support)]
        parts = (inputs[start : start + _CHUNK] for start in range(0, len(inputs), _CHUNK))
        first, second = torch.cat([network.vectors(part) for part in parts]).chunk(2, dim=1)
        if self.compares:
            first = functional.layer_norm(first, first.shape[1:])
            first = first * functional.layer_norm(second, second.shape[1:])
        logits = self.linear(functional.dropout(first, episode.dropout))
        return first, logits.view(len(episode.queries), len(episode.relations), -1, 2).mean(dim=2)
