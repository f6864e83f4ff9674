"""A tiny labelled set, and short runs on a tiny random encoder."""

from itertools import pairwise, product

from conftest import marked

from relshot.encoding.inputs import Instance
from relshot.evaluation.pairsets import labelled

VERBS = ("feeds", "hides", "paints", "owes", "greets", "trains")
NAMES = ("Al", "Bo", "Cy", "Di", "Ed", "Flo", "Gus")

QUICK = [
    "encoder.reader=null",
    "encoder.dropout=0.1",
    "inputs.readout=markers",
    "inputs.max_tokens=96",
    "episodes.vector_dropout=0.2",
    "episodes.n_way=3",
    "episodes.steps=4",
    "pretraining.steps=3",
    "validation.every=2",
    "validation.n_way=3",
    "precision=fp32",
]
"""With dropout, so that a test of repeatability covers it."""


def records(ending=".", verbs=VERBS):
    return [
        marked(f"{head} {verb} {tail}{ending}", head, tail, relations=[(0, verb, 1)])
        for verb, (head, tail) in product(verbs, pairwise(NAMES))
    ]


def pair_set(ending=".", verbs=VERBS):
    pairs = [
        (
            Instance(record["text"], *((e["start"], e["end"]) for e in record["entities"])),
            record["relations"][0]["label"],
        )
        for record in records(ending, verbs)
    ]
    return labelled("toy", pairs, {})


def recipe(method, folder, *overrides, without=()):
    from relshot.training.recipe_files import load_recipe

    return load_recipe(
        method, "smoke", without, [f"encoder.checkpoint={folder}", *QUICK, *overrides]
    )


def data():
    from relshot.training.data import Data

    return Data(pair_set(), pair_set(" now."), pair_set(" too."))


def trainer(recipe):
    import torch

    from relshot.encoding.models import resolve
    from relshot.training.devices import accelerator_on
    from relshot.training.trainer import Trainer

    model = resolve(recipe.encoder.checkpoint)
    return Trainer(recipe, model, data(), accelerator_on(torch.device("cpu")))


def train(recipe, output, report=lambda *_: None, given=None):
    import torch

    from relshot.training import run

    model = run.starting_model(recipe)
    run.train(recipe, model, given or data(), output, torch.device("cpu"), 1, 1, report)
    return output
