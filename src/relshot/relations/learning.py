"""Teach a `Decision` from example pairs, making negatives where the user gave none."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from relshot import linear
from relshot.arrays import Floats, Ints, sigmoid, unit
from relshot.encoding.background import background
from relshot.encoding.encoder import Encoded, Encoder
from relshot.encoding.windows import Window
from relshot.examples import Example, Examples
from relshot.relations.calibration import evidence_weights
from relshot.relations.decision import Decision
from relshot.relations.pairs import PairReader, Pairs, both_orders
from relshot.relations.space import PairSpace, view_sums

_PENALTY = 0.3

# Weights of negatives. An example, its reverse and a pair marked "none" weigh 1.
_UNRELATED = 0.3  # unlisted in a complete example
_UNKNOWN = 0.5  # unlisted in an incomplete one, times the chance that nothing links the pair
_REWORDED = 0.5  # an example with an everyday sentence's words between its entities

# A relation with under a quarter of the commonest one's examples would never win, so its odds
# are raised as if it had that many.
_RARE_SHARE = 0.25

_BACKGROUND_PAIRS = 2  # the everyday sentences count as this many pairs in the centre
_UNLISTED_PAIRS = 20_000  # past this many they are sampled, each weighing for those left out
_MOST_TYPES, _MOST_TYPE_PAIRS = 128, 512  # the commonest become features


@dataclass(frozen=True, slots=True)
class PairRows:
    pairs: Pairs
    types: Ints
    classes: list[tuple[int, ...]]
    weights: Floats


@lru_cache(maxsize=2)
def _everyday_pairs(encoder: Encoder) -> Pairs:
    pair = both_orders(np.array([[0, 1]]))
    readers = (PairReader(e, e.window.spans, encoder.pair_probe) for e in background(encoder))
    return Pairs.join([reader.read(pair) for reader in readers])


def everyday_space(encoder: Encoder) -> PairSpace:
    """A space that no example or query has shaped."""
    pairs = _everyday_pairs(encoder)
    centre = view_sums(pairs) / np.float32(len(pairs))
    return PairSpace(centre, np.full(1, -1), np.full((1, 1), -1))


class DecisionLearner:
    """Turns each encoded example window into rows, then all rows into a `Decision`."""

    def __init__(self, encoder: Encoder, examples: Examples, windows: list[Window]) -> None:
        self._probe, self._examples = encoder.pair_probe, examples
        self._everyday = _everyday_pairs(encoder)
        self._numbers = {kind: number for number, kind in enumerate(examples.types)}
        pairs = sum(len(window.spans) ** 2 for window in windows)
        self._share = min(1, _UNLISTED_PAIRS / pairs)

    def rows(self, example: Example, encoded: Encoded, rng: np.random.Generator) -> PairRows | None:
        window = encoded.window
        candidates = both_orders(window.pairs(window.spans))
        listed = window.entities[candidates].tolist()
        given = [example.links.get((head, tail)) for head, tail in listed]
        known = np.array(
            [found is not None or bool(given[row ^ 1]) for row, found in enumerate(given)], bool
        )
        kept = np.flatnonzero(known | (rng.random(len(known)) < self._share))
        if not len(kept):
            return None
        pairs = PairReader(encoded, window.spans, self._probe).read(candidates[kept])
        unlisted = _UNRELATED if example.complete else _UNKNOWN * sigmoid(-pairs.stated)
        types = np.array([self._numbers[example.entities[n].type] for n in window.entities])
        return PairRows(
            pairs,
            types[candidates[kept]],
            [given[row] or () for row in kept],
            np.where(known[kept], 1, unlisted / self._share).astype(np.float32),
        )

    def fit(
        self, parts: list[PairRows], corpus: tuple[Floats, int] | None, threads: int
    ) -> tuple[PairSpace, Decision]:
        """`corpus` holds the summed views of a corpus's pairs and their number. Empties `parts`."""
        space = self._space(parts, corpus)
        parts.append(self._reworded(parts))
        classes = [found for part in parts for found in part.classes]
        weights = np.concatenate([part.weights for part in parts])
        denied = sigmoid(np.concatenate([part.pairs.denied for part in parts]))
        vectors = _vectors(space, parts, len(classes))
        labels = self._examples.labels
        rows = linear.Rows(vectors, classes, weights, np.zeros_like(weights))
        matrix, bias = linear.fit(rows, len(labels), _PENALTY, threads)

        members: list[list[int]] = [[] for _ in labels]
        companions = np.eye(len(labels), dtype=bool)
        for row, found in enumerate(classes):
            for label in found:
                members[label].append(row)
                companions[label, found] = True
        sizes = np.array([len(found) for found in members], dtype=np.float32)
        counts = np.maximum(sizes, _RARE_SHARE * sizes.max())
        sums = np.array([unit(vectors[found]).sum(axis=0) for found in members])
        specs = map(self._examples.schema.get, labels)
        return space, Decision(
            labels=labels,
            matrix=matrix,
            bias=bias + np.log(counts / sizes),
            prototypes=unit(sums).T.copy(),  # laid out as a saved one loads, so sums round alike
            counts=counts,
            affirmed=np.array([1 - denied[found].mean() for found in members], dtype=np.float32),
            symmetric=np.array([bool(spec and spec.symmetric) for spec in specs]),
            mutual=np.isin(np.arange(len(labels)), self._mutual()),
            companions=companions,
            evidence_weights=evidence_weights(counts.sum()),
        )

    def _mutual(self) -> list[int]:
        return [
            label
            for item in self._examples.items
            for (head, tail), labels in item.links.items()
            for label in labels
            if label in item.links.get((tail, head), ())
        ]

    def _space(self, parts: list[PairRows], corpus: tuple[Floats, int] | None) -> PairSpace:
        total = view_sums(self._everyday) * (_BACKGROUND_PAIRS / len(self._everyday))
        count = _BACKGROUND_PAIRS
        for sums, size in [(view_sums(part.pairs), len(part.pairs)) for part in parts] + (
            [corpus] if corpus else []
        ):
            total, count = total + sums, count + size

        types = np.concatenate([part.types for part in parts])
        named = (kind for kind in types.ravel().tolist() if self._examples.types[kind] is not None)
        common = [kind for kind, _ in Counter(named).most_common(_MOST_TYPES)]
        type_columns = np.full(len(self._examples.types), -1)
        type_columns[common] = np.arange(len(common))
        seen = Counter((h, t) for h, t in type_columns[types].tolist() if h >= 0 and t >= 0)
        pair_columns = np.full((len(common) + 1, len(common) + 1), -1)
        for column, (pair, _) in enumerate(seen.most_common(_MOST_TYPE_PAIRS)):
            pair_columns[pair] = column
        return PairSpace(total / count, type_columns, pair_columns)

    def _reworded(self, parts: list[PairRows]) -> PairRows:
        """Examples whose wording is replaced, so that the right entities alone are not enough."""
        positives = [(p, row) for p in parts for row, found in enumerate(p.classes) if found]
        wordings = self._everyday.between[::2]
        picked = [positives[n * len(positives) // len(wordings)] for n in range(len(wordings))]
        pairs = Pairs.join([part.pairs[row : row + 1] for part, row in picked])
        return PairRows(
            replace(pairs, between=wordings),
            np.array([part.types[row] for part, row in picked]),
            [()] * len(picked),
            np.full(len(picked), _REWORDED * len(positives) / len(picked), dtype=np.float32),
        )


def _vectors(space: PairSpace, parts: list[PairRows], n_rows: int) -> Floats:
    """All rows' vectors. Each part is let go once used, so the rows are not held twice."""
    width = space.vectors(parts[0].pairs, parts[0].types).shape[1]
    vectors = np.empty((n_rows, width), dtype=np.float32)
    while parts:
        part = parts.pop()
        vectors[n_rows - len(part.pairs) : n_rows] = space.vectors(part.pairs, part.types)
        n_rows -= len(part.pairs)
    return vectors
