"""The shared encoder: one pass over a window serves all its entities and pairs."""

import copy
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from relshot.arrays import Floats
from relshot.encoding import cache
from relshot.encoding.manifest import read_manifest
from relshot.encoding.models import PROBES, Model, resolve
from relshot.encoding.runtime import Memory, Passes, Session, SinglePasses
from relshot.encoding.trained import TrainedEncoder
from relshot.encoding.windows import Splitter, Window
from relshot.errors import InputError, ModelError, quoted

_MEMORY_BYTES = 600 << 20


@dataclass(frozen=True, slots=True)
class Encoded:
    window: Window
    states: Floats
    """`(tokens, width)`"""
    attention: Floats
    """`(layers * heads, from token, to token)`"""
    trained: TrainedEncoder | None = None
    """Gives one more view of the window's pairs."""


class Encoder:
    """A loaded model. The probes are small trained graphs that only `base` and `small` have.

    A model from `relshot train` gives pair vectors, and may leave the sentence to one of those two.
    """

    def __init__(self, model: Model) -> None:
        built, reader = cache.fetch(model), model
        self.name, self.fingerprint = model.name, model.fingerprint
        self._built_in, self._trained = model.parts is not None, None
        if manifest := read_manifest(built.config, model.name):
            if manifest.metric is None:
                raise ModelError(
                    f"{model.name}: {manifest.method} scores with a head of its own, so it can be "
                    "benchmarked but cannot extract. Train a method such as ida, clearre or proto."
                )
            if manifest.reader or manifest.inputs.pairs == "marked":
                whole = manifest.inputs.model_copy(update={"max_tokens": built.max_tokens})
                self._trained = TrainedEncoder(built, whole)
            if manifest.reader:
                reader = resolve(manifest.reader)
                built = cache.fetch(reader)
                self.fingerprint += f"+{reader.fingerprint}"
        self.splitter = Splitter(built.tokenizer, built.max_tokens)
        probes: Sequence[Session | None] = [*map(Session, built.probes)] or [None] * len(PROBES)
        self.mention_probe, self.pair_probe, self.label_probe = probes
        self._session, self._remembers = Session(built.graph), False
        self.passes: Passes = SinglePasses(self._session)
        self._model, self._reader = model, reader
        self._on_gpu: Encoder | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoder) and other.fingerprint == self.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def remembering(self) -> "Encoder":
        """For work that reads the same sentences again and again."""
        if self._remembers:
            return self
        twin, memory = copy.copy(self), Memory(_MEMORY_BYTES)
        twin._remembers, twin.passes = True, SinglePasses(memory.of(self._session))
        twin.splitter = self.splitter.remembering()
        if self.pair_probe and self.mention_probe:
            twin.pair_probe, twin.mention_probe = map(
                memory.of, (self.pair_probe, self.mention_probe)
            )
        return twin

    def on(self, device: str) -> "Encoder":
        """With its passes on `cpu` or `cuda`. The probes stay on the CPU."""
        if device == "cpu":
            return self
        if device != "cuda":
            raise InputError(f"The device is {quoted(device)}. Use cpu or cuda.")
        from relshot.encoding import batched

        with _loading:
            if not self._on_gpu:
                twin, gpu = copy.copy(self), batched.find_device(device)
                twin.passes = batched.BatchedPasses(self._reader, gpu)
                if self._trained:
                    twin._trained = copy.copy(self._trained)
                    twin._trained.passes = batched.BatchedPasses(self._model, gpu)
                self._on_gpu = twin
        return self._on_gpu

    def succeeds(self, name: str, fingerprint: str) -> bool:
        """Whether this is that model, but for any newer release of `base` or `small` in it."""
        if name == self.name and self._built_in:
            return True
        return fingerprint.partition("+")[0] == self.fingerprint.partition("+")[0]

    def encode(self, window: Window) -> Encoded:
        return self.encode_all([window])[0]

    def encode_all(self, windows: Sequence[Window]) -> list[Encoded]:
        passes = zip(windows, self.passes([window.ids for window in windows]), strict=True)
        return [Encoded(w, states, attention, self._trained) for w, (states, attention) in passes]

    def mean_state(self, text: str) -> Floats:
        """Of all tokens of a short text, the control tokens included."""
        windows = self.splitter.windows(text, (), "label text", joined=[(0, len(text))])
        mean: Floats = np.vstack([self.encode(window).states for window in windows]).mean(axis=0)
        return mean


_loading = threading.Lock()
_loaded = lru_cache(maxsize=2)(Encoder)


def load_encoder(model: Model) -> Encoder:
    """The model's encoder, shared by every extractor in this process."""
    with _loading:
        return _loaded(model)
