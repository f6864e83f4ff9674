"""ONNX Runtime, without its telemetry or its own threads."""

import copy
import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

from relshot.arrays import Floats, Ints
from relshot.parallel import turn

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
        self._memory: Memory | None = None

    def __call__(self, **inputs: NDArray[Any]) -> list[Floats]:
        run: Callable[[], list[Floats]] = partial(self._run, inputs)
        if not self._memory:
            return run()
        digest = hashlib.sha256(repr([array.shape for array in inputs.values()]).encode())
        for array in inputs.values():
            digest.update(array.tobytes())
        return self._memory.recall((id(self._session), digest.digest()), run)

    def _run(self, inputs: dict[str, NDArray[Any]]) -> list[Floats]:
        with turn.given_up():
            outputs: list[Floats] = self._session.run(None, inputs)
        return outputs


class Passes(Protocol):
    tokens: int
    """How many are best handed over at once."""

    def __call__(self, windows: Sequence[Ints]) -> list[list[Floats]]:
        """Each window's states and attention."""


@dataclass
class SinglePasses:
    """One unpadded window a call.

    int8 scales are set for a whole input, so in a batch a sentence would depend on its neighbours.
    """

    session: Session
    tokens: int = 384

    def __call__(self, windows: Sequence[Ints]) -> list[list[Floats]]:
        with turn.given_up():
            return [self.session(ids=ids) for ids in windows]


class Memory:
    """Results of sessions, the least recently used going first past a size."""

    def __init__(self, most_bytes: int) -> None:
        self._room, self._lock = most_bytes, threading.Lock()
        self._known: OrderedDict[object, list[Floats]] = OrderedDict()

    def of(self, session: Session) -> Session:
        """The same session, remembered. Its results must not be changed."""
        remembered = copy.copy(session)
        remembered._memory = self
        return remembered

    def recall(self, key: object, compute: Callable[[], list[Floats]]) -> list[Floats]:
        with self._lock:
            if key in self._known:
                self._known.move_to_end(key)
                return self._known[key]
        outputs = compute()
        with self._lock:
            if self._known.setdefault(key, outputs) is outputs:
                self._room -= sum(array.nbytes for array in outputs)
            while self._room < 0:
                self._room += sum(array.nbytes for array in self._known.popitem(last=False)[1])
        return outputs
