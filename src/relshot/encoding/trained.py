"""Run a trained pair encoder, marked or shared, without PyTorch."""

from collections.abc import Iterable

import numpy as np

from relshot.arrays import Floats, span_means
from relshot.encoding.cache import Built
from relshot.encoding.inputs import Formatter, Input, InputSettings
from relshot.encoding.runtime import Session
from relshot.encoding.windows import Splitter


class TrainedEncoder:
    def __init__(self, built: Built, settings: InputSettings) -> None:
        self.formatter = Formatter(Splitter(built.tokenizer, built.max_tokens), settings)
        self._session = Session(built.graph)

    def embed(self, inputs: Iterable[Input], last_pass: dict[bytes, Floats]) -> Floats:
        """A vector for each input. Neighbours with the same tokens share one pass.

        `last_pass` carries that pass from one call to the next.
        """
        vectors = []
        for item in inputs:
            if (key := item.ids.tobytes()) not in last_pass:
                last_pass.clear()
                last_pass[key], _ = self._session(ids=item.ids)
            vectors.append(span_means(last_pass[key], item.spans).ravel())
        return np.array(vectors)
