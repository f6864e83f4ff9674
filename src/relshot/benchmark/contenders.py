"""A model as a benchmark runs it: by its own method if it was trained, else as the extractor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from relshot.arrays import Floats
from relshot.encoding import cache
from relshot.encoding.encoder import load_encoder
from relshot.encoding.inputs import Input
from relshot.encoding.manifest import Manifest, read_manifest
from relshot.encoding.models import Model, resolve
from relshot.encoding.trained import TrainedEncoder
from relshot.errors import InputError
from relshot.evaluation import scorers, seen
from relshot.evaluation.extractor_scorer import ExtractorScorer
from relshot.evaluation.pairsets import PairSet
from relshot.parallel import ordered_map

_EXTRACTOR = "extractor"
_CHUNK = 8  # inputs a task


@dataclass(frozen=True)
class Contender:
    name: str
    method: scorers.Method
    seen: seen.Seen
    kind: str
    """The recipe's name, or `extractor`."""

    def scorer(self, pairs: PairSet) -> scorers.Scorer:
        return self.method(pairs.instances, pairs.labels)

    def with_corpus(self, corpus: PairSet) -> "Contender":
        if self.kind != _EXTRACTOR:
            raise InputError(f"{self.name} takes no corpus by its own method. Add --as-extractor.")
        method: Callable[..., scorers.Scorer] = self.method
        return replace(self, method=partial(method, corpus=corpus.instances))

    def leaks(self, pairs: PairSet) -> dict[str, int]:
        return seen.overlap(self.seen, pairs.sentences)


def contenders(
    models: Sequence[str], as_extractor: bool, device: str | None, threads: int
) -> list[Contender]:
    """With a `device`, trained models run in PyTorch there, and not as int8 graphs."""
    if len(set(models)) < len(models):
        raise InputError("A --model is given twice. Name each once.")
    short = [Path(model).name if Path(model).is_dir() else model for model in models]
    names = short if all(short) and len(set(short)) == len(short) else models
    found = [resolve(model) for model in models]
    return [
        _contender(name, model, as_extractor, device, threads)
        for name, model in zip(names, found, strict=True)
    ]


def _contender(
    name: str, model: Model, as_extractor: bool, device: str | None, threads: int
) -> Contender:
    built = cache.fetch(model)
    manifest = read_manifest(built.config, model.name)
    known = seen.seen_by_weights(model) if manifest else {}
    if manifest is None or as_extractor:
        encoder = load_encoder(model)
        known = seen.merge(known, seen.seen_by_extractor(probes=encoder.pair_probe is not None))
        return Contender(name, partial(ExtractorScorer, encoder, threads), known, _EXTRACTOR)
    return Contender(
        name, _own_method(model, built, manifest, device, threads), known, manifest.method
    )


def _own_method(
    model: Model, built: cache.Built, manifest: Manifest, device: str | None, threads: int
) -> scorers.Method:
    def embedder() -> scorers.Embedder:
        if not device:
            return _Graph(TrainedEncoder(built, manifest.inputs), threads)
        from relshot.training.scoring import saved_network

        return saved_network(model, manifest, device, threads)

    if manifest.metric:
        metric = scorers.MetricHead(manifest.metric)
        return scorers.Prototypes(embedder(), manifest.filters, manifest.equal_lengths, metric)
    from relshot.training import scoring
    from relshot.training.saved_heads import read_head

    head, network = read_head(
        model, partial(scoring.saved_network, model, manifest, device, threads)
    )
    if network:
        return scoring.torch_method(network, head, manifest)
    return scoring.vector_method(embedder(), head, manifest)


class _Graph:
    def __init__(self, trained: TrainedEncoder, threads: int) -> None:
        self._trained, self._threads, self.formatter = trained, threads, trained.formatter

    def embed(self, inputs: Sequence[Input]) -> Floats:
        chunks = (inputs[start : start + _CHUNK] for start in range(0, len(inputs), _CHUNK))
        parts = ordered_map(lambda part: self._trained.embed(part, {}), chunks, self._threads)
        return np.vstack(list(parts))
