"""First-order MAML (Finn et al. 2017): a few gradient steps on each episode's supports."""

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.func import functional_call
from torch.nn import functional

from relshot.encoding.inputs import Input
from relshot.evaluation.scorers import COSTLY
from relshot.training.network import Network
from relshot.training.parts import Batch, EpisodeInputs, InputHead


class MAML(InputHead):
    """The steps are kept as changes beside the encoder's weights, which stay as they are."""

    tempered = False
    affordable = COSTLY // 2

    def __init__(
        self,
        steps: PositiveInt = 5,
        head_rate: PositiveFloat = 0.01,
        encoder_rate: NonNegativeFloat = 1e-4,
    ) -> None:
        super().__init__()
        self.steps, self.head_rate, self.encoder_rate = steps, head_rate, encoder_rate

    def read(self, network: Network, episode: EpisodeInputs) -> Batch:
        weights = {name: own for name, own in network.named_parameters() if own.requires_grad}
        changes = [torch.zeros_like(own) for own in weights.values()]
        head = torch.zeros(network.width + 1, len(episode.relations), device=episode.labels.device)

        def logits(inputs: list[Input], changed: list[Tensor]) -> tuple[Tensor, Tensor]:
            outputs = functional_call(network, dict(zip(weights, changed, strict=True)), (inputs,))
            vectors = torch.stack([output.vector for output in outputs])
            return vectors, functional.dropout(vectors, episode.dropout) @ head[:-1] + head[-1]

        def adapted() -> list[Tensor]:
            return [own + change for own, change in zip(weights.values(), changes, strict=True)]

        for _ in range(self.steps):
            with torch.enable_grad():
                head, changed = head.detach().requires_grad_(), adapted()
                support, scores = logits(episode.support, changed)
                loss = functional.cross_entropy(scores, episode.labels)
                slope, *slopes = torch.autograd.grad(loss, [head, *changed], materialize_grads=True)
            head = head.detach() - self.head_rate * slope
            changes = [c - self.encoder_rate * s for c, s in zip(changes, slopes, strict=True)]
        queries, scores = logits(episode.queries, adapted())
        return Batch(support.detach(), episode.labels, queries, logits=scores)
