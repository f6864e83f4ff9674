"""Reading text files, and writing files so that a failure harms nothing."""

import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from platformdirs import user_cache_path

from relshot.errors import InputError

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

DAMAGED_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
)
"""What reading a damaged zip file raises, depending on where the damage is."""


def cache_folder() -> Path:
    return Path(os.environ.get("RELSHOT_CACHE") or user_cache_path("relshot"))


@contextmanager
def reading(path: Path) -> Iterator[BufferedReader]:
    """Open a file for reading, or say why it cannot be."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give the path of a readable file.") from error
    with stream:
        yield stream


def _understood(data: bytes, name: object) -> "UnicodeDammit":
    """By its byte order mark, as UTF-8, or as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    if found.unicode_markup is None or "\0" in found.unicode_markup:
        raise InputError(f"{name}: this is not plain text. Save it as UTF-8 text.")
    return found


def decoded(data: bytes, name: object) -> str:
    """With its line ends untouched."""
    return _understood(data, name).unicode_markup or ""


def text_encoding(start: bytes, name: object) -> str:
    """The codec for a file that starts so. It passes over any byte order mark."""
    found = _understood(start, name).original_encoding or "utf-8"
    return "utf-8-sig" if found == "utf-8" else found.removesuffix("le").removesuffix("be")


def read_text(path: Path) -> str:
    with reading(path) as stream:
        return decoded(stream.read(), path)


def writable(path: Path, *, folder: bool = False) -> Path:
    """Refuse a place that no output can go to, before any long work."""
    if not path.parent.is_dir() or (path.exists() and path.is_dir() != folder):
        kind = "folder" if folder else "file"
        raise InputError(f"{path}: cannot be written. Name a {kind} in an existing folder.")
    return path


def _aside(target: Path) -> Path:
    return target.with_name(f"{_stem(target)}{secrets.token_hex(6)}.part")


def _stem(target: Path) -> str:
    return f".relshot-{zlib.crc32(os.fsencode(target.name)):08x}"


def discard_leftovers(output: Path) -> None:
    """Remove what killed runs wrote for this file or folder. No live run may be writing it."""
    for target in (output, output / "_"):
        for aside in target.parent.glob(f"{_stem(target)}*.part"):
            shutil.rmtree(aside) if aside.is_dir() else aside.unlink()


def is_stream(path: Path) -> bool:
    """A device, a pipe or an open stream: it can be neither renamed over nor read twice."""
    ordinary = (path.is_file() or path.is_dir()) and str(path.parent) not in ("/dev", "/dev/fd")
    return path.exists() and not ordinary


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files move into `folder` only when the block succeeds."""
    aside = _aside(folder / "_" if folder.is_dir() else folder)
    try:
        aside.mkdir()
        yield aside
        if not folder.exists():
            aside.rename(folder)
        else:
            for file in list(aside.iterdir()):
                file.replace(folder / file.name)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and rename over it only when the block succeeds."""
    try:
        in_place = is_stream(path) or path.is_dir()
        target = path if in_place else path.resolve()
        aside = target if in_place else _aside(target)
        stream = aside.open("ab" if in_place else "xb")
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Name a file in a writable folder."
        ) from error
    if in_place:
        with stream:
            yield stream
        return
    try:
        with stream:
            if target.exists():
                shutil.copymode(target, aside)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        aside.replace(target)
    finally:
        aside.unlink(missing_ok=True)
