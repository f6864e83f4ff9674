"""Teach a `Finder` from the examples' own entities."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from relshot import linear
from relshot.arrays import Floats, sigmoid
from relshot.encoding.background import background
from relshot.encoding.encoder import Encoded, Encoder
from relshot.encoding.windows import Window
from relshot.entities.finder import PRIOR_WEIGHT, Finder
from relshot.entities.spans import MAX_WORDS, Spans, candidates, overlapping, word_counts
from relshot.examples import Example, Examples

_PENALTY = 0.1
_UNLISTED_WEIGHT = 0.3  # of an incomplete example's other spans, some of which are entities
_UNLISTED_DOUBT = 0.9  # how much of that weight a span loses by looking like an entity
_EVERYDAY_WEIGHT = 0.5  # of all everyday phrases together, for each listed entity
_FLOOR, _UNTAUGHT_FLOOR = -7.0, -1.0
_LONGEST = 40  # words

# Many examples are sampled, and each kept row weighs for those it stands for.
_ROWS_A_TYPE = 2_000
_NEGATIVE_TOKENS = 4_000
_UNLIKELY_SHARE = 0.02
_UNPROBED_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class SpanRows:
    rows: linear.Rows
    priors: Floats
    """Of the window's listed entities."""


@lru_cache(maxsize=2)
def _everyday_phrases(encoder: Encoder) -> tuple[Floats, linear.Rows]:
    """The mean token state of the everyday sentences, and their noun phrases as non-entities."""
    centre = np.concatenate([e.states[1:-1] for e in background(encoder)]).mean(axis=0)
    parts = []
    for encoded in background(encoder):
        read = Spans.read(encoded, candidates(encoded.window, 3), encoder.mention_probe)
        chosen = np.argsort(-read.prior, kind="stable")[:3]
        ones = np.ones(len(chosen), dtype=np.float32)
        prior = PRIOR_WEIGHT * read.prior[chosen]
        parts.append(linear.Rows(read.vectors(chosen, centre), [()] * len(chosen), ones, prior))
    return centre, linear.Rows.join(parts)


class FinderLearner:
    """Turns each encoded example window into rows, then all rows into a `Finder`."""

    def __init__(self, encoder: Encoder, examples: Examples, windows: list[Window]) -> None:
        self._probe, self._types = encoder.mention_probe, examples.types
        self._numbers = {kind: number for number, kind in enumerate(examples.types)}
        self._centre, self._everyday = _everyday_phrases(encoder)
        lengths = [n for window in windows for n in word_counts(window, window.spans).tolist()]
        self._max_words = int(np.clip(np.quantile(lengths or [1], 0.99) + 1, MAX_WORDS, _LONGEST))
        counts = Counter(entity.type for item in examples.items for entity in item.entities)
        self._shares = np.array(
            [min(1, _ROWS_A_TYPE / max(counts[kind], 1)) for kind in examples.types]
        )
        self._negative_share = min(1, _NEGATIVE_TOKENS / max(sum(len(w.ids) for w in windows), 1))

    def rows(self, example: Example, encoded: Encoded, rng: np.random.Generator) -> SpanRows:
        window = encoded.window
        listed, others = window.spans, candidates(window, self._max_words)
        others = others[~(others[:, None] == listed).all(axis=2).any(axis=1)]
        read = Spans.read(encoded, np.concatenate([listed, others]), self._probe)
        types = [self._numbers[example.entities[index].type] for index in window.entities]
        prior = read.prior[len(listed) :]

        clashes = overlapping(others, listed) > 0
        doubtful = _UNLISTED_WEIGHT * (1 - _UNLISTED_DOUBT * sigmoid(prior))
        weights = np.append(np.ones(len(listed)), np.where(clashes | example.complete, 1, doubtful))
        likely = np.where(prior > _FLOOR, 1 if self._probe else _UNPROBED_SHARE, _UNLIKELY_SHARE)
        shares = np.append(self._shares[types], self._negative_share * likely)
        kept = np.flatnonzero(rng.random(len(shares)) < shares)
        rows = linear.Rows(
            read.vectors(kept, self._centre),
            [types[index : index + 1] for index in kept],
            (weights / shares)[kept].astype(np.float32),
            PRIOR_WEIGHT * read.prior[kept],
        )
        return SpanRows(rows, read.prior[: len(listed)])

    def fit(self, parts: list[SpanRows], threads: int) -> Finder:
        if not any(len(part.priors) for part in parts):  # Then every name and noun phrase counts.
            matrix = np.zeros((self._everyday.vectors.shape[1], 1), dtype=np.float32)
            return Finder(self._types, MAX_WORDS, _UNTAUGHT_FLOOR, self._centre, matrix, matrix[0])
        priors = np.concatenate([part.priors for part in parts])
        weight = _EVERYDAY_WEIGHT * min(len(priors), 40) / len(self._everyday.weights)
        everyday = replace(self._everyday, weights=weight * self._everyday.weights)
        rows = linear.Rows.join([everyday, *(part.rows for part in parts)])
        matrix, bias = linear.fit(rows, len(self._types), _PENALTY, threads)
        # Examples may name what the probe does not expect, such as verbs or pronouns.
        unexpected = np.quantile(priors, 0.03)
        floor = min(_FLOOR, float(unexpected)) - 2
        return Finder(self._types, self._max_words, floor, self._centre, matrix, bias)
