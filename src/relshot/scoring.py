"""The work on one window: encode it, settle its entities, and decide on their pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from relshot import names
from relshot.arrays import Bools, Floats, Ints
from relshot.documents import Entity
from relshot.encoding.encoder import Encoded, Encoder
from relshot.encoding.windows import Window
from relshot.fitted import Fitted
from relshot.relations.pairs import PairReader, pair_chunks
from relshot.schema import RelationSpec, Schema, allows


@dataclass(frozen=True, slots=True)
class Scored:
    """What one window holds. Its entities are the window's own, then those found in it."""

    window: Window
    entities: list[Entity]
    spans: Ints
    chances: Floats
    """That each is an entity: 1 for the window's own."""
    links: list[tuple[int, int, str, float]]
    """Head's index, tail's index, label and score."""


class Scorer:
    """Safe to call from several threads at once."""

    def __init__(self, encoder: Encoder, fitted: Fitted, schema: Schema, threshold: float) -> None:
        self._encoder, self._threshold = encoder, threshold
        self._finder, self._space, self._decision = fitted.finder, fitted.space, fitted.decision
        self._numbers = {names.key(kind): n for n, kind in enumerate(self._finder.types) if kind}
        specs = [schema.get(label, RelationSpec()) for label in self._decision.labels]

        @lru_cache(maxsize=1024)
        def roles(kind: str | None) -> Bools:
            return np.array([[allows(s.head, kind), allows(s.tail, kind)] for s in specs]).T

        self._roles = roles

    def score(self, window: Window, known: Sequence[Entity], wanted: Bools) -> Scored:
        """`known` is the document's entities; more of the `wanted` types are looked for."""
        encoded = self._encoder.encode(window)
        entities = [known[index] for index in window.entities.tolist()]
        spans, types = window.spans, self._types(encoded, entities)
        chances = np.ones(len(spans), dtype=np.float32)
        if wanted.any():
            found = self._finder.find(encoded, self._encoder.mention_probe, spans, wanted)
            for (first, last), kind in zip(found.spans.tolist(), found.types.tolist(), strict=True):
                start, end = int(window.offsets[first, 0]), int(window.offsets[last - 1, 1])
                entities.append(Entity(start, end, self._finder.types[kind]))
            spans, types = np.vstack([spans, found.spans]), np.append(types, found.types)
            chances = np.append(chances, np.minimum(found.chances, np.float32(0.9999)))
        links = list(self._links(encoded, entities, spans, types, chances))
        return Scored(window, entities, spans, chances, links)

    def _types(self, encoded: Encoded, entities: list[Entity]) -> Ints:
        """Each entity's type among the examples', guessed where it has none of theirs."""
        numbers = [self._numbers.get(names.key(entity.type or ""), -1) for entity in entities]
        types = np.array(numbers, dtype=np.int64)
        if self._numbers and (unknown := types < 0).any():
            spans = encoded.window.spans[unknown]
            types[unknown] = self._finder.guess_types(encoded, self._encoder.mention_probe, spans)
        return types

    def _links(
        self, encoded: Encoded, entities: list[Entity], spans: Ints, types: Ints, chances: Floats
    ) -> Iterator[tuple[int, int, str, float]]:
        if len(spans) < 2:
            return
        decision = self._decision
        reader = PairReader(encoded, spans, self._encoder.pair_probe)
        roles = np.array([self._roles(entity.type) for entity in entities])
        order = sorted(range(len(entities)), key=lambda n: (entities[n].start, -entities[n].end))
        rank = np.argsort(order)
        for chunk in pair_chunks(encoded.window.pairs(spans)):
            head, tail = chunk.T
            allowed = roles[head, 0] & roles[tail, 1]
            allowed |= decision.symmetric & roles[head, 1] & roles[tail, 0]
            pairs = reader.read(chunk)
            vectors = self._space.vectors(pairs, types[chunk])
            evidence = decision.evidence(pairs, vectors, allowed, chances[chunk])
            chosen = decision.choose(evidence, allowed, rank[head] < rank[tail], self._threshold)
            for row, label, score in chosen:
                yield int(head[row]), int(tail[row]), decision.labels[label], score
