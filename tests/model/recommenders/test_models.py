"""The models of the utility matrix, on matrices whose answers are obvious."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array

from trialsift.model.recommenders import RECOMMENDER_NAMES
from trialsift.model.recommenders.catalog import predictor_named
from trialsift.model.recommenders.matrices import gram
from trialsift.model.recommenders.paper import PaperModel
from trialsift.model.recommenders.utility import utility_matrix

GROUPS, GROUP_SIZE = 8, 10


def sparse(rows):
    return csr_array(np.array(rows, np.float32))


@pytest.fixture(scope="module")
def grouped():
    """Each record has most terms of one group, and none of another."""
    random = np.random.default_rng(0)
    in_group = np.arange(GROUPS * GROUP_SIZE) // GROUP_SIZE == random.integers(GROUPS, size=(600, 1))
    return utility_matrix(sparse(in_group * random.integers(0, 6, in_group.shape)))


@pytest.fixture(scope="module", params=RECOMMENDER_NAMES)
def model(request, grouped):
    return predictor_named(request.param).fit(grouped)


def test_utility_is_the_papers_tf_idf():
    utility = utility_matrix(sparse([[9, 1, 0], [0, 1, 0], [0, 1, 1], [0, 2, 3]])).toarray()
    assert utility[:, 0] == pytest.approx([math.log10(4), 0, 0, 0])
    assert not utility[:, 1].any()
    assert utility[3, 2] == pytest.approx(math.log10(4) * math.log10(2))


def test_gram_is_right_across_blocks():
    dense = (np.random.default_rng(0).random((20, 2100)) < 0.1).astype(np.float32)
    assert np.array_equal(gram(csr_array(dense)), dense.T @ dense)


@pytest.mark.parametrize("shown", [1, 2, 5])
def test_a_model_recommends_the_rest_of_the_group(model, shown):
    visible = np.zeros((1, GROUPS * GROUP_SIZE))
    visible[0, 30 : 30 + shown] = 0.5
    scores = model.predict(sparse(visible))[0]
    ranked = [term for term in np.argsort(-scores) if not visible[0, term]]
    assert set(ranked[: GROUP_SIZE - shown]) == set(range(30 + shown, 40))


def test_a_record_with_no_terms_or_all_gets_finite_scores(model):
    scores = model.predict(sparse([[0] * GROUPS * GROUP_SIZE, [1] * GROUPS * GROUP_SIZE]))
    assert scores.shape == (2, GROUPS * GROUP_SIZE)
    assert np.isfinite(scores).all()


@pytest.mark.parametrize("name", RECOMMENDER_NAMES)
def test_a_term_that_no_training_record_has_does_no_harm(name):
    model = predictor_named(name).fit(sparse([[1, 2, 0], [2, 1, 0], [0, 0, 0]]))
    assert np.isfinite(model.predict(sparse([[0, 0, 1], [1, 0, 1]]))).all()


def test_the_order_of_a_records_cells_does_not_matter(model, grouped):
    reversed_columns = np.arange(grouped.shape[1])[::-1]
    unsorted = grouped.sorted_indices()[:, reversed_columns].sorted_indices()[:, reversed_columns]
    assert not unsorted.has_sorted_indices
    visible = grouped[:3].multiply(np.arange(grouped.shape[1]) % 2).astype(np.float32).tocsr()
    visible.eliminate_zeros()
    assert type(model)().fit(unsorted).predict(visible) == pytest.approx(model.predict(visible), abs=1e-3)


def test_neighbour_weights_follow_the_papers_formula():
    model = PaperModel(tau=-2, k=3)
    model.start(sparse([[1, 1, 0], [0, 1, 0], [0, 0, 2]]))
    expected = [1, math.exp(-2 * (1 - math.sqrt(0.5)) ** 3), math.exp(-2)]
    assert model.neighbour_weights[0] == pytest.approx(expected)
    assert not model.theta.any()


def test_descent_follows_the_numerical_gradient_of_the_papers_loss():
    random = np.random.default_rng(1)
    records = random.random((7, 5)) * (random.random((7, 5)) < 0.6)
    model = PaperModel(tau=0.7, k=1.5, penalty_per_record=0.3 / len(records))
    model.start(sparse(records))
    before = random.normal(size=30)
    model.theta, model.bias = before[:25].reshape(5, 5).copy(), before[25:].copy()

    def loss(parameters):
        theta, bias, r = parameters[:25].reshape(5, 5).T, parameters[25:, None], records.T
        r_hat = np.maximum((model.neighbour_weights * theta) @ r + bias, 0)
        return ((r_hat - r) ** 2).sum() / 2 + 0.3 * (theta**2).sum() / 2

    numerical = [(loss(before + nudge) - loss(before - nudge)) / 2e-6 for nudge in np.eye(30) * 1e-6]
    assert (model.predict(sparse(records)) == 0).any()  # so that both sides of the ReLU are checked
    reported = model.penalty_loss() + model.descend(sparse(records), share=1, step=1)
    assert reported == pytest.approx(loss(before))
    assert before - np.append(model.theta, model.bias) == pytest.approx(numerical, abs=1e-4)


@pytest.mark.parametrize("tau", [-4, 2])
def test_the_loss_is_reported_for_each_epoch_and_falls(grouped, tau):
    losses = PaperModel(tau=tau, epochs=6).fit(grouped).losses
    assert len(losses) == 6
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] < 0.95 * losses[0]
