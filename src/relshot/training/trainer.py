"""A method's network, head and losses, and the stages that train them."""

from functools import partial

import numpy as np
import torch
from accelerate import Accelerator
from torch import nn

from relshot.encoding.models import Model
from relshot.evaluation.episodes import Shape
from relshot.evaluation.trials import answer
from relshot.training import registry, stages
from relshot.training.checkpoints import Checkpoints, State
from relshot.training.data import Data
from relshot.training.devices import uses_bf16
from relshot.training.loop import Loop, Report, Stage
from relshot.training.network import Network
from relshot.training.parts import Head, Loss, Setup
from relshot.training.recipe import STAGES, Recipe
from relshot.training.scoring import torch_method
from relshot.training.updates import PairUpdate, Update


class Trainer:
    """Building one checks the recipe against the data and the encoder. It trains nothing yet."""

    def __init__(self, recipe: Recipe, model: Model, data: Data, accelerator: Accelerator) -> None:
        self.recipe, self.model, self.data, self.accelerator = recipe, model, data, accelerator
        torch.manual_seed(recipe.seed)
        self.network = Network(model, recipe.encoder, recipe.inputs)
        self.network.bf16 = uses_bf16(recipe.precision, accelerator.device)
        self.setup = Setup(self.network.width, data.train.labels, data.transe, self.network)
        self.head = registry.build(
            recipe.head.name, Head, recipe.head.model_extra or {}, self.setup
        )
        self.losses = {
            stage: {
                name: registry.build(name, Loss, choice.model_extra or {}, self.setup)
                for name, choice in recipe.stage(stage).losses.items()
            }
            for stage in STAGES
        }
        parts = [loss for losses in self.losses.values() for loss in losses.values()]
        self.modules = nn.ModuleList([self.network, self.head, *parts]).to(accelerator.device)
        self.modules.train()

        episodes, validation = recipe.episodes, recipe.validation
        shape = Shape(episodes.n_way, episodes.n_shot, episodes.n_query)
        self._sampler = stages.fitting_sampler(data.train, shape)
        self._validation = None
        if data.val:
            sample = data.val.sample(validation.instances, np.random.default_rng(0))
            shape = Shape(validation.n_way, validation.n_shot)
            self._validation = sample, stages.fitting_sampler(sample, shape)

    @property
    def validation_shape(self) -> Shape | None:
        return self._validation[1].shape if self._validation else None

    def run(self, checkpoints: Checkpoints, report: Report) -> State:
        """Train from the last checkpoint on, and leave the best weights in the modules."""
        recipe, every = self.recipe, self.recipe.validation.every
        loop = Loop(self.modules, self.accelerator, recipe.seed, recipe.checkpoint_seconds)
        validation = (every, self._validate) if self._validation else None
        # The plan comes from the initial weights, also when resuming.
        return loop.run(self._plan(), checkpoints, report, validation)

    def _plan(self) -> list[Stage]:
        recipe, data = self.recipe, self.data
        similar = stages.source_similar(recipe, data.train, self.network)
        source = stages.Source(data.train, self.network.formatter, similar)

        def update(name: str, task: stages.Task, *trained: nn.Module) -> list[Update]:
            losses = self.losses[name]
            made = partial(
                PairUpdate, name, recipe.stage(name), task, self.network, losses, [*trained]
            )
            return [made()] if losses else []

        first, second = recipe.pretraining, recipe.episodes
        contrast = stages.Contrast(source, first)
        episodic = update(
            "episodes", stages.Episode(source, second, self._sampler, self.head), self.head
        )
        if data.target:
            episodic += update("alignment", stages.Align(source, self._sampler, data.target))
        plan = [
            Stage(update("pretraining", contrast), contrast.steps, first.warmup, first.batches),
            Stage(episodic, second.steps, second.warmup, second.batches),
        ]
        return [stage for stage in plan if stage.updates and stage.steps]

    def _validate(self) -> float:
        assert self._validation
        pairs, sampler = self._validation
        method = torch_method(self.network, self.head, self.recipe)
        scorer = method(pairs.instances, pairs.labels)
        self.modules.eval()
        answers = answer(scorer, sampler, self.recipe.validation.episodes, (0,))
        self.modules.train()
        return float(answers.accuracies().mean())
