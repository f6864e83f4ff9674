"""The options that several commands share, and what they add up to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from relshot.cli.terminal import progress_bar
from relshot.documents import Document
from relshot.errors import InputError, Problems, quoted
from relshot.formats import read

if TYPE_CHECKING:
    from relshot.evaluation.datasets import Datasets
    from relshot.extractor import Extractor

EXAMPLES_HELP = "A CSV table (text, head, tail, relation) or JSON Lines."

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
class Source:
    """Where a command's extractor comes from."""

    examples: Path | None
    saved: Path | None
    schema: Path | None
    corpus: list[Path] | None
    terms: list[str] | None
    model: str | None
    threads: int | None

    def __post_init__(self) -> None:
        if (self.examples and self.saved) or not (self.examples or self.saved or self.schema):
            raise InputError("Give either --examples FILE or --extractor FILE.")
        if self.saved and (self.schema or self.corpus):
            raise InputError("--schema and --corpus shape the fitting. Give them to `relshot fit`.")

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

    def check_output(self, output: Path | None, documents: Sequence[Path] = ()) -> None:
        inputs = [self.examples, self.saved, self.schema, *(self.corpus or ()), *documents]
        inputs += [path for _, path in self.term_files()]
        inputs += Path(self.model).glob("*") if self.model else []
        check_output(output, inputs)

    def extractor(self, terms: dict[str, list[str]] | None = None) -> "Extractor":
        from relshot.extractor import Extractor

        if self.saved:
            return Extractor.load(self.saved, model=self.model)
        with progress_bar("Learning") as progress:
            return Extractor.fit(
                _not_empty(self.examples) if self.examples else [],
                schema=self.schema,
                corpus=read_all(self.corpus) if self.corpus else None,
                model=self.model or "base",
                terms=terms,
                threads=self.threads,
                progress=progress,
            )


def check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse to write to anything that the command reads. None is standard output."""
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise InputError(f"{output}: cannot be written. Name a file in an existing folder.")
    output = output or Path("/dev/stdout")
    for path in filter(None, inputs):
        if output.is_file() and path.exists() and output.samefile(path):
            raise InputError(f"{path}: the output is also an input. Name another file.")


def read_all(paths: Iterable[Path]) -> Iterator[Document]:
    """The documents of several files, without relations. Reports the bad rows of all at once."""
    problems = Problems()
    for path in paths:
        with problems.gather():
            yield from (document for document in read(path, relations=False) if not problems)
    problems.raise_any()


def _not_empty(path: Path) -> Iterator[Document]:
    document = None
    for document in read(path):
        yield document
    if document is None:
        raise InputError(f"{path}: no examples in this file. Add at least one. {EXAMPLES_HELP}")
