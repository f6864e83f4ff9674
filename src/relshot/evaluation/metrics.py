"""Micro precision, recall and F1. A relation is right when both spans and its label match."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from relshot import names
from relshot.documents import NONE, Document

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


def compare(
    gold: Iterable[Document], predicted: Iterable[Document], symmetric: Collection[str] = ()
) -> dict[str, Any]:
    """Figures over all relations, and for each under `relations`. Documents pair up in order."""
    unordered = set(map(names.key, symmetric))
    spelt: dict[str, str] = {}
    total, by_label = Counts(), defaultdict[str, Counts](Counts)

    def facts(document: Document) -> set[_Fact]:
        found = set()
        for relation in document.relations:
            label = names.key(relation.label)
            spelt.setdefault(label, relation.label)
            spans = [(entity.start, entity.end) for entity in (relation.head, relation.tail)]
            head, tail = sorted(spans) if label in unordered else spans
            if label != NONE:
                found.add((label, head, tail))
        return found

    for expected, given in zip(map(facts, gold), map(facts, predicted), strict=True):
        for fact in expected | given:
            for counts in (total, by_label[fact[0]]):
                counts.right += fact in expected and fact in given
                counts.predicted += fact in given
                counts.gold += fact in expected
    relations = {spelt[label]: by_label[label].to_dict() for label in sorted(by_label)}
    return {**total.to_dict(), "relations": relations}
