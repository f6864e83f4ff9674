"""What a trained pair encoder reads: a sentence with its markers and prompts, as token arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from relshot.arrays import Ints
from relshot.encoding.windows import Splitter, token_spans
from relshot.sentences import readable
from relshot.settings import Settings, listed

MARKERS = ("[E1]", "[/E1]", "[E2]", "[/E2]", "[BLANK]")

# While an input is being built, a token is a row of its id, part, word and roles.
_ID, _PART, _WORD, _ROLES = range(4)
_HEAD, _TAIL, _OPENS_HEAD, _OPENS_TAIL = 1, 2, 4, 8

Readout = Literal["markers", "entities", "between", "cls"]


class InputSettings(Settings):
    pairs: Literal["marked", "shared"] = "marked"
    readout: Annotated[tuple[Readout, ...], BeforeValidator(listed)] = ()
    """The states laid end to end as a pair's vector. Empty: `markers`, or if shared `entities`."""
    max_tokens: Annotated[int, Field(ge=16)] = 128
    label: bool = False
    label_separator: Literal["sep", "colon"] = "sep"
    context: bool = False
    similar_names: bool = False
    random_names: NonNegativeInt = 0

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if self.pairs == "shared" and {"markers", "cls"} & set(self.readout):
            raise ValueError("the shared encoder's readout can be only entities and between")
        return self

    @property
    def names(self) -> bool:
        """Whether supports carry ClearRE's label prompt."""
        return self.similar_names or self.random_names > 0


class Instance(NamedTuple):
    """An ordered pair of character spans in a sentence. It holds no label."""

    text: str
    head: tuple[int, int]
    tail: tuple[int, int]


class Prompt(NamedTuple):
    """What only a support may carry, since it comes from the gold label."""

    label_text: str
    other_names: tuple[str, ...] = ()


def denials(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """`relation is not a, b or c`, as each name with the words before it."""
    for index, name in enumerate(names):
        yield "relation is not" if not index else "or" if index == len(names) - 1 else ",", name


class Part(IntEnum):
    CONTROL = 0
    LABEL = 1
    SENTENCE = 2
    CONTEXT = 3
    NAMES = 4


@dataclass(frozen=True, slots=True)
class Input:
    ids: Ints
    spans: Ints
    """The token spans whose mean states, end to end, are the pair's vector."""
    parts: Ints
    """Each token's `Part`. Markers and blanks are `CONTROL`."""
    words: Ints
    """Numbers the words of the sentence, alike in the context, then the names; else -1."""
    cut: bool
    """Whether the sentence itself was shortened."""
    targets: Ints | None = None
    """After masking: the id to predict at each token, or -1."""
    second: int | None = None
    """Where its second segment starts, if it has two."""


def joined(first: Input, second: Input) -> Input:
    """`[CLS] first [SEP] second [SEP]`, with the spans of both."""
    shift = len(first.ids) - 1
    spans = np.vstack([first.spans, second.spans + shift * (second.spans[:, :1] > 0)])
    ids, parts, words = (
        np.append(getattr(first, name), getattr(second, name)[1:])
        for name in ("ids", "parts", "words")
    )
    return Input(ids, spans, parts, words, first.cut or second.cut, second=shift + 1)


class Formatter:
    """Builds `[CLS] label [SEP] sentence [SEP] context [SEP] names [SEP]`, or a part of it."""

    def __init__(self, splitter: Splitter, settings: InputSettings) -> None:
        self.settings, self._splitter = settings, splitter
        self.marked = settings.pairs == "marked"
        self._readout = settings.readout or ("markers" if self.marked else "entities",)
        self.n_spans = sum(2 if view in ("markers", "entities") else 1 for view in self._readout)
        self._markers = [splitter.token_id(marker) for marker in MARKERS]
        self._tokens = lru_cache(maxsize=50_000)(self._tokenize)

    def build(
        self,
        instance: Instance,
        prompt: Prompt | None = None,
        blanked: Sequence[bool] = (False, False),
    ) -> Input:
        """Without a prompt this is the query form. `blanked` hides the head's and tail's words."""
        plain = self._sentence(instance)
        whole = self._blank(plain, blanked)
        if self.marked:
            whole = self._mark(whole)
        room = self.settings.max_tokens - 2
        sentence = _around_entities(whole, room)
        room -= len(sentence)

        # The context names one pair, so a query of the shared encoder cannot have it.
        wanted = self.settings.context and (self.marked or prompt is not None)
        context = self._blank(plain, (True, True)) if wanted else plain[:0]
        context[context[:, _PART] == Part.SENTENCE, _PART] = Part.CONTEXT
        context[:, _ROLES] = 0
        names = self._names(prompt.other_names if prompt else (), plain[:, _WORD].max() + 1)
        label = self._phrase(
            prompt.label_text if prompt and self.settings.label else "", Part.LABEL
        )
        closing = _control(self._splitter.closing)
        colon = self.settings.label_separator == "colon"
        joint = self._phrase(":", Part.CONTROL)[-1:] if colon else closing
        kept = []
        for part, ending in ((context, closing), (names, closing), (label, joint)):
            kept.append(
                np.vstack([part[: room - 1], ending]) if len(part) and room > 1 else part[:0]
            )
            room -= len(kept[-1])
        rows = np.vstack([_control(self._splitter.opening), kept[2], sentence, closing, *kept[:2]])
        ids, parts, words, roles = np.ascontiguousarray(rows.T)
        return Input(ids, self._spans(roles), parts, words, len(sentence) < len(whole))

    def label(self, name: str, description: str) -> Input:
        """`[CLS] name [SEP] description [SEP]`, read at its first token."""
        closing = _control(self._splitter.closing)
        first = np.vstack(
            [_control(self._splitter.opening), self._phrase(name, Part.LABEL), closing]
        )
        rows = np.vstack([first, self._phrase(description, Part.LABEL)])
        rows = np.vstack([rows[: self.settings.max_tokens - 1], closing])
        ids, parts, words, _ = np.ascontiguousarray(rows.T)
        return Input(ids, np.array([[0, 1]]), parts, words, False, second=len(first))

    def _tokenize(self, text: str) -> Ints:
        return self._splitter.tokenize(readable(text), 0, len(text))

    def _sentence(self, instance: Instance) -> Ints:
        tokens = self._tokens(instance.text)
        rows = np.zeros((len(tokens), 4), dtype=np.int64)
        rows[:, _ID], rows[:, _PART] = tokens[:, 0], Part.SENTENCE
        rows[:, _WORD] = np.cumsum(tokens[:, 3])
        spans = token_spans(tokens, np.array([instance.head, instance.tail]))
        for role, (first, last) in zip((_HEAD, _TAIL), spans.tolist(), strict=True):
            rows[first:last, _ROLES] |= role
        return rows

    def _phrase(self, text: str, part: Part, word: int = -1) -> Ints:
        ids = self._tokens(" " + text)[:, 0].tolist() if text.strip() else []
        return np.array([(token, part, word, 0) for token in ids], dtype=np.int64).reshape(-1, 4)

    def _names(self, names: Sequence[str], first_word: int) -> Ints:
        rows = [self._phrase("", Part.NAMES)]
        for index, (joint, name) in enumerate(denials(names)):
            rows += [self._phrase(joint, Part.NAMES)]
            rows += [self._phrase(name, Part.NAMES, first_word + index)]
        return np.vstack(rows)

    def _blank(self, rows: Ints, which: Sequence[bool]) -> Ints:
        """A copy with one blank in the place of each chosen entity."""
        rows, kept = rows.copy(), np.ones(len(rows), dtype=bool)
        firsts = [_extent(rows[:, _ROLES], role)[0] for role in (_HEAD, _TAIL)]
        for role, first, chosen in zip((_HEAD, _TAIL), firsts, which, strict=True):
            if chosen:
                kept &= rows[:, _ROLES] & role == 0
                rows[first, :_ROLES] = self._markers[-1], Part.CONTROL, -1
        kept[firsts] = True
        return rows[kept]

    def _mark(self, rows: Ints) -> Ints:
        places = []
        for index, (role, opens) in enumerate(((_HEAD, _OPENS_HEAD), (_TAIL, _OPENS_TAIL))):
            start, end = _extent(rows[:, _ROLES], role)
            opening, closing = self._markers[2 * index : 2 * index + 2]
            # Sorted so that markers nest: at one place, closing ones first, and outer ones outside.
            places.append(((start, 1, -end, index), (opening, Part.CONTROL, -1, opens)))
            places.append(((end, 0, -start, -index), (closing, Part.CONTROL, -1, 0)))
        places.sort()
        return np.insert(rows, [key[0] for key, _ in places], [row for _, row in places], axis=0)

    def _spans(self, roles: Ints) -> Ints:
        head, tail = _extent(roles, _HEAD), _extent(roles, _TAIL)
        left, right = min(head[1], tail[1]), max(head[0], tail[0])
        views = {
            "markers": [_extent(roles, _OPENS_HEAD), _extent(roles, _OPENS_TAIL)],
            "entities": [head, tail],
            "between": [(left, right) if right > left else (left - 1, left + 1)],
            "cls": [(0, 1)],
        }
        return np.array([span for view in self._readout for span in views[view]])


def _control(token: int) -> Ints:
    return np.array([(token, Part.CONTROL, -1, 0)])


def _extent(roles: Ints, role: int) -> tuple[int, int]:
    places = np.flatnonzero(roles & role)
    return (int(places[0]), int(places[-1]) + 1) if len(places) else (0, 0)


def _around_entities(rows: Ints, size: int) -> Ints:
    """The `size` tokens nearest to the markers and the entities' first tokens, which all stay."""
    if len(rows) <= size:
        return rows
    firsts = [_extent(rows[:, _ROLES], role)[0] for role in (_HEAD, _TAIL)]
    anchors = np.append(np.flatnonzero(rows[:, _PART] == Part.CONTROL), firsts)
    distance = np.abs(np.arange(len(rows))[:, None] - anchors).min(axis=1)
    return rows[np.sort(np.argsort(distance, kind="stable")[:size])]
