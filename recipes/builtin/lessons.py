"""A step's sentences as tensors: their tokens packed into rows, and every answer."""

import json
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from recipes.builtin.sources import Record
from recipes.builtin.syllabus import Syllabus
from relshot.arrays import Floats, Ints, span_means
from relshot.encoding.windows import Splitter, Window, token_spans
from relshot.entities import spans as mentions
from relshot.relations.pairs import places
from relshot.training.network import ROW, pack

UNKNOWN = -1

# How far each source's four kinds of mention are trusted.
_TRUST = {"redocred": [1, 1, 1, 1], "materials": [0.3, 0, 1, 1]}
_GUESSED = [1, 0, 1, 0]


@dataclass
class Mentions:
    row: int
    tokens: slice
    shapes: Floats
    spans: Ints
    lengths: Ints
    answers: Floats
    weights: Floats


@dataclass
class Lesson:
    """Entities are numbered row by row, with padding. Answers have a row for each ordered pair."""

    packed: Ints
    pooling: Tensor
    """`(rows, entities, tokens)`"""
    places: Tensor
    pairs: Tensor
    """`(rows, pairs, 2)`, within each row."""
    real: Tensor
    """`(rows, pairs)`: False for padding."""
    flags: Tensor
    """Stated, denied, the head acts, close: 0, 1 or `UNKNOWN`."""
    relations: Tensor
    """Shares of none, each relation forwards, then each backwards. All 0 if unknown."""
    phrases: Tensor
    focus: Tensor
    """Shares of the row's tokens."""
    path: Tensor
    """The first step, the last step and the number of words."""
    groups: Tensor
    """The relation of a pair that was drawn for contrast, and else `UNKNOWN`."""
    mentions: list[Mentions]


class Lessons:
    """Each source is read in a fixed shuffled order, over and over."""

    def __init__(
        self, syllabus: Syllabus, splitter: Splitter, counts: dict[str, int], seed: int
    ) -> None:
        self._splitter, self._counts = splitter, counts
        self._relations, self._phrases, self._steps = (
            {name: number for number, name in enumerate(names)}
            for names in (syllabus.relations, syllabus.phrases, syllabus.steps)
        )
        rng = np.random.default_rng(seed)
        self._streams = {s: _shuffled(found, rng) for s, found in syllabus.sentences.items()}

    def draw(self, step: int) -> Lesson:
        items = []
        for source, count in self._counts.items():
            stream = self._streams[source]
            for number in range(step * count, (step + 1) * count):
                sentence = json.loads(stream[number % len(stream)])
                text = sentence["text"]
                window = next(self._splitter.windows(text, (), source, joined=[(0, len(text))]), 0)
                if window and len(window.ids) <= ROW and sentence["spans"]:
                    items.append((source, sentence, window))
        packed, homes = pack([window.ids for *_, window in items])
        entities, pairs, found = defaultdict(list), defaultdict(list), []
        for (source, sentence, window), (row, tokens) in zip(items, homes, strict=True):
            spans = _tokens(window, sentence["spans"]) + tokens.start
            first = len(entities[row])
            entities[row] += [(span, tokens) for span in spans]
            for pair in sentence["pairs"]:
                words = pair["words"]
                if words is not None:  # With no word between them, the opening token stands in.
                    words = (
                        _tokens(window, words)[:, 0] if words else np.zeros(1, int)
                    ) + tokens.start
                ends = np.add(pair["ends"], first)
                pairs[row] += [(ends, pair, words, sentence, True)]
                pairs[row] += [(ends[::-1], pair, words, sentence, False)]
            if sentence["mentions"]:
                found.append(_mentions(source, sentence, window, row, tokens))
        return self._lesson(packed, entities, pairs, found)

    def _lesson(self, packed: Ints, entities: dict, pairs: dict, found: list[Mentions]) -> Lesson:
        n_rows = packed.shape[1]
        n_entities, n_pairs = (-(-max(map(len, d.values())) // 16) * 16 for d in (entities, pairs))
        pooling = np.zeros((n_rows, n_entities, ROW), dtype=np.float32)
        where = np.full(pooling.shape, UNKNOWN)
        ends, real = np.zeros((n_rows, n_pairs, 2), int), np.zeros((n_rows, n_pairs), bool)
        for row in range(n_rows):
            spans = np.array([span for span, _ in entities[row]])
            pooling[row, : len(spans)] = span_means(np.eye(ROW, dtype=np.float32), spans)
            for number, (whole, (_, own)) in enumerate(
                zip(places(spans, ROW), entities[row], strict=True)
            ):
                where[row, number, own] = whole[own]
            real[row, : len(pairs[row])] = True
            ends[row, real[row]] = np.reshape([item[0] for item in pairs[row]], (-1, 2))
        rows = [item[1:] for row in range(n_rows) for item in pairs[row]]
        arrays = [pooling, where, ends, real, *self._answers(rows)]
        return Lesson(packed, *map(torch.from_numpy, arrays), found)

    def _answers(self, rows: list[tuple]) -> list[np.ndarray]:
        relations, phrases = (
            np.zeros((len(rows), 1 + 2 * len(names)), dtype=np.float32)
            for names in (self._relations, self._phrases)
        )
        focus = np.zeros((len(rows), ROW), dtype=np.float32)
        flags, path = np.full((len(rows), 4), UNKNOWN), np.full((len(rows), 3), UNKNOWN)
        groups = np.full(len(rows), UNKNOWN)
        for row, (pair, words, sentence, onward) in enumerate(rows):
            acts = None if pair["acts"] is None else pair["acts"] == onward
            known = pair["stated"], pair["denied"], acts, pair["close"]
            flags[row] = [UNKNOWN if flag is None else flag for flag in known]
            for shares, names, key in (
                (relations, self._relations, "relations"),
                (phrases, self._phrases, "phrases"),
            ):
                for name, *_, forward in pair[key]:
                    if name in names:
                        shares[row, 1 + names[name] + len(names) * (forward != onward)] = 1
            if pair["stated"] is False and not pair["close"]:
                (phrases if words is None else relations)[row, 0] = 1
            if sentence["label"] and relations[row].any():
                groups[row] = relations[row].argmax()
            if words is not None:
                focus[row, words] = 1
                steps = [self._steps.get(step, len(self._steps)) for step in pair["steps"]]
                path[row] = [*steps[:: 1 if onward else -1], min(len(pair["words"]), 7)]
        shares = [
            s / np.maximum(s.sum(axis=1, keepdims=True), 1) for s in (relations, phrases, focus)
        ]
        return [flags, *shares, path, groups]


def _shuffled(sentences: list[str], rng: np.random.Generator) -> list[str]:
    """Two by two of one relation, where sentences have one, so that a step can contrast them."""
    by_label = defaultdict(list)
    for number in rng.permutation(len(sentences)):
        by_label[sentences[number].rpartition('"label": ')[2]].append(sentences[number])
    twos = [
        two for found in by_label.values() for two in zip(found[::2], found[1::2], strict=False)
    ]
    return [sentence for number in rng.permutation(len(twos)) for sentence in twos[number]]


def _tokens(window: Window, spans: list[list[int]]) -> Ints:
    tokens = np.column_stack([window.ids, window.offsets])[1:-1]
    return token_spans(tokens, np.array(spans)) + 1


def _mentions(source: str, sentence: Record, window: Window, row: int, tokens: slice) -> Mentions:
    spans = mentions.candidates(window, mentions.MAX_WORDS)
    keys = window.offsets[spans[:, 0], 0] * 2**20 + window.offsets[spans[:, 1] - 1, 1]
    kinds = ([start * 2**20 + end for start, end in kind] for kind in sentence["mentions"])
    answers = np.stack([np.isin(keys, kind) for kind in kinds], axis=1).astype(np.float32)
    weights = np.broadcast_to(np.float32(_TRUST.get(source, _GUESSED)), answers.shape)
    lengths = mentions.length_classes(window, spans)
    return Mentions(row, tokens, mentions.token_shapes(window), spans, lengths, answers, weights)
