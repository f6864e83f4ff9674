"""Candidate mentions in a window, and what the encoder says about each."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from relshot.arrays import Floats, Ints, one_hot, span_means, unit
from relshot.encoding.encoder import Encoded
from relshot.encoding.runtime import Session
from relshot.encoding.windows import Window

MAX_WORDS = 12
"""The longest mention that the probe knows; examples with longer ones raise the limit."""

_SHAPES = (np.arange(128)[:, None] >> np.arange(7) & 1).astype(np.float32)  # each number's bits


def candidates(window: Window, max_words: int) -> Ints:
    """The token span of every run of up to `max_words` words. A punctuation mark is a word."""
    inner = np.flatnonzero(window.starts_word[2:]) + 2
    edges = np.concatenate([[1], inner])
    edges = edges[int(window.cut[0]) : len(edges) - int(window.cut[1])]  # a cut may halve a word
    first, length = np.indices((len(edges), max_words)).reshape(2, -1)
    runs = np.stack([first, first + length + 1], axis=1)
    spans: Ints = edges[runs[runs[:, 1] < len(edges)]]
    return spans


def word_counts(window: Window, spans: Ints) -> Ints:
    before: Ints = np.cumsum(window.starts_word, dtype=np.int64)
    counts: Ints = before[spans[:, 1] - 1] - before[spans[:, 0]] + 1
    return counts


def token_shapes(window: Window) -> Floats:
    """Capitals, digits and spacing of each token, which an uncased encoder cannot see."""
    text = window.text
    kinds = [
        _word_shape(text[start:end])
        + (not start or text[start - 1].isspace()) * 32
        + (not text[end : end + 1].strip()) * 64
        for start, end in window.offsets[1:-1].tolist()
    ]
    return _SHAPES[[0, *kinds, 0]]


@lru_cache(maxsize=8_192)
def _word_shape(token: str) -> int:
    signs = token[:1].isupper(), token.isupper(), token.islower(), token.isdigit()
    return sum(sign << bit for bit, sign in enumerate((*signs, not token.isalnum())))


def token_context(attention: Floats, shapes: Floats) -> Floats:
    """What the probe sees beside a token's state: its shape, and its ties to both neighbours."""
    ties = np.zeros((len(shapes) + 1, 2 * len(attention)), dtype=np.float32)
    ties[1:-1] = np.concatenate([np.diagonal(attention, step, 1, 2) for step in (-1, 1)]).T
    ties[1:-1] = np.log(ties[1:-1] + 1e-3) / 4 + 1
    around = 2 * np.concatenate([shapes[-1:], shapes, shapes[:1]])
    return np.concatenate([ties[:-1], ties[1:], around[2:], around[1:-1], around[:-2]], axis=1)


def length_classes(window: Window, spans: Ints) -> Ints:
    return np.minimum(word_counts(window, spans), MAX_WORDS) - 1


@dataclass(frozen=True, slots=True)
class Spans:
    """Token spans of one encoded window, read by the mention probe if the model has one."""

    encoded: Encoded
    spans: Ints
    shapes: Floats
    lengths: Ints
    hidden: Floats
    logits: Floats

    @classmethod
    def read(cls, encoded: Encoded, spans: Ints, probe: Session | None) -> "Spans":
        shapes, lengths = token_shapes(encoded.window), length_classes(encoded.window, spans)
        hidden = logits = np.zeros((len(spans), 0), dtype=np.float32)
        if probe and len(spans):
            tokens = np.hstack([encoded.states, token_context(encoded.attention, shapes)])
            hidden, logits = probe(tokens=tokens, spans=spans, lengths=lengths)
        return cls(encoded, spans, shapes, lengths, hidden, logits)

    @property
    def prior(self) -> Floats:
        """Log odds that each span is a name or a noun phrase in any field; 0 without a probe."""
        return self.logits[:, 0] if self.logits.size else np.zeros(len(self.spans), np.float32)

    def vectors(self, chosen: Ints, centre: Floats) -> Floats:
        """A row of features for each chosen span."""
        states = unit(self.encoded.states - centre)
        spans = self.spans[chosen]
        first, last = spans[:, 0], spans[:, 1] - 1
        views = [
            0.7 * states[first],
            0.7 * states[last],
            span_means(states, spans),
            0.5 * self.shapes[first],
            0.5 * self.shapes[last],
            0.3 * one_hot(self.lengths[chosen], MAX_WORDS),
            unit(self.hidden[chosen]),
            0.1 * self.logits[chosen].clip(-8, 8),
        ]
        return np.concatenate(views, axis=1)


def overlapping(spans: Ints, others: Ints) -> Ints:
    """How many of `others` each span overlaps."""
    touches = (spans[:, :1] < others[:, 1]) & (others[:, 0] < spans[:, 1:])
    counts: Ints = touches.sum(axis=1)
    return counts


def disjoint(spans: Ints, scores: Floats) -> Ints:
    """Indexes of the spans that remain when the best go first and overlaps are dropped."""
    origin = int(spans[:, 0].min(initial=spans.max(initial=0)))
    taken = bytearray(int(spans.max(initial=0)) - origin)
    kept = []
    for index in np.argsort(-scores, kind="stable").tolist():
        start, end = (spans[index] - origin).tolist()
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(index)
    return np.array(kept, dtype=np.int64)
