"""Run a trained pair encoder, marked or shared, without PyTorch."""

from collections.abc import Iterable

import numpy as np

from relshot.arrays import Floats, span_means
from relshot.encoding.cache import Built
from relshot.encoding.inputs import Formatter, Input, InputSettings
from relshot.encoding.runtime import Passes, Session, SinglePasses
from relshot.encoding.windows import Splitter
from relshot.parallel import grouped


class TrainedEncoder:
    def __init__(self, built: Built, settings: InputSettings) -> None:
        self.formatter = Formatter(Splitter(built.tokenizer, built.max_tokens), settings)
        self.passes: Passes = SinglePasses(Session(built.graph))

    def embed(self, inputs: Iterable[Input], last_pass: dict[bytes, Floats]) -> Floats:
        """A vector for each input. Neighbours with the same tokens share one pass.

        `last_pass` carries that pass from one call to the next.
        """
        vectors = []
        for group in grouped(inputs, lambda item: len(item.ids), self.passes.tokens):
            keys = [item.ids.tobytes() for item in group]
            new = {k: item.ids for k, item in zip(keys, group, strict=True) if k not in last_pass}
            passes = zip(new, self.passes([*new.values()]), strict=True)
            states = last_pass | {key: own for key, (own, _) in passes}
            for key, item in zip(keys, group, strict=True):
                vectors.append(span_means(states[key], item.spans).ravel())
            last_pass.clear()
            last_pass[key] = states[key]
        return np.array(vectors)
