import re

import pytest
from conftest import ROOT

from relshot import InputError
from relshot.settings import read_yaml
from relshot.training.recipe import Recipe
from relshot.training.recipe_files import METHODS, dump_recipe, load_recipe


def weights(stage):
    return {name: choice.weight for name, choice in stage.losses.items()}


def test_the_paper_budget_has_the_published_settings():
    clearre, ida = load_recipe("ClearRE", "paper"), load_recipe("ida", "paper")
    assert clearre.encoder.checkpoint == "google-bert/bert-base-uncased"
    assert (clearre.encoder.layers, clearre.encoder.frozen, clearre.inputs.readout) == (None, 0, ())
    assert weights(clearre.pretraining) == {"supcon": 0.6, "prompt_mlm": 0.4}
    first, second = clearre.pretraining, ida.episodes
    assert (first.learning_rate, 2 * first.relations * first.instances * first.batches) == (
        3e-5,
        1024,
    )
    assert weights(second) == {"cross_entropy": 1, "s2s": 0.2, "s2v": 0.2}
    assert (second.learning_rate, second.steps, second.temperature) == (2e-5, 30_000, 1)
    assert (ida.head.chains, ida.head.steps, ida.head.predict) == (10, 5, "dot")


def test_the_combination_has_the_parts_of_both_papers():
    both, clearre, ida = map(load_recipe, ("clearre-ida", "clearre", "ida"))
    assert (both.inputs, both.pretraining) == (clearre.inputs, clearre.pretraining)
    assert (both.head, both.episodes, both.alignment) == (ida.head, ida.episodes, ida.alignment)


def test_every_ablation_is_a_different_recipe():
    parts = [
        name for method in ("clearre", "ida") for name in read_yaml(METHODS[method])["ablations"]
    ]
    recipes = {dump_recipe(load_recipe("clearre-ida", without=[name])) for name in parts}
    assert len(recipes | {dump_recipe(load_recipe("clearre-ida"))}) == 13
    assert weights(load_recipe("clearre", without=["MLM"]).pretraining) == {"supcon": 1}
    bare = load_recipe("ida", without=["sinkhorn", "contrastive"])
    assert (bare.episodes, bare.alignment.losses) == (load_recipe("regrab").episodes, {})


@pytest.mark.parametrize("method", METHODS)
def test_a_resolved_recipe_loads_as_it_is(tmp_path, method):
    recipe = load_recipe(method, "smoke", overrides=["seed=7", "episodes.learning_rate=1e-3"])
    (tmp_path / "recipe.yaml").write_text(dump_recipe(recipe))
    assert load_recipe(str(tmp_path / "recipe.yaml")) == recipe
    assert recipe.episodes.learning_rate == 1e-3


def test_a_file_wins_over_the_budget_and_set_wins_over_the_file(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("extends: ida\nepisodes: {steps: 9, warmup: 3, losses: {s2s: 0.5}}\n")
    recipe = load_recipe(str(path), "smoke", overrides=["episodes.warmup=4", "head.chains=2"])
    assert (recipe.name, recipe.episodes.steps, recipe.episodes.warmup) == ("mine", 9, 4)
    assert (recipe.head.chains, weights(recipe.episodes)["s2s"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("episodes.stepz=3", "episodes.stepz"),
        ("episodes.steps=many", "episodes.steps"),
        ("episodes.steps", "write it as --set"),
        ("episodes.learning_rate=.nan", "finite"),
        ("episodes.losses.nope=1", "'nope' is no loss"),
        ("episodes.losses.sinkhorn=1", "move sinkhorn to alignment"),
        ("episodes.losses.no.such:Loss=1", "cannot import"),
        ("head.chainz=2", "Its settings: predict, chains"),
        ("inputs={pairs: shared, readout: cls}", "only entities and between"),
    ],
)
def test_a_bad_setting_is_named(override, message):
    with pytest.raises(InputError, match=message):
        load_recipe("ida", overrides=[override])


def test_unknown_names_list_the_known_ones():
    for arguments, message in [
        (("idaa",), "clearre-ida"),
        (("ida", "huge"), "smoke, quick, cpu, paper"),
        (("ida", None, ["mlm"]), "contrastive, sinkhorn"),
    ]:
        with pytest.raises(InputError, match=message):
            load_recipe(*arguments)


def test_the_manual_lists_every_setting():
    page = set(
        re.findall(r"\w+", " ".join((ROOT / "docs/recipes.md").read_text().split("`")[1::2]))
    )
    recipe = load_recipe("clearre-ida")
    keys = set(re.findall(r"^ *(\w+):", dump_recipe(recipe), re.MULTILINE))
    assert keys >= set(Recipe.model_fields)
    assert keys - page == set()
