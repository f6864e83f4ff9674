"""Matching the blanks (Soares et al. 2019): two sentences about the same two entities are alike."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from relshot import names
from relshot.encoding.inputs import Instance
from relshot.training.parts import Batch, Loss
from relshot.training.recipe import Pretraining
from relshot.training.stages import Draw, Source

LEAST_PAIRS = 200
"""Fewer would only be learned by heart."""


class Matching(Loss):
    """Binary cross-entropy on dot products. Pre-training then draws `Triples`."""

    stages = ("pretraining",)

    def forward(self, batch: Batch) -> Tensor:
        return functional.binary_cross_entropy_with_logits(batch.logits, batch.query_labels.float())


def entity_names(instance: Instance) -> tuple[str, str]:
    text, head, tail = instance
    return names.key(text[slice(*head)]), names.key(text[slice(*tail)])


class Triples:
    """A pair, the same pair in another sentence, and one that shares exactly one entity."""

    def __init__(self, source: Source, settings: Pretraining, temperature: float) -> None:
        self._source, self._settings, self._temperature = source, settings, temperature
        self._names = [entity_names(item) for item in source.pairs.instances]
        alike: defaultdict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        self._naming: defaultdict[str, list[int]] = defaultdict(list)
        for index, both in enumerate(self._names):
            alike[both].setdefault(int(source.pairs.sentences[index]), index)
            for name in set(both):
                self._naming[name].append(index)
        repeated = ([*found.values()] for found in alike.values() if len(found) > 1)
        self.groups = [group for group in repeated if self._near_misses(group[0])]

    def _near_misses(self, index: int) -> list[int]:
        own = set(self._names[index])
        met = (other for name in sorted(own) for other in self._naming[name])
        return [n for n in met if len(own & (other := set(self._names[n]))) == 1 and other != own]

    def choose(self, rng: np.random.Generator) -> list[int]:
        """Three instances after three instances."""
        count = max(2 * self._settings.relations * self._settings.instances // 3, 1)
        chosen: list[int] = []
        for number in rng.permutation(len(self.groups))[:count]:
            chosen += rng.permutation(self.groups[number])[:2].tolist()
            chosen.append(int(rng.choice(self._near_misses(chosen[-1]))))
        return chosen

    def draw(self, rng: np.random.Generator) -> Draw:
        dropout, blanking = self._settings.label_dropout, self._settings.blanking
        inputs = [self._source.support(n, dropout, blanking, rng) for n in self.choose(rng)]
        places = np.arange(len(inputs))
        return Draw(inputs, 2 * (places // 3) + (places % 3 == 2))

    def batch(self, draw: Draw, vectors: Tensor) -> Batch:
        triples = torch.unflatten(vectors, 0, (-1, 3))
        logits = (triples[:, :1] * triples[:, 1:]).sum(dim=2) / self._temperature
        same = torch.tensor([1, 0], device=vectors.device).expand_as(logits)
        batch = Batch(vectors, torch.as_tensor(draw.labels, device=vectors.device))
        return replace(batch, logits=logits, query_labels=same)
