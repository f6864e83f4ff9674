"""A folder of trained models and their scores, each made once and then reused by every table."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from relshot.benchmark import accuracy
from relshot.benchmark.contenders import contenders
from relshot.benchmark.papers.layouts import Scoring
from relshot.encoding.batched import find_device
from relshot.encoding.models import CONFIG
from relshot.errors import InputError
from relshot.evaluation.datasets import POOLS, Datasets
from relshot.evaluation.episodes import Shape
from relshot.files import replacing
from relshot.training import run
from relshot.training.data import Data, load_data
from relshot.training.loop import Report
from relshot.training.recipe import Recipe

logger = logging.getLogger(__name__)


@dataclass
class Workshop:
    folder: Path
    datasets: Datasets
    scoring: Scoring
    device: str
    threads: int
    report: Report
    _data: dict[tuple[str, ...], Data] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.load = cache(self.datasets.load)

    def scores(
        self, recipe: Recipe, train: str, target: str, shapes: Sequence[tuple[int, int]]
    ) -> list[accuracy.Record]:
        """Those of the recipe's model. A method that aligns does so with the target's pool."""
        pools = [target] if recipe.alignment.losses and target in POOLS else []
        model = self.folder / "-".join([recipe.name, train, *pools, recipe.digest()[:10]])
        gpu = find_device(self.device).type == "cuda"

        def measure(missing: list[tuple[int, int]]) -> list[accuracy.Record]:
            if not (model / CONFIG).exists():
                self._train(recipe, train, pools, model)
            logger.info("Scoring %s on %s.", model.name, target)
            own, pairs = self.scoring, self.load(target)
            wanted = [Shape(*shape, own.queries) for shape in missing]
            protocol = accuracy.Protocol(wanted, own.episodes, own.runs, 0, effort=own.effort)
            found = contenders([str(model)], False, "cuda" if gpu else None, self.threads)
            report = accuracy.measure(found, [pairs], lambda _: pairs, protocol, lambda *_: None)
            if report["skipped"]:
                raise InputError(*report["skipped"])
            return list(report["results"])

        return self._kept(f"{model.name}.{target}", shapes, measure)

    def _kept(
        self,
        name: str,
        shapes: Sequence[tuple[int, int]],
        measure: Callable[[list[tuple[int, int]]], list[accuracy.Record]],
    ) -> list[accuracy.Record]:
        how = hashlib.sha256(self.scoring.model_dump_json().encode()).hexdigest()[:6]
        files = {(n, k): self.folder / "scores" / f"{name}.{n}-{k}.{how}.json" for n, k in shapes}
        if missing := [shape for shape, file in files.items() if not file.exists()]:
            for shape, record in zip(missing, measure(missing), strict=True):
                files[shape].parent.mkdir(parents=True, exist_ok=True)
                with replacing(files[shape]) as stream:
                    stream.write(json.dumps(record).encode())
        return [json.loads(file.read_bytes()) for file in files.values()]

    def _train(self, recipe: Recipe, train: str, pools: list[str], model: Path) -> None:
        logger.info("Training %s.", model.name)
        if (key := (train, *pools)) not in self._data:
            self._data[key] = load_data(recipe, self.datasets, [train], None, pools, self.threads)
        device, start = find_device(self.device), run.starting_model(recipe)
        run.train(recipe, start, self._data[key], model, device, 1, self.threads, self.report)
