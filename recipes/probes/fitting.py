"""The optimiser loop and the export that both probes use."""

import copy
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from rich.progress import track
from torch import Tensor, nn

from relshot.encoding.runtime import Session

Batch = TypeVar("Batch")


def optimise(
    probe: nn.Module, batches: Sequence[Batch], loss: Callable[[Batch], Tensor], rate: float
) -> None:
    optimiser = torch.optim.AdamW(probe.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.1)
    for batch in track(batches, f"Training {type(probe).__name__}"):
        optimiser.zero_grad()
        loss(batch).backward()
        optimiser.step()
        schedule.step()
    probe.eval()


def export(probe: nn.Module, inputs: dict[str, Tensor], path: Path) -> None:
    """Write the probe with its matrices in half precision, and check it against PyTorch."""
    torch.onnx.export(
        copy.deepcopy(probe),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["hidden", "logits"],
        dynamic_axes={name: {0: f"n_{name}"} for name in inputs},
        opset_version=20,
        dynamo=False,
    )
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) == 2:
            name, half = tensor.name, numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.save(model, path)
    exported = Session(path)(**{name: value.numpy() for name, value in inputs.items()})
    with torch.no_grad():
        for found, expected in zip(exported, probe(**inputs), strict=True):
            np.testing.assert_allclose(found, expected, atol=0.05)
