"""python -m recipes.builtin RECIPE DATA WORK: train a built-in model's parts into WORK/NAME.

The same command again continues a run that was stopped.
"""

from pathlib import Path

import torch
import typer
from torch import nn

from recipes.builtin import syllabus
from recipes.builtin.export import export
from recipes.builtin.lessons import Lessons
from recipes.builtin.reader import Reader, ReaderUpdate
from recipes.builtin.settings import Recipe, read_recipe
from relshot.cli import terminal
from relshot.cli.train import Display
from relshot.encoding.models import CHECKPOINT, resolve
from relshot.training.card import write_curves
from relshot.training.checkpoints import Checkpoints
from relshot.training.devices import accelerator_on
from relshot.training.loop import Loop, Stage


def train(recipe: Recipe, taught: syllabus.Syllabus, folder: Path) -> Reader:
    training = recipe.training
    reader = Reader(recipe, resolve(recipe.encoder.checkpoint), taught).train()
    lessons = Lessons(taught, reader.splitter, training.sentences, recipe.seed)
    stage = Stage([ReaderUpdate(recipe, reader, lessons)], training.steps, training.warmup, 1)
    trained = nn.ParameterList(p for p in reader.parameters() if p.requires_grad)
    loop = Loop(trained, accelerator_on(torch.device("cpu")), recipe.seed, 60)
    checkpoints = Checkpoints(folder / CHECKPOINT, writes=True)
    with terminal.progress_bar("Training") as bar:
        state = loop.run([stage], checkpoints, Display(bar))
    checkpoints.save(state, trained, {})
    write_curves(state, folder)
    export(reader, lessons.draw(0), folder)
    return reader


def main(recipe: Path, data: Path, work: Path, parser: str = "en_core_web_md") -> None:
    settings, folder = read_recipe(recipe), work / recipe.stem
    folder.mkdir(parents=True, exist_ok=True)
    train(settings, syllabus.load(work / "syllabus.json", data, parser), folder)


if __name__ == "__main__":
    typer.run(main)
