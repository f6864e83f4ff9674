"""The options that several commands share, and what they add up to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from relshot import limits
from relshot.cli.terminal import progress_bar
from relshot.documents import Document
from relshot.errors import InputError, Problems, quoted
from relshot.files import is_stream
from relshot.formats import finding, reading, recognition, writing
from relshot.formats.sources import STDIN, Wanted

if TYPE_CHECKING:
    from relshot.evaluation.datasets import Datasets
    from relshot.extractor import Extractor

EXAMPLES_HELP = "A table (text, head, tail, relation), typed lines, or an annotation tool's export."
INPUT_HELP = "Files, folders, glob patterns, or - for standard input."

Examples = Annotated[Path | None, Option(metavar="FILE", help=f"Learn from these. {EXAMPLES_HELP}")]
Saved = Annotated[
    Path | None, Option("--extractor", metavar="FILE", help="Use what `relshot fit` saved.")
]
Schema = Annotated[
    Path | None,
    Option(metavar="FILE", help="YAML: each relation's description, types and symmetry."),
]
Corpus = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Unlabelled documents of your field to learn from. Repeatable."),
]
Terms = Annotated[
    list[str] | None,
    Option(
        metavar="TYPE=FILE",
        help="Take entities of this type from a list, one name a line. Repeatable.",
    ),
]
Model = Annotated[
    str | None,
    Option(metavar="NAME", help="base (the default), small, a folder or a Hugging Face hub id."),
]
OutputPath = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write here, in the format of its extension."),
]
To = Annotated[
    str | None, Option(metavar="FORMAT", help=f"Write this format: {', '.join(writing.FORMATS)}.")
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="FORMAT",
        help=f"The input's, if it is not recognised: {', '.join(recognition.FORMATS)}.",
    ),
]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="The input's column or field with the text.")
]
IdColumn = Annotated[
    str | None, Option(metavar="NAME", help="The input's column or field that names a document.")
]
Window = Annotated[
    int | None,
    Option(
        min=1,
        max=limits.WINDOW_SENTENCES,
        metavar="N",
        help="Pair entities across N neighbouring sentences: 2 adds the next one.",
    ),
]
Threshold = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        metavar="SCORE",
        help="The lowest score to keep. 0 gives every pair its best relation.",
    ),
]
TargetPrecision = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        metavar="SHARE",
        help="Set the threshold so that about this share of the results is right.",
    ),
]
TargetRecall = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        metavar="SHARE",
        help="Set the threshold so that about this share of the relations is found.",
    ),
]
Threads = Annotated[int | None, Option(min=1, metavar="N", help="All cores by default.")]
DataFolder = Annotated[
    Path | None,
    Option(
        "--data", metavar="DIR", help="Read FewRel and CrossRE from here, and download nothing."
    ),
]
Descriptions = Annotated[
    Path | None, Option("--schema", metavar="FILE", help="YAML: each relation's description.")
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting of the recipe. Repeatable."),
]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="auto takes a GPU if there is one.")]


def set_names(given: list[str] | str | None) -> list[str] | str | None:
    """`PubMed` is the set `pubmed`. A file's name has an extension, and stays as it is."""
    if isinstance(given, str):
        return given.lower() if given.replace("-", "").isalpha() else given
    return given and [str(set_names(name)) for name in given]


def datasets(folder: Path | None, schema: Path | None) -> "Datasets":
    from relshot.evaluation.datasets import Datasets
    from relshot.schema import as_schema

    if folder and not folder.is_dir():
        raise InputError(f"--data {folder}: this is not a folder. Name the one with the files.")
    return Datasets(folder, as_schema(schema))


@dataclass(frozen=True)
class Inputs:
    """Files, and how to read them."""

    paths: list[Path]
    format: str | None
    wanted: Wanted

    @classmethod
    def named(
        cls,
        names: Iterable[Path],
        format: str | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
    ) -> "Inputs":
        paths, problems = [], Problems()
        for name in names:
            with problems.gather():
                paths += finding.files(name, format)
        problems.raise_any()
        return cls(paths, format, Wanted(True, text_column, id_column))

    def read(self, *, relations: bool) -> Iterator[Document]:
        """A bad row or file is a document with an `error`."""
        return reading.read_files(
            self.paths, self.format, replace(self.wanted, relations=relations)
        )

    @property
    def repeatable(self) -> bool:
        """A pipe can be read only once."""
        return STDIN not in self.paths and not any(map(is_stream, self.paths))

    def characters(self) -> int:
        """In all their text; 0 if that is unknown."""
        if not self.repeatable:
            return 0
        return sum(len(document.text) for document in self.read(relations=False))


@dataclass(frozen=True)
class Source:
    """Where a command's extractor comes from."""

    examples: Inputs | None
    saved: Path | None
    schema: Path | None
    corpus: list[Path] | None
    terms: list[str] | None
    window: int | None
    model: str | None
    threads: int | None

    def __post_init__(self) -> None:
        if (self.examples and self.saved) or not (self.examples or self.saved or self.schema):
            raise InputError("Give either --examples FILE or --extractor FILE.")
        if self.saved and (self.schema or self.corpus):
            raise InputError("--schema and --corpus shape the fitting. Give them to `relshot fit`.")

    @cached_property
    def _corpus(self) -> Inputs:
        return Inputs.named(self.corpus or ())

    def term_files(self) -> list[tuple[str, Path]]:
        files = []
        for option in self.terms or ():
            kind, _, name = option.partition("=")
            if not kind.strip() or not name:
                raise InputError(f"--terms {quoted(option)}: write it as --terms drug=drugs.txt.")
            files.append((kind.strip(), Path(name).expanduser()))
        return files

    def term_lists(self) -> dict[str, list[str]]:
        from relshot.entities.terms import term_lists

        lists: dict[str, list[str]] = {}
        for kind, path in self.term_files():
            lists.setdefault(kind, []).extend(term_lists({kind: path})[kind])
        return lists

    def check_output(self, outputs: list[Path | None], documents: Sequence[Path] = ()) -> None:
        inputs = [self.saved, self.schema, *self._corpus.paths, *documents]
        inputs += self.examples.paths if self.examples else []
        if inputs.count(STDIN) > 1:
            raise InputError("Standard input can be read only once. Give one - at most.")
        inputs += [path for _, path in self.term_files()]
        inputs += Path(self.model).glob("*") if self.model else []
        check_output(outputs, inputs)

    def extractor(self, terms: dict[str, list[str]] | None = None) -> "Extractor":
        from relshot.extractor import Extractor

        if self.saved:
            return Extractor.load(self.saved, model=self.model)
        corpus = self._corpus
        with progress_bar("Learning") as progress:
            return Extractor.fit(
                _not_empty(self.examples) if self.examples else [],
                schema=self.schema,
                corpus=reading.raising(corpus.read(relations=False)) if self.corpus else None,
                model=self.model or "base",
                terms=terms,
                window=self.window or 1,
                threads=self.threads,
                progress=progress,
            )


def with_text(path: Path) -> list[Path]:
    """A brat file's text lies in a second file."""
    return [path, path.with_suffix(".txt")] if path.suffix == ".ann" else [path]


def check_output(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse to write to anything that the command reads. None is standard output."""
    existing = [file for output in outputs if (file := output or Path("/dev/stdout")).is_file()]
    for path in filter(None, inputs) if existing else ():
        path = Path("/dev/stdin") if path == STDIN else path
        if any(own.exists() and own.samefile(file) for own in with_text(path) for file in existing):
            raise InputError(f"{path}: the output is also an input. Name another file.")


def _not_empty(examples: Inputs) -> Iterator[Document]:
    document = None
    for document in examples.read(relations=True):
        yield document
    if document is None:
        raise InputError(
            f"{examples.paths[0]}: no examples in this file. Add at least one. {EXAMPLES_HELP}"
        )
