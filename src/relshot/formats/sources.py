"""Where documents come from: what every reader is handed, and how it reports."""

import gzip
import io
import json
import logging
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from relshot import limits
from relshot.documents import Document
from relshot.errors import InputError
from relshot.files import DAMAGED_ZIP, decoded, reading, text_encoding

logger = logging.getLogger(__name__)

Record = dict[str, Any]
"""A document as relshot's JSON holds it."""

STDIN = Path("-")
_HEAD = 1 << 20  # bytes that tell a file's format and encoding
_BUFFER = 1 << 16
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Wanted:
    """What the caller of `read` asked for."""

    relations: bool = True
    text_column: str | None = None
    id_column: str | None = None


class LeftOut(Counter[str]):
    """Counts what a format cannot hold, under a plural noun phrase."""

    def report(self, name: object) -> None:
        for what, count in (+self).items():
            logger.warning("%s: left out %s %s.", name, f"{count:,}", what)


class Source:
    def __init__(self, name: str, wanted: Wanted) -> None:
        self.name, self.wanted, self.left_out = name, wanted, LeftOut()

    def document(
        self, build: Callable[[], object], origin: str, default_id: object, shape: str = ""
    ) -> Document:
        """The checked document, or one with an `error`.

        `build` may fail in any way on a record that lacks its format's `shape`.
        """
        record = None
        try:
            try:
                record = build()
            except InputError as error:
                raise InputError(*(f"{origin}: {text}" for text in error.problems)) from error
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                if not shape:
                    raise
                raise InputError(f"{origin}: not {shape}") from error
            return Document.from_dict(
                record, origin=origin, default_id=default_id, relations=self.wanted.relations
            )
        except InputError as error:
            return Document.failed(error, origin, default_id, record)

    def linked(self, record: Record, links: list[tuple[int, int, str]]) -> Record:
        """The record with those relations: head, tail and label."""
        kept = [{"head": h, "tail": t, "label": label} for h, t, label in links if h != t]
        if self.wanted.relations:
            self.left_out["relations of an entity to itself"] += len(links) - len(kept)
        return record | {"relations": kept}


class _Metered(io.RawIOBase):
    """Bytes that can be looked at first, and that end in a refusal past a limit."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, name: str, most: float) -> None:
        self._stream, self._name, self._most = stream, name, most
        self._total = 0
        self.head = self._take(_HEAD)
        self._ahead = io.BytesIO(self.head)
        self.since_record: float = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.since_record > limits.RECORD_BYTES + _BUFFER:
            raise InputError(
                f"{self._name}: a line or record is over the limit of {limits.RECORD_BYTES >> 20} "
                "MiB, and nothing after it was read. Split it into several documents."
            )
        data = self._ahead.read(len(buffer)) or self._take(len(buffer))
        buffer[: len(data)] = data
        self.since_record += len(data)
        return len(data)

    def _take(self, size: int) -> bytes:
        try:
            data = self._stream.read(size)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"{self._name}: damaged or cut short ({error}). Copy it again."
            ) from error
        self._total += len(data)
        _check_unpacked(self._total, self._most, self._name)
        return data


def _most_unpacked(stream: IO[bytes]) -> int:
    return max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * os.fstat(stream.fileno()).st_size)


def _check_unpacked(size: int, most: float, name: str) -> None:
    if size > most:
        raise InputError(
            f"{name}: it unpacks to more than the limit, {limits.UNPACKED_BYTES >> 20} MiB or "
            f"{limits.UNPACKED_RATIO} times its own size. Unpack or split it first."
        )


class File(Source):
    """A file or standard input, unpacked if it is gzip. It can be read once."""

    def __init__(self, path: Path, wanted: Wanted, stack: ExitStack) -> None:
        super().__init__("stdin" if path == STDIN else str(path), wanted)
        self.path, self._stack = path, stack
        self.suffix = suffix(path)
        stdin: Any = sys.stdin.buffer if path == STDIN else None
        self._raw = stdin or stack.enter_context(reading(path))
        self._packed = self._raw.peek(2).startswith(b"\x1f\x8b")
        unpacked = gzip.GzipFile(fileobj=self._raw) if self._packed else self._raw
        most = _most_unpacked(self._raw) if self._packed else float("inf")
        self._meter = _Metered(unpacked, self.name, most)
        self.head = self._meter.head
        self.stream = io.BufferedReader(self._meter, _BUFFER)

    @cached_property
    def opening(self) -> str:
        """Roughly how its text begins, from the first character that is not a space."""
        return self.head.decode(json.detect_encoding(self.head), "ignore").lstrip()

    def record_done(self) -> None:
        self._meter.since_record = 0

    def text(self) -> str:
        return decoded(self.stream.read(), self.name)

    def lines(self, encoding: str | None = None, errors: str = "strict") -> Iterator[str]:
        """With their line ends untouched."""
        encoding = encoding or text_encoding(self._whole_characters(), self.name)
        try:
            for line in io.TextIOWrapper(self.stream, encoding, errors, newline=""):
                if not line.isspace():
                    self._meter.since_record = 0
                yield line
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name}: not valid {encoding}. Save it as UTF-8.") from error

    def _whole_characters(self) -> bytes:
        head = self.head
        ends = (end for end in range(_HEAD - 4, 0, -4) if head[end] < 0x80)
        return head if len(head) < _HEAD else head[: next(ends, 0)]

    def seekable(self) -> IO[bytes]:
        """For a format that is read out of order. A pipe's bytes are put in a temporary file."""
        stream: IO[bytes] = self._raw
        if self._packed or self.path == STDIN or not stream.seekable():
            stream = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._meter.since_record = -float("inf")
            shutil.copyfileobj(self.stream, stream)
        stream.seek(0)
        if self.head.startswith(b"PK\3\4"):
            with self.parsing("zip file", *DAMAGED_ZIP), zipfile.ZipFile(stream) as archive:
                size = sum(member.file_size for member in archive.infolist())
            _check_unpacked(size, _most_unpacked(stream), self.name)
            stream.seek(0)
        return stream

    @contextmanager
    def parsing(self, kind: str, *errors: type[BaseException]) -> Iterator[None]:
        """Turn a library's errors into one that names the file."""
        try:
            yield
        except InputError:
            raise
        except errors as error:
            reason = str(error).strip().partition("\n")[0][:120]
            raise InputError(
                f"{self.name}: cannot be read as a {kind} ({reason}). Save or export it again."
            ) from error


def suffix(path: Path) -> str:
    """In lower case, and without `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def encodable(documents: Iterable[Document], left_out: LeftOut) -> Iterator[Document]:
    """With U+FFFD for each half of a surrogate pair, which only JSON can hold."""

    def mended(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: mended(own) for key, own in value.items()}
        if isinstance(value, list):
            return [*map(mended, value)]
        return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value

    for document in documents:
        types = [entity.type for entity in document.entities or ()]
        labels = [relation.label for relation in document.relations]
        texts = [document.text, document.id, document.error, *types, *labels]
        if count := len(_SURROGATE.findall("".join(map(str, texts)))):
            left_out["broken characters (each is now U+FFFD)"] += count
            whole = Document.from_dict(mended(document.to_dict()))
            document = replace(whole, error=mended(document.error))
        yield document
