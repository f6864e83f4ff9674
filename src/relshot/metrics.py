"""Micro precision, recall and F1. A relation is right when both spans and its label match."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from relshot import names
from relshot.documents import NONE, Document, Relation

_Fact = tuple[str, tuple[int, int], tuple[int, int]]


@dataclass
class Counts:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    def to_dict(self) -> dict[str, float]:
        """The three figures in percent, and the counts behind them."""
        return {
            "precision": round(100 * self.right / max(self.predicted, 1), 2),
            "recall": round(100 * self.right / max(self.gold, 1), 2),
            "f1": round(200 * self.right / max(self.predicted + self.gold, 1), 2),
            **vars(self),
        }


def facts(document: Document, symmetric: Collection[str] = ()) -> dict[_Fact, Relation]:
    """A document's relations, under what two must share to count as the same."""
    unordered, found = set(map(names.key, symmetric)), {}
    for relation in document.relations:
        label = names.key(relation.label)
        spans = [(entity.start, entity.end) for entity in (relation.head, relation.tail)]
        head, tail = sorted(spans) if label in unordered else spans
        if label != NONE:
            found[label, head, tail] = relation
    return found


def compare(
    gold: Iterable[Document], predicted: Iterable[Document], symmetric: Collection[str] = ()
) -> dict[str, Any]:
    """Figures over all relations, and for each under `relations`. Documents pair up in order."""
    spelt: dict[str, str] = {}
    total, by_label = Counts(), defaultdict[str, Counts](Counts)
    for documents in zip(gold, predicted, strict=True):
        expected, given = (facts(document, symmetric) for document in documents)
        for fact, relation in (given | expected).items():
            spelt.setdefault(fact[0], relation.label)
            for counts in (total, by_label[fact[0]]):
                counts.right += fact in expected and fact in given
                counts.predicted += fact in given
                counts.gold += fact in expected
    relations = {spelt[label]: by_label[label].to_dict() for label in sorted(by_label)}
    return {**total.to_dict(), "relations": relations}
