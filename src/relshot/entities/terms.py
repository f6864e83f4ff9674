"""Entities from term lists."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from relshot import names
from relshot.documents import Entity
from relshot.errors import InputError, quoted
from relshot.files import read_text

TermsLike: TypeAlias = Mapping[str, str | PathLike[str] | Iterable[str]]
"""For each entity type, its terms, or the path of a file with one term a line."""

_ACRONYM_LETTERS = 4


def term_lists(source: TermsLike) -> dict[str, list[str]]:
    lists = {}
    for kind, given in source.items():
        origin = f"terms of the type {quoted(kind)}"
        if isinstance(given, str | PathLike):
            origin, given = str(given), read_text(Path(given)).splitlines()
        terms = list(given)
        if not all(isinstance(term, str) for term in terms):
            raise InputError(f"{origin}: not all are strings. Give a list of names.")
        lists[kind] = [term.strip() for term in terms if names.spelling(term)]
        if not lists[kind]:
            raise InputError(f"{origin}: the list is empty. Write one term a line.")
    return lists


class Terms:
    """Finds terms as whole words, in any letter case and spacing; the leftmost, longest wins.

    A short word in capitals must match exactly, or the gene WAS would be found in every "was".
    A term on several lists takes the type of the first.
    """

    def __init__(self, source: TermsLike) -> None:
        self.lists = term_lists(source)
        self._exact: dict[str, str] = {}
        self._types: dict[tuple[str, ...], str] = {}
        self._beginnings: set[tuple[str, ...]] = set()
        for kind, terms in self.lists.items():
            for term in terms:
                spelling = names.spelling(term)
                self._beginnings.update(spelling[: n + 1] for n in range(len(spelling)))
                if term.isupper() and term.isalpha() and len(term) <= _ACRONYM_LETTERS:
                    self._exact.setdefault(term, kind)
                else:
                    self._types.setdefault(spelling, kind)

    def find(self, text: str) -> list[Entity]:
        words, found = names.words(text), []
        covered = 0
        for first, (_, start, _) in enumerate(words):
            if start < covered:
                continue
            spelling: tuple[str, ...] = ()
            longest = None
            for last in range(first, len(words)):
                word, _, end = words[last]
                spelling += (word,)
                if spelling not in self._beginnings:
                    break
                if kind := self._exact.get(text[start:end]) or self._types.get(spelling):
                    longest = Entity(start, end, kind, text[start:end])
            if longest:
                found.append(longest)
                covered = longest.end
        return found
