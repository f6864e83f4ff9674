from types import SimpleNamespace

import numpy as np
import pytest
from conftest import marked
from sklearn.linear_model import LogisticRegression

from relshot import Document, linear
from relshot.encoding.encoder import Encoded
from relshot.entities.spans import disjoint
from relshot.metrics import compare
from relshot.parallel import ordered_map, serial_blas
from relshot.relations.decision import Proposals, all_evidence
from relshot.relations.pairs import PairReader, places


def problem(n_rows, width):
    rng = np.random.default_rng(0)
    classes = np.arange(n_rows) % 3
    vectors = rng.normal(size=(3, width))[classes] + 2 * rng.normal(size=(n_rows, width))
    vectors = (vectors / width**0.5).astype(np.float32)
    weights = rng.uniform(0.5, 2, n_rows).astype(np.float32)
    given = [[c - 1] if c else [] for c in classes]
    return linear.Rows(vectors, given, weights, np.zeros_like(weights)), classes


@pytest.mark.parametrize(("n_rows", "width"), [(2500, 10), (60, 400)])
def test_softmax_regression_matches_scikit_learn(n_rows, width):
    rows, classes = problem(n_rows, width)
    matrix, bias = linear.fit(rows, 2, penalty=2.0, threads=2)
    reference = LogisticRegression(C=0.5, tol=1e-8).fit(rows.vectors, classes, rows.weights)
    logits = reference.decision_function(rows.vectors)
    expected = logits[:, 1:] - logits[:, :1]
    np.testing.assert_allclose(rows.vectors @ matrix + bias, expected, atol=0.03)


def test_the_regression_is_the_same_on_any_number_of_threads():
    rows, _ = problem(5000, 40)
    np.testing.assert_array_equal(linear.fit(rows, 2, 1.0, 1)[0], linear.fit(rows, 2, 1.0, 3)[0])


def test_pair_views_match_a_hand_calculation():
    states = np.arange(8, dtype=np.float32)[:, None] ** 2
    attention = np.arange(64, dtype=np.float32).reshape(1, 8, 8)
    window = SimpleNamespace(text="abcdefgh", offsets=np.arange(8)[:, None] + [0, 1])
    reader = PairReader(
        Encoded(window, states, attention), np.array([[1, 3], [5, 7], [2, 3]]), None
    )
    pairs = reader.read(np.array([[0, 1], [1, 0], [2, 0]]))
    assert pairs.head.ravel().tolist() == [2.5, 30.5, 4]
    assert pairs.between.ravel().tolist() == [12.5, 12.5, 6.5]
    # From tokens 1 and 2, on average, to tokens 5 and 6 together: (13 + 14 + 21 + 22) / 2.
    assert pairs.attention[:2].tolist() == [[35, 91], [91, 35]]
    assert pairs.order.tolist() == [1, -1, -1]


def test_places_count_up_to_three_tokens_from_a_span():
    assert places(np.array([[4, 6]]), 11).tolist() == [[0, 0, 1, 2, 3, 3, 4, 5, 6, 6, 6]]


def test_a_pair_is_outshone_only_if_both_its_entities_have_a_stronger_partner():
    strengths = np.full((4, 4, 1), -np.inf, dtype=np.float32)
    ends = np.array([[0, 1], [2, 3], [0, 3], [1, 2]])
    strengths[ends[:, 0], ends[:, 1], 0] = [5, 3, 1, 4]
    found = Proposals(ends, np.zeros(4, int), np.zeros((4, 0), np.float32), np.zeros(4, bool))
    assert all_evidence(found, strengths).ravel().tolist() == [0, 0, 2, 0]


def test_the_surer_of_overlapping_spans_wins():
    spans = np.array([[10, 13], [12, 15], [13, 14], [15, 16]])
    assert disjoint(spans, np.array([0.8, 0.7, 0.6, 0.9])).tolist() == [3, 0, 2]


def test_metrics_match_a_hand_calculation():
    def document(*relations):
        return Document.from_dict(marked("a b c", "a", "b", "c", relations=relations))

    gold = [document((0, "r", 1), (1, "s", 2), (0, "none", 2)), document((0, "r", 1))]
    predicted = [document((0, "r", 1), (2, "s", 1), (0, "s", 1), (1, "r", 0)), document()]
    scores = compare(gold, predicted)
    assert (scores["precision"], scores["recall"], scores["f1"]) == (25.0, 33.33, 28.57)
    assert scores["relations"]["r"]["f1"] == 50.0
    assert compare(gold, predicted, symmetric=["s"])["right"] == 2


def test_blas_is_serial_in_workers_and_restored_afterwards_even_after_a_fit(extractor):
    def blas_threads(_=None):
        return [library["num_threads"] for library in serial_blas._shared.info()]

    before = blas_threads()
    if before in ([], [1]):
        pytest.skip("NumPy has no shared pool of several threads here")
    with serial_blas():  # as `fit` does, on the calling thread
        assert blas_threads() == [1]
    assert all(set(found) == {1} for found in ordered_map(blas_threads, range(50), 2))
    assert blas_threads() == before


def test_results_before_a_failing_input_still_arrive():
    def items():
        yield from range(5)
        raise KeyError

    results = []
    with pytest.raises(KeyError):
        results.extend(ordered_map(lambda n: n * n, items(), 3))
    assert results == [0, 1, 4, 9, 16]
