"""ONNX Runtime, without its telemetry or its own threads."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from relshot.arrays import Floats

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
