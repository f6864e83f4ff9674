"""The front door."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from relshot import extraction, storage
from relshot.documents import Document, Documents, as_document, each
from relshot.encoding.encoder import Encoder, load_encoder
from relshot.encoding.models import resolve
from relshot.entities.terms import Terms, TermsLike
from relshot.errors import InputError, ModelError, quoted
from relshot.examples import check_examples
from relshot.parallel import Progress, thread_count
from relshot.relations.calibration import THRESHOLD
from relshot.schema import SchemaLike, as_schema
from relshot.scoring import Scorer


class Extractor:
    """Finds the relations that its examples show. Make one with `fit` or `load`.

    An extractor never changes, and any number of threads may use it at once.
    """

    def __init__(self, encoder: Encoder, saved: storage.Saved, terms: Terms | None) -> None:
        self._encoder, self._saved, self._terms = encoder, saved, terms

    @classmethod
    def fit(
        cls,
        examples: Documents,
        *,
        schema: SchemaLike | None = None,
        corpus: Documents | None = None,
        model: str | PathLike[str] = "base",
        terms: TermsLike | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> "Extractor":
        """Learn relations and entity types from examples.

        Args:
            examples: Documents or dicts with entities and relations, such as `read(path)` gives.
            schema: A YAML file or a mapping that gives relations their types and symmetry.
            corpus: Unlabelled documents of the field. Pairs are centred on theirs.
            model: `base`, `small`, a folder or a hub id.
            terms: For each entity type, its names or the path of a file of them.
            threads: All available cores by default. It never changes the result.
            progress: Called with the steps done and in all: one a sentence, and one to finish.

        Raises:
            InputError: With every bad example at once.
            ModelError: If the model cannot be had.
        """
        from relshot import fitting  # It loads SciPy, which a saved extractor does not need.

        threads = thread_count(threads)
        checked = check_examples(examples, as_schema(schema))
        listed = Terms(terms) if terms else None
        encoder = load_encoder(resolve(model))
        unlabelled = None if corpus is None else _inputs(corpus)
        saved = storage.Saved(
            model=encoder.name,
            fingerprint=encoder.fingerprint,
            threshold=THRESHOLD,
            schema=checked.schema,
            terms=listed.lists if listed else {},
            fitted=fitting.fit(encoder, checked, unlabelled, threads, progress),
            examples=checked.documents,
        )
        return cls(encoder, saved, listed)

    def extract(
        self,
        documents: Documents,
        *,
        threshold: float | None = None,
        terms: TermsLike | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Document]:
        """Yield one document for each input, in order, with its entities and relations.

        Args:
            documents: Strings, dicts or `Document`s; a lone one is one document. Any relations
                in them are not looked at.
            threshold: The lowest score to keep. At 0 every candidate pair gets its best relation.
            terms: Term lists to use in place of those given to `fit`.
            threads: All available cores by default. It never changes the result.
            progress: Called with the characters of the current document read so far and in all.
        """
        threshold = self._saved.threshold if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {quoted(threshold)}. Use a number from 0 to 1.")
        return extraction.extract(
            _inputs(documents),
            self._encoder.splitter,
            Scorer(self._encoder, self._saved.fitted, self._saved.schema, threshold),
            self._saved.fitted.finder.types,
            Terms(terms) if terms else self._terms,
            thread_count(threads),
            progress,
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file. It holds the examples' full text, so share it as you would them."""
        storage.save(self._saved, Path(path))

    @classmethod
    def load(
        cls, path: str | PathLike[str], *, model: str | PathLike[str] | None = None
    ) -> "Extractor":
        """Open a saved extractor. `model` says where its model is now, if that has moved."""
        saved = storage.load(Path(path))
        try:
            found = load_encoder(resolve(saved.model if model is None else model))
        except ModelError as error:
            raise ModelError(f"{path} was fitted with the model {saved.model}. {error}") from error
        if found.fingerprint != saved.fingerprint:
            raise ModelError(
                f"{path} was fitted with the model {saved.model} ({saved.fingerprint[:8]}), "
                f"not with {found.name} ({found.fingerprint[:8]}). "
                "Use the model it was fitted with, or fit it again."
            )
        return cls(found, saved, Terms(saved.terms) if saved.terms else None)

    @property
    def labels(self) -> list[str]:
        """The relations it can find."""
        return list(self._saved.fitted.decision.labels)

    @property
    def symmetric_labels(self) -> list[str]:
        return [label for label, spec in self._saved.schema.items() if spec.symmetric]

    @property
    def examples(self) -> list[Document]:
        """What it was taught by, ready to be extended and fitted again."""
        return list(self._saved.examples)


def _inputs(documents: Documents) -> Iterator[Document]:
    numbered = enumerate(each(documents), start=1)
    return (as_document(item, number, relations=False) for number, item in numbered)
