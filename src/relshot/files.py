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
from typing import BinaryIO

from platformdirs import user_cache_path

from relshot.errors import InputError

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


def read_text(path: Path) -> str:
    """A file's text with its line ends untouched: by its BOM, as UTF-8, or as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    with reading(path) as stream:
        text = UnicodeDammit(stream.read(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path}: this is not plain text. Save it as UTF-8 text.")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and rename over it only when the block succeeds."""
    try:
        # A device, a pipe or an open stream cannot be renamed over.
        in_place = path.exists() and (not path.is_file() or str(path.parent) in ("/dev", "/dev/fd"))
        target = path if in_place else path.resolve()
        aside = target if in_place else target.with_name(f".relshot-{secrets.token_hex(6)}.part")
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
