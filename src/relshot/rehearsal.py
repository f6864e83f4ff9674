"""Try an extractor on its own examples, by cross-validation."""

import logging
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from relshot import extraction, fitting, names
from relshot.documents import NONE, Document
from relshot.encoding.encoder import Encoder
from relshot.entities.finder import Finder
from relshot.errors import InputError
from relshot.examples import check_examples
from relshot.fitted import Fitted
from relshot.metrics import facts
from relshot.schema import Schema
from relshot.scoring import Thresholds

logger = logging.getLogger(__name__)

_FOLDS = 5
_ENOUGH, _LEAST = 400, 5  # held-out relations
LOWEST = 0.02  # the threshold never goes lower, where next to nothing is right


@dataclass
class Outcome:
    scores: list[float] = field(default_factory=list)
    hits: list[bool] = field(default_factory=list)
    judged: list[bool] = field(default_factory=list)
    """Whether a relation's document says all that is true in it."""

    def threshold(self, name: str, target: float, n_gold: int) -> tuple[float, float]:
        """The threshold that comes nearest to the target, and the figure expected of it."""
        order = np.lexsort((self.judged, self.hits, self.scores))[::-1]
        scores, hits, judged = (np.array(v)[order] for v in (self.scores, self.hits, self.judged))
        if name == "recall":
            recalls = np.cumsum(hits) / n_gold
            reached = np.flatnonzero(recalls >= target)
            if len(reached):
                return float(scores[reached[0]]), target
            return LOWEST, float(hits.sum() / n_gold)
        # Examples are few, so even where they tell, the calibrated score counts as much.
        chances = np.where(judged, (hits + scores) / 2, scores)
        reached = np.flatnonzero(np.cumsum(chances) / np.arange(1, len(scores) + 1) >= target)
        return min(float(scores[reached[-1]]), target) if len(reached) else target, target


@dataclass(frozen=True)
class Rehearsal:
    given: Outcome
    found: Outcome
    n_gold: int

    def thresholds(self, name: str, target: float) -> Thresholds:
        """For a target `precision` or `recall`, with entities given and from text alone."""
        (given, with_given), (found, with_found) = (
            outcome.threshold(name, target, self.n_gold) for outcome in (self.given, self.found)
        )
        message = "For a %s of %g the threshold is %.2f with entities given and %.2f without."
        logger.info(message, name, target, given, found)
        for reached, how in ((with_given, "with entities given"), (with_found, "from text alone")):
            if reached < target:
                message = "Expect a %s of only %.2f %s, at the lowest threshold. Add examples."
                logger.warning(message, name, reached, how)
        return Thresholds(given, found)


class Fold(NamedTuple):
    """A fit without some of the examples."""

    fitted: Fitted
    schema: Schema
    held_out: list[Document]

    def results(
        self, encoder: Encoder, window: int, threads: int, *, given: bool
    ) -> list[Document]:
        """For those held out, down to the lowest threshold."""
        inputs = (replace(d, entities=d.entities if given else None) for d in self.held_out)
        options = extraction.Options(Thresholds(LOWEST, LOWEST), window=window)
        return [*extraction.extract(inputs, encoder, self.fitted, self.schema, options, threads)]


def folds(
    encoder: Encoder,
    examples: list[Document],
    schema: Schema,
    window: int,
    threads: int,
    finder: Finder | None = None,
) -> Iterator[Fold]:
    """Where entities will be given, a `finder` saves fitting others."""
    for kept, held_out in _parted(examples):
        taught = _labels(kept)
        own = {label: spec for label, spec in schema.items() if names.key(label) in taught}
        checked = check_examples(kept, own)
        fitted = fitting.fit(encoder, checked, None, window, threads, None, finder)
        yield Fold(fitted, checked.schema, held_out)


def rehearse(
    encoder: Encoder, examples: list[Document], schema: Schema, window: int, threads: int
) -> Rehearsal:
    outcomes, n_gold, encoder = {True: Outcome(), False: Outcome()}, 0, encoder.remembering()
    symmetric = [label for label, spec in schema.items() if spec.symmetric]
    for fold in folds(encoder, examples, schema, window, threads):
        taught = set(map(names.key, fold.fitted.decision.labels))
        gold = [facts(document, symmetric) for document in fold.held_out]
        n_gold += sum(label in taught for found in gold for label, *_ in found)
        for given, outcome in outcomes.items():
            results = fold.results(encoder, window, threads, given=given)
            for document, right, result in zip(fold.held_out, gold, results, strict=True):
                for fact, relation in facts(result, symmetric).items():
                    outcome.scores.append(relation.score or 0)
                    outcome.hits.append(fact in right)
                    outcome.judged.append(document.complete)
        if n_gold >= _ENOUGH:
            break
    if n_gold < _LEAST:
        raise InputError(
            f"A target needs at least {_LEAST} examples of relations that have another example in "
            f"another text; there are {n_gold}. Add some, or give a threshold."
        )
    return Rehearsal(outcomes[True], outcomes[False], n_gold)


def _labels(documents: list[Document]) -> set[str]:
    return {names.key(r.label) for document in documents for r in document.relations} - {NONE}


def _parted(examples: list[Document]) -> Iterator[tuple[list[Document], list[Document]]]:
    """What is kept and what is held out. A text is never in both, whatever the examples' order."""
    texts = sorted(
        {d.text for d in examples}, key=lambda t: (zlib.crc32(t.encode("utf-8", "replace")), t)
    )
    count = max(_FOLDS, len(texts) // _ENOUGH)
    folds = {text: number % count for number, text in enumerate(texts)}
    for fold in range(count):
        kept = [document for document in examples if folds[document.text] != fold]
        held_out = [document for document in examples if folds[document.text] == fold]
        if held_out and _labels(kept):
            yield kept, held_out
