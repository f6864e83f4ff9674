"""Documents from formats that give a sentence as a list of tokens."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from relshot.errors import InputError


def record(
    tokens: Sequence[str], spans: Iterable[tuple[int, int, str | None]], origin: str
) -> dict[str, Any]:
    """The tokens joined by spaces, with an entity for each first token, last token and type."""
    if isinstance(tokens, str):
        raise TypeError("the tokens are not a list")
    starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
    entities = []
    for first, last, kind in spans:
        if not 0 <= first <= last < len(tokens):
            raise InputError(
                f"{origin}: an entity runs from token {first} to {last}, but the sentence has "
                f"{len(tokens)}. Count tokens from 0, with the last one included."
            )
        entities.append({"start": starts[first], "end": starts[last + 1] - 1, "type": kind})
    return {"text": " ".join(tokens), "entities": entities}
