from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from companion import compare_models, estimate_risk
from companion.datasets import GaussianTask
from companion.learners import (
    LinearDiscriminant,
    MajorityVote,
    NearestCentroid,
    NearestNeighbours,
    Stump,
)
from companion.risk.metrics._paired import bonett_price
from tests.chance import N_SAMPLES, assert_covers

GUESSER = DummyClassifier(strategy="uniform")


def constant(label):
    return DummyClassifier(strategy="constant", constant=label)


def adjusted_wald(first_only, second_only, n, level):
    """The usual interval for the mean of the paired differences, with a 1 and a -1 added."""
    values = np.repeat([1, -1, 0], [first_only + 1, second_only + 1, n - first_only - second_only])
    return stats.norm.interval(level, values.mean(), values.std() / np.sqrt(n + 2))


@pytest.mark.parametrize("counts", [(1, 7, 21), (6, 16, 161), (0, 0, 30)])
def test_bonett_price_is_wald_with_two_rows_added(counts):
    a, b, n = counts
    assert bonett_price((a - b) / n, (a + b) / n, n, 0.9) == pytest.approx(
        adjusted_wald(a, b, n, 0.9)
    )


def test_two_constants_are_a_paired_test_that_pays_only_for_being_at_chance():
    y = np.repeat([0, 1, 2], [35, 10, 15])
    result = compare_models(constant(0), constant(1), y[:, None], y)
    assert (result.first_estimate, result.second_estimate) == pytest.approx((25 / 60, 50 / 60))
    assert (result.difference, result.discordance) == pytest.approx((-25 / 60, 45 / 60))
    assert result.interval == pytest.approx(adjusted_wald(8, 28, 48, 0.95))
    assert (result.better, result.n_fits) == ("first", 240)
    assert "the first is better" in repr(result)
    assert "is -41.7 percentage points (95% confidence interval -" in result.sentence()


@pytest.mark.parametrize(
    "options",
    [
        {"n_folds": 5, "n_repeats": 2, "stratify": False},
        {"cv": KFold(6, shuffle=True)},
        {"cv": LeaveOneOut()},
        {"cv": ShuffleSplit(30)},
        {"n_folds": 3},
    ],
)
def test_it_takes_the_fold_options_of_estimate_risk(options, blobs):
    models = NearestNeighbours(), Stump()
    result = compare_models(*models, *blobs, rng=0, **options)
    first, second = (estimate_risk(model, *blobs, rng=0, **options) for model in models)
    assert (result.first_estimate, result.second_estimate) == (first.estimate, second.estimate)
    assert (result.interval is None, result.interval_note) == (
        not first.interval,
        first.interval_note,
    )
    assert result.discordance == np.mean(first.predictions.wrong != second.predictions.wrong)
    assert result.interval is None or result.interval.low < result.difference < result.interval.high


def test_the_splits_are_shared_and_keep_groups_whole(spy):
    X, groups = np.arange(36)[:, None], np.arange(36) // 3
    compare_models(spy, spy, X, X[:, 0] % 2, groups=groups, params={"weight": X[:, 0] * 2})
    assert len(spy.log) == 2 * (50 + 45 + 12 + 1)
    assert not any(n % 2 for n in Counter(train.tobytes() for train, _, _ in spy.log).values())
    for train, test, params in spy.log:
        assert len(train) == 36 or not np.intersect1d(groups[train], groups[test]).size
        assert params["weight"].tolist() == (2 * train).tolist()


@given(st.integers(10, 70), st.floats(0, 6), st.floats(0.1, 0.999), st.integers(0, 99))
def test_it_agrees_with_estimate_risk_and_with_its_mirror(n_rows, separation, level, seed):
    y = np.arange(n_rows) % 2
    X = np.random.default_rng(seed).normal(size=(n_rows, 2)) + separation * y[:, None]
    models = NearestNeighbours(), Stump()
    result = compare_models(*models, X, y, level=level, rng=seed)
    swapped = compare_models(*models[::-1], X, y, level=level, rng=seed)
    alone = [estimate_risk(model, X, y, interval=None, rng=seed).estimate for model in models]
    assert [result.first_estimate, result.second_estimate] == pytest.approx(alone)
    low, high = result.interval
    assert -1 <= low <= result.difference <= high <= 1
    assert low < high
    assert swapped.interval == pytest.approx((-high, -low))
    assert {result.better, swapped.better} in ({None}, {"first", "second"})


def test_agreement_is_not_passed_off_as_equality(blobs):
    result = compare_models(NearestCentroid(), NearestCentroid(), *blobs)
    assert result.discordance == 0
    assert result.interval.low < 0 < result.interval.high
    assert "nor that the two are equal" in result._repr_html_()


def test_random_models_get_seeds_of_their_own_for_any_n_jobs(twelve):
    alone, shared = (compare_models(GUESSER, GUESSER, *twelve, rng=0, n_jobs=n) for n in (1, 2))
    assert alone == shared
    assert alone.discordance > 0.2


def test_too_few_rows_get_no_interval_and_texts_stay_texts():
    texts = ["red apple", "red pear", "red plum", "blue sky", "blue sea", "blue ink"]
    y = pd.Series(list("aaabbb"), index=range(9, 3, -1), dtype="string")
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    result = compare_models(model, constant("a"), texts, y, n_folds=3)
    assert (result.difference, result.interval, result.better) == (-0.5, None, None)
    assert "none: it needs at least 5 folds" in repr(result)


def test_a_real_difference_is_found():
    X, y = GaussianTask().sample(200, rng=0)
    assert compare_models(MajorityVote(), NearestCentroid(), X, y, rng=0).better == "second"


@pytest.mark.parametrize(
    ("second", "options", "error", "message"),
    [
        (LinearRegression(), {}, TypeError, "second must be a classifier"),
        (Stump, {}, TypeError, "second must be an instance"),
        (Stump(), {"level": 95}, ValueError, "level"),
        (Stump(), {"groups": [0, 1]}, ValueError, "groups"),
        (Stump(), {"n_jobs": 0}, ValueError, "n_jobs"),
    ],
)
def test_bad_input_is_refused_before_any_fit(second, options, error, message, twelve, spy):
    with pytest.raises(error, match=message):
        compare_models(spy, second, *twelve, **options)
    assert not spy.log


def test_groups_that_err_together_widen_the_interval():
    groups = np.arange(40).repeat(6)
    widths = [
        np.ptp(compare_models(constant(0), constant(1), y[:, None], y, groups=groups).interval)
        for y in (np.arange(240) % 2, groups % 2)
    ]
    # Of 40 groups, the first errs evenly, and so pays only for the pull to the worst case.
    assert widths[1] / widths[0] == pytest.approx(np.sqrt(6 / ((40 + 2 * 6) / 42)), rel=0.05)


def test_the_interval_follows_the_steeper_learning_curve():
    class Improving(DummyClassifier):
        """Errs on the first 40 rows after training on 80, and on 30 after 90 or more."""

        def fit(self, X, y):
            self.n_wrong_ = 40 if len(y) == 80 else 30
            return self

        def predict(self, X):
            return X[:, 1] ^ (X[:, 0] < self.n_wrong_)

    y = np.arange(100) % 2
    result = compare_models(Improving(), Stump(), np.column_stack([range(100), y]), y, rng=0)
    assert np.mean(result.interval) == pytest.approx(0.3 - 0.1 / 2, abs=0.015)


def test_it_covers_at_the_peak_of_a_learning_curve():
    task, models, covered = GaussianTask(28, 12), (LinearDiscriminant(), NearestCentroid()), []
    for seed in range(N_SAMPLES):
        X, y = task.sample(30, rng=seed)
        low, high = compare_models(*models, X, y, rng=seed).interval
        first, second = (task.risk(model.fit(X, y)) for model in models)
        covered.append(low <= first - second <= high)
    assert_covers(covered)
