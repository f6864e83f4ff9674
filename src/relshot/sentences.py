"""Sentence boundaries."""

import re
from collections.abc import Iterator

import numpy as np
import sentencex

from relshot.arrays import Ints

_SURROGATE = re.compile("[\ud800-\udfff]")  # a lone one crashes the native libraries
_SPACE = re.compile(r"\r(?=\n)|[^\S\r\n ]")

# sentencex never splits between paired marks, so one stray quote could join pages of sentences.
# It gets the text without them.
_MARKS = "\"'`()[]{}<>\u00ab\u00bb\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u201f\u2039"
_MARKS += "\u203a\uff08\uff09\u300a\u300b\u300c\u300d\u300e\u300f\u3010\u3011"
_MARK = re.compile(f"[{re.escape(_MARKS)}]")
_APOSTROPHE = re.compile(r"(?<=\w)['\u2019](?=\w)")
_BLOCK_END = re.compile(r"\n *\n\s*|\n(?= *(?:[-*\u2022]|\d\d?[.)]) )")  # blank line, list item


def readable(text: str) -> str:
    """The text as the splitter and tokenizer see it. Each stand-in is one character long."""
    return _SPACE.sub(" ", _SURROGATE.sub("\ufffd", text)).replace("\r", "\n")


def split_sentences(text: str, unbroken: Ints) -> Ints:
    """`(start, end)` of each sentence of readable text, covering all of it.

    No boundary falls inside one of the `unbroken` spans.
    """
    cuts = np.array(sorted({cut for cut in _cuts(text) if 0 < cut < len(text)}), dtype=np.int64)
    if not len(cuts):
        return np.array([[0, len(text)]])
    opened = np.searchsorted(np.sort(unbroken[:, 0]), cuts, side="left")
    closed = np.searchsorted(np.sort(unbroken[:, 1]), cuts, side="right")
    edges = np.concatenate([[0], cuts[opened == closed], [len(text)]])
    return np.stack([edges[:-1], edges[1:]], axis=1)


def _cuts(text: str) -> Iterator[int]:
    yield from (match.end() for match in _BLOCK_END.finditer(text))
    # Line breaks are hidden too, so that how a text is wrapped changes nothing.
    bare = _MARK.sub(" ", _APOSTROPHE.sub("x", text)).replace("\n", " ")
    for sentence in sentencex.get_sentence_boundaries("en", bare)[1:]:
        cut = sentence["start_index"]
        before = text[max(cut - 8, 0) : cut]
        if text[cut : cut + 1].islower() and before.rstrip().endswith(tuple(_MARKS)):
            continue  # "Why?" she asked.
        unmarked = before.rstrip(_MARKS)  # an opening mark belongs to the sentence after it
        yield cut - (len(before) - len(unmarked) if unmarked[-1:].isspace() else 0)
