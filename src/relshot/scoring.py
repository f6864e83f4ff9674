"""The work on one window: encode it, settle its entities, and decide on their pairs."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from relshot.arrays import Bools, Floats, Ints
from relshot.documents import Entity
from relshot.encoding.encoder import Encoded, Encoder
from relshot.encoding.windows import Window
from relshot.entities.casting import Cast, Caster
from relshot.fitted import Fitted
from relshot.parallel import turn
from relshot.relations.decision import Proposals, strength
from relshot.relations.pairs import PairReader, both_orders, pair_chunks
from relshot.relations.space import Placed
from relshot.schema import RelationSpec, Schema, allows

_KEPT, _KEPT_LINKS, _KEPT_CHARACTERS = 2_048, 64, 2_000  # windows, and the most in each

Explain = Callable[[Placed, Bools, int, float], dict[str, Any]]
"""From a pair in both orders, the relations it may have, the one it got and its score."""


class Link(NamedTuple):
    """A relation between two of a window's entities."""

    head: int
    tail: int
    label: str
    score: float
    extra: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Scored:
    """What one window holds. Its entities are the window's own, then those found in it."""

    window: Window
    entities: list[Entity]
    spans: Ints
    chances: Floats
    """That each is an entity: 1 for the window's own."""
    links: list[Link]


class Task(NamedTuple):
    window: Window
    known: Sequence[Entity]
    """The document's entities."""
    wanted: Bools
    """The learned types to look for besides."""

    def key(self) -> Hashable:
        """Equal for two windows that must score alike, wherever they stand."""
        window, (start, end) = self.window, self.window.offsets[[0, -1], [0, 1]].tolist()
        text, own = window.text, [self.known[index] for index in window.entities.tolist()]
        entities = tuple((e.start - start, e.end - start, e.type) for e in own)
        spaced = not text[max(start - 1, 0) : start].strip(), not text[end : end + 1].strip()
        border = window.border and window.border.position - start
        arrays = window.ids.tobytes(), self.wanted.tobytes()
        return text[start:end], spaced, entities, border, window.cut, window.core, arrays

    def like(self, earlier: "_Kept") -> Scored:
        start = int(self.window.offsets[0, 0])
        own = [self.known[index] for index in self.window.entities.tolist()]
        entities = own + [entity.moved(start - earlier.start) for entity in earlier.found]
        links = [link._replace(extra={}) for link in earlier.links]
        return Scored(self.window, entities, earlier.spans, earlier.chances, links)


class _Kept(NamedTuple):
    """A window's result without its document."""

    start: int
    found: list[Entity]
    spans: Ints
    chances: Floats
    links: list[Link]


class Thresholds(NamedTuple):
    """The lowest score to keep."""

    given: float
    """Where no entity is looked for."""
    found: float


class Scorer:
    """Safe to call from several threads at once."""

    def __init__(
        self,
        encoder: Encoder,
        fitted: Fitted,
        schema: Schema,
        thresholds: Thresholds,
        explain: Explain | None,
    ) -> None:
        self._encoder, self._thresholds, self._explain = encoder, thresholds, explain
        self._space, self._decision = fitted.space, fitted.decision
        self._caster = Caster(fitted.finder, encoder.mention_probe)
        specs = [schema.get(label, RelationSpec()) for label in self._decision.labels]

        @lru_cache(maxsize=1024)
        def roles(kind: str | None) -> Bools:
            return np.array([[allows(s.head, kind), allows(s.tail, kind)] for s in specs]).T

        self._roles = roles
        self._recent: OrderedDict[Hashable, _Kept] = OrderedDict()

    def score(self, tasks: Sequence[Task]) -> list[Scored]:
        """A sentence that came lately, as boilerplate does, is not read again."""
        keys = [task.key() for task in tasks]
        earlier = [self._recent.get(key) for key in keys]
        new = [task.window for task, kept in zip(tasks, earlier, strict=True) if not kept]
        encoded, results = iter(self._encoder.encode_all(new)), []
        with turn.taken():
            for task, key, kept in zip(tasks, keys, earlier, strict=True):
                results.append(task.like(kept) if kept else self._scored(task, next(encoded)))
                self._keep(key, results[-1])
        return results

    def _scored(self, task: Task, encoded: Encoded) -> Scored:
        cast = self._caster.cast(encoded, task.known, task.wanted)
        threshold = self._thresholds.found if task.wanted.any() else self._thresholds.given
        links = self._links(encoded, cast, threshold)
        return Scored(task.window, cast.entities, cast.spans, cast.chances, links)

    def _keep(self, key: Hashable, scored: Scored) -> None:
        window = scored.window
        start, end = window.offsets[[0, -1], [0, 1]].tolist()
        if self._explain or len(scored.links) > _KEPT_LINKS or end - start > _KEPT_CHARACTERS:
            return
        found = scored.entities[len(window.entities) :]
        self._recent[key] = _Kept(start, found, scored.spans, scored.chances, scored.links)
        self._recent.move_to_end(key)
        if len(self._recent) > _KEPT:
            self._recent.popitem(last=False)

    def _links(self, encoded: Encoded, cast: Cast, threshold: float) -> list[Link]:
        decision, (entities, spans, types, chances) = self._decision, cast
        if not len(candidates := encoded.window.pairs(spans)):
            return []
        reader = PairReader(encoded, spans, self._encoder.pair_probe)
        roles = np.array([self._roles(entity.type) for entity in entities])
        order = sorted(range(len(entities)), key=lambda n: (entities[n].start, -entities[n].end))
        rank, parts = np.argsort(order), []
        strengths = np.full((len(spans), len(spans), 2), -np.inf, dtype=np.float32)

        def read(pairs: Ints) -> tuple[Placed, Bools]:
            head, tail = pairs.T
            allowed = roles[head, 0] & roles[tail, 1]
            allowed |= decision.symmetric & roles[head, 1] & roles[tail, 0]
            return self._space.place(reader.read(pairs), types[pairs], chances[pairs]), allowed

        for chunk in pair_chunks(candidates):
            (head, tail), (placed, allowed) = chunk.T, read(chunk)
            evidence = decision.evidence(placed, allowed)
            strengths[head, tail] = strength(evidence, placed.pairs)
            parts.append(decision.propose(chunk, evidence, allowed, rank[head] < rank[tail]))
        links = []
        for *ends, label, score in decision.choose(Proposals.join(parts), strengths, threshold):
            why = (
                self._explain(*read(both_orders(np.array([ends]))), label, score)
                if self._explain
                else {}
            )
            links.append(Link(ends[0], ends[1], decision.labels[label], score, why))
        return links
