"""What a relation's name and description say about its pairs, before any example does."""

import re
from functools import lru_cache
from itertools import accumulate

import numpy as np

from relshot.arrays import Floats, unit
from relshot.encoding.encoder import Encoder

_JOINT = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)")
_FILLERS = {"class", "label", "rel", "relation", "type"}
_WORDING = 0.4  # the weight of the label's own words in a view, against 1 for its meaning


def label_texts(label: str, description: str) -> tuple[str, ...]:
    """The name in words, then with its description. A code such as `P108` or `rel_3` is no name."""
    words = _JOINT.sub(" ", label).lower().split()
    telling = any(len(word) > 1 and word.isalpha() and word not in _FILLERS for word in words)
    parts = dict.fromkeys(filter(None, [" ".join(words) * telling, description.strip()]))
    return tuple(accumulate(parts, "{}: {}".format))


@lru_cache(maxsize=1024)
def label_views(encoder: Encoder, texts: tuple[str, ...]) -> dict[str, Floats]:
    """Where a label's texts point in some views of a pair. In none, without a probe or a text."""
    if not (texts and encoder.label_probe):
        return {}
    meanings, wordings = encoder.label_probe(states=np.array([*map(encoder.mean_state, texts)]))
    [meaning] = unit(meanings.sum(axis=0, keepdims=True))
    return {"meaning": meaning} | dict.fromkeys(("head", "tail", "link"), _WORDING * wordings[-1])
