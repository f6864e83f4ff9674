"""The pair probe: is a link stated, is it denied, and who acts on whom?"""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recipes.probes.fitting import export, optimise
from recipes.probes.grammar import ACTS, DENIED
from recipes.probes.sources import UNSURE
from relshot import Document
from relshot.encoding.encoder import Encoded
from relshot.relations.pairs import PairReader, both_orders, probe_context

SHARES = {"redocred": 0.4, "materials": 0.2, "fewrel": 0.15, "grammar": 0.25}
STEPS, BATCH, WIDTH = 5000, 256, 256


@dataclass
class Rows:
    source: str
    views: list[Tensor]
    labels: list[list[str]]
    """For each pair, its relations: `label>` from head to tail, `label<` the other way."""


def rows(source: str, document: Document, encoded: Encoded) -> Rows:
    window = encoded.window
    links: dict[tuple[int, int], list[str]] = {}
    for head, tail, label in document.links():
        links.setdefault((head, tail), []).append(label + ">")
        links.setdefault((tail, head), []).append(label + "<")
    pairs = both_orders(window.pairs(window.spans))
    given = [links.get((head, tail), []) for head, tail in window.entities[pairs].tolist()]
    labels = [[label for label in found if label[:-1] != UNSURE] for found in given]
    rng = np.random.default_rng(zlib.crc32(document.text.encode()))
    unrelated = 0.25 if source == "materials" else 1  # its sentences hold hundreds of pairs
    keep = [
        index
        for index, found in enumerate(given)
        if labels[index] or (not found and rng.random() < unrelated)
    ]
    read = PairReader(encoded, window.spans, None).read(pairs[keep])
    views = [read.head, read.tail, read.between, probe_context(read.attention, read.layout)]
    return Rows(source, [torch.tensor(view).half() for view in views], [labels[i] for i in keep])


class PairProbe(nn.Module):
    def __init__(self, width: int, context: int) -> None:
        super().__init__()
        self.head, self.tail, self.between = (nn.Linear(width, WIDTH, False) for _ in range(3))
        self.context = nn.Linear(context, WIDTH)
        self.mix = nn.Sequential(nn.GELU(), nn.Dropout(0.2), nn.Linear(WIDTH, WIDTH), nn.GELU())
        self.logits = nn.Linear(WIDTH, 3)

    def forward(
        self, entities: Tensor, pairs: Tensor, between: Tensor, context: Tensor
    ) -> tuple[Tensor, Tensor]:
        named = self.head(entities)[pairs[:, 0]] + self.tail(entities)[pairs[:, 1]]
        return self.combine(named, self.between(between), context)

    def combine(self, named: Tensor, worded: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:  # Hiding the words makes it learn grammar, which carries to new fields.
            named = named * (torch.rand(len(named), 1) > 0.5)
            worded = worded * (torch.rand(len(worded), 1) > 0.2)
        hidden = self.mix(named + worded + self.context(context))
        return hidden, self.logits(hidden)


def train(parts: list[Rows], path: Path) -> None:
    torch.manual_seed(0)
    views = [torch.cat(view) for view in zip(*(part.views for part in parts), strict=True)]
    labels = [found for part in parts for found in part.labels]
    sources = np.array([part.source for part in parts for _ in part.labels])
    classes = {name: i for i, name in enumerate(sorted({n for found in labels for n in found}))}
    targets = torch.zeros(len(labels), len(classes))
    for row, found in enumerate(labels):
        targets[row, [classes[name] for name in found]] = 1
    stated = targets.amax(1)
    targets /= targets.sum(1, keepdim=True).clamp(min=1)
    denied = targets[:, classes[DENIED + ">"]] + targets[:, classes[DENIED + "<"]]
    agent = targets[:, classes[ACTS + ">"]] + targets[:, classes[DENIED + ">"]]
    patient = targets[:, classes[ACTS + "<"]] + targets[:, classes[DENIED + "<"]]
    answers = torch.stack([stated, denied, agent], 1)
    weights = torch.stack([torch.ones_like(stated), 2 * stated, 2 * (agent + patient)], 1)

    probe = PairProbe(views[0].shape[1], views[3].shape[1])
    naming = nn.Linear(WIDTH, len(classes))  # shapes the hidden layer, and is then thrown away

    def loss(batch: Tensor) -> Tensor:
        head, tail, between, context = (functional.dropout(v[batch].float(), 0.1) for v in views)
        named = probe.head(head) + probe.tail(tail)
        hidden, logits = probe.combine(named, probe.between(between), context)
        general = functional.binary_cross_entropy_with_logits(
            logits, answers[batch], weights[batch], reduction="sum"
        )
        return general / len(batch) + functional.cross_entropy(naming(hidden), targets[batch])

    chances = sum(share * (sources == s) / (sources == s).sum() for s, share in SHARES.items())
    batches = torch.multinomial(torch.tensor(chances), STEPS * BATCH, True).split(BATCH)
    optimise(nn.ModuleList([probe, naming]), batches, loss, 2e-3)
    entities, _, between, context = (view[:4].float() for view in views)
    pairs = torch.tensor([[0, 1], [1, 0], [2, 3], [3, 0]])
    inputs = {"entities": entities, "pairs": pairs, "between": between, "context": context}
    export(probe, inputs, path)
