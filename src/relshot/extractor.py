"""The front door."""

import io
import logging
from collections.abc import Iterator
from functools import partial
from itertools import count
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal

from relshot import extraction, limits, storage
from relshot.documents import (
    Document,
    DocumentLike,
    Documents,
    Errors,
    as_document,
    checked_errors,
    each,
)
from relshot.encoding.encoder import Encoder, load_encoder
from relshot.encoding.models import resolve
from relshot.entities.terms import Terms, TermsLike
from relshot.errors import InputError, ModelError, quoted
from relshot.examples import check_examples
from relshot.explaining import Explainer
from relshot.files import reading, replacing
from relshot.fitted import Fitted
from relshot.formats.reading import adapted
from relshot.parallel import Progress, thread_count
from relshot.schema import SchemaLike, as_schema
from relshot.scoring import Explain, Thresholds

if TYPE_CHECKING:
    from relshot.rehearsal import Rehearsal

logger = logging.getLogger(__name__)


class Extractor:
    """Finds the relations that its examples show. Make one with `fit` or `load`.

    An extractor never changes, and any number of threads may use it at once.
    """

    def __init__(
        self, encoder: Encoder, saved: storage.Saved, fitted: Fitted, terms: Terms | None
    ) -> None:
        self._encoder, self._saved, self._fitted, self._terms = encoder, saved, fitted, terms
        self._across: dict[int, Fitted] = {}
        self._explainers: dict[int, Explainer] = {}
        self._rehearsals: dict[int, Rehearsal] = {}

    @classmethod
    def fit(
        cls,
        examples: Documents,
        *,
        schema: SchemaLike | None = None,
        corpus: Documents | None = None,
        model: str | PathLike[str] = "base",
        terms: TermsLike | None = None,
        window: int = 1,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> "Extractor":
        """Learn relations and entity types from examples.

        Args:
            examples: Documents or dicts with entities and relations, such as `read(path)` gives;
                or a data frame, a Hugging Face dataset or spaCy `Doc`s.
            schema: A YAML file or a mapping that gives relations their types, symmetry and
                description. A relation with a description needs no example.
            corpus: Unlabelled documents of the field. Its pairs that are most like the examples
                join them.
            model: `base`, `small`, a folder or a hub id.
            terms: For each entity type, its names or the path of a file of them.
            window: How many neighbouring sentences a pair may span.
            threads: All available cores by default. It never changes the result.
            progress: Called with the steps done and in all: one a sentence, and one to finish.

        Raises:
            InputError: With every bad example at once.
            ModelError: If the model cannot be had.
        """
        from relshot import fitting  # It loads SciPy, which a saved extractor does not need.

        threads = thread_count(threads)
        checked = check_examples(adapted(examples, relations=True), as_schema(schema))
        listed = Terms(terms) if terms else None
        encoder = load_encoder(resolve(model))
        unlabelled = None if corpus is None else _inputs(corpus)
        saved = storage.Saved(
            model=encoder.name,
            fingerprint=encoder.fingerprint,
            window=_checked_window(window),
            schema=checked.schema,
            terms=listed.lists if listed else {},
            examples=checked.documents,
        )
        fitted = fitting.fit(encoder, checked, unlabelled, window, threads, progress)
        return cls(encoder, saved, fitted, listed)

    def extract(
        self,
        documents: Documents,
        *,
        threshold: float | None = None,
        target_precision: float | None = None,
        target_recall: float | None = None,
        terms: TermsLike | Terms | None = None,
        window: int | None = None,
        explain: bool = False,
        errors: Errors = "raise",
        device: Literal["cpu", "cuda"] = "cpu",
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Document]:
        """Yield one document for each input, in order, with its entities and relations.

        Args:
            documents: Strings, dicts, `Document`s or spaCy `Doc`s; a lone one is one document. A
                data frame or a dataset has one a row. Any relations in them are not looked at.
            threshold: The lowest score to keep; `self.threshold` by default. At 0 every candidate
                pair gets its best relation.
            target_precision: In place of a threshold, the share of results that should be right.
                The threshold is estimated from the examples, by cross-validation.
            target_recall: The same for the share of relations that should be found.
            terms: Term lists to use in place of those given to `fit`.
            window: In place of the one given to `fit`.
            explain: Put `nearest` examples and the `runner_up` in each relation's `extra`.
            errors: With `keep`, a bad document comes out with an `error`, and the rest go on.
            device: With `cuda` the encoder runs on a GPU, in half precision.
            threads: All available cores by default. It never changes the result.
            progress: Called with the characters of the current document read so far and in all.
        """
        window, threads = self._window(window), thread_count(threads)
        thresholds = self.thresholds(
            threshold, target_precision, target_recall, window=window, threads=threads
        )
        listed = terms if isinstance(terms, Terms) else Terms(terms) if terms else self._terms
        across = self._fitted_across(window, threads)
        explaining = partial(self._explain, window=window, threads=threads) if explain else None
        options = extraction.Options(
            thresholds, listed, window, checked_errors(errors), across, explaining
        )
        inputs, schema = _inputs(documents, errors), self._saved.schema
        return extraction.extract(
            inputs, self._encoder.on(device), self._fitted, schema, options, threads, progress
        )

    def _fitted_across(self, window: int, threads: int) -> Fitted | None:
        """Only a fit with a window learns that neighbouring sentences are mostly unrelated."""
        if window == 1 or self._saved.window > 1:
            return None
        from relshot import fitting

        if window not in self._across:
            checked = check_examples(self._saved.examples, self._saved.schema)
            self._across[window] = fitting.fit(self._encoder, checked, None, window, threads, None)
        return self._across[window]

    def _explain(self, fitted: Fitted, window: int, threads: int) -> Explain:
        if id(fitted) not in self._explainers:
            checked = check_examples(self._saved.examples, self._saved.schema)
            found = Explainer(self._encoder, fitted, checked, window, threads)
            self._explainers[id(fitted)] = found
        return self._explainers[id(fitted)].explain

    def _window(self, window: int | None) -> int:
        return self._saved.window if window is None else _checked_window(window)

    def thresholds(
        self,
        threshold: float | None = None,
        target_precision: float | None = None,
        target_recall: float | None = None,
        *,
        window: int | None = None,
        threads: int | None = None,
    ) -> Thresholds:
        """Those that `extract` uses with these options: with entities given, and without."""
        window, threads = self._window(window), thread_count(threads)
        asked = {"threshold": threshold, "precision": target_precision, "recall": target_recall}
        given = [(name, value) for name, value in asked.items() if value is not None]
        if len(given) > 1:
            raise InputError(
                "Give only one of a threshold, a target precision and a target recall."
            )
        [(name, value)] = given or [("threshold", self.threshold)]
        if not 0 <= value <= 1:
            what = name if name == "threshold" else f"target {name}"
            raise InputError(f"The {what} is {quoted(value)}. Use a number from 0 to 1.")
        if name == "threshold":
            return Thresholds(value, value)
        from relshot.rehearsal import rehearse  # It loads SciPy.

        saved = self._saved
        if window not in self._rehearsals:
            found = rehearse(self._encoder, saved.examples, saved.schema, window, threads)
            self._rehearsals[window] = found
        return self._rehearsals[window].thresholds(name, value)

    def check(
        self, corpus: Documents | None = None, *, threads: int | None = None
    ) -> dict[str, Any]:
        """How good its examples are, by cross-validation; and which sentences of `corpus` to label.

        The result is what `relshot check` writes as JSON.
        """
        from relshot.checking import advice, examples

        threads = thread_count(threads)
        report = examples.check(self._encoder, self._saved, self._fitted, threads)
        if corpus is not None:
            unseen = advice.sample(_inputs(corpus), {example.text for example in self.examples})
            report["next"] = advice.next_sentences(advice.ranked(self, unseen, threads))
        return report

    def confusable(self, confusion: dict[str, Any]) -> list[dict[str, Any]]:
        """Its relations that are alike, or that a report's confusion matrix shows mixed up."""
        from relshot.checking.examples import confusable

        return confusable(self._fitted.decision, confusion)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file. It holds the examples' full text, so share it as you would them."""
        with replacing(Path(path)) as stream:
            stream.write(bytes(self))

    def __bytes__(self) -> bytes:
        """The content of the saved file."""
        return storage.packed(self._saved, self._fitted)

    def __reduce__(self) -> tuple[Any, ...]:
        """It crosses to another process as its saved file, and loads its model there."""
        return _from_bytes, (bytes(self),)

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, model: str | PathLike[str] | None = None
    ) -> "Extractor":
        """Open a saved extractor. `model` says where its model is now, if that has moved.

        One from an earlier release of relshot or of its model is fitted again from its examples.
        """
        with reading(Path(path)) as stream:
            return cls._opened(stream, Path(path), model)

    @classmethod
    def _opened(
        cls, stream: IO[bytes], path: Path, model: str | PathLike[str] | None
    ) -> "Extractor":
        saved, fitted = storage.load(stream, path)
        try:
            found = load_encoder(resolve(saved.model if model is None else model))
        except ModelError as error:
            raise ModelError(f"{path} was fitted with the model {saved.model}. {error}") from error
        if not found.succeeds(saved.model, saved.fingerprint):
            raise ModelError(
                f"{path} was fitted with the model {saved.model} ({saved.fingerprint[:8]}), "
                f"not with {found.name} ({found.fingerprint[:8]}). "
                "Use the model it was fitted with, or fit it again."
            )
        if fitted and found.fingerprint == saved.fingerprint:
            return cls(found, saved, fitted, Terms(saved.terms) if saved.terms else None)
        logger.warning(
            "%s is from an earlier release, so it is fitted again from its examples, without any "
            "corpus. Fit and save it anew to skip this.",
            path,
        )
        return cls.fit(
            saved.examples,
            schema=saved.schema,
            model=found.name,
            terms=saved.terms,
            window=saved.window,
        )

    @property
    def labels(self) -> list[str]:
        """The relations it can find."""
        return list(self._fitted.decision.labels)

    @property
    def threshold(self) -> float:
        """The default: higher where the examples are many and plain."""
        return self._fitted.decision.threshold

    @property
    def symmetric_labels(self) -> list[str]:
        return [label for label, spec in self._saved.schema.items() if spec.symmetric]

    @property
    def examples(self) -> list[Document]:
        """What it was taught by, ready to be extended and fitted again."""
        return list(self._saved.examples)


def _from_bytes(content: bytes) -> Extractor:
    return Extractor._opened(io.BytesIO(content), Path("The extractor"), None)


def _checked_window(window: int) -> int:
    if not isinstance(window, int) or not 1 <= window <= limits.WINDOW_SENTENCES:
        raise InputError(
            f"The window is {quoted(window)}. Use 1 to {limits.WINDOW_SENTENCES} sentences."
        )
    return window


def _inputs(documents: Documents, errors: Errors = "raise") -> Iterator[Document]:
    def checked(item: DocumentLike, number: int) -> Document:
        try:
            document = as_document(item, number, relations=False)
        except InputError as error:
            record = {"id": item.id, "text": item.text} if isinstance(item, Document) else item
            document = Document.failed(error, f"document {number}", f"doc-{number}", record)
        if document.error and errors == "raise":
            raise InputError(*document.error.split("\n"))
        return document

    return map(checked, each(adapted(documents, relations=False, errors=errors)), count(1))
