"""The recipe of the built-in models, on a tiny encoder."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import ROOT

from recipes.builtin import grammar, syllabus
from recipes.builtin.__main__ import train
from recipes.builtin.lessons import Lessons
from recipes.builtin.reader import pair_inputs
from recipes.builtin.settings import read_recipe
from relshot import Entity
from relshot.encoding.encoder import Encoder
from relshot.encoding.models import resolve
from relshot.relations.pairs import PairReader


@pytest.mark.parametrize("name", ["base", "small"])
def test_each_built_in_model_has_its_recipe(name):
    assert read_recipe(ROOT / "recipes" / f"{name}.yaml").encoder.checkpoint == name


def test_composed_sentences_mark_the_names_that_went_in():
    records = list(grammar.sentences(300, ["Anna", "Borg"], ["urea"]))
    for record in records:
        text = record["text"]
        names = [text[entity["start"] : entity["end"]] for entity in record["entities"]]
        assert "{" not in text
        assert [names.count(n) for n in ("Anna", "Borg")] == [
            text.count(n) for n in ("Anna", "Borg")
        ]
    assert {r["denied"] for record in records for r in record["relations"]} == {True, False}


def test_what_is_trained_is_what_runs(tiny_model, tmp_path, own_cache):
    """Packed rows in PyTorch, against one sentence through the int8 graph and the probe's."""
    pairs = [
        {"ends": [0, 1], "relations": [["r", True]], "phrases": [["feed", "feeds", True]]}
        | {"stated": True, "denied": False, "acts": True, "close": True}
        | {"words": [[3, 8]], "steps": ["nsubj^", "dobj^"]}
    ]
    spans = [[0, 2], [9, 11]]
    sentences = [
        json.dumps(
            {"text": text, "spans": spans, "pairs": pairs, "mentions": [spans] * 4, "label": "r"}
        )
        for text in ("Al feeds Bo.", "Cy leads Di, as ever.")
    ]
    taught = syllabus.Syllabus(
        {"toy": sentences}, {"r": ["r", "rr"]}, {"feed": ["feeds", "fed"]}, []
    )
    recipe, checkpoint = read_recipe(ROOT / "recipes" / "base.yaml"), tiny_model(noise=0.05)
    changes = {"steps": 8, "warmup": 1, "sentences": {"toy": 2}, "learning_rate": 0.01}
    recipe = recipe.model_copy(
        update={
            "encoder": recipe.encoder.model_copy(update={"checkpoint": str(checkpoint)}),
            "training": recipe.training.model_copy(update=changes),
        }
    )
    reader = train(recipe, taught, tmp_path)

    lesson = Lessons(taught, reader.splitter, {"toy": 2}, 0).draw(0)
    with torch.no_grad():
        output = reader.network.encode(lesson.packed, attention=True)
        attention = [layer.float() for layer in output.attentions]
        inputs = pair_inputs(lesson, output.last_hidden_state.float(), attention)
        expected = reader.pairs(**inputs)[0][lesson.real].numpy()

    tuned, errors = Encoder(replace(resolve(checkpoint), parts=tmp_path)), []
    for encoder in (tuned, Encoder(resolve(checkpoint))):
        [window] = encoder.splitter.windows("Al feeds Bo.", [Entity(*span) for span in spans], "")
        read = PairReader(encoder.encode(window), window.spans, tuned.pair_probe).read(
            np.array([[0, 1], [1, 0]])
        )
        # The two sentences lie in one row, in either order.
        errors.append(min(np.linalg.norm(read.hidden - rows) for rows in np.split(expected, 2)))
    with_changes, without = errors
    assert with_changes < 0.05 * np.linalg.norm(expected[:2])
    assert with_changes < without / 2
