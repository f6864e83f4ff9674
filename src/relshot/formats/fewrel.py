"""FewRel's JSON: instances under their relations, or a list of unlabelled ones."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relshot.documents import Document
from relshot.errors import InputError, Problems, quoted
from relshot.files import read_text
from relshot.formats import jsonl, tokens

START = re.compile(
    r'\s*(\{(\s*"[^"]*"\s*:\s*\[\s*\]\s*,)*\s*"[^"]*"\s*:\s*)?\[\s*\{\s*"(tokens|h|t)"\s*:'
)
"""How such a file begins."""


def read(path: Path, relations: bool) -> Iterator[Document]:
    content = jsonl.parse(read_text(path), str(path), "Fix the syntax there.")
    groups = content.items() if isinstance(content, dict) else [(None, content)]
    problems, count = Problems(), 0
    for label, instances in groups:
        where = str(path) if label is None else f"{path}, relation {quoted(label)}"
        for number, item in enumerate(instances if isinstance(instances, list) else [None], 1):
            count += 1
            with problems.gather():
                origin = f"{where}, instance {number}"
                document = Document.from_dict(
                    _record(item, label, origin),
                    origin=origin,
                    default_id=f"{path}:{count}",
                    relations=relations,
                )
            if not problems:
                yield document
    problems.raise_any()


def _record(item: Any, label: str | None, origin: str) -> dict[str, Any]:
    """An entity that occurs several times is its first mention, as in FewRel's own loader."""
    try:
        places = [item[role][2][0] for role in "ht"]
        record = tokens.record(item["tokens"], [(p[0], p[-1], None) for p in places], origin)
    except (LookupError, TypeError) as error:
        raise InputError(
            f'{origin}: not a FewRel instance. Give it "tokens", and "h" and "t" as '
            "[name, id, [[token indexes]]]."
        ) from error
    links = [] if label is None else [{"head": 0, "tail": 1, "label": label}]
    return record | {"relations": links, "complete": False}
