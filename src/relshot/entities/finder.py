"""Find entities like those of the examples, from the encoder pass that also serves the pairs."""

from dataclasses import dataclass

import numpy as np

from relshot.arrays import Bools, Floats, Ints, sigmoid
from relshot.encoding.encoder import Encoded
from relshot.encoding.runtime import Session
from relshot.entities.spans import Spans, candidates, disjoint, overlapping

PRIOR_WEIGHT = 0.4
"""How far the probe's opinion counts before any example does."""

_MIN_CHANCE = 0.15


@dataclass(frozen=True, slots=True)
class Mentions:
    """Entities of one window."""

    spans: Ints
    """In tokens."""
    types: Ints
    """Indexes into the finder's types."""
    chances: Floats


@dataclass(frozen=True)
class Finder:
    """A linear classifier of spans into the examples' entity types and "not an entity"."""

    types: list[str | None]
    max_words: int
    floor: float
    """Spans whose prior lies below this are not considered."""
    centre: Floats
    matrix: Floats
    bias: Floats

    def find(self, encoded: Encoded, probe: Session | None, taken: Ints, wanted: Bools) -> Mentions:
        """Mentions of the `wanted` types that overlap neither each other nor the `taken` spans."""
        read = Spans.read(encoded, candidates(encoded.window, self.max_words), probe)
        chosen = np.flatnonzero((read.prior > self.floor) & (overlapping(read.spans, taken) == 0))
        margins = self._margins(read, chosen)
        types = margins.argmax(axis=1)
        chances = sigmoid(np.logaddexp.reduce(margins, axis=1))
        likely = np.flatnonzero((chances >= _MIN_CHANCE) & wanted[types])
        kept = likely[disjoint(read.spans[chosen[likely]], chances[likely])]
        return Mentions(read.spans[chosen[kept]], types[kept], chances[kept])

    def guess_types(self, encoded: Encoded, probe: Session | None, spans: Ints) -> Ints:
        """The likeliest type of each span, given that it is an entity."""
        margins = self._margins(Spans.read(encoded, spans, probe), np.arange(len(spans)))
        types: Ints = margins.argmax(axis=1)
        return types

    def _margins(self, read: Spans, chosen: Ints) -> Floats:
        if not len(chosen):
            return np.zeros((0, len(self.types)), dtype=np.float32)
        learned = read.vectors(chosen, self.centre) @ self.matrix + self.bias
        margins: Floats = learned + PRIOR_WEIGHT * read.prior[chosen, None]
        return margins
