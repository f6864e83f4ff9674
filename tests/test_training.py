"""The loop and its output folder, on tiny random encoders."""

import csv
import json
import re
import shutil
import subprocess
import time

import numpy as np
import pytest
import torch
import toy
from conftest import ROOT, TABLE, command, run, write_lines
from safetensors.numpy import load_file

from relshot import Extractor, InputError, ModelError, read
from relshot.benchmark.contenders import contenders
from relshot.encoding import graph
from relshot.encoding.cache import Built
from relshot.encoding.inputs import Prompt
from relshot.encoding.manifest import read_manifest
from relshot.encoding.models import resolve
from relshot.encoding.trained import TrainedEncoder
from relshot.errors import TrainingError
from relshot.evaluation.episodes import Sampler, Shape
from relshot.training import folder as folders
from relshot.training.checkpoints import Checkpoints
from relshot.training.data import Data
from relshot.training.scoring import torch_method


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def curves(folder):
    return list(csv.DictReader((folder / "curves.csv").open()))


def arguments(tmp_path, checkpoint, *overrides):
    """The command line's form of `toy.recipe` and `toy.data`."""
    files = {"--train": ".", "--val": " now.", "--unlabelled": " too."}
    found = ["--budget", "smoke", "--device", "cpu"]
    for option, ending in files.items():
        found += [option, write_lines(tmp_path / f"{option[2:]}.jsonl", *toy.records(ending))]
    for override in (f"encoder.checkpoint={checkpoint}", *toy.QUICK, *overrides):
        found += ["--set", override]
    return found


@pytest.mark.parametrize("pairs", ["marked", "shared"])
@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_the_export_matches_pytorch(tiny_model, tmp_path, kind, pairs):
    start = tiny_model(kind, layers=8)
    recipe = toy.recipe("lpd", start, f"inputs={{pairs: {pairs}, readout: []}}", "encoder.layers=7")
    trainer = toy.trainer(recipe)
    trainer.run(Checkpoints(tmp_path / "unused", writes=False), lambda *_: None)
    folders.write_model(trainer, tmp_path)

    config = tmp_path / "config.json"
    content, limit = graph.build(config, tmp_path / "model.safetensors", quantise=False)
    built = Built(content, (tmp_path / "tokenizer.json").read_text(), limit, config.read_bytes())
    exported = TrainedEncoder(built, read_manifest(built.config, "").inputs)
    items = [(item, Prompt("some text")) for item in toy.pair_set().instances[::7]]
    ours = exported.embed([exported.formatter.build(*item) for item in items], {})
    theirs = trainer.network.embed([trainer.network.formatter.build(*item) for item in items])
    np.testing.assert_allclose(ours, theirs, atol=2e-2)


def test_a_saved_regrab_head_scores_as_it_did_in_training(tiny, tmp_path):
    trainer = toy.trainer(toy.recipe("regrab", tiny, "episodes.learning_rate=0.01"))
    trainer.run(Checkpoints(tmp_path / "unused", writes=False), lambda *_: None)
    folders.write_model(trainer, toy.train(toy.recipe("untrained", tiny), tmp_path / "model"))
    pairs = toy.pair_set()
    episodes = Sampler(pairs, Shape(3, 2)).draw(4, np.random.default_rng(0))
    live = torch_method(trainer.network, trainer.head, trainer.recipe)
    [saved] = contenders([str(tmp_path / "model")], False, "cpu", 1)
    expected = live(pairs.instances, pairs.labels).score(episodes)
    np.testing.assert_allclose(saved.scorer(pairs).score(episodes), expected, atol=1e-5)
    with pytest.raises(ModelError, match="can be benchmarked but cannot extract"):
        Extractor.fit(read(TABLE), model=tmp_path / "model")


@pytest.mark.parametrize("method", ["proto", "lpd", "regrab", "clearre", "ida"])
def test_each_method_learns_a_set_that_its_encoder_could_not_tell_apart(
    tiny_model, tmp_path, method
):
    settings = ["steps: 80", "learning_rate: 0.005", "n_way: 6", "vector_dropout: 0"]
    recipe = toy.recipe(
        method,
        tiny_model(noise=0),
        f"episodes={{{', '.join(settings)}}}",
        "encoder.dropout=0",
        "validation={every: 80, episodes: 30}",
    )
    state = toy.trainer(recipe).run(Checkpoints(tmp_path / "unused", False), lambda *_: None)
    assert state.best_accuracy > 60


def test_the_folder_has_curves_a_recipe_and_a_card(trained):
    folder = trained("clearre-ida")
    rows = curves(folder)
    assert [row["stage"] for row in rows] == ["pretraining"] * 3 + ["episodes"] * 4
    assert all(float(rows[0][name]) for name in ("supcon", "prompt_mlm"))
    assert all(float(rows[-1][name]) for name in ("s2s", "s2v", "alignment sinkhorn", "variance"))
    assert (folder / "curves.png").read_bytes().startswith(b"\x89PNG")
    card = (folder / "README.md").read_text()
    best = max(float(row["accuracy"]) for row in rows if row["accuracy"])
    assert f"{best:.1f}% on 3-way 1-shot" in card and "embedded label texts" in card
    assert not (folder / "checkpoint.safetensors").exists()
    assert not any(b"feeds" in file.read_bytes() for file in folder.iterdir())


def test_the_weights_that_validated_best_are_kept(tiny, tmp_path, monkeypatch):
    trainer, figures, kept = toy.trainer(toy.recipe("proto", tiny)), iter([70, 60]), []

    def validate():
        kept.append(trainer.network.transformer.embeddings.LayerNorm.bias.clone())
        return next(figures)

    monkeypatch.setattr(trainer, "_validate", validate)
    trainer.run(Checkpoints(tmp_path / "unused", False), lambda *_: None)
    final = trainer.network.transformer.embeddings.LayerNorm.bias
    assert torch.equal(final, kept[0]) and not torch.equal(final, kept[1])


def test_frozen_layers_stay_and_the_others_move(tiny, trained, tmp_path):
    after = load_file(
        toy.train(toy.recipe("lpd", tiny, "encoder.frozen=2"), tmp_path) / "model.safetensors"
    )
    before = load_file(trained("untrained") / "model.safetensors")
    moved = {name for name in after if (after[name] != before[name]).any()}
    assert moved and all(name.startswith("encoder.layer.1.") for name in moved)


def test_a_seed_repeats_and_another_differs(tiny, trained, tmp_path):
    first = weights(trained("clearre-ida"))
    assert weights(toy.train(toy.recipe("clearre-ida", tiny), tmp_path / "a")) == first
    assert weights(toy.train(toy.recipe("clearre-ida", tiny, "seed=1"), tmp_path / "b")) != first


@pytest.mark.parametrize(
    "stop", [("pretraining", 2), ("pretraining", 3), ("episodes", 3), ("episodes", 4)]
)
def test_an_interrupted_run_resumes_to_the_same_weights(tiny, trained, tmp_path, stop):
    recipe, steps = toy.recipe("clearre-ida", tiny, "checkpoint_seconds=0"), []

    def report(stage, step, *_):
        steps.append((stage, step))
        if (stage, step) == stop:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toy.train(recipe, tmp_path, report)
    with pytest.raises(ModelError, match="training has not finished"):
        resolve(tmp_path)
    toy.train(recipe, tmp_path, report)
    assert len(steps) == 7
    assert weights(tmp_path) == weights(trained("clearre-ida"))
    assert curves(tmp_path) == curves(trained("clearre-ida"))


def test_a_killed_command_resumes_to_the_same_weights(tiny, tmp_path):
    options = arguments(tmp_path, tiny, "checkpoint_seconds=0", "episodes.steps=40")
    options += ["--threads", "1"]
    with subprocess.Popen(command("train", "ida", *options, "-o", tmp_path / "killed")) as process:
        while process.poll() is None and not (tmp_path / "killed/checkpoint.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert "Resuming after step" in run("train", "ida", *options, "-o", tmp_path / "killed").stderr
    assert run("train", "ida", *options, "-o", tmp_path / "whole").returncode == 0
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")
    assert not list((tmp_path / "killed").glob("*.part"))


def test_two_processes_take_the_steps_of_one(tiny, tmp_path):
    fixed = ["encoder.dropout=0", "episodes.vector_dropout=0", "head.steps=0"]
    options = arguments(tmp_path, tiny, *fixed, "episodes.batches=3", "pretraining.batches=2")
    for count in (1, 2):
        done = run(
            "train", "clearre-ida", *options, "--processes", count, "-o", tmp_path / f"{count}"
        )
        assert done.returncode == 0, done.stderr
        assert done.stderr.count("Saved") == 1
    for one, two in zip(curves(tmp_path / "1"), curves(tmp_path / "2"), strict=True):
        for name in ("supcon", "cross_entropy", "alignment sinkhorn", "gradient"):
            assert float(two[name] or 0) == pytest.approx(float(one[name] or 0), rel=2e-3)


def test_bf16_stays_close_to_float32(tiny, tmp_path):
    exact, mixed = (
        curves(
            toy.train(
                toy.recipe("proto", tiny, f"precision={p}", "encoder.dropout=0"), tmp_path / p
            )
        )
        for p in ("fp32", "bf16")
    )
    first, second = (float(rows[0]["variance"]) for rows in (exact, mixed))
    assert first != second and first == pytest.approx(second, rel=0.05)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_gpu_run_gives_a_folder_that_extracts(tiny, tmp_path):
    options = [*arguments(tmp_path, tiny, "precision=auto"), "--device", "cuda"]
    assert run("train", "clearre-ida", *options, "-o", tmp_path / "model").returncode == 0
    assert "on cuda" in (tmp_path / "model/README.md").read_text()
    assert Extractor.fit(read(TABLE), model=tmp_path / "model").labels == ["causes", "treats"]


def test_a_nan_stops_the_run_and_names_its_loss(tiny, tmp_path, monkeypatch):
    (tmp_path / "bad_part.py").write_text(
        "from relshot.training import Loss\n"
        "class Root(Loss):\n"
        "    def forward(self, batch): return (-batch.vectors.abs()).sqrt().mean()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(TrainingError, match="step 1 of episodes: bad_part:Root is nan"):
        toy.train(toy.recipe("proto", tiny, "episodes.losses.bad_part:Root=1"), tmp_path / "out")
    assert not (tmp_path / "out/model.safetensors").exists()
    assert weights(toy.train(toy.recipe("proto", tiny), tmp_path / "out"))


def test_the_manuals_own_loss_trains(tiny, tmp_path):
    page = (ROOT / "docs/training.md").read_text()
    for name, code in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(code)
    options = arguments(tmp_path, tiny)
    done = run("train", tmp_path / "compact.yaml", *options, "-o", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    assert float(curves(tmp_path / "model")[0]["my_losses:Compact"]) > 0


def test_a_model_folder_cannot_choose_code_to_import(tiny, tmp_path):
    (tmp_path / "own_head.py").write_text(
        "from relshot.training import Head\n"
        "class Nearest(Head):\n"
        "    def forward(self, support, queries, keys):\n"
        "        return (support @ queries.T).amax(1).T, support.mean(1)\n"
    )
    (tmp_path / "own.yaml").write_text("extends: proto\nhead: own_head:Nearest\n")
    model = toy.train(toy.recipe(str(tmp_path / "own.yaml"), tiny), tmp_path / "model")
    own = write_lines(tmp_path / "own.jsonl", *toy.records("!!! yes"))
    options = ["benchmark", "episodes", own, "--model", model, "--way", 3, "--episodes", 5]
    assert "add --import 'own_head'" in run(*options, PYTHONPATH=str(tmp_path)).stderr
    done = run(*options, "--import", "own_head", PYTHONPATH=str(tmp_path))
    assert len(json.loads(done.stdout)["results"]) == 2


def test_a_folder_of_value_is_never_overwritten(tiny, trained, tmp_path):
    folder = shutil.copytree(trained("proto"), tmp_path / "model")
    stamp = (folder / "model.safetensors").stat().st_mtime_ns
    toy.train(toy.recipe("proto", tiny), folder)
    with pytest.raises(InputError, match="whose recipe differed"):
        toy.train(toy.recipe("proto", tiny, "seed=1"), folder)
    with pytest.raises(InputError, match="whose data differed"):
        toy.train(toy.recipe("proto", tiny), folder, given=Data(toy.pair_set()))
    with pytest.raises(InputError, match="already holds other files"):
        toy.train(toy.recipe("proto", tiny), tiny)
    assert (folder / "model.safetensors").stat().st_mtime_ns == stamp
    with folders.claimed(tmp_path / "busy", {}), pytest.raises(InputError, match="another run"):
        toy.train(toy.recipe("proto", tiny), tmp_path / "busy")


def test_an_unsupported_architecture_is_refused_before_anything_is_read_or_written(tiny, tmp_path):
    other = shutil.copytree(tiny, tmp_path / "other")
    (other / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    done = run("train", "ida", "--set", f"encoder.checkpoint={other}", "-o", tmp_path / "out")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "gpt2" in done.stderr and not (tmp_path / "out").exists()


def test_a_shortened_sentence_is_reported(tiny, tmp_path, caplog):
    with caplog.at_level("INFO", "relshot"):
        toy.train(toy.recipe("proto", tiny), tmp_path, given=Data(toy.pair_set(" on" * 60)))
    note = "24 training inputs were shortened"
    assert note in caplog.text and note in (tmp_path / "README.md").read_text()


def test_training_goes_on_from_a_trained_folder_and_remembers_what_it_saw(trained, tmp_path):
    later = toy.pair_set(" later.")
    toy.train(toy.recipe("proto", trained("ida")), tmp_path, given=Data(later))
    [model] = contenders([str(tmp_path)], False, None, 1)
    assert model.leaks(later) == model.leaks(toy.pair_set()) == {"training": 36}
    assert model.leaks(toy.pair_set(" TOO")) == {"unlabelled": 36}
    assert model.leaks(toy.pair_set(" never.")) == {}


def test_a_folder_of_a_newer_format_is_refused(trained, tmp_path):
    folder = shutil.copytree(trained("proto"), tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["relshot"]["version"] = 2
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="newer format version 2"):
        Extractor.fit(read(TABLE), model=folder)
