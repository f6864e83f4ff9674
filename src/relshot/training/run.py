"""A whole run, from a recipe and its data to a model folder."""

import logging
from functools import partial
from pathlib import Path

import torch

from relshot.encoding.graph import check_supported
from relshot.encoding.models import CHECKPOINT, CONFIG, Model, resolve
from relshot.evaluation import seen
from relshot.training import card, devices, folder
from relshot.training.checkpoints import Checkpoints
from relshot.training.data import Data
from relshot.training.loop import Report
from relshot.training.recipe import Recipe
from relshot.training.recipe_files import dump_recipe
from relshot.training.trainer import Trainer
from relshot.training.updates import SHORTENED

logger = logging.getLogger(__name__)


def starting_model(recipe: Recipe) -> Model:
    """Refuses an architecture that could be trained but never run in the base install."""
    model = resolve(recipe.encoder.checkpoint)
    check_supported(model.file(CONFIG))
    return model


def train(
    recipe: Recipe,
    model: Model,
    data: Data,
    output: Path,
    device: torch.device,
    processes: int,
    threads: int,
    report: Report,
) -> None:
    """The same call again continues a run that was stopped."""
    run = {"recipe": recipe.digest(), "data": data.digest(), "encoder": model.revision}
    if folder.is_finished(output, run):
        logger.info("%s already holds the finished model of this run.", output)
        return
    for name, stage in (("pretraining", recipe.pretraining), ("episodes", recipe.episodes)):
        if stage.losses and stage.batches < processes:
            message = "%s.batches is %d, so only that many of the %d processes have work there."
            logger.warning(message, name, stage.batches, processes)
    follow = partial(_follow, recipe, model, data, output, device)
    with devices.helped(follow, processes, device, threads):
        accelerator = devices.accelerator_on(device)
        if not accelerator.is_main_process:  # under `accelerate launch`
            follow()
            return
        trainer = Trainer(recipe, model, data, accelerator)
        sentences = seen.merge(seen.seen_by_weights(model), data.seen())
        with folder.claimed(output, run):
            folder.write_text(output / folder.RECIPE, dump_recipe(recipe))
            state = trainer.run(Checkpoints(output / CHECKPOINT, writes=True), report)
            seen.write_seen(sentences, output / seen.SEEN)
            card.write_curves(state, output)
            card.write_card(trainer, state, output)
            folder.write_model(trainer, output)
            (output / CHECKPOINT).unlink(missing_ok=True)
    if shortened := state.total(SHORTENED):
        logger.info(card.shortened_note(shortened, trainer.network.formatter.settings.max_tokens))
    logger.info("Saved %s after %s steps in %.0f s.", output, f"{state.done:,}", state.seconds)


def _follow(recipe: Recipe, model: Model, data: Data, output: Path, device: torch.device) -> None:
    trainer = Trainer(recipe, model, data, devices.accelerator_on(device))
    trainer.run(Checkpoints(output / CHECKPOINT, writes=False), lambda *_: None)
