"""Teach a `Decision` from example pairs, making negatives where the user gave none."""

from collections import Counter
from collections.abc import Sequence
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
from relshot.relations.contrast import contrast_between
from relshot.relations.corpus import Corpus, guesses
from relshot.relations.decision import Decision
from relshot.relations.naming import label_texts, label_views
from relshot.relations.pairs import PairReader, Pairs, both_orders
from relshot.relations.space import PairSpace, view_sums
from relshot.schema import RelationSpec

_PENALTY = 0.3

# Weights of negatives. An example and its reverse weigh 1.
_MARKED = 6  # a pair marked "none"
_UNRELATED = 0.3  # unlisted in a complete example
_UNKNOWN = 0.5  # unlisted in an incomplete one, times the chance that nothing links the pair
_REWORDED = 3  # an example with an everyday sentence's wording and meaning

# A relation with under a quarter of the commonest one's examples would never win, so its odds
# are raised as if it had that many.
_RARE_SHARE = 0.25

# A relation without examples gets its margin from how well a pair agrees with its label text.
_DESCRIBED_SLOPE, _DESCRIBED_BIAS = 6, -4

_NAMED = 3  # the weight of label texts in the margin, with one example
_MOST_TYPED = 500  # Calibration was measured up to about this many pairs of a kind.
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
def everyday_pairs(encoder: Encoder) -> Pairs:
    pair = both_orders(np.array([[0, 1]]))
    readers = (PairReader(e, e.window.spans, encoder.pair_probe) for e in background(encoder))
    return Pairs.join([reader.read(pair) for reader in readers])


def everyday_space(encoder: Encoder) -> PairSpace:
    """A space that no example or query has shaped."""
    pairs = everyday_pairs(encoder)
    centre = view_sums(pairs) / np.float32(len(pairs))
    return PairSpace(centre, np.full(1, -1), np.full((1, 1), -1))


class DecisionLearner:
    """Turns each encoded example window into rows, then all rows into a `Decision`."""

    def __init__(self, encoder: Encoder, examples: Examples, windows: list[Window]) -> None:
        self._encoder, self._examples = encoder, examples
        self._labels = examples.labels + examples.described
        self._everyday = everyday_pairs(encoder)
        self._numbers = {kind: number for number, kind in enumerate(examples.types)}
        pairs = sum(len(window.spans) ** 2 for window in windows)
        self._share = min(1, _UNLISTED_PAIRS / max(pairs, 1))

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
        pairs = PairReader(encoded, window.spans, self._encoder.pair_probe).read(candidates[kept])
        unlisted = _UNRELATED if example.complete else _UNKNOWN * sigmoid(-pairs.stated)
        told = [_MARKED if given[row] == () else 1 for row in kept]
        types = np.array([self._numbers[example.entities[n].type] for n in window.entities])
        return PairRows(
            pairs,
            types[candidates[kept]],
            [given[row] or () for row in kept],
            np.where(known[kept], told, unlisted / self._share).astype(np.float32),
        )

    def fit(
        self, parts: list[PairRows], corpus: Corpus | None, threads: int
    ) -> tuple[PairSpace, Decision]:
        """Empties `parts`."""
        space, examples = self._space(parts, corpus), self._examples
        specs = [examples.schema.get(label, RelationSpec()) for label in self._labels]
        texts = (label_texts(n, s.description) for n, s in zip(self._labels, specs, strict=True))
        named = space.directions([label_views(self._encoder, t) for t in texts], self._everyday)
        typed = _typed(space, parts)
        parts.append(self._reworded(parts))
        classes = [found for part in parts for found in part.classes]
        weights = np.concatenate([part.weights for part in parts])
        denied = sigmoid(np.concatenate([part.pairs.denied for part in parts]))
        vectors = _vectors(space, parts, len(classes))
        rows = linear.Rows(vectors, classes, weights, np.zeros_like(weights))

        members, size = _members(classes, len(self._labels)), len(self._labels)
        companions = np.eye(size, dtype=bool)
        for found in set(classes):
            companions[np.ix_(found, found)] = True
        sizes = np.array([len(found) or 1 for found in members], dtype=np.float32)
        counts = np.maximum(sizes, _RARE_SHARE * sizes.max())
        denials = [denied[found].mean() if found else 0 for found in members]
        # What the label texts alone say. It stays so for a relation without examples.
        first = Decision(
            labels=self._labels,
            matrix=_DESCRIBED_SLOPE * named,
            bias=np.full(size, _DESCRIBED_BIAS, dtype=np.float32),
            prototypes=unit(named.T).T.copy(),  # laid out as a saved one loads, so sums round alike
            named=named,
            contrast=np.zeros_like(named),
            described=np.arange(size) >= len(examples.labels),
            typed=typed,
            unlisted=examples.unlisted_share(),
            counts=counts,
            affirmed=1 - np.array(denials, dtype=np.float32),
            symmetric=np.array([spec.symmetric for spec in specs]),
            mutual=np.isin(np.arange(size), self._mutual()),
            companions=companions,
            evidence_weights=evidence_weights(counts.sum()),
        )
        if not (taught := len(examples.labels)):
            return space, first
        unlabelled = space.place(*corpus.likeliest()) if corpus else None
        if not any(examples.types):
            kinds = contrast_between(space, self._everyday, vectors, members[:taught], unlabelled)
            first = replace(first, contrast=np.pad(kinds, ((0, 0), (0, size - taught))))
        decision = _taught(first, rows, np.log(counts / sizes), threads)
        if unlabelled:
            more = linear.Rows.join([rows, guesses(decision, unlabelled)])
            decision = _taught(first, more, np.log(counts / sizes), threads)
        return space, decision

    def _mutual(self) -> list[int]:
        return [
            label
            for item in self._examples.items
            for (head, tail), labels in item.links.items()
            for label in labels
            if label in item.links.get((tail, head), ())
        ]

    def _space(self, parts: list[PairRows], corpus: Corpus | None) -> PairSpace:
        total = view_sums(self._everyday) * (_BACKGROUND_PAIRS / len(self._everyday))
        count = _BACKGROUND_PAIRS
        for part in parts:
            total, count = total + view_sums(part.pairs), count + len(part.pairs)
        if corpus:
            total, count = total + corpus.total.astype(np.float32), count + corpus.count

        types = np.concatenate([np.empty((0, 2), dtype=np.int64), *(part.types for part in parts)])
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
        wordings = self._everyday[::2]
        if not positives:
            return PairRows(
                wordings,
                np.zeros((len(wordings), 2), int),
                [()] * len(wordings),
                0 * wordings.order,
            )
        picked = [positives[n * len(positives) // len(wordings)] for n in range(len(wordings))]
        pairs = Pairs.join([part.pairs[row : row + 1] for part, row in picked])
        return PairRows(
            replace(pairs, between=wordings.between, link=wordings.link, meaning=wordings.meaning),
            np.array([part.types[row] for part, row in picked]),
            [()] * len(picked),
            np.full(len(picked), _REWORDED * len(positives) / len(picked), dtype=np.float32),
        )


def _members(classes: Sequence[Sequence[int]], size: int) -> list[list[int]]:
    members: list[list[int]] = [[] for _ in range(size)]
    for row, found in enumerate(classes):
        for label in found:
            members[label].append(row)
    return members


def _typed(space: PairSpace, parts: list[PairRows]) -> Floats:
    counts = np.zeros(space.pair_columns.max() + 2, dtype=np.float32)
    for part in parts:
        np.add.at(counts, space.kinds(part.types), 1)
    return counts.clip(max=_MOST_TYPED)


def _taught(decision: Decision, rows: linear.Rows, boost: Floats, threads: int) -> Decision:
    """The decision with what the rows teach, for the relations that have examples."""
    size = int((~decision.described).sum())
    matrix, bias = linear.fit(rows, size, _PENALTY, threads)
    sums = [rows.weights[own] @ unit(rows.vectors[own]) for own in _members(rows.classes, size)]
    # Label texts help to choose between relations, and less so as examples grow.
    named = decision.named[:, :size]
    matrix += _NAMED * (named - named.mean(axis=1, keepdims=True)) / np.sqrt(decision.counts[:size])
    return replace(
        decision,
        matrix=np.hstack([matrix, decision.matrix[:, size:]]).copy("C"),
        bias=np.append(bias + boost[:size], decision.bias[size:]),
        prototypes=np.hstack([unit(np.array(sums)).T, decision.prototypes[:, size:]]).copy("C"),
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
