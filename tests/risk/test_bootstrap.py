from itertools import product
from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from companion import estimate_risk
from companion.risk._estimators import point_632_plus

X = np.array([[0.0], [1], [3], [7]])


class Nearest(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.x_, self.y_ = X[:, 0], y
        return self

    def predict(self, X):
        return self.y_[np.abs(X - self.x_).argmin(axis=1)]


def splits_of(resamples):
    return [(drawn, sorted({0, 1, 2, 3} - set(drawn))) for drawn in resamples]


EVERY_RESAMPLE = splits_of(product(range(4), repeat=4))


@pytest.mark.parametrize(
    ("y", "method", "expected"),
    [
        ([0, 0, 1, 1], "bootstrap", 32 / 81),
        ([0, 0, 1, 1], "combined", (1 - exp(-1)) * 32 / 81),
        ([0, 0, 1, 1], ".632", 2528 / 10125),
        ([0, 0, 1, 1], ".632+", 2528 / 7181),
        ([0, 1, 0, 1], "bootstrap", 139 / 162),
        ([0, 1, 0, 1], ".632+", 14707 / 20250),
    ],
)
def test_values_over_every_resample(y, method, expected):
    result = estimate_risk(Nearest(), X, y, method=method, cv=EVERY_RESAMPLE)
    assert result.estimate == pytest.approx(expected, abs=1e-12)
    assert result.n_one_class == 32
    assert result.n_fits == 256 - 24 + (method != "bootstrap")
    assert np.mean(list(result.class_errors.values())) == pytest.approx(expected)


def test_the_bootstrap_pools_and_632_averages_by_row():
    cv = splits_of([(0, 0, 1, 1), (0, 1, 3, 3), (0, 2, 2, 3), (0, 1, 2, 3), (2, 2, 2, 2)])
    pooled, by_row, combined = (
        estimate_risk(Nearest(), X, [0, 0, 1, 1], method=method, cv=cv).estimate
        for method in ("bootstrap", ".632", "combined")
    )
    assert (pooled, by_row) == pytest.approx((5 / 7, 0.632 * 3 / 4))
    assert combined == pytest.approx((1 - exp(-1)) * 5 / 7)


def test_random_resamples_approach_the_exact_value_within_their_seed_error():
    result = estimate_risk(Nearest(), X, [0, 0, 1, 1], method="bootstrap", n_resamples=3000, rng=0)
    assert abs(result.estimate - 32 / 81) < 4 * result.seed_error < 0.05


@pytest.mark.parametrize("method", ["bootstrap", ".632+", "subsamples", "kfold"])
def test_seed_error_is_the_spread_over_seeds(method, twelve):
    options = {"n_folds": 3} if method == "kfold" else {"n_resamples": 30}
    results = [
        estimate_risk(Nearest(), *twelve, method=method, rng=seed, **options) for seed in range(40)
    ]
    spread = np.std([result.estimate for result in results], ddof=1)
    assert 0.6 < np.mean([result.seed_error for result in results]) / spread < 1.5


def test_no_row_left_out_is_an_error():
    with pytest.raises(ValueError, match="no split left any of the 4 rows out"):
        estimate_risk(Nearest(), X, [0, 0, 1, 1], method=".632", cv=splits_of([(0, 1, 2, 3)]))


def test_resamples_that_cannot_be_fitted_answer_their_class_and_are_counted(twelve):
    y = [0] * 11 + [1]
    result = estimate_risk(
        LogisticRegression(), twelve[0], y, method="bootstrap", n_resamples=100, rng=0
    )
    assert 20 < result.n_one_class < 52  # 35.2% are expected
    assert result.class_errors[1] == 1
    assert f"of which {result.n_one_class} saw one class only" in " ".join(repr(result).split())


def test_632_plus_of_a_constant_is_632(twelve):
    plain, plus = (
        estimate_risk(DummyClassifier(), *twelve, method=method, n_resamples=20, rng=0).estimate
        for method in (".632", ".632+")
    )
    assert plus == pytest.approx(plain)


def test_632_plus_takes_chance_from_all_pairs_of_label_and_prediction(blobs):
    X, y = blobs[0][5:], np.minimum(blobs[1][5:], 1)
    plain, plus = (
        estimate_risk(GaussianNB(), X, y, method=method, n_resamples=20, rng=0)
        for method in (".632", ".632+")
    )
    predicted = GaussianNB().fit(X, y).predict(X)
    seen, chance = np.mean(predicted != y), np.mean(predicted[:, None] != y)
    left_out = (plain.estimate - 0.368 * seen) / 0.632
    assert seen < left_out < chance
    weight = 0.632 / (1 - 0.368 * (left_out - seen) / (chance - seen))
    assert plus.estimate == pytest.approx((1 - weight) * seen + weight * left_out)


@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        ((0.1, 0.2, 0.5), 77 / 454),
        ((0.1, 0.7, 0.5), 0.6264),
        ((0.3, 0.2, 0.5), 0.2368),
        ((0, 0.9, 0.32), 0.68656),
    ],
)
def test_632_plus_formula(rates, expected):
    assert point_632_plus(*rates) == pytest.approx(expected)


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_632_plus_lies_between_its_two_rates(seen, left_out, chance):
    estimate = point_632_plus(seen, left_out, chance)
    assert min(seen, left_out) - 1e-12 <= estimate <= max(seen, left_out) + 1e-12
