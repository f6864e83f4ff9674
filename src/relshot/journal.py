"""A record of a run's finished documents, from which a stopped run continues."""

import hashlib
import json
import logging
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from relshot.documents import Document
from relshot.errors import InputError, RelshotError
from relshot.files import discard_leftovers, reading
from relshot.formats.jsonl import packed, unpacked

logger = logging.getLogger(__name__)

_SYNC_SECONDS = 5
_SHORT_SECONDS = 10  # A run that stops sooner leaves nothing behind, unless it was to resume.

Work = Callable[[Iterator[Document]], Iterator[Document]]
"""One result for each document, in order."""


def files_digest(paths: Iterable[Path]) -> str:
    """Of their names too, since those become ids."""
    digest = hashlib.sha256()
    for path in paths:
        digest.update(os.fsencode(path) + b"\0")
        with suppress(InputError), reading(path) as stream:  # Its reader reports a bad file.
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


class Journal:
    """A line says what the run is made of, then a line holds each result. Each has a checksum."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._synced = file, time.monotonic()
        self.worth_keeping = False

    def begin(self, run: Mapping[str, str], resume: bool, path: Path) -> None:
        if resume and (header := self._read()):
            self.worth_keeping, earlier = True, json.loads(header)
            if changed := [part for part, digest in run.items() if earlier.get(part) != digest]:
                raise InputError(
                    f"Cannot resume: the {' and the '.join(changed)} changed since {path} was "
                    "begun. Put that back as it was, or leave --resume out to start again."
                )
        else:
            self._file.seek(0)
            self._file.truncate()
            self._append(json.dumps(run).encode())

    def through(self, documents: Iterator[Document], work: Work) -> Iterator[Document]:
        """The recorded results, then those of the other documents."""
        done = 0
        while line := self._read():
            next(documents, None)
            done += 1
            yield unpacked(line)
        self._file.truncate()
        if done:
            logger.info("Resuming after document %s.", f"{done:,}")
        for document in work(documents):
            self._append(packed(document))
            self.worth_keeping |= not document.error
            yield document

    def _read(self) -> bytes | None:
        """None at the end, or before a line that was cut short."""
        line = self._file.readline()
        if line == _framed(content := line[9:-1]):
            return content
        self._file.seek(-len(line), os.SEEK_CUR)
        return None

    def _append(self, content: bytes) -> None:
        self._file.write(_framed(content))
        self._file.flush()
        if time.monotonic() > self._synced + _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()


def _framed(content: bytes) -> bytes:
    return b"%08x %b\n" % (zlib.crc32(content), content)


@contextmanager
def journalled(output: Path, run: Mapping[str, str], resume: bool) -> Iterator[Journal]:
    """The journal beside `output`. It is removed when the block succeeds."""
    output = output.resolve()
    path = output.with_name(
        f".{output.name[:60]}.{zlib.crc32(os.fsencode(output.name)):08x}.resume"
    )
    with _alone(path.with_suffix(".lock"), output):
        discard_leftovers(output)
        keep, start = False, time.monotonic()
        try:
            with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
                journal = Journal(file)
                try:
                    journal.begin(run, resume, path)
                    yield journal
                except BaseException:
                    long = resume or time.monotonic() > start + _SHORT_SECONDS
                    keep = journal.worth_keeping and long
                    raise
        except OSError as error:
            raise RelshotError(
                f"{output}: cannot be written ({error.strerror or error}). Make room on its disk, "
                "then add --resume to continue."
            ) from error
        except (KeyboardInterrupt, SystemExit):
            if keep:
                logger.info("Stopped. Add --resume to continue from %s.", path)
            raise
        finally:
            if not keep:
                path.unlink(missing_ok=True)


@contextmanager
def _alone(path: Path, output: Path) -> Iterator[None]:
    try:
        lock = FileLock(path).acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"{output}: another run is writing this. Wait for it.") from error
    except OSError as error:
        raise InputError(
            f"{output}: cannot be written ({error.strerror}). Name a writable folder with room."
        ) from error
    try:
        with lock:
            yield
    finally:
        path.unlink(missing_ok=True)
