"""What must hold of each baseline, by hand calculation or on a tiny random encoder."""

import csv
import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
import toy
from conftest import TABLE

from relshot import Extractor, InputError, ModelError, read
from relshot.benchmark.contenders import contenders
from relshot.encoding.inputs import Instance, joined
from relshot.evaluation.episodes import Sampler, Shape
from relshot.evaluation.pairsets import labelled
from relshot.relations.prototypes import METRICS
from relshot.training import Batch, Setup
from relshot.training import folder as folders
from relshot.training.alignment import Entropy, ramp
from relshot.training.checkpoints import Checkpoints, copied
from relshot.training.data import Data
from relshot.training.heads.gnn import GNN
from relshot.training.heads.hybrid import episode_weights, pool
from relshot.training.heads.metric import Max
from relshot.training.heads.pair import against_none
from relshot.training.losses import LabelContrast
from relshot.training.matching import Matching, Triples, entity_names
from relshot.training.parts import EpisodeInputs
from relshot.training.recipe_files import METHODS
from relshot.training.scoring import torch_method
from relshot.training.stages import Source

OWN_HEAD = {"regrab", "regrab-adv", "bert-pair", "hcrp", "gnn", "maml"}


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


def episode_inputs(trainer, n_way=3):
    pairs = toy.pair_set()
    inputs = [trainer.network.formatter.build(pairs.instances[own[0]]) for own in pairs.members()]
    return EpisodeInputs(pairs.labels[:n_way], inputs[:n_way], torch.arange(n_way), inputs[1:3])


@pytest.mark.parametrize("method", METHODS)
def test_each_method_extracts_or_says_why_not(trained, method):
    if method in OWN_HEAD:
        with pytest.raises(ModelError, match=f"{method} .* can be benchmarked but cannot extract"):
            Extractor.fit(read(TABLE), model=trained(method))
    else:
        assert Extractor.fit(toy.records(), model=trained(method)).labels == sorted(toy.VERBS)


@pytest.mark.parametrize("method", ["bert-pair", "hcrp", "gnn", "maml"])
def test_a_saved_head_scores_as_it_did_in_training(tiny, tmp_path, method):
    trainer = toy.trainer(toy.recipe(method, tiny, "encoder.frozen=2", "episodes.steps=2"))
    trainer.run(Checkpoints(tmp_path / "unused", writes=False), lambda *_: None)
    folders.write_model(trainer, toy.train(toy.recipe("untrained", tiny), tmp_path / "model"))
    pairs = toy.pair_set()
    episodes = Sampler(pairs, Shape(3, 2)).draw(2, np.random.default_rng(0))
    trainer.modules.eval()
    live = torch_method(trainer.network, trainer.head, trainer.recipe)
    [saved] = contenders([str(tmp_path / "model")], False, "cpu", 1)
    expected = live(pairs.instances, pairs.labels).score(episodes)
    np.testing.assert_allclose(saved.scorer(pairs).score(episodes), expected, atol=1e-4)


def test_the_max_head_takes_the_nearest_support_and_ignores_a_copy():
    support = torch.tensor([[[1.0, 0, -1], [0, 1, -1]], [[-1, 0, 1], [-1, 1, 0]]])
    query = torch.tensor([[12.0, 10, 8]])
    [logits], _ = Max()(support, query, [])
    assert logits.tolist() == pytest.approx([3, -1.5], abs=1e-3)  # three times each cosine
    assert torch.equal(Max()(support[:, [0, 1, 1]], query, [])[0][0], logits)
    batched = METRICS["max"](query.numpy()[None], support.numpy()[None])
    np.testing.assert_allclose(batched[0, 0], logits, rtol=1e-5)


def test_each_adversarial_update_leaves_the_other_network_untouched(tiny):
    trainer = toy.trainer(toy.recipe("proto-adv", tiny))
    critic = trainer.losses["alignment"]["adversarial"]
    [stage] = trainer._plan()
    assert [update.name for update in stage.updates] == ["episodes", "discriminator", "alignment"]
    for update, moved in zip(stage.updates[1:], ([False, True], [True, False]), strict=True):
        before = [copied(part.state_dict()) for part in (trainer.network, critic)]
        update((0, 0, 1), 1, 1, trainer.accelerator)
        after = (trainer.network.state_dict(), critic.state_dict())
        assert [not same(*both) for both in zip(before, after, strict=True)] == moved
    batch = Batch(torch.ones(4, 64), torch.zeros(4), target=-torch.ones(4, 64))
    turned = replace(batch, vectors=batch.target, target=batch.vectors)
    assert critic.eval()(batch).item() == pytest.approx(critic.discriminator(turned).item())


def test_bert_pair_scores_none_by_the_least_different():
    logits = torch.tensor([[[2.0, 0.5], [-1, -3]]])
    assert against_none(logits).tolist() == [[0.5 - -1, -3 - -1]]


def test_a_joined_input_has_both_pairs_and_two_segments(tiny):
    network = toy.trainer(toy.recipe("bert-pair", tiny, "encoder.dropout=0")).network
    first, second = map(network.formatter.build, toy.pair_set().instances[:12:7])
    both = joined(first, second)
    starts = both.ids[both.spans[:, 0]].tolist()
    assert [network.tokenizer.id_to_token(n) for n in starts] == ["[E1]", "[E2]"] * 2
    segments = [0] * len(first.ids) + [1] * (len(second.ids) - 1)
    expected = network.transformer(
        torch.tensor(both.ids)[None], token_type_ids=torch.tensor([segments])
    )
    torch.testing.assert_close(network([first, both])[1].states, expected.last_hidden_state[0])


def repeated_pairs():
    names = [first + second for first, second in product("abcde", "aeio")]
    texts = product(names, names, toy.VERBS[:2])
    pairs = [(Instance(f"{h} {t} {v}", (0, 2), (3, 5)), v) for h, t, v in texts if h != t]
    return labelled("repeated", pairs, {})


def test_mtb_pairs_share_both_entities_and_its_negatives_exactly_one(tiny):
    trainer, pairs = (
        toy.trainer(toy.recipe("mtb", tiny, "pretraining.blanking=1")),
        repeated_pairs(),
    )
    source = Source(pairs, trainer.network.formatter, [[], []])
    task = Triples(source, trainer.recipe.pretraining, 1)
    for seed in range(10):
        chosen = [pairs.instances[n] for n in task.choose(np.random.default_rng(seed))]
        for first, second, third in zip(*[iter(chosen)] * 3, strict=True):
            assert entity_names(first) == entity_names(second) and first.text != second.text
            assert len(set(entity_names(first)) & set(entity_names(third))) == 1
    draw = task.draw(np.random.default_rng(0))
    assert len({item.ids.tobytes() for item in draw.inputs}) == 2  # Only the verb is left.

    vectors = torch.tensor([[1.0, 0], [2, 0], [-1, 5]])
    expected = (math.log(1 + math.exp(-2)) + math.log(1 + math.exp(-1))) / 2
    assert Matching()(task.batch(draw, vectors)).item() == pytest.approx(expected)


def test_mtb_says_when_it_has_too_few_pairs(tiny, trained, tmp_path):
    def stages(folder):
        return {row["stage"] for row in csv.DictReader((folder / "curves.csv").open())}

    assert "so the head is trained alone" in (trained("mtb") / "README.md").read_text()
    assert stages(trained("mtb")) == {"episodes"}
    data = Data(toy.pair_set(), pretrain=repeated_pairs())
    assert "pretraining" in stages(toy.train(toy.recipe("mtb", tiny), tmp_path, given=data))
    assert np.isin(data.pretrain.sentences, data.seen()["training"]).all()


def test_hcrp_weighs_alike_classes_most(tiny):
    weights = episode_weights([torch.eye(2), torch.ones(2, 2)])
    assert weights.tolist() == pytest.approx(torch.tensor([2**0.5, 2]).softmax(0).tolist())
    share = torch.tensor([math.tanh(1), 0]).softmax(0)
    assert pool(torch.eye(2), torch.tensor([[1.0, 0], [0, -1]])).tolist() == pytest.approx(share)

    eye, gold = torch.eye(2), torch.arange(2)
    batch = Batch(eye, gold, eye, gold, torch.tensor([[1.0, 0], [1, 0]]), eye, meanings=eye)
    [weighed] = toy.trainer(toy.recipe("hcrp", tiny)).head.weigh([batch])
    assert weighed.query_weights.tolist() == pytest.approx([2 / (1 + math.e), 2 / (1 + 1 / math.e)])
    expected = (math.log(1 + math.exp(-1)) + math.log(2)) / 2
    assert LabelContrast()(batch).item() == pytest.approx(expected)


def test_the_gnn_ignores_the_order_of_supports_and_refuses_too_many_relations():
    torch.manual_seed(0)
    head = GNN(Setup(8, []), ways=3, start_as_vote=False).eval()
    support, queries = torch.randn(3, 4, 8), torch.randn(2, 8)
    scores = head.predict(support, queries, [])
    torch.testing.assert_close(head.predict(support[:, [2, 0, 3, 1]], queries, []), scores)
    voting = GNN(Setup(8, []), ways=3).eval()
    assert voting.predict(support[:, :1], support[:, 0], []).argmax(1).tolist() == [0, 1, 2]
    with pytest.raises(InputError, match=r"head\.ways=4"):
        head(torch.randn(4, 1, 8), queries, [])


def test_maml_adapts_as_sgd_does_and_leaves_the_weights_identical(tiny):
    trainer = toy.trainer(toy.recipe("maml", tiny, "encoder.dropout=0", "head.encoder_rate=0.1"))
    network, episode = trainer.network, episode_inputs(trainer)
    before = copied(network.state_dict())
    logits = trainer.head.read(network, episode).logits
    logits[0, 0].backward()
    first_order = network.transformer.embeddings.LayerNorm.bias.grad.clone()
    assert same(before, network.state_dict())

    linear = torch.nn.Linear(network.width, 3)
    torch.nn.utils.vector_to_parameters(torch.zeros(3 * network.width + 3), linear.parameters())
    groups = [{"params": network.parameters(), "lr": 0.1}, {"params": linear.parameters()}]
    descent = torch.optim.SGD(groups, 0.01)
    for _ in range(5):
        descent.zero_grad()
        scores = linear(network.vectors(episode.support))
        torch.nn.functional.cross_entropy(scores, episode.labels).backward()
        descent.step()
    descent.zero_grad()
    (expected := linear(network.vectors(episode.queries)))[0, 0].backward()
    torch.testing.assert_close(logits, expected)
    torch.testing.assert_close(first_order, network.transformer.embeddings.LayerNorm.bias.grad)


def test_dafecs_schedule_and_entropy():
    assert [ramp(step / 10_000, 0.6) for step in (0, 3_000, 6_000, 9_000)] == pytest.approx(
        [0, 0.5, 1, 1]
    )
    batch = Batch(torch.eye(3), torch.arange(3), target=torch.eye(3), progress=1)
    assert Entropy()(batch).item() == pytest.approx(math.log(2))


def test_dafec_starts_afresh_with_clusters_and_resumes_there(tiny, tmp_path):
    recipe = toy.recipe("dafec", tiny, "clusters=3", "checkpoint_seconds=0")
    trainer = toy.trainer(recipe)
    fresh, (_, last) = copied(trainer.network.state_dict()), trainer._plan()
    trainer.network.transformer.embeddings.LayerNorm.bias.data += 1
    last.begin()
    assert same(fresh, trainer.network.state_dict())
    draws = (trainer._clusters.draw(np.random.default_rng(n)) for n in range(30))
    keys = {label.key for draw in draws for label in draw.relations}
    assert keys == {*toy.VERBS, *(f"target cluster {n}" for n in range(3))}

    def stop(stage, step, *_):
        if (stage, step) == ("clusters", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toy.train(recipe, tmp_path / "a", stop)
    runs = (toy.train(recipe, tmp_path / name) / "model.safetensors" for name in "ab")
    assert len({file.read_bytes() for file in runs}) == 1
