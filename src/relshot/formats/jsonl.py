"""relshot's own JSON: one document a line, or a list of them."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import IO, Any

from relshot.documents import Document
from relshot.errors import InputError, quoted
from relshot.formats.sources import Record, Source

SHAPE = ""

# JSON allows these as they are, but terminals obey them, line readers split at them, or UTF-8 and
# XML have no form for them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def matches(item: Record) -> bool:
    return "text" in item


def record(item: Any, source: Source) -> Any:
    item = {"text": item} if isinstance(item, str) else item
    for name, given in (("text", source.wanted.text_column), ("id", source.wanted.id_column)):
        if given not in (None, name) and isinstance(item, dict):
            if given not in item:
                raise InputError(f"has no field {quoted(given)}. Name one of {quoted([*item])}.")
            item = {f"original_{key}" if key == name else key: own for key, own in item.items()}
            item[name] = item.pop(given)
    return item


def dumps(value: object) -> str:
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", _ENCODER.encode(value))


def write_lines(values: Iterable[object], stream: IO[bytes]) -> None:
    for value in values:
        stream.write(dumps(value).encode() + b"\n")


def write_list(values: Iterable[object], stream: IO[bytes]) -> None:
    stream.write(b"[")
    for number, value in enumerate(values):
        stream.write((b",\n" if number else b"\n") + dumps(value).encode())
    stream.write(b"\n]\n")


def write(documents: Iterable[Document], stream: IO[bytes], _: object = None) -> None:
    write_lines(map(Document.to_dict, documents), stream)


def write_json(documents: Iterable[Document], stream: IO[bytes], _: object = None) -> None:
    write_list(map(Document.to_dict, documents), stream)


def packed(document: Document) -> bytes:
    """One line with all of a document, for `unpacked` alone."""
    return json.dumps([document.origin, document.error, document.to_dict()]).encode()


def unpacked(line: bytes) -> Document:
    origin, error, record = json.loads(line)
    document = Document.from_dict(record, origin=origin)
    return replace(document, error=error, extra={}) if error else document
