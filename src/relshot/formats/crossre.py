"""CrossRE's JSON Lines: a sentence a line, with token offsets whose ends are inclusive."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relshot.documents import Document
from relshot.errors import InputError
from relshot.formats import jsonl, tokens

logger = logging.getLogger(__name__)

START = re.compile(r'\s*\{(?!.*"text"\s*:).*"sentence"\s*:\s*\[')
"""How such a file begins."""


def read(path: Path, relations: bool) -> Iterator[Document]:
    """The official files link a few entities to themselves. That is no pair, so it is counted."""
    loops = 0

    def without_loops(item: Any, origin: str) -> dict[str, Any]:
        nonlocal loops
        record = _record(item, origin)
        links = [link for link in record["relations"] if link["head"] != link["tail"]]
        loops += len(record["relations"]) - len(links)
        return record | {"relations": links}

    yield from jsonl.read(path, relations, without_loops)
    if loops and relations:
        logger.info("%s: left out %d relations of an entity to itself.", path, loops)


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
