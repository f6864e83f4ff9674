"""What each table holds: its rows, its columns and the published figures."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from relshot import names
from relshot.settings import Settings

T = TypeVar("T")


class Column(Settings):
    set: str
    train: tuple[str, ...]
    shapes: tuple[tuple[int, int], ...]


class Row(Settings):
    method: str | None = None
    """The row's own name by default."""
    without: tuple[str, ...] = ()
    set: tuple[str, ...] = ()
    paper: tuple[str, ...] = ()
    """Further settings under the paper budget."""
    prompt: Literal["plain", "enriched"] | None = None
    """For a language model, which is not trained."""
    full: bool = False
    published: tuple[float, ...] = ()


class Table(Settings):
    title: str
    note: str = ""
    columns: dict[str, Column]
    rows: dict[str, Row]


class Scoring(Settings):
    queries: int
    runs: int
    episodes: int | None = None
    effort: float = 1


@cache
def _content() -> Any:
    return yaml.safe_load(Path(__file__).with_name("tables.yaml").read_bytes())


def tables() -> dict[str, Table]:
    return {name: Table(**table) for name, table in _content()["tables"].items()}


def scorings() -> dict[str, Scoring]:
    return {budget: Scoring(**own) for budget, own in _content()["protocols"].items()}


def chosen(known: Mapping[str, T], starts: Sequence[str], what: str) -> dict[str, T]:
    """Those with one of these names, or whose name begins with such a word. All for none."""
    kept: set[str] = set()
    for start in starts:
        words = {key: (key, key.split()[0]) for key in known}
        found = {key for key, own in words.items() if names.key(start) in map(names.key, own)}
        kept |= found or {names.choice({key: key for key in known}, start, what)}
    return {key: value for key, value in known.items() if key in kept or not starts}
