"""What is timed: a user's labelled sentences, or generated ones."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, count
from pathlib import Path

from relshot.benchmark.speed.processes import process_cost
from relshot.documents import Document, Entity, Relation
from relshot.formats import write

_WORDINGS = {
    "supplies": ("delivers parts to", "is the main supplier of", "ships timber to"),
    "owns": ("has bought", "holds most shares of", "is the parent company of"),
    "sues": ("took legal action against", "is suing", "filed a claim against"),
}
_STARTS = ("Al", "Bren", "Cor", "Dun", "El", "Fair", "Gar", "Hol", "Kin", "Lang", "Mar", "Nor")
_ENDS = ("by", "dale", "ford", "gate", "ham", "ley", "mont", "stead", "ton", "wick")
_TRADES = ("Works", "Mills", "Foods", "Motors", "Freight", "Glass")


def _name(rng: random.Random) -> str:
    return f"{rng.choice(_STARTS)}{rng.choice(_ENDS)} {rng.choice(_TRADES)}"


def _marked(parts: Sequence[str]) -> Document:
    """Every second part is an entity."""
    edges = [0, *accumulate(map(len, parts))]
    entities = [Entity(edges[n], edges[n + 1], "firm", parts[n]) for n in range(1, len(parts), 2)]
    return Document("".join(parts), entities)


def generated(size: int, seed: int = 0) -> Iterator[Document]:
    """Short sentences that all differ, with one relation each."""
    rng = random.Random(seed)
    for number in range(size):
        label = [*_WORDINGS][number % len(_WORDINGS)]
        words = f" {rng.choice(_WORDINGS[label])} "
        document = _marked([f"By report {number}, ", _name(rng), words, _name(rng), "."])
        head, tail = document.entities or ()
        yield replace(document, relations=[Relation(head, tail, label)])


def crowded(entities: int, seed: int) -> Document:
    """One sentence of 200 names, of which so many are marked."""
    rng = random.Random(seed)
    whole = _marked([word for _ in range(200) for word in (" ", rng.choice(_ENDS[1:6]))])
    return replace(whole, entities=(whole.entities or ())[:entities])


def merged(documents: Sequence[Document]) -> Document:
    starts = accumulate((len(document.text) + 2 for document in documents), initial=0)
    moved = [
        e.moved(by) for d, by in zip(documents, starts, strict=False) for e in d.entities or ()
    ]
    return Document("\n\n".join(document.text for document in documents), moved)


def paragraphs(documents: Sequence[Document], size: int) -> list[Document]:
    return [merged(documents[start : start + size]) for start in range(0, len(documents), size)]


def plain(documents: Iterable[Document]) -> Iterator[Document]:
    return (Document(document.text) for document in documents)


@dataclass
class Workload:
    documents: list[Document]
    examples: Path
    scratch: Path
    threads: int
    _numbers: Iterator[int] = field(default_factory=count)

    def place(self, ending: str) -> Path:
        return self.scratch / f"{next(self._numbers)}{ending}"

    def file(self, documents: Iterable[Document]) -> Path:
        write(documents, path := self.place(".jsonl"))
        return path

    @property
    def options(self) -> list[object]:
        """With which any command writes its results aside."""
        return ["--threads", self.threads, "-o", self.scratch / "out.jsonl"]

    def fitted(self, *options: object) -> Path:
        process_cost("fit", self.examples, *options, "-o", path := self.place(".relshot"))
        return path

    @cached_property
    def extractor(self) -> Path:
        return self.fitted()
