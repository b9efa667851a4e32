"""The default interval, for one model and for two, on cases that are worked by hand."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import LeaveOneOut

from companion import compare_models, estimate_risk, evaluate
from companion.risk import IntervalParts
from companion.risk._dependence import fold_dependence
from companion.risk._probes import excess_disagreement
from companion.risk._refits import fold_trend
from companion.risk.metrics._choice import check_metric
from companion.risk.metrics._paired import Difference
from tests.risk.by_hand import (
    BINOMIAL,
    CHANCE,
    CHAOS,
    COVARIANCE,
    CUT_NOISE,
    DEPENDENCE,
    FALL,
    FOLDS,
    REPEATS,
    RING,
    ROWS,
    Dictated,
    Forgetful,
    X,
    Y,
    beta_interval,
    steady,
)

#: The mean cost is 2, plus 5 times the error rate.
COSTS = [[2, 7], [7, 2]]
#: The final model differs on 2% of the probes, so it may be 0.06 worse.
UNSTABLE = Dictated(RING, turned=0.02)
#: Student's quantile for ten blocks over the normal one, squared, from printed tables.
STRETCH = (2.262157 / 1.959964) ** 2

#: Each row twice, as a group.
TWICE = ROWS.repeat(2)
IN_PAIRS = {"X": X[TWICE], "y": Y[TWICE], "groups": TWICE}
IN_PAIRS["cv"] = [(fold != TWICE % 5, fold == TWICE % 5) for fold in range(5)]
PAIRS_EFFECT = (20 * 200 / 99 + 2 * 2) / 22  # 20 groups that err, and two of the worst kind
PAIRS_BINOMIAL = 40.5 * 160.5 / 201**2 / 200
PAIRS_CHAOS = 20 * (CUT_NOISE - 0.7 * PAIRS_EFFECT * PAIRS_BINOMIAL)


def test_every_part_of_the_interval():
    result = estimate_risk(UNSTABLE, X, Y, cv=FOLDS, rng=0)
    shares = COVARIANCE / BINOMIAL, DEPENDENCE / BINOMIAL, CHANCE + (CHAOS + REPEATS) / BINOMIAL
    assert astuple(result.parts) == approx((0.2, 100, 1, *shares, FALL, 0.06, False, True))
    assert result.parts.length == approx(3.853598)  # 100 / (1 + 10.014 + 14.936)
    assert result.interval == approx(beta_interval(0.128125, 0.26, result.parts.length))
    accuracy = estimate_risk(UNSTABLE, X, Y, cv=FOLDS, metric="accuracy", rng=0)
    assert accuracy.interval == approx(1 - np.array(result.interval)[::-1])


def test_folds_that_oppose_one_another_do_not_narrow_the_interval():
    table = np.array([np.roll([4, 7, 7, 1, 1], fold) for fold in range(5)])
    parts = estimate_risk(Dictated(table), X, Y, cv=FOLDS, rng=0).parts
    assert (parts.covariance, parts.dependence) == approx((-COVARIANCE / BINOMIAL, 0))


def test_more_than_five_repeats_earn_no_discount():
    """Four of the ten passes have their pairs fitted, which makes 40 pairs."""
    parts = estimate_risk(UNSTABLE, X, Y, cv=[*FOLDS.split()] * 10, rng=0).parts
    assert parts.caution == approx(CHANCE + 20 * (CUT_NOISE / BINOMIAL - 0.55))


def test_passes_are_averaged_and_a_change_in_proportion_to_the_folds_is_no_noise():
    sizes = np.array([5, 10, 20, 25, 40])
    even = steady(0, sizes[:, None] / 5)
    found = fold_dependence([RING.astype(float), even], [np.full(5, 20), sizes])
    assert found == approx((0.009, 0.009 / 20**0.5, CUT_NOISE / 2, (0.1 + 0.2) / 2, 0.125, 20))


def test_the_step_to_finer_folds_has_the_noise_of_two_passes():
    cells = np.stack([RING, np.full((5, 5), 20.0)], axis=-1)[..., None]
    singles, fine = cells[range(5), range(5)], np.array([[5.0], [100]])
    error, sizes = check_metric("error", [0, 1], None), [np.full(5, 20)]
    trend = fold_trend(error, singles, cells.reshape(25, 2, 1), sizes, 1, fine, reach=2)
    assert trend.fall == approx(2 * (0.15 - 0.03))  # The noise is 2 × 0.00225 / 0.15.


def test_groups_scale_the_variance_that_chance_and_chaos_are_measured_against():
    parts = estimate_risk(UNSTABLE, **IN_PAIRS, rng=0).parts
    assert parts.groups == approx(PAIRS_EFFECT)
    assert parts.caution == approx(PAIRS_EFFECT * CHANCE + (PAIRS_CHAOS + REPEATS) / PAIRS_BINOMIAL)


def test_another_metric_pays_for_errors_traded_between_classes():
    variance = 0.001585773  # the mean of those of Beta(20, 81) and Beta(21, 80)
    added = DEPENDENCE + 20 * (CUT_NOISE - 0.7 * variance) + REPEATS + 2 * CUT_NOISE
    ends = beta_interval(0.2, 0.2, 100 / (1 + CHANCE + added / variance))
    result = estimate_risk(UNSTABLE, X, Y, cv=FOLDS, metric=COSTS, rng=0)
    assert result.interval == approx((2, 2 + 5 * (ends[1] + 0.06)), rel=1e-5)


def test_if_fewer_rows_did_better_only_other_metrics_may_rise():
    model, length = Dictated(steady(4, 2)), 100 / (1 + CHANCE)
    error, cost = (
        estimate_risk(model, X, Y, cv=FOLDS, metric=metric, rng=0) for metric in ("error", COSTS)
    )
    assert error.interval == approx(beta_interval(0.1, 0.2, length))
    assert cost.interval == approx(
        2 + 5 * (beta_interval(0.2, 0.2, length) + np.array([-0.1, 0.1]))
    )


def test_pairs_are_held_against_all_the_passes_and_not_their_own_alone():
    """The pass that has pairs errs on 30%, as they do, and the other pass on 10%."""
    singles = np.array([[6.0, 20]] * 5 + [[2, 20]] * 5)[..., None]
    cells = np.array([[6.0, 20]] * 25)[..., None]
    trend = fold_trend(check_metric("error", [0, 1], None), singles, cells, [np.full(5, 20)], 2)
    assert (trend.fall, trend.rise) == approx((0.1, 0))


class BySize(ClassifierMixin, BaseEstimator):
    """Errs on 20 rows in 100, or on `n_wrong` if it lacks just one row."""

    def __init__(self, n_wrong=0):
        self.n_wrong = n_wrong

    def fit(self, X, y):
        self.n_wrong_ = self.n_wrong if len(y) == 99 else 20
        return self

    def predict(self, X):
        return Y[X[:, 0]] ^ (X[:, 0] < self.n_wrong_)


@pytest.mark.parametrize(("n_wrong", "rates"), [(50, (0.2, 0.5)), (5, (0.05, 0.2))])
def test_the_interval_of_merged_folds_reaches_the_estimate(n_wrong, rates):
    result = estimate_risk(BySize(n_wrong), X, Y, cv=LeaveOneOut(), rng=0)
    assert result.interval == approx(beta_interval(*rates, 100 / (1 + CHANCE)))


def test_a_memoriser_may_be_perfect_if_the_lower_end_is_under_one_erring_group():
    """Three errors in 30 have the lower limit 0.0211, which is 1.9 rows in 90."""
    rows = IntervalParts(0.1, 90, 1, 0, 0, caution=2, fall=0, jump=0, memorises=True)
    assert rows.interval().low == approx(0.0211, abs=5e-5)
    assert replace(rows, groups=3, caution=0).interval().low == 0


def test_only_disagreement_beyond_that_among_the_folds_counts():
    folds = list(np.eye(3, 10, dtype=int))  # Any two differ on 2 objects in 10.
    assert excess_disagreement(folds, np.arange(10) >= 6) == approx(0.5 - 0.2)
    assert excess_disagreement(folds, np.zeros(10)) == 0


class Shifted(ClassifierMixin, BaseEstimator):
    """Orders each fold perfectly, but each fit has its scores on another level."""

    def fit(self, X, y):
        self.classes_, self.level_ = np.arange(2), float(X.sum())
        return self

    def predict(self, X):
        return Y[X[:, 0]]

    def decision_function(self, X):
        return self.level_ + Y[X[:, 0]]


def test_with_groups_the_interval_of_auc_allows_for_rows_of_different_folds():
    """With the folds mixed, the AUC is 1 for a fifth of the pairs and 0.5 for the rest: 0.6."""
    plain, grouped = (
        estimate_risk(Shifted(), X, Y, cv=[*FOLDS.split()], metric="roc_auc", groups=groups, rng=0)
        for groups in (None, ROWS % 50)
    )
    assert plain.estimate == grouped.estimate == grouped.interval.high == 1
    assert grouped.interval.low < 0.6 < 0.9 < plain.interval.low


def paired_interval(n_first, n_second, factor):
    """Give the Wald interval on 100 / `factor` rows, with a win for each model added."""
    counts = np.array([n_first, n_second, 100 - n_first - n_second]) / factor + [1, 1, 0]
    law = stats.rv_discrete(values=([1, -1, 0], counts / counts.sum()))
    return np.array(stats.norm.interval(0.95, law.mean(), law.std() / np.sqrt(counts.sum())))


def test_beside_a_perfect_model_the_difference_has_all_the_others_allowances():
    paired = (22 / 102 - (20 / 102) ** 2) / 100
    ends = paired_interval(20, 0, 1 + CHANCE + (DEPENDENCE + REPEATS + CHAOS) / paired)
    result = compare_models(UNSTABLE, Dictated(steady(0, 0)), X, Y, cv=FOLDS, rng=0)
    assert result.interval == approx(ends + np.array([-FALL, 0.06]))


@pytest.fixture
def widenings(monkeypatch):
    """What each difference's interval was widened by: the factor, the fall and the jump."""
    seen, interval = [], Difference.interval

    def logged(self, level, widening):
        seen.append(widening)
        return interval(self, level, widening)

    monkeypatch.setattr(Difference, "interval", logged)
    return seen


def test_a_difference_of_f1_scores_is_widened_in_their_own_units(widenings):
    """Of the 60 rows that F1 counts, a third are wrong. Its slope is 0.72 there, and 0.5 at 0.

    Beyond that third, a fold's 9 errors are 4 too many and its 3 are 1 too few: 1.5 ± 2.5.
    """
    compare_models(UNSTABLE, Dictated(steady(0, 0)), X, Y, cv=FOLDS, metric="f1", rng=0)
    first, second = 20.5 * 40.5 / 61**2 / 60, 0.5 * 50.5 / 51**2 / 50
    cut_noise = 5 * (2.5 / 60) ** 2 / 2
    added = (7.2 + 0.8 + 2) * cut_noise + 20 * (cut_noise - 0.7 * first)
    factor = 1 + (2 / 3) ** 4 / 4 + 0.72**2 * added / (0.72**2 * first + 0.5**2 * second)
    assert widenings == [approx((factor, 0.72 * (0.125 - 10 * cut_noise), 0.72 * 0.06))]


def test_groups_count_in_a_difference_as_they_do_for_one_model(widenings):
    compare_models(UNSTABLE, Dictated(steady(0, 0)), **IN_PAIRS, rng=0)
    paired = (42 / 202 - (40 / 202) ** 2) / 200
    factor = PAIRS_EFFECT * (1 + CHANCE) + (DEPENDENCE + REPEATS + PAIRS_CHAOS) / paired
    assert widenings == [approx((factor, FALL, 0.06))]


def test_the_interval_of_merged_folds_reaches_the_estimated_difference():
    result = compare_models(BySize(50), BySize(20), X, Y, cv=LeaveOneOut(), rng=0)
    assert result.interval == approx(paired_interval(0, 0, 1 + CHANCE) + np.array([0, 0.3]))


def test_what_two_models_share_cancels_but_their_jumps_do_not():
    """Their folds depend on one another alike, and their curves fall alike."""
    table = np.array([np.roll([4, 7, 5, 5, 7], fold) for fold in range(5)])
    result = compare_models(Dictated(table, 0.02), Dictated(table, 0.005), X, Y, cv=FOLDS, rng=0)
    assert result.interval == approx(paired_interval(0, 0, 1 + CHANCE) + np.array([-0.015, 0.06]))


@pytest.mark.parametrize("groups", [None, ROWS % 25])
def test_testing_a_fixed_model_again_adds_nothing(groups):
    model, splits = Dictated(steady([1, 3, 5, 7, 9], [[1], [3], [5], [7], [9]])), [*FOLDS.split()]
    once, thrice = ({"cv": splits * n_passes, "groups": groups, "rng": 0} for n_passes in (1, 3))
    tables = (estimate_risk(model, X, Y, **each).metrics() for each in (once, thrice))
    np.testing.assert_allclose(*(table[["low", "high"]].astype(float) for table in tables))
    for metric in ("error", "f1"):
        one, other = (
            compare_models(model, Dictated(steady(2, 2)), X, Y, metric=metric, **each).interval
            for each in (once, thrice)
        )
        assert one == approx(other)


def test_forwards_the_slope_is_carried_on_for_each_doubling():
    """25 tests are two doublings from all the rows, and 50 are one: 4/3 on average."""
    options = {"time": ROWS, "cv": [(ROWS[:25], ROWS[25:50]), (ROWS[:50], ROWS[50:])], "rng": 0}
    falling, rising, flat = (
        estimate_risk(Forgetful(2, without), X[:, :1], ROWS % 2, **options) for without in (3, 1, 2)
    )
    assert (falling.parts.fall, rising.parts.fall) == approx((0.2 * 4 / 3, 0))
    assert rising.interval == approx(flat.interval)
    rising, flat = (
        estimate_risk(Forgetful(2, without), X[:, :1], ROWS % 2, metric=COSTS, **options).interval
        for without in (1, 2)
    )
    assert np.subtract(rising, flat) == approx([0, 5 * 0.2 * 4 / 3])


def test_a_block_whose_half_cannot_be_fitted_has_no_part_in_the_slope():
    class Needy(Forgetful):
        def fit(self, X, y):
            if len(y) < 20:
                raise ValueError("needs 20 rows")
            return super().fit(X, y)

        def predict(self, X):
            return np.where(X[:, 0] < 50, 1 - X[:, 0] % 2, super().predict(X))

    cv = [(ROWS[:25], ROWS[25:50]), (ROWS[:50], ROWS[50:])]
    result = estimate_risk(Needy(2, 3), X[:, :1], ROWS % 2, time=ROWS, cv=cv, rng=0)
    assert result.parts.fall == approx(0.2 * 4 / 3)


@pytest.mark.parametrize(
    ("errors", "effect"),
    [
        # The squares about the mean sum to 34, and 34 × 6/5 is 3.238 times the binomial 12.6.
        # The errors are worth 18² / 88 = 3.682 groups, beside two whose effect is 10.
        ([0, 5, 1, 2, 7, 3], 5.618267),
        ([10, 5, 9, 8, 3, 7], 5.618267),
        ([3, 3, 3, 3, 3, 3], 3.25),  # Six groups whose effect is 1, not 0, and the same two.
    ],
)
def test_the_design_effect_of_groups(errors, effect):
    groups = np.arange(60) // 10
    wrong = np.arange(60) % 10 < np.repeat(errors, 10)
    ends = beta_interval(wrong.mean(), wrong.mean(), 60 / effect)
    assert evaluate(np.zeros(60, bool), wrong, groups=groups).interval == approx(ends, rel=1e-4)


def test_for_a_cost_a_group_counts_by_its_squared_deviations():
    """Those sum to 0.9 + 0.4 m for m errors, so the six groups are worth 12.6² / 31.9 = 4.977."""
    groups = np.arange(60) // 10
    wrong = np.arange(60) % 10 < np.repeat([0, 5, 1, 2, 7, 3], 10)
    ends = beta_interval(0.3, 0.3, 60 * 6.977 / (4.977 * 3.238 + 2 * 10))
    result = evaluate(np.zeros(60, bool), wrong, groups=groups, metric=COSTS)
    assert result.interval == approx(2 + 5 * ends, rel=1e-4)


#: Over ten blocks, the squares sum to 10 and the neighbours' products to 3. Centring takes 1 from
#: those and a tenth from the whole, so the long-run variance is (10 + 2 × 4) / 0.9 = 20.
SWINGS = np.array([1, 1, 1, -1, -1, -1, -1, 1, 1, -1])


def blocks(counts):
    """Mark the first so many rows in each of ten blocks of 40."""
    return np.arange(400) % 40 < np.broadcast_to(counts, 10).repeat(40)


def both_ends(counts):
    """Mark as many rows at each end of a block, so that errors there keep the classes' shares."""
    return blocks(counts) | ~blocks(40 - counts)


@pytest.mark.parametrize(
    ("y", "wrong", "effect"),
    [
        (blocks(20), both_ends(2 + 2 * SWINGS), 80 / 9),  # 4² × 20, over the binomial 36
        (blocks(20), both_ends(2), 1),
        (blocks(20), both_ends(np.tile([4, 0], 5)), 160 / 0.9 / 36),  # No discount for opposites.
        (blocks(20 + 10 * SWINGS), both_ends(2), 20),  # So long a memory is believed in full.
        # The labels' effect is 4² × 20 / 100 = 3.2. Its excess is 11/30 of 0.15 × 40 rows.
        (blocks(20 + 4 * SWINGS), both_ends(0), 3.2),
        (blocks(20 + 4 * SWINGS), both_ends(2), 1 + 11 / 30 * 2.2),
        (blocks(20), blocks(20) ^ blocks(20 + 4 * SWINGS), 1 + 11 / 30 * 2.2),
        # Two errors in the first block show 4.24 / 0.9 / 1.99 = 2.367. One block weighs a third.
        (blocks(20 + 4 * SWINGS), both_ends(np.eye(10)[0]), (2.367392 + 2 * 3.2) / 3),
    ],
    ids=["runs", "even", "opposed", "long", "no errors", "labels", "answers", "one block"],
)
def test_the_design_effect_of_time(y, wrong, effect):
    ends = beta_interval(wrong.mean(), wrong.mean(), 400 / effect / STRETCH)
    assert evaluate(y, y ^ wrong, time=range(400)).interval == approx(ends, rel=1e-5)


class Column(ClassifierMixin, BaseEstimator):
    def __init__(self, place=0):
        self.place = place

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, self.place]


def test_the_memory_of_either_models_answers_counts_in_a_comparison():
    answers = np.tile([blocks(20), blocks(20) ^ both_ends(8), blocks(20 + 8 * SWINGS)], 2).T
    options = {"X": answers.astype(int), "y": answers[:, 0].astype(int), "time": range(800)}
    even, swinging, swapped = (
        compare_models(Column(first), Column(second), **options, rng=0).interval
        for first, second in [(0, 1), (0, 2), (2, 0)]
    )
    assert swapped == approx((-swinging.high, -swinging.low))
    assert np.ptp(swinging) > 2 * np.ptp(even)
