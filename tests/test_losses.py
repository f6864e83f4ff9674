"""The losses and heads against hand calculations, autograd and POT."""

import math

import numpy as np
import ot
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from relshot.relations.prototypes import dot, equalised
from relshot.relations.similar import Label
from relshot.training import Batch, Setup
from relshot.training.alignment import Sinkhorn
from relshot.training.heads.langevin import Langevin, support_gradient
from relshot.training.heads.metric import Dot, Euclid
from relshot.training.heads.prior import GraphPrior, adjacency, relation_vectors
from relshot.training.losses import S2S, S2V, CrossEntropy, SupCon
from relshot.training.scoring import array_head

seeds = st.integers(0, 10_000)
KEYS = ["a", "b", "c"]


def batch(vectors, labels, **more):
    return Batch(torch.as_tensor(vectors, dtype=torch.float32), torch.tensor(labels), **more)


def normal(seed, *shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


@pytest.fixture(scope="module")
def transe(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "transe.npz"
    np.savez(path, relations=np.array([*KEYS, "d"]), vectors=normal(0, 4, 6).numpy())
    return path


@pytest.fixture(scope="module")
def setup(transe):
    return Setup(8, [Label(key, key, key) for key in KEYS], transe)


def test_dot_picks_the_longer_prototype_and_euclid_the_nearer():
    support, query = torch.tensor([[[1.0, 0]], [[3, 0]]]), torch.tensor([[1.0, 0]])
    assert Dot()(support, query, [])[0].tolist() == [[1, 3]]
    assert Euclid()(support, query, [])[0].tolist() == [[0, -4]]


def test_equal_lengths_let_a_relation_of_unlike_supports_win_its_query():
    support = np.array([[[4.0, 1], [-4, 1]], [[1.8, 2.4], [1.8, 2.4]]])  # means of length 1 and 3
    query = np.array([[0.0, 1]])
    assert dot(query, support.mean(axis=1)).tolist() == [[1, 2.4]]
    np.testing.assert_allclose(dot(query, equalised(support).mean(axis=1)), [[2, 1.6]])
    assert np.isfinite(equalised(np.zeros((2, 1, 3)))).all()


def test_cross_entropy_uses_the_gold_label():
    episode = batch(
        [[1]], [0], logits=torch.tensor([[0, math.log(3)]]), query_labels=torch.tensor([1])
    )
    assert CrossEntropy()(episode).item() == pytest.approx(-math.log(0.75))


def test_supcon_of_two_orthogonal_classes():
    vectors = [[1, 0], [1, 0], [0, 1], [0, 1]]
    assert SupCon(1)(batch(vectors, [0, 0, 1, 1])).item() == pytest.approx(0.5514, abs=1e-4)


def test_supcon_averages_over_anchors_that_have_a_positive():
    loss = SupCon(1)(batch([[1, 0], [1, 0], [0, 1]], [0, 0, 1]))
    assert loss.item() == pytest.approx(math.log(1 + 1 / math.e))
    assert SupCon()(batch([[1, 0], [0, 1]], [0, 1])).item() == 0


def test_s2s_and_s2v_of_orthonormal_supports():
    episode = batch(torch.eye(2), [0, 1], prototypes=torch.eye(2))
    assert S2S()(episode).item() == pytest.approx(0.4358, abs=1e-4)
    assert S2V()(episode).item() == pytest.approx(-1.0032, abs=1e-4)


def leaning(row, towards):
    """Six orthonormal vectors, of which one leans to another. No other cosine changes."""
    vectors = torch.eye(6)
    vectors[row, towards] = 0.5
    return batch(vectors[:4], [0, 0, 1, 1], prototypes=vectors[4:])


@pytest.mark.parametrize(
    ("loss", "same", "across"),
    [
        (S2S(), (1, -1), (2, 1)),
        (S2S("repel"), (1, 0), (2, 1)),
        (S2S("attract"), (1, -1), (2, 0)),
        (S2V(), (4, -1), (5, 1)),
    ],
)
def test_a_closer_same_class_pair_lowers_the_loss_and_a_cross_class_one_raises_it(
    loss, same, across
):
    level = loss(leaning(0, 0))
    for towards, sign in (same, across):
        assert (loss(leaning(0, towards)) - level).round(decimals=6).sign() == sign


@given(seeds)
def test_the_langevin_drift_is_the_scaled_gradient_of_the_log_likelihood(seed):
    support, prototypes = normal(seed, 3, 2, 8), normal(seed + 1, 3, 8).requires_grad_()
    logits = support.flatten(end_dim=1) @ prototypes.T / 10
    (-torch.nn.functional.cross_entropy(logits, torch.tensor([0, 0, 1, 1, 2, 2]))).backward()
    torch.testing.assert_close(support_gradient(support, prototypes, 10), 10 * prototypes.grad)


def test_langevin_without_steps_or_prior_is_the_dot_head(setup):
    support, queries = normal(0, 3, 2, 8), normal(1, 4, 8)
    ours = Langevin(setup, steps=0, prior_weight=0)(support, queries, KEYS)
    torch.testing.assert_close(ours, Dot()(support, queries, KEYS))


def test_a_langevin_step_has_the_stated_mean_and_variance(setup):
    head = Langevin(setup, chains=40_000, steps=1, step_size=0.4, prior_weight=0.5, mean_weight=1)
    support, prior = normal(0, 3, 2, 8), head.prior(KEYS)
    start = support.mean(1) + 0.5 * prior - support.mean((0, 1))
    mean = start + 0.2 * (support_gradient(support, start, 10) + 0.5 * (prior - start))
    chains = head.sample(support, KEYS, torch.Generator().manual_seed(0))
    torch.testing.assert_close(chains.mean(0), mean, atol=0.02, rtol=0)
    assert chains.var(0).mean().item() == pytest.approx(0.4, abs=0.01)


def test_cross_entropy_trains_through_the_queries_and_the_prior_alone(setup):
    head = Langevin(setup)
    support, queries = normal(0, 3, 2, 8).requires_grad_(), normal(1, 4, 8).requires_grad_()
    head(support, queries, KEYS)[0].sum().backward()
    assert support.grad is None
    assert queries.grad.any() and head.prior.linear.weight.grad.any()


@given(seeds, st.integers(1, 12), st.integers(1, 12))
def test_the_graph_is_symmetric_with_loops_and_its_rows_sum_to_one(seed, nodes, neighbours):
    shares = adjacency(normal(seed, nodes, 5).numpy(), neighbours)
    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-6)
    links = shares > 0
    assert (links == links.T).all() and links.diagonal().all()
    assert links.sum(axis=1).min() >= min(nodes, neighbours)


def test_the_prior_by_hand_and_outside_the_graph():
    prior = GraphPrior(KEYS, np.array([[1, 0], [3, 0], [-1, 4]], dtype=np.float32), 1, 2)
    with torch.no_grad():
        prior.linear.weight.copy_(torch.eye(2))
        prior.linear.bias.fill_(0.5)
    expected = torch.tensor([[2.5, 0.5], [-0.5, 4.5], [0.5, 0.5]]).tanh()
    torch.testing.assert_close(prior(["b", "c", "new"]), expected)


def test_labels_without_transe_vectors_get_embedded_descriptions(transe):
    texts = ["is the father of", "is the mother of", "melts at the temperature"]
    keys, vectors, kind = relation_vectors([Label(t, t, t) for t in texts], transe)
    assert (keys, kind) == (texts, "embedded label texts")
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_idas_target_scores_ignore_the_graph_and_regrabs_repeat(setup):
    episode = normal(0, 1, 3, 2, 8).numpy(), normal(1, 1, 4, 8).numpy(), [KEYS]
    ida, regrab = Langevin(setup, "dot", neighbours=1), Langevin(setup, neighbours=1)
    before = array_head(regrab)(*episode)
    np.testing.assert_array_equal(array_head(regrab)(*episode), before)
    np.testing.assert_allclose(before.sum(axis=2), 1, rtol=1e-5)
    for head in (ida, regrab):
        head.prior.smoothed.mul_(-50)
    assert not np.allclose(array_head(regrab)(*episode), before)
    np.testing.assert_array_equal(array_head(ida)(*episode), array_head(Dot())(*episode))


@pytest.mark.parametrize("scale", [1, 1_000])
def test_sinkhorn_by_hand_at_any_scale(scale):
    source, target = scale * torch.tensor([[[0.0], [1]], [[2], [3]]])
    assert Sinkhorn()(batch(source, [0, 1], target=target)).item() == pytest.approx(0.891, abs=2e-3)


@given(seeds, st.integers(2, 9), st.integers(2, 9))
def test_the_sinkhorn_plan_is_pots(seed, rows, columns):
    costs = normal(seed, rows, columns).abs()
    theirs = ot.sinkhorn(ot.unif(rows), ot.unif(columns), costs.double().numpy(), 0.3)
    np.testing.assert_allclose(Sinkhorn(0.3).plan(costs), theirs, atol=5e-4)


def test_sinkhorn_draws_the_two_sides_together():
    source, target = normal(0, 5, 4).requires_grad_(), (normal(1, 5, 4) + 3).requires_grad_()
    Sinkhorn()(batch(source, [0] * 5, target=target)).backward()
    assert (source.grad.sum(0) < 0).all() and (target.grad.sum(0) > 0).all()
