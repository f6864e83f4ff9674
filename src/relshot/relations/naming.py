"""What a relation's name and description say about its pairs, before any example does."""

import re
from functools import lru_cache

from relshot.arrays import Floats
from relshot.encoding.encoder import Encoder

_JOINT = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)")
_FILLERS = {"class", "label", "rel", "relation", "type"}
_WORDING = 0.4  # the weight of the label's own words in a view, against 1 for its meaning


def label_text(label: str, description: str) -> str:
    """`worksFor` reads as `works for`. A code such as `P108` or `rel_3` says nothing."""
    words = _JOINT.sub(" ", label).lower().split()
    telling = any(len(word) > 1 and word.isalpha() and word not in _FILLERS for word in words)
    return ": ".join(filter(None, dict.fromkeys([" ".join(words) * telling, description.strip()])))


@lru_cache(maxsize=1024)
def label_views(encoder: Encoder, text: str) -> dict[str, Floats]:
    """Where a label text points in some views of a pair. In none, without a probe or a text."""
    if not (text and encoder.label_probe):
        return {}
    [meaning], [wording] = encoder.label_probe(states=encoder.mean_state(text)[None])
    return {"meaning": meaning} | dict.fromkeys(("head", "tail", "link"), _WORDING * wording)
