"""Stream documents through the scorer, window by window on all cores, and put them together."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from relshot import names
from relshot.arrays import Bools
from relshot.documents import Document, Entity, Errors, Relation
from relshot.encoding.encoder import Encoder
from relshot.encoding.windows import Window
from relshot.entities.spans import disjoint
from relshot.entities.terms import Terms
from relshot.errors import InputError
from relshot.fitted import Fitted
from relshot.parallel import Progress, grouped, ordered_map
from relshot.schema import Schema
from relshot.scoring import Explain, Scored, Scorer, Task, Thresholds

logger = logging.getLogger(__name__)

_SURE = 0.5  # A found entity less likely than this is listed only if a relation uses it.
_GROUPS_AHEAD = 3  # a thread
_Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Job:
    document: Document
    known: Sequence[Entity]
    """Its given or listed entities."""
    wanted: Bools
    """The learned types to look for."""
    scorer: Scorer
    window: Window | None = None
    """None ends the document."""


class Options(NamedTuple):
    thresholds: Thresholds
    terms: Terms | None = None
    window: int = 1
    """How many neighbouring sentences are paired."""
    errors: Errors = "raise"
    across: Fitted | None = None
    """Decides on pairs that span sentences, if the main fit has seen none."""
    explain: Callable[[Fitted], Explain] | None = None


def extract(
    documents: Iterable[Document],
    encoder: Encoder,
    fitted: Fitted,
    schema: Schema,
    options: Options,
    threads: int,
    progress: Progress | None = None,
) -> Iterator[Document]:
    splitter, terms = encoder.splitter, options.terms
    scorer, bridging = (
        Scorer(
            encoder,
            own,
            schema,
            options.thresholds,
            options.explain(own) if options.explain else None,
        )
        for own in (fitted, options.across or fitted)
    )
    # A type with a term list is not also learned. Untyped examples cannot tell which that is.
    listed = {names.key(kind) for kind in terms.lists} | {""} if terms else set()
    learned = np.array([names.key(kind or "") not in listed for kind in fitted.finder.types])
    nothing, slots = np.zeros_like(learned), threading.Semaphore(threads)

    def sentences(document: Document) -> tuple[_Job, Iterator[Window]]:
        if document.entities is not None:
            job = _Job(document, document.entities, nothing, scorer)
        else:
            job = _Job(document, terms.find(document.text) if terms else [], learned, scorer)
        least = 0 if job.wanted.any() else 2
        return job, splitter.windows(document.text, job.known, document.origin, min_entities=least)

    def bridges(document: Document) -> tuple[_Job, Iterator[Window]]:
        job = _Job(document, document.entities or (), nothing, bridging)
        return job, splitter.bridges(document.text, job.known, document.origin, options.window)

    def score(group: list[_Job]) -> list[tuple[_Job, Scored | None]]:
        tasks = [Task(job.window, job.known, job.wanted) for job in group if job.window]
        with slots:  # the two passes share the threads
            scored = iter(group[0].scorer.score(tasks))
        return [(job, next(scored) if job.window else None) for job in group]

    def run(jobs: Iterator[_Job]) -> Iterator[tuple[_Job, Scored | None]]:
        groups = grouped(jobs, _size, encoder.passes.tokens, threads)
        return chain.from_iterable(ordered_map(score, groups, threads, _GROUPS_AHEAD))

    results = _gathered(run(_jobs(documents, sentences, options.errors)), _assemble, progress)
    if options.window > 1:  # A second pass, since it needs the entities that the first finds.
        results = _gathered(run(_jobs(results, bridges, options.errors)), _bridged, None)
    for document in results:
        if document.skipped_pairs:
            logger.warning(
                "%s: %s entity pairs lie too far apart to score. Split its longest sentences.",
                document.origin,
                f"{document.skipped_pairs:,}",
            )
        yield document


def _size(job: _Job) -> int:
    """In tokens. A document that needs no pass still takes memory while it waits."""
    return len(job.window.ids) if job.window else 4 + len(job.document.text) // 1_000


def _jobs(
    documents: Iterable[Document],
    plan: Callable[[Document], tuple[_Job, Iterator[Window]]],
    errors: Errors,
) -> Iterator[_Job]:
    for document in documents:
        job, windows = plan(document)
        try:
            yield from () if document.error else (replace(job, window=w) for w in windows)
        except InputError as error:
            if errors == "raise":
                raise
            failed = Document.failed(error, document.origin, document.id, {"text": document.text})
            job = replace(job, document=failed)
        yield job


def _gathered(
    results: Iterable[tuple[_Job, Scored | None]],
    finish: Callable[[_Job, list[Scored]], Document],
    progress: Progress | None,
) -> Iterator[Document]:
    parts: list[Scored] = []
    for job, scored in results:
        length = len(job.document.text)
        if progress:
            progress(int(scored.window.offsets[-1, 1]) if scored else length, length)
        if scored:
            parts.append(scored)
        else:
            yield job.document if job.document.error else finish(job, parts)
            parts = []


def _in_order(relations: list[Relation]) -> tuple[Relation, ...]:
    return tuple(
        sorted(
            relations, key=lambda r: (r.head.start, r.head.end, r.tail.start, r.tail.end, r.label)
        )
    )


def _bridged(job: _Job, parts: list[Scored]) -> Document:
    document = job.document
    crossing = {part.window.border for part in parts}
    skipped = sum(border.n_pairs for border in crossing if border)
    skipped -= sum(len(part.window.pairs(part.spans)) for part in parts)
    more = [
        Relation(part.entities[link.head], part.entities[link.tail], *link[2:])
        for part in parts
        for link in part.links
    ]
    relations = _in_order([*document.relations, *more])
    return replace(
        document, relations=relations, skipped_pairs=document.skipped_pairs + 2 * skipped
    )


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
                Relation(head, tail, *link[2:])
                for link in part.links
                if (head := kept[link.head]) and (tail := kept[link.tail])
            ]
    if job.document.entities is None:
        idle = set(doubtful) - {entity for r in relations for entity in (r.head, r.tail)}
        entities = sorted(set(entities) - idle, key=lambda entity: entity.start)
    return replace(
        job.document,
        entities=tuple(entities),
        relations=_in_order(relations),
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
