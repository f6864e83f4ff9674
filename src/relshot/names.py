"""Compare names as people type them: in any letter case, spacing or style of quote."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from relshot.errors import InputError, quoted

T = TypeVar("T")

# Chinese and Japanese put no spaces between words, so each of their characters stands alone.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+|[^\s\u200b\ufeff]")
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014", "''\"\"----")


@lru_cache(maxsize=4096)
def _fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().translate(_PLAIN)


def words(text: str) -> list[tuple[str, int, int]]:
    """Each word and punctuation mark in its plainest spelling, with its start and end."""
    return [(_fold(match[0]), *match.span()) for match in _WORD.finditer(text)]


def spelling(name: str) -> tuple[str, ...]:
    return tuple(word for word, _, _ in words(name))


def occurrences(name: str, text: str) -> list[tuple[int, int]]:
    """The spans where `name` stands in `text` as whole words."""
    wanted, found = spelling(name), words(text)
    plain = tuple(word for word, _, _ in found)
    return [
        (start, found[index + len(wanted) - 1][2])
        for index, (word, start, _) in enumerate(found)
        if wanted and word == wanted[0] and plain[index : index + len(wanted)] == wanted
    ]


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """One form for a label, type or column name: `Works For` and `works_for` share it."""
    return re.sub(r"[\s_-]+", "_", _fold(name).strip().removesuffix("."))


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """Map each name to the commonest one that shares its key; lower case wins a tie."""
    counts = Counter(names)
    usual = {key(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return {name: usual[key(name)] for name in counts}


def choice(known: Mapping[str, T], name: str, what: str) -> T:
    """What a user's name stands for, in any letter case."""
    for own, value in known.items():
        if key(own) == key(name):
            return value
    raise InputError(f"There is no {what} {quoted(name)}. Use {', '.join(known)}.")
