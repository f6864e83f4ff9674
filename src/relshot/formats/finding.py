"""The files that a name, a folder or a pattern means."""

import glob
import logging
import os
from collections import Counter
from os import PathLike
from pathlib import Path

from relshot.errors import InputError, quoted
from relshot.formats import records
from relshot.formats.recognition import BY_SUFFIX, input_format
from relshot.formats.sources import STDIN, suffix

logger = logging.getLogger(__name__)


def files(name: str | PathLike[str], format: str | None = None) -> list[Path]:
    """A file, or those of a folder or a pattern in the order of their names."""
    path, format = Path(name), format and input_format(format)
    if path == STDIN or (os.path.exists(path) and not path.is_dir()):  # noqa: PTH110 - never raises
        return [path]
    if os.path.isdir(path):  # noqa: PTH112
        found, what = _below(path), "folder holds"
    elif glob.escape(str(path)) != str(path):
        matches = map(Path, glob.glob(os.path.expanduser(path), recursive=True))  # noqa: PTH207, PTH111
        found = [
            file for match in matches for file in (_below(match) if match.is_dir() else [match])
        ]
        what = "pattern matches"
    else:
        shown = quoted(str(path)) if len(str(path)) > 255 else path
        raise InputError(f"{shown}: No such file. Give the path of a file or a folder.")
    # Of a brat document's two files, the one with the marks stands for both.
    marked = {file.with_suffix(".txt") for file in found if file.suffix == ".ann"}
    if format not in (None, "brat"):
        marked = {file.with_suffix(".ann") for file in marked}
    found = sorted(set(found) - marked)
    known = [file for file in found if suffix(file) in BY_SUFFIX]
    if format:  # Its own files if there are any, and else all.
        own = "json" if format in records.KINDS else format
        known = [file for file in found if BY_SUFFIX.get(suffix(file)) == own] or found
    if not known:
        raise InputError(f"{path}: this {what} no file that relshot reads. Name one, or --format.")
    if others := sorted(set(found) - set(known)):
        kinds = ", ".join(
            kind for kind, _ in Counter(f.suffix or f.name for f in others).most_common(8)
        )
        message = "%s: left out %d files of other types (%s), such as %s."
        logger.warning(message, path, len(others), kinds, others[0])
    return known


def _below(folder: Path) -> list[Path]:
    """Without hidden files and folders, or the lock files of Word and Excel."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Make it readable, or move it.")

    found = []
    for root, folders, own in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(root, name) for name in own if not name.startswith((".", "~$"))]
    return found
