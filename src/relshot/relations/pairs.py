"""Read ordered pairs of entities off one encoded window."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from relshot.arrays import Floats, Ints, one_hot, span_means, span_weights
from relshot.encoding.encoder import Encoded
from relshot.encoding.inputs import Instance
from relshot.encoding.runtime import Session
from relshot.encoding.windows import Window

_GAPS = np.array([1, 2, 3, 5, 8, 12, 20, 32])  # tokens between the two entities
_CROWDS = np.array([1, 2, 3, 6])  # other entities between them
_CHUNK = 128
_UNPROBED = np.array([0, -9, 0, 0], dtype=np.float32)  # nothing is denied; the rest is unknown

# The probe looks for a denial at the verb, and misses one that stands at the entity.
_LACKING = re.compile(r"\b(?:no(?=\s+\D)|neither|nor|without(?:\s+any)?)\s+\S\Z", re.IGNORECASE)
_LACKING_ODDS = 2


@dataclass(frozen=True, slots=True)
class Pairs:
    """Views of ordered pairs, one row a pair."""

    head: Floats
    tail: Floats
    between: Floats
    """The mean state of the words between the two entities."""
    attention: Floats
    """How much each attention head looks from head to tail, then from tail to head."""
    layout: Floats
    """Distance, entities between and nesting: overall, and for each order."""
    order: Floats
    """1 if the head comes first, else -1."""
    hidden: Floats
    """The pair probe's summary. Without a probe, this view and the next two have no columns."""
    meaning: Floats
    """What relation the probe reads, in the space that label texts are also put in."""
    link: Floats
    """The mean state of the words that tie the two together, wherever they stand."""
    trained: Floats
    """The vector from a model of `relshot train`. It has no columns with any other model."""
    stated: Floats
    """Log odds that the sentence links the two in any way."""
    denied: Floats
    """Log odds that such a link is denied or hypothetical."""
    agent: Floats
    """Log odds that the head acts on the tail, whatever the voice."""
    close: Floats
    """Log odds that grammar ties the two closely."""

    @property
    def firmness(self) -> Floats:
        """How firmly the sentence links the two."""
        odds: Floats = self.stated.clip(-8, 5) + self.close.clip(-6, 6) / 2
        return odds

    def __len__(self) -> int:
        return len(self.head)

    def __getitem__(self, rows: Ints | slice) -> "Pairs":
        return Pairs(*(getattr(self, view.name)[rows] for view in fields(self)))

    @staticmethod
    def join(parts: Sequence["Pairs"]) -> "Pairs":
        views = ([getattr(part, view.name) for part in parts] for view in fields(Pairs))
        return Pairs(*map(np.concatenate, views))


def both_orders(pairs: Ints) -> Ints:
    """Each index pair followed by its reverse, so that row `n ^ 1` is row `n` turned round."""
    return np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)


def pair_chunks(pairs: Ints) -> Iterator[Ints]:
    """The pairs in `both_orders`, a bounded number at a time."""
    for start in range(0, len(pairs), _CHUNK):
        yield both_orders(pairs[start : start + _CHUNK])


def places(spans: Ints, n_tokens: int) -> Ints:
    """Where each token lies for each span: 3 inside, 2 just before it, 6 far after it."""
    positions = np.arange(n_tokens)
    before, after = positions - spans[:, :1], positions - spans[:, 1:] + 1
    found: Ints = before.clip(-3, 0) + 3 + after.clip(0, 3)
    return found


def window_instance(window: Window, head: Ints, tail: Ints) -> Instance:
    """A pair of token spans as text, for a model with another tokenizer."""
    offsets = (window.offsets - (start := int(window.offsets[0, 0]))).tolist()
    first, second = ((offsets[span[0]][0], offsets[span[1] - 1][1]) for span in (head, tail))
    return Instance(window.text[start : window.offsets[-1, 1]], first, second)


class PairReader:
    """Pools a window's entities once, then reads any number of their pairs."""

    def __init__(self, encoded: Encoded, spans: Ints, probe: Session | None) -> None:
        self._states, self._spans, self._probe = encoded.states, spans, probe
        self._encoded = encoded
        self._last_pass: dict[bytes, Floats] = {}
        pooling = span_weights(len(encoded.states), spans)
        self._entities = pooling @ encoded.states
        looks = pooling @ encoded.attention
        self._looks = looks.transpose(1, 0, 2)
        text, starts = encoded.window.text, encoded.window.offsets[spans[:, 0], 0].tolist()
        first = int(encoded.window.offsets[0, 0])  # a "no" that ends the text before denies nothing
        self._lacking = np.array(
            [bool(_LACKING.search(text, max(n - 14, first), n + 1)) for n in starts]
        )
        ties = looks.reshape(-1, pooling.shape[1]) @ np.sign(pooling).T
        self._attention = ties.reshape(*looks.shape[:2], len(spans)).transpose(1, 2, 0)

    def read(self, pairs: Ints) -> Pairs:
        """`pairs` holds rows of a head's and a tail's index."""
        head, tail = pairs.T
        (head_start, head_end), (tail_start, tail_end) = self._spans[head].T, self._spans[tail].T
        left, right = np.minimum(head_end, tail_end), np.maximum(head_start, tail_start)
        first = (head_start < tail_start) | ((head_start == tail_start) & (head_end > tail_end))
        crowd = (left[:, None] <= self._spans[:, 0]) & (self._spans[:, 1] <= right[:, None])
        layout = np.concatenate(
            [
                one_hot(_GAPS.searchsorted(right - left, "right"), len(_GAPS) + 1),
                one_hot(_CROWDS.searchsorted(crowd.sum(axis=1), "right"), len(_CROWDS) + 1),
                (right < left)[:, None].astype(np.float32),
            ],
            axis=1,
        )
        layout = np.concatenate([layout, layout * first[:, None], layout * ~first[:, None]], axis=1)
        # With no word between, the two tokens at the joint stand in.
        gap = np.where(right > left, [left, right], [left - 1, left + 1]).T
        between = span_means(self._states, gap)
        attention = np.concatenate([self._attention[head, tail], self._attention[tail, head]], 1)

        order = np.where(first, 1, -1).astype(np.float32)
        views = self._entities[head], self._entities[tail], between, attention, layout, order
        hidden, meaning, link, logits = self._probed(pairs, attention)
        stated, denied, *others = logits.T
        denied = np.where(self._lacking[pairs].any(axis=1), denied.clip(min=_LACKING_ODDS), denied)
        return Pairs(
            *views, hidden, meaning, link, self._trained_vectors(pairs), stated, denied, *others
        )

    def _probed(self, pairs: Ints, attention: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        if not self._probe:
            nothing = np.zeros((len(pairs), 0), dtype=np.float32)
            return nothing, nothing, nothing, np.tile(_UNPROBED, (len(pairs), 1))
        used, own = np.unique(pairs, return_inverse=True)
        [hidden], [meaning], [focus], [logits] = self._probe(
            states=self._states[None],
            entities=self._entities[used],
            looks=self._looks[used],
            places=places(self._spans[used], len(self._states)),
            pairs=own.reshape(1, -1, 2),
            attention=attention[None],
        )
        return hidden, meaning, focus @ self._states, logits

    def _trained_vectors(self, pairs: Ints) -> Floats:
        if (trained := self._encoded.trained) is None:
            return np.zeros((len(pairs), 0), dtype=np.float32)
        window = self._encoded.window
        instances = (window_instance(window, *spans) for spans in self._spans[pairs])
        return trained.embed(map(trained.formatter.build, instances), self._last_pass)
