"""Stream documents through the scorer, window by window on all cores, and put them together."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from relshot import names
from relshot.arrays import Bools
from relshot.documents import Document, Entity, Relation
from relshot.encoding.encoder import Encoder
from relshot.encoding.windows import Window
from relshot.entities.spans import disjoint
from relshot.entities.terms import Terms
from relshot.fitted import Fitted
from relshot.parallel import Progress, ordered_map
from relshot.schema import Schema
from relshot.scoring import Scored, Scorer, Thresholds

logger = logging.getLogger(__name__)

_SURE = 0.5  # A found entity less likely than this is listed only if a relation uses it.
_Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Job:
    document: Document
    known: Sequence[Entity]
    """Its given or listed entities."""
    wanted: Bools
    """The learned types to look for."""
    window: Window | None = None
    """None ends the document."""


def extract(
    documents: Iterable[Document],
    encoder: Encoder,
    fitted: Fitted,
    schema: Schema,
    thresholds: Thresholds,
    terms: Terms | None,
    threads: int,
    progress: Progress | None,
) -> Iterator[Document]:
    splitter, scorer = encoder.splitter, Scorer(encoder, fitted, schema, thresholds)
    # A type with a term list is not also learned. Untyped examples cannot tell which that is.
    listed = {names.key(kind) for kind in terms.lists} | {""} if terms else set()
    learned = np.array([names.key(kind or "") not in listed for kind in fitted.finder.types])

    def jobs() -> Iterator[_Job]:
        for document in documents:
            if document.entities is not None:
                job = _Job(document, document.entities, np.zeros_like(learned))
            else:
                job = _Job(document, terms.find(document.text) if terms else [], learned)
            least = 0 if job.wanted.any() else 2
            for window in splitter.windows(
                document.text, job.known, document.origin, min_entities=least
            ):
                yield replace(job, window=window)
            yield job

    def run(job: _Job) -> tuple[_Job, Scored | None]:
        return job, scorer.score(job.window, job.known, job.wanted) if job.window else None

    parts: list[Scored] = []
    for job, scored in ordered_map(run, jobs(), threads):
        length = len(job.document.text)
        if progress:
            progress(int(scored.window.offsets[-1, 1]) if scored else length, length)
        if scored:
            parts.append(scored)
        else:
            yield _assemble(job, parts)
            parts = []


def _assemble(job: _Job, parts: list[Scored]) -> Document:
    text = job.document.text
    entities, doubtful, relations, skipped = list(job.known), [], [], 0
    for _, group in groupby(parts, key=lambda part: part.window.sentence):
        sentence = list(group)
        found, chances = _agreed(sentence, text)
        entities += found.values()
        doubtful += [found[span] for span, chance in chances.items() if chance < _SURE]
        count = sentence[0].window.n_sentence_entities + len(found)
        skipped += count * (count - 1)
        for part in sentence:
            n_known = len(part.window.entities)
            kept = [*part.entities[:n_known]] + [
                found.get((entity.start, entity.end)) for entity in part.entities[n_known:]
            ]
            alive = [index for index, entity in enumerate(kept) if entity]
            skipped -= 2 * len(part.window.pairs(part.spans[alive]))
            relations += [
                Relation(head, tail, label, score)
                for first, second, label, score in part.links
                if (head := kept[first]) and (tail := kept[second])
            ]
    if skipped:
        logger.warning(
            "%s: %s entity pairs lie too far apart to score. Split its longest sentences.",
            job.document.origin,
            f"{skipped:,}",
        )
    if job.document.entities is None:
        idle = set(doubtful) - {entity for r in relations for entity in (r.head, r.tail)}
        entities = sorted(set(entities) - idle, key=lambda entity: entity.start)
    relations.sort(key=lambda r: (r.head.start, r.head.end, r.tail.start, r.tail.end, r.label))
    return replace(
        job.document,
        entities=tuple(entities),
        relations=tuple(relations),
        complete=False,
        skipped_pairs=skipped,
    )


def _agreed(sentence: list[Scored], text: str) -> tuple[dict[_Span, Entity], dict[_Span, float]]:
    """A sentence's found entities and their chances. Where windows disagree, the surer wins."""
    found = [entity for part in sentence for entity in part.entities[len(part.window.entities) :]]
    chances = np.concatenate([part.chances[len(part.window.entities) :] for part in sentence])
    spans = [(entity.start, entity.end) for entity in found]
    kept = disjoint(np.array(spans), chances).tolist() if found else []
    entities = {spans[n]: replace(found[n], text=text[slice(*spans[n])]) for n in kept}
    return entities, {spans[n]: chances[n] for n in kept}
