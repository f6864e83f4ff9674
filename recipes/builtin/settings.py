"""A built-in model's recipe, as typed settings."""

from pathlib import Path

from pydantic import PositiveInt

from relshot.settings import Settings, read_yaml
from relshot.training.recipe import EncoderSettings, Optimised


class Training(Optimised):
    steps: PositiveInt
    warmup: PositiveInt
    sentences: dict[str, int]
    """How many of each source a step reads."""


class Recipe(Settings):
    seed: int = 0
    encoder: EncoderSettings
    rank: int
    """Of the changes to each matrix of the encoder. 0 leaves it frozen."""
    scale: float
    """Multiplies those changes, and so sets their pace against the probes'."""
    training: Training


def read_recipe(path: Path) -> Recipe:
    return Recipe.model_validate(read_yaml(path))
