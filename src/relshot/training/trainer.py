"""A method's network, head and losses, and the stages that train them."""

import logging
from dataclasses import replace

import numpy as np
import torch
from accelerate import Accelerator
from torch import nn

from relshot.encoding.models import Model
from relshot.evaluation.episodes import Shape
from relshot.evaluation.pairsets import PairSet, joined
from relshot.evaluation.trials import answer
from relshot.training import registry, stages
from relshot.training.alignment import Adversarial
from relshot.training.checkpoints import Checkpoints, State
from relshot.training.clusters import Clusters
from relshot.training.data import Data
from relshot.training.devices import uses_bf16
from relshot.training.loop import Loop, Report, Stage
from relshot.training.matching import LEAST_PAIRS, Matching, Triples
from relshot.training.network import Network
from relshot.training.parts import Head, InputHead, Loss, Setup
from relshot.training.recipe import STAGES, Recipe
from relshot.training.scoring import torch_method
from relshot.training.updates import DiscriminatorUpdate, InputUpdate, PairUpdate, Update

logger = logging.getLogger(__name__)


class Trainer:
    """Building one checks the recipe against the data and the encoder. It trains nothing yet."""

    def __init__(self, recipe: Recipe, model: Model, data: Data, accelerator: Accelerator) -> None:
        self.recipe, self.model, self.data, self.accelerator = recipe, model, data, accelerator
        torch.manual_seed(recipe.seed)
        self.network = Network(model, recipe.encoder, recipe.inputs)
        if uses_bf16(recipe.precision, accelerator.device):
            self.network.use_bf16(accelerator.device)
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
        parts: list[nn.Module] = [loss for own in self.losses.values() for loss in own.values()]
        self.notes = [self.head.note] if self.head.note else []
        """For the model card."""
        self._clusters = None
        if recipe.clusters and data.target:
            task = self._cluster_episodes
            self._clusters = Clusters(recipe.clusters, data.train, data.target, task)
            parts.append(self._clusters)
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
        recipe, data, network = self.recipe, self.data, self.network
        source, episodic = self._source(data.train), recipe.episodes
        task = stages.Episode(source, episodic, self._sampler, self.head)
        updates = self._update("episodes", task, episodic.steps)
        if data.target:
            align = stages.Align(source, self._sampler, data.target)
            for loss in self.losses["alignment"].values():
                if isinstance(loss, Adversarial):
                    updates.append(DiscriminatorUpdate(align, network, loss, episodic.steps))
            updates += self._update("alignment", align, episodic.steps)
        second = Stage(updates, episodic.steps, episodic.warmup, episodic.batches)
        plan = [self._pretraining(source), second]
        if self._clusters:
            fresh = self._update("episodes", self._clusters, episodic.steps, "clusters")
            trained = nn.ModuleList([network, self.head])
            begin = self._clusters.beginning(network, trained, recipe.seed)
            plan.append(replace(second, updates=fresh, begin=begin))
        return [stage for stage in plan if stage.updates and stage.steps]

    def _source(self, pairs: PairSet) -> stages.Source:
        similar = stages.source_similar(self.recipe, pairs, self.network)
        return stages.Source(pairs, self.network.formatter, similar)

    def _pretraining(self, source: stages.Source) -> Stage:
        settings = self.recipe.pretraining
        if self.data.pretrain:
            source = self._source(joined([self.data.train, self.data.pretrain]))
        steps = stages.pretraining_steps(settings, source.pairs)
        task: stages.Task = stages.Contrast(source, settings)
        if any(isinstance(loss, Matching) for loss in self.losses["pretraining"].values()):
            task = Triples(source, settings, self.recipe.episodes.temperature)
            if len(task.groups) < LEAST_PAIRS:
                steps = 0
                self.notes.append(
                    f"Only {len(task.groups)} entity pairs come in two sentences and have a near "
                    f"miss. Pre-training needs {LEAST_PAIRS}, so the head is trained alone. "
                    "--pretrain adds data for it."
                )
                logger.warning(self.notes[-1])
        updates = self._update("pretraining", task, steps)
        return Stage(updates, steps, settings.warmup, settings.batches)

    def _cluster_episodes(self, pairs: PairSet) -> stages.Task:
        source = stages.Source(pairs, self.network.formatter, [[] for _ in pairs.labels])
        sampler = stages.fitting_sampler(pairs, self._sampler.shape)
        return stages.Episode(source, self.recipe.episodes, sampler, self.head)

    def _update(self, stage: str, task: stages.Task, steps: int, name: str = "") -> list[Update]:
        if not (losses := self.losses[stage]):
            return []
        own = (loss for loss in losses.values() if not isinstance(loss, Adversarial))
        trained: list[nn.Module] = [self.network, *own, *[self.head] * (stage == "episodes")]
        reads = stage == "episodes" and isinstance(self.head, InputHead)
        kind, settings = InputUpdate if reads else PairUpdate, self.recipe.stage(stage)
        return [kind(name or stage, settings, task, self.network, losses, trained, steps)]

    def _validate(self) -> float:
        assert self._validation
        pairs, sampler = self._validation
        method = torch_method(self.network, self.head, self.recipe)
        scorer = method(pairs.instances, pairs.labels)
        self.modules.eval()
        answers = answer(scorer, sampler, self.recipe.validation.episodes, (0,))
        self.modules.train()
        return float(answers.accuracies().mean())
