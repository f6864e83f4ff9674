"""The shared encoder: one pass over a window serves all its entities and pairs."""

import os
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from relshot.arrays import Floats
from relshot.encoding import cache
from relshot.encoding.models import Model
from relshot.encoding.windows import Splitter, Window

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads this as it is imported

import onnxruntime

onnxruntime.disable_telemetry_events()  # for a program that had imported it already


class Session:
    """An ONNX graph that runs on the calling thread, and on any number of threads at once."""

    def __init__(self, graph: bytes | Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: NDArray[Any]) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, inputs)
        return outputs


@dataclass(frozen=True, slots=True)
class Encoded:
    window: Window
    states: Floats
    """`(tokens, width)`"""
    attention: Floats
    """`(layers * heads, from token, to token)`"""


class Encoder:
    """A loaded model. The probes are small trained graphs that only `base` and `small` have."""

    def __init__(self, model: Model) -> None:
        built = cache.fetch(model)
        self.model = model
        self.splitter = Splitter(built.tokenizer, built.max_tokens)
        self.mention_probe = Session(model.mention_probe) if model.mention_probe else None
        self.pair_probe = Session(model.pair_probe) if model.pair_probe else None
        self._session = Session(built.graph)

    def encode(self, window: Window) -> Encoded:
        # One unpadded window a call: int8 scales are set for a whole input, so in a batch a
        # sentence's states would depend on its neighbours.
        return Encoded(window, *self._session(ids=window.ids))


_loading = threading.Lock()
_loaded = lru_cache(maxsize=2)(Encoder)


def load_encoder(model: Model) -> Encoder:
    """The model's encoder, shared by every extractor in this process."""
    with _loading:
        return _loaded(model)
