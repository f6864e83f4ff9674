"""The formats that can be read, and how a file's is told."""

from contextlib import ExitStack
from pathlib import Path

from relshot import names
from relshot.errors import InputError, quoted
from relshot.formats import records
from relshot.formats.research import fewrel, pubtator, semeval
from relshot.formats.sources import File, Wanted
from relshot.formats.tables import inline

# The formats other than JSON's: the module with each one's `read`, and its extensions.
READERS = {
    "csv": ("tables.delimited", ".csv"),
    "tsv": ("tables.delimited", ".tsv .tab"),
    "excel": ("tables.excel", ".xlsx .xlsm .xlsb .xls .ods"),
    "parquet": ("tables.parquet", ".parquet"),
    "inline": ("tables.inline", ""),
    "brat": ("tools.brat", ".ann"),
    "spacy": ("tools.spacy_docs", ".spacy"),
    "semeval": ("research.semeval", ""),
    "pubtator": ("research.pubtator", ".pubtator"),
    "text": ("prose.text", ".txt .text"),
    "markdown": ("prose.markdown", ".md .markdown"),
    "html": ("prose.html", ".html .htm .xhtml"),
    "docx": ("prose.docx", ".docx"),
    "pdf": ("prose.pdf", ".pdf"),
    "json": ("records", ".json .jsonl .ndjson"),
}
FORMATS = [*READERS, *records.KINDS]
BY_SUFFIX = {end: name for name, (_, ends) in READERS.items() for end in ends.split()}
_BY_BYTES = {b"%PDF-": "pdf", b"PAR1\x15": "parquet", b"\xd0\xcf\x11\xe0": "excel"}
_SPELLINGS = {name.replace("-", ""): name for name in FORMATS} | {
    end[1:]: name for end, name in BY_SUFFIX.items() if end[1:] not in FORMATS
}


def named_format(name: str, spellings: dict[str, str]) -> str:
    if found := spellings.get(names.key(name).replace("_", "").removeprefix(".")):
        return found
    known = ", ".join(sorted(set(spellings.values())))
    raise InputError(f"There is no format {quoted(name)} here. Use one of {known}.")


def input_format(name: str) -> str:
    return named_format(name, _SPELLINGS)


def recognise(path: Path) -> str | None:
    """The format of a file on disk. That of JSON is its first record's."""
    if not path.is_file():
        return None
    with ExitStack() as stack:
        file = File(path, Wanted(), stack)
        return records.first_kind(file) if (found := recognised(file)) == "json" else found


def recognised(file: File) -> str:
    named = BY_SUFFIX.get(file.suffix)
    if found := next((n for start, n in _BY_BYTES.items() if file.head.startswith(start)), None):
        return named if named == "docx" else found
    if named not in (None, "text"):
        return str(named)
    if named is None and file.head.startswith(b"PK\3\4"):
        return "docx" if b"word/" in file.head else "excel"
    starts = {"pubtator": pubtator.START, "semeval": semeval.START, "json": records.START}
    starts |= {"fewrel": fewrel.START} | ({"inline": inline.START} if file.wanted.relations else {})
    if named is None:
        from relshot.formats.prose import html
        from relshot.formats.tables import delimited

        starts |= {"html": html.START, "csv": delimited.START}
    found = next((name for name, start in starts.items() if start.match(file.opening)), named)
    if found is None and file.suffix:
        raise InputError(f"{file.name}: unknown file type. Name its format with --format.")
    return found or "text"
