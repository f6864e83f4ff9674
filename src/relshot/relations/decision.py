"""Decide, for each candidate pair, between the relations and none."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from relshot.arrays import Bools, Floats, sigmoid, softplus, unit
from relshot.relations.calibration import WEIGHTS
from relshot.relations.pairs import Pairs

_RULED_OUT = -1e4
_CLEAR_DENIAL = 1.5  # log odds; weaker signs of denial are common in true statements
# Calibration was measured up to these sizes, and is not extrapolated.
_MOST_EXAMPLES, _MOST_RELATIONS = 64, 24


@dataclass(frozen=True)
class Decision:
    """What the examples taught. Every method takes pairs in the order of `both_orders`."""

    labels: list[str]
    matrix: Floats
    bias: Floats
    prototypes: Floats
    """The mean direction of each relation's examples, a column each."""
    counts: Floats
    """Each relation's examples; a rare one is counted as if it had more."""
    affirmed: Floats
    """The share of each relation's examples that are not themselves denials."""
    symmetric: Bools
    mutual: Bools
    """Whether a relation may hold in both directions at once."""
    companions: Bools
    """Whether two relations may hold of one pair at once."""
    evidence_weights: Floats

    def evidence(
        self, pairs: Pairs, vectors: Floats, allowed: Bools, chances: Floats
    ) -> dict[str, Floats]:
        """What speaks for each relation of each pair; every array broadcasts to that shape.

        `chances` holds the chance that a pair's head, and its tail, is an entity at all.
        """
        turned = np.arange(len(pairs)) ^ 1
        margins = vectors @ self.matrix + self.bias
        margins = np.where(self.symmetric, (margins + margins[turned]) / 2, margins)
        margins = np.where(allowed, margins, np.float32(_RULED_OUT))
        odds = np.exp(np.maximum(margins - margins.max(axis=1, keepdims=True), -30))
        rivals = odds @ (~self.companions).astype(np.float32)
        return {
            "margin": margins,
            "rivals": np.log1p(rivals / odds),
            "reverse": softplus(margins[turned] - margins) * ~self.mutual,
            "likeness": unit(vectors) @ self.prototypes,
            "stated": pairs.stated.clip(-8, 4)[:, None],
            "denied": softplus(pairs.denied - _CLEAR_DENIAL)[:, None] * self.affirmed,
            "entities": np.log(chances).sum(axis=1, keepdims=True),
            "found": (chances < 1).mean(axis=1, keepdims=True, dtype=np.float32),
            "examples": np.log(np.minimum(self.counts, _MOST_EXAMPLES)),
            "relations": np.log(np.full(1, min(len(self.labels), _MOST_RELATIONS), np.float32)),
            "constant": np.ones(1, dtype=np.float32),
        }

    def logits(self, evidence: dict[str, Floats], allowed: Bools) -> Floats:
        """The log odds that each relation of each pair is right."""
        logits = np.zeros(allowed.shape, dtype=np.float32)
        for name, weight in zip(WEIGHTS, self.evidence_weights, strict=True):
            logits += weight * evidence[name]
        turned = logits[np.arange(len(logits)) ^ 1]
        logits = np.where(self.symmetric, np.maximum(logits, turned), logits)
        return np.where(allowed, logits, -np.inf)

    def choose(
        self, evidence: dict[str, Floats], allowed: Bools, earlier_first: Bools, threshold: float
    ) -> Iterator[tuple[int, int, float]]:
        """Each accepted relation as its pair's row, its label's index and its score.

        A pair gets its best relation, and any that the examples show together with that one.
        """
        rows, logits = np.arange(len(allowed)), self.logits(evidence, allowed)
        scores = sigmoid(logits).astype(np.float64).round(4)
        accepted = self.companions[logits.argmax(axis=1)] & allowed & (scores >= threshold)
        turned = accepted[rows ^ 1]
        if threshold > 0:  # A forced choice answers for every pair, so it keeps both directions.
            accepted &= ~(turned & ~self.mutual & (logits < logits[rows ^ 1]))
        accepted = np.where(self.symmetric, (accepted | turned) & earlier_first[:, None], accepted)
        for row, label in np.argwhere(accepted).tolist():
            yield row, label, float(scores[row, label])
