"""Settle a window's entities: type the known ones, and find more."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relshot import names
from relshot.arrays import Bools, Floats, Ints
from relshot.documents import Entity
from relshot.encoding.encoder import Encoded
from relshot.encoding.runtime import Session
from relshot.entities.finder import Finder


class Cast(NamedTuple):
    """The window's own entities, then those found in it."""

    entities: list[Entity]
    spans: Ints
    types: Ints
    """Among the examples' types; guessed for an entity that has none of those."""
    chances: Floats
    """That each is an entity: 1 for the window's own."""


class Caster:
    def __init__(self, finder: Finder, probe: Session | None) -> None:
        self._finder, self._probe = finder, probe
        self._numbers = {names.key(kind): n for n, kind in enumerate(finder.types) if kind}

    def cast(self, encoded: Encoded, known: Sequence[Entity], wanted: Bools) -> Cast:
        """`known` is the document's entities; more of the `wanted` types are looked for."""
        window, finder = encoded.window, self._finder
        entities = [known[index] for index in window.entities.tolist()]
        numbers = [self._numbers.get(names.key(entity.type or ""), -1) for entity in entities]
        spans, types = window.spans, np.array(numbers, dtype=np.int64)
        if self._numbers and (unknown := types < 0).any():
            types[unknown] = finder.guess_types(encoded, self._probe, spans[unknown])
        chances = np.ones(len(spans), dtype=np.float32)
        if wanted.any():
            found = finder.find(encoded, self._probe, spans, wanted)
            for (first, last), kind in zip(found.spans.tolist(), found.types.tolist(), strict=True):
                start, end = int(window.offsets[first, 0]), int(window.offsets[last - 1, 1])
                entities.append(Entity(start, end, finder.types[kind]))
            spans, types = np.vstack([spans, found.spans]), np.append(types, found.types)
            chances = np.append(chances, np.minimum(found.chances, np.float32(0.9999)))
        return Cast(entities, spans, types, chances)
