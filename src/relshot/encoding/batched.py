"""The encoder's pass in PyTorch, in half precision and many windows at once, for a GPU."""

import threading
from collections.abc import Sequence

from safetensors.numpy import load_file

from relshot.arrays import Floats, Ints
from relshot.encoding import graph
from relshot.encoding.models import CONFIG, DELTAS, WEIGHTS, Model
from relshot.errors import InputError, require_extra

require_extra("train", "torch", "transformers")

import torch  # noqa: E402
import transformers  # noqa: E402
from torch.nn.utils.rnn import pad_sequence  # noqa: E402

_TOKENS = 4_096  # in a batch, with its padding


def find_device(name: str) -> torch.device:
    """`auto`, `cpu` or `cuda`."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: PyTorch finds no GPU here. Use --device cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def silence_transformers() -> None:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


class BatchedPasses:
    """Gives what the model's graph gives, without its rounding to int8."""

    tokens = _TOKENS

    def __init__(self, model: Model, device: torch.device) -> None:
        silence_transformers()
        transformer = transformers.AutoModel.from_pretrained(
            model.file(WEIGHTS).parent,
            use_safetensors=True,
            num_hidden_layers=graph.depth(graph.check_supported(model.file(CONFIG))),
            attn_implementation="eager",  # the others do not give their weights
            add_pooling_layer=False,
            dtype=torch.float32,
        )
        deltas = load_file(model.parts / DELTAS) if model.parts else {}
        for name, weight in transformer.state_dict().items():
            weight += torch.as_tensor(graph.change(deltas, name.removesuffix("weight")[:-1]))
        self._transformer = transformer.eval().to(device, torch.float16)
        self._lock = threading.Lock()  # one batch at a time bounds the GPU's memory

    def __call__(self, windows: Sequence[Ints]) -> list[list[Floats]]:
        waiting = sorted(range(len(windows)), key=lambda n: -len(windows[n]))
        found: dict[int, list[Floats]] = {}
        while waiting:
            size = max(_TOKENS // len(windows[waiting[0]]), 1)
            batch, waiting = waiting[:size], waiting[size:]
            found.update(zip(batch, self._batch([windows[n] for n in batch]), strict=True))
        return [found[number] for number in range(len(windows))]

    def _batch(self, windows: list[Ints]) -> list[list[Floats]]:
        rows, model = [torch.tensor(ids) for ids in windows], self._transformer
        ids = pad_sequence(rows, True, model.config.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in rows], True)
        with self._lock, torch.inference_mode():
            output = model(ids.to(model.device), mask.to(model.device), output_attentions=True)
            states = output.last_hidden_state.cpu()
            attention = torch.cat(output.attentions, dim=1).cpu()
        return [
            [states[row, :n].float().numpy(), attention[row, :, :n, :n].float().numpy()]
            for row, n in enumerate(map(len, rows))
        ]
