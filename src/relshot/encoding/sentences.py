"""Sentence boundaries."""

import re

import numpy as np
import sentencex

from relshot.arrays import Ints

# Lone surrogates crash the native libraries. Each stand-in is one character, so offsets hold.
_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"[^\S\r\n ]")


def readable(text: str) -> str:
    """The text as the splitter and tokenizer see it, character for character."""
    return _SPACE.sub(" ", _SURROGATE.sub("\ufffd", text))


def split_sentences(text: str, unbroken: Ints) -> Ints:
    """`(start, end)` of each sentence of readable text, covering all of it.

    No boundary falls inside one of the `unbroken` spans.
    """
    found = sentencex.get_sentence_boundaries("en", text)
    cuts = np.unique(np.array([item["start_index"] for item in found], dtype=np.int64))
    cuts = cuts[(cuts > 0) & (cuts < len(text))]
    opened = np.searchsorted(np.sort(unbroken[:, 0]), cuts, side="left")
    closed = np.searchsorted(np.sort(unbroken[:, 1]), cuts, side="right")
    edges = np.concatenate([[0], cuts[opened == closed], [len(text)]])
    return np.stack([edges[:-1], edges[1:]], axis=1)
