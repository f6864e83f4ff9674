"""Documents as HTML: each sentence with its entities marked, and an arrow for each relation."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import IO, TYPE_CHECKING, Any

from relshot.reports import markup
from relshot.reports.markup import text as _text

if TYPE_CHECKING:  # A document shows itself with this module.
    from relshot.documents import Document, Entity, Relation

_Hues = dict[str | None, int]
"""Of the types met so far."""


def fragment(document: Document) -> str:
    """For a notebook."""
    return f'{markup.style()}<div class="relshot">{_article(document, {})}</div>'


def write(documents: Iterable[Document], stream: IO[bytes], _: object = None) -> None:
    stream.write(markup.start("Relations").encode())
    hues: _Hues = {}
    for document in documents:
        stream.write(_article(document, hues).encode() + b"\n")
    stream.write(markup.END.encode())


def _article(document: Document, hues: _Hues) -> str:
    error = f'<p class="error">{_text(document.error)}</p>' if document.error else ""
    title = "" if document.id is None else f"<h2>{_text(document.id)}</h2>"
    return f"<article>{title}{error}{''.join(_passages(document, hues))}</article>"


def _passages(document: Document, hues: _Hues) -> Iterator[str]:
    """The text is cut after each sentence with relations, and those stand below it."""
    import numpy as np

    from relshot.sentences import readable, split_sentences

    entities = sorted(document.entities or (), key=lambda entity: (entity.start, -entity.end))
    spans = np.array([(e.start, e.end) for e in entities], dtype=np.int64).reshape(-1, 2)
    ends = split_sentences(readable(document.text), spans)[:, 1]

    def end_of(relation: Relation) -> int:
        return int(ends[np.searchsorted(ends, max(relation.head.end, relation.tail.end))])

    start = 0
    groups = [(end, [*own]) for end, own in groupby(sorted(document.relations, key=end_of), end_of)]
    for end, relations in [*groups, (len(document.text), [])]:
        inside = entities[slice(*np.searchsorted(spans[:, 0], (start, end)))]
        if text := "".join(_marked(document.text, start, end, inside, hues)).strip():
            yield f"<p>{text}</p>"
        if relations:
            yield f"<ul>{''.join(_arrow(relation, hues) for relation in relations)}</ul>"
        start = end


def _mark(entity: Entity, text: str, hues: _Hues, *, nested: bool = False) -> str:
    hue = hues.setdefault(entity.type, markup.hue(len(hues)))
    title = f' title="{_text(entity.type)}"' if entity.type else ""
    kind = ' class="nested"' * nested
    return f'<mark style="--hue:{hue}"{title}{kind}>{_text(text)}</mark>'


def _marked(text: str, start: int, end: int, entities: list[Entity], hues: _Hues) -> Iterator[str]:
    """Entities may overlap, so each stretch between their edges is marked by itself."""
    edges = sorted({start, end, *(edge for e in entities for edge in (e.start, e.end))})
    waiting = entities[::-1]
    covering: list[Entity] = []
    for left, right in pairwise(edges):
        while waiting and waiting[-1].start <= left:
            covering.append(waiting.pop())
        covering = [entity for entity in covering if entity.end > left]
        piece = text[left:right]
        yield (
            _mark(covering[-1], piece, hues, nested=len(covering) > 1) if covering else _text(piece)
        )


def _arrow(relation: Relation, hues: _Hues) -> str:
    head, tail = (_mark(entity, entity.text, hues) for entity in (relation.head, relation.tail))
    score = "" if relation.score is None else f'<span class="score">{relation.score:.2f}</span>'
    line = f'{head}<span class="arrow">{_text(relation.label)}</span>{tail}{score}'
    if reasons := "".join(_reasons(relation.extra)):
        return f"<li><details><summary>{line}</summary>{reasons}</details></li>"
    return f"<li>{line}</li>"


def _reasons(extra: Any) -> Iterator[str]:
    for example in extra["nearest"] if isinstance(extra.get("nearest"), list) else ():
        match example:
            case {"text": text, "head": head, "tail": tail}:
                yield f"<p>Like <b>{_text(head)}</b> → <b>{_text(tail)}</b> in “{_text(text)}”</p>"
    match extra.get("runner_up"):
        case {"label": label, "score": float(score)}:
            yield f"<p>Runner-up: <b>{_text(label)}</b>, {score:.2f}</p>"
