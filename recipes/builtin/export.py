"""Write what was trained, in half precision, and check each graph against PyTorch."""

import copy
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from peft.tuners.lora import LoraLayer
from safetensors.numpy import save_file
from torch import Tensor, nn

from recipes.builtin.lessons import Lesson
from recipes.builtin.reader import Reader, mention_inputs, pair_inputs
from relshot.encoding.models import DELTAS
from relshot.encoding.runtime import Session

# The axes of each input whose length varies in use.
_VARYING = {"states": [1], "looks": [0, 2], "places": [0, 1], "pairs": [1], "attention": [1]}


@torch.no_grad()
def export(reader: Reader, lesson: Lesson, folder: Path) -> None:
    reader.eval()
    deltas = {}
    for name, layer in reader.network.transformer.named_modules():
        if isinstance(layer, LoraLayer):
            deltas[f"{name}.up"] = layer.lora_B["default"].weight * layer.scaling["default"]
            deltas[f"{name}.down"] = layer.lora_A["default"].weight
    save_file({name: delta.half().numpy() for name, delta in deltas.items()}, folder / DELTAS)

    output = reader.network.encode(lesson.packed, attention=True)
    states, attention = (
        output.last_hidden_state.float(),
        tuple(a.float() for a in output.attentions),
    )
    pairs = pair_inputs(lesson, states, attention)
    pairs |= {name: pairs[name][:1] for name in ("states", "pairs", "attention")}
    _write(reader.pairs, pairs, _VARYING, folder / "pairs.onnx")
    _write(reader.mentions, mention_inputs(lesson, states, attention), {}, folder / "mentions.onnx")
    before, after = (
        torch.cat(s).flatten(0, 1) for s in (reader.label_states, reader.encode_labels())
    )
    reader.labels.follow(before, after)
    _write(reader.labels, {"states": after[:4]}, {}, folder / "labels.onnx")


def _write(
    probe: nn.Module, inputs: dict[str, Tensor], varying: dict[str, list[int]], path: Path
) -> None:
    torch.onnx.export(
        copy.deepcopy(probe),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=list(probe.outputs),
        dynamic_axes={name: {n: f"{name}{n}" for n in varying.get(name, [0])} for name in inputs},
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
    for found, expected in zip(exported, probe(**inputs), strict=True):
        np.testing.assert_allclose(found, expected, atol=0.05, rtol=0.01)
