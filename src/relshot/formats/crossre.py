"""CrossRE's JSON Lines: a sentence a line, with token offsets whose ends are inclusive."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relshot.documents import Document
from relshot.errors import InputError
from relshot.formats import jsonl, tokens

START = re.compile(r'\s*\{(?!.*"text"\s*:).*"sentence"\s*:\s*\[')
"""How such a file begins."""


def read(path: Path, relations: bool) -> Iterator[Document]:
    return jsonl.read(path, relations, _record)


def _record(item: Any, origin: str) -> dict[str, Any]:
    try:
        record = tokens.record(item["sentence"], item["ner"], origin)
        numbers = {(first, last): n for n, (first, last, _) in enumerate(item["ner"])}
        links = [
            {"head": numbers[link[0], link[1]], "tail": numbers[link[2], link[3]], "label": link[4]}
            for link in item.get("relations", ())
        ]
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f'{origin}: not a CrossRE sentence. Give it "sentence", "ner" as [first, last, type], '
            'and "relations" between those spans.'
        ) from error
    return record | {"id": item.get("doc_key"), "relations": links}
