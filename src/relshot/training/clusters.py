"""DaFeC's last stage (Cong et al. 2020): start afresh, with the target's clusters as relations."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from relshot.evaluation.pairsets import PairSet, joined, labelled
from relshot.training.checkpoints import copied
from relshot.training.network import Network
from relshot.training.parts import Batch
from relshot.training.stages import Draw, Task


class Clusters(nn.Module):
    """A task. It is also a module, so that a checkpoint holds each target pair's cluster."""

    found: Tensor

    def __init__(
        self, count: int, source: PairSet, target: PairSet, task: Callable[[PairSet], Task]
    ) -> None:
        super().__init__()
        self._count, self._source, self._target, self._make = count, source, target, task
        self.register_buffer("found", torch.zeros(len(target), dtype=torch.long))

    def beginning(self, network: Network, trained: nn.Module, seed: int) -> Callable[[], None]:
        """What to do before the first step: cluster, then put `trained` back as it is now."""
        fresh = copied(trained.state_dict())

        def begin() -> None:
            from sklearn.cluster import KMeans

            vectors = network.embed([*map(network.formatter.build, self._target.instances)])
            means = KMeans(min(self._count, len(vectors)), random_state=seed)
            self.found.copy_(torch.from_numpy(means.fit_predict(vectors)))
            trained.load_state_dict(fresh)

        return begin

    @cached_property
    def _task(self) -> Task:
        labels = (f"target cluster {number}" for number in self.found.tolist())
        pairs = list(zip(self._target.instances, labels, strict=True))
        return self._make(joined([self._source, labelled("clusters", pairs, {})]))

    def draw(self, rng: np.random.Generator) -> Draw:
        return self._task.draw(rng)

    def batch(self, draw: Draw, vectors: Tensor) -> Batch:
        return self._task.batch(draw, vectors)
