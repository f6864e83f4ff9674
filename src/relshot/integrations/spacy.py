"""The spaCy component `relshot`. spaCy finds it through the package's entry point."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

import relshot  # Every spaCy program loads this file, so the extractor waits until it is used.
from relshot import InputError, read
from relshot.formats.tools import spacy_docs

_FILE = "extractor.relshot"


class SpanRelation(NamedTuple):
    head: Span
    label: str
    tail: Span
    score: float


def _relations(doc: Doc) -> list[SpanRelation]:
    """`user_data` holds plain values, so that a `Doc` can be saved or cross to another process."""

    def span(start: int, end: int, kind: str) -> Span:
        found = doc.char_span(start, end, kind, alignment_mode="expand")
        assert found is not None
        return found

    kept = doc.user_data.get("relshot", ())
    return [
        SpanRelation(span(*head), label, span(*tail), score) for head, label, tail, score in kept
    ]


class Component:
    """Sets `doc._.relations`, between the pipeline's entities or else between those it finds."""

    def __init__(
        self, examples: str | None, extractor: str | None, model: str | None, **options: Any
    ) -> None:
        if examples and extractor:
            raise InputError("Give the relshot component either examples or an extractor.")
        self._examples, self._file, self._model = examples, extractor, model
        self._options = options
        Doc.set_extension("relations", getter=_relations, force=True)
        self._extractor: relshot.Extractor | None = None

    @property
    def extractor(self) -> "relshot.Extractor":
        """Made on first use, since a saved pipeline brings its own and needs neither file."""
        if self._extractor:
            return self._extractor
        if self._file:
            self._extractor = relshot.Extractor.load(self._file, model=self._model)
        elif self._examples:
            window, model = self._options["window"] or 1, self._model or "base"
            self._extractor = relshot.Extractor.fit(
                read(self._examples), model=model, window=window
            )
        else:
            raise InputError(
                "The relshot component knows no relations. Add it with "
                'config={"examples": FILE} or {"extractor": FILE}, or set its .extractor.'
            )
        return self._extractor

    @extractor.setter
    def extractor(self, extractor: "relshot.Extractor") -> None:
        self._extractor = extractor

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """It reads ahead as far as keeps all threads busy, whatever the `batch_size`."""
        given, kept = tee(docs)
        results = self.extractor.extract(map(spacy_docs.record, given), **self._options)
        for doc, result in zip(kept, results, strict=True):
            doc.user_data["relshot"] = [
                (
                    (r.head.start, r.head.end, r.head.type or ""),
                    r.label,
                    (r.tail.start, r.tail.end, r.tail.type or ""),
                    r.score,
                )
                for r in result.relations
            ]
            yield doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.extractor.save(Path(path, _FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "Component":
        self._extractor = relshot.Extractor.load(Path(path, _FILE), model=self._model)
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        return bytes(self.extractor)

    def from_bytes(self, content: bytes, exclude: Iterable[str] = ()) -> "Component":
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, _FILE).write_bytes(content)
            return self.from_disk(folder)


@Language.factory(
    "relshot",
    assigns=["doc._.relations"],
    default_config=dict.fromkeys(
        ["examples", "extractor", "model", "threshold", "window", "threads"]
    ),
)
def create(
    nlp: Language,
    name: str,
    examples: str | None,
    extractor: str | None,
    model: str | None,
    threshold: float | None,
    window: int | None,
    threads: int | None,
) -> Component:
    return Component(
        examples, extractor, model, threshold=threshold, window=window, threads=threads
    )
