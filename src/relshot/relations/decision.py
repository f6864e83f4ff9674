"""Decide, for each candidate pair, between the relations and none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relshot.arrays import Bools, Floats, Ints, lengths, sigmoid, softplus
from relshot.relations.calibration import WEIGHTS, best_threshold, clarity
from relshot.relations.pairs import Pairs
from relshot.relations.space import Placed

_RULED_OUT = -1e4
_OWN = list(WEIGHTS)[:-2]  # the last two need the window's other pairs
_MOST_OUTSHONE = 6
_CLEAR_DENIAL = -3  # log odds; weaker signs of denial are common in true statements
# Calibration was measured up to these sizes, and is not extrapolated.
_MOST_EXAMPLES, _MOST_RELATIONS = 64, 24


class Proposals(NamedTuple):
    """Relations that may hold, one a row."""

    ends: Ints
    labels: Ints
    evidence: Floats
    outdone: Bools
    """Whether the same relation suits the pair better the other way round."""

    @staticmethod
    def join(parts: Sequence["Proposals"]) -> "Proposals":
        return Proposals(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Decision:
    """What the examples taught. Every method takes pairs in the order of `both_orders`."""

    labels: list[str]
    matrix: Floats
    bias: Floats
    prototypes: Floats
    """The mean direction of each relation's examples, a column each."""
    named: Floats
    """What each relation's name and description point to, a column each."""
    contrast: Floats
    """Moves the taught relations' margins against each other, leaving the highest as high."""
    described: Bools
    """Whether a relation has only a description, and no example."""
    typed: Floats
    """How many of the examples' pairs, related or not, have each pair of types."""
    type_odds: Floats
    """For each pair of types and each relation: below 0 if no example of it has those types."""
    unlisted: float
    """The share of the examples' pairs that are unrelated because a complete one omits them."""
    plainness: float
    """The mean `firmness` of the examples' pairs; 0 without any."""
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

    @property
    def threshold(self) -> float:
        return best_threshold(clarity(self.plainness, self.counts))

    @cached_property
    def _directions(self) -> Floats:
        """Side by side, so that the vectors are read once."""
        parts = [self.matrix, self.contrast, self.prototypes, self.named]
        return np.ascontiguousarray(np.hstack(parts))

    def evidence(self, placed: Placed, allowed: Bools) -> dict[str, Floats]:
        """What speaks for each relation of each pair; every array broadcasts to that shape."""
        pairs, vectors, kinds, chances = placed
        turned = np.arange(len(pairs)) ^ 1
        plain, moves, alike, named = (
            (vectors @ self._directions).reshape(len(pairs), 4, -1).swapaxes(0, 1)
        )
        plain = plain + self.bias
        taught = ~self.described
        before, after = (
            own.max(axis=1, keepdims=True, where=taught, initial=_RULED_OUT)
            for own in (plain, plain + moves)
        )
        margins = plain + taught * (moves + (before - after))
        margins = np.where(self.symmetric, (margins + margins[turned]) / 2, margins)
        margins = np.where(allowed, margins, np.float32(_RULED_OUT))
        odds = np.exp(np.maximum(margins - margins.max(axis=1, keepdims=True), -30))
        rivals = odds @ (~self.companions).astype(np.float32)
        denied = (pairs.denied + pairs.denied[turned]) / 2
        return {
            "margin": margins,
            "rivals": np.log1p(rivals / odds),
            "reverse": softplus(margins[turned] - margins) * ~self.mutual,
            "likeness": alike / lengths(vectors),
            "named": named,
            "named only": named * self.described,
            "described": self.described.astype(np.float32),
            "types seen": np.log1p(self.typed[kinds, None]),
            "odd types": self.type_odds[kinds],
            "close, if plain": pairs.close.clip(-6, 6)[:, None] * np.float32(self.plainness),
            "plainness": np.full(1, self.plainness, dtype=np.float32),
            "stated": pairs.stated.clip(-8, 5)[:, None],
            "denied": softplus(denied - _CLEAR_DENIAL)[:, None] * self.affirmed,
            "entities": np.log(chances).sum(axis=1, keepdims=True),
            "found": (chances < 1).mean(axis=1, keepdims=True, dtype=np.float32),
            "examples": np.log(np.minimum(self.counts, _MOST_EXAMPLES)),
            "relations": np.log(np.full(1, min(len(self.labels), _MOST_RELATIONS), np.float32)),
            "unlisted": np.full(1, self.unlisted, dtype=np.float32),
            "constant": np.ones(1, dtype=np.float32),
        }

    def logits(self, evidence: dict[str, Floats], allowed: Bools) -> Floats:
        """The log odds that each relation of each pair is right, were it alone in its sentence."""
        return self._either_way(self._directed(_table(evidence), allowed))

    def propose(
        self, ends: Ints, evidence: dict[str, Floats], allowed: Bools, earlier_first: Bools
    ) -> Proposals:
        """Each pair's best relation, and any that the examples show together with that one.

        `ends` holds the pairs' heads and tails.
        """
        turned, table = np.arange(len(ends)) ^ 1, _table(evidence)
        own = self._directed(table, allowed)
        logits = self._either_way(own)
        wanted = self.companions[logits.argmax(axis=1)] & allowed
        outdone = wanted[turned] & ~self.mutual & (logits < logits[turned])
        wanted = np.where(
            self.symmetric, (wanted | wanted[turned]) & earlier_first[:, None], wanted
        )
        rows, labels = np.nonzero(wanted)
        source = np.where(own[rows, labels] < logits[rows, labels], rows ^ 1, rows)
        return Proposals(ends[rows], labels, table[:, source, labels].T, outdone[rows, labels])

    def choose(
        self, found: Proposals, strengths: Floats, threshold: float
    ) -> Iterator[tuple[int, int, int, float]]:
        """A window's accepted relations: head, tail, the label's index and the score.

        `strengths` holds the `strength` of every head with every tail.
        """
        logits = np.einsum("ij,j->i", all_evidence(found, strengths), self.evidence_weights)
        scores = sigmoid(logits).astype(np.float64).round(4)
        # A forced choice answers for every pair, so it keeps both directions.
        kept = (scores >= threshold) & ~(found.outdone & (threshold > 0))
        columns = *found.ends[kept].T, found.labels[kept], scores[kept]
        return zip(*(column.tolist() for column in columns), strict=True)

    def _directed(self, table: Floats, allowed: Bools) -> Floats:
        logits = (self.evidence_weights[: len(table), None, None] * table).sum(axis=0)
        return np.where(allowed, logits, -np.inf)

    def _either_way(self, logits: Floats) -> Floats:
        turned = logits[np.arange(len(logits)) ^ 1]
        return np.where(self.symmetric, np.maximum(logits, turned), logits)


def _table(evidence: dict[str, Floats]) -> Floats:
    """`(kinds of evidence, pairs, relations)`"""
    table = np.empty((len(_OWN), *evidence["margin"].shape), dtype=np.float32)
    for row, name in enumerate(_OWN):
        table[row] = evidence[name]
    return table


def strength(evidence: dict[str, Floats], pairs: Pairs) -> Floats:
    """How well each pair suits any of the relations, and how firmly its sentence links it."""
    suits = evidence["margin"].max(axis=1, keepdims=True)
    return np.hstack([suits, pairs.firmness[:, None]]) + evidence["entities"]


def all_evidence(found: Proposals, strengths: Floats) -> Floats:
    """A column for each of the `WEIGHTS`.

    Most entities belong with one other. So a pair is outshone if both of its entities have a
    stronger partner, by as much as the less attached of them has.
    """
    links = np.maximum(strengths, strengths.transpose(1, 0, 2))
    head, tail = found.ends.T
    best = links.max(axis=1)
    outshone = np.minimum(best[head], best[tail]) - links[head, tail]
    return np.hstack([found.evidence, outshone.clip(max=_MOST_OUTSHONE)])
