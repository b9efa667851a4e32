"""Two models on the same rows: the difference, its interval and the p-value."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from companion import compare_models, compare_predictions, estimate_risk, evaluate

QUICK = {"n_folds": 5, "n_repeats": 1, "rng": 0}


def discordant(first_alone, second_alone, both=4, neither=30):
    """Labels, and the answers of two models that err on so many rows."""
    counts = [first_alone, second_alone, both, neither]
    y = np.arange(sum(counts)) % 2
    return y, *(y ^ np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], counts, axis=1))


def two_scorers(n_rows, decimals=9):
    rng = np.random.default_rng(n_rows)
    y = rng.random(n_rows) < 0.3
    shared = rng.normal(size=n_rows) - 0.8
    both = shared + np.outer([2, 1], y) + rng.normal(size=(2, n_rows))
    return y, *stats.norm.cdf(both / 2).round(decimals)


def delong_error(y, first, second):
    """The standard error of the difference, from every pair of a positive and a negative row."""
    one, other = (np.sign(each[y, None] - each[~y]) / 2 for each in (first, second))
    by_positive, by_negative = (one - other).mean(axis=1), (one - other).mean(axis=0)
    return np.sqrt(sum(each.var(ddof=1) / len(each) for each in (by_positive, by_negative)))


@pytest.mark.parametrize("counts", [(0, 0), (0, 5), (0, 6), (3, 3), (2, 10), (9, 2), (60, 85)])
@pytest.mark.parametrize("metric", ["error", "accuracy"])
def test_errors_get_mcnemars_exact_test(counts, metric):
    result = compare_predictions(*discordant(*counts), metric=metric)
    p_value = stats.binomtest(counts[0], sum(counts)).pvalue if sum(counts) else 1
    gap = (counts[0] - counts[1]) / result.n_test
    assert result.difference == pytest.approx(gap if metric == "error" else -gap)
    assert (result.p_value, result.test) == (pytest.approx(p_value), "McNemar's exact test")
    assert result.better == (None if p_value > 0.05 else "first" if gap < 0 else "second")


@pytest.mark.parametrize(("metric", "label"), [("recall", True), ("specificity", False)])
def test_mcnemars_test_of_one_class_counts_only_its_rows(metric, label):
    y, first, second = two_scorers(200)
    first, second = first > 0.5, second > 0.5
    own = (first != second) & (y == label)
    expected = stats.binomtest(int(first[own].sum()), int(own.sum())).pvalue
    assert compare_predictions(y, first, second, metric=metric).p_value == pytest.approx(expected)


@pytest.mark.parametrize("decimals", [9, 1])
@pytest.mark.parametrize("n_rows", [25, 200])
def test_auc_gets_delongs_test(n_rows, decimals):
    data = two_scorers(n_rows, decimals)
    result = compare_predictions(*data, metric="roc_auc")
    expected = 2 * stats.norm.sf(abs(result.difference) / delong_error(*data))
    assert (result.p_value, result.test) == (pytest.approx(expected), "DeLong's test")


def test_delongs_test_is_not_used_where_the_rows_show_no_variance():
    result = compare_predictions([0, 0, 1, 1], [1, 2, 3, 4], [4, 3, 2, 1], metric="roc_auc")
    assert (result.difference, result.test) == (1, "inverting the interval")
    assert result.p_value > 0.01


@pytest.mark.parametrize(
    "metric",
    ["error", "balanced_accuracy", "precision", "f1", "roc_auc", "log_loss", [[0, 1], [5, 0]]],
    ids=str,
)
def test_on_many_rows_the_interval_is_the_paired_normal_one(metric):
    y, first, second = two_scorers(4000)
    if metric == "roc_auc":
        error = delong_error(y, first, second)
    elif metric == "log_loss":
        error = stats.sem(np.log(np.where(y, first / second, (1 - first) / (1 - second))))
    else:  # Resample the eight kinds of row.
        first, second = first > 0.5, second > 0.5
        shares = np.bincount(4 * y + 2 * first + second) / len(y)
        drawn = np.random.default_rng(0).multinomial(len(y), shares, 20_000).reshape(-1, 2, 2, 2)
        tn, fp, fn, tp = np.stack([drawn.sum(axis=3), drawn.sum(axis=2)]).reshape(2, -1, 4).T
        values = {
            "error": (fp + fn) / len(y),
            "balanced_accuracy": (tp / (tp + fn) + tn / (tn + fp)) / 2,
            "precision": tp / (tp + fp),
            "f1": 2 * tp / (2 * tp + fp + fn),
        }.get(str(metric), (fp + 5 * fn) / len(y))
        error = np.diff(values).std()
    result = compare_predictions(y, first, second, metric=metric)
    assert np.subtract(result.interval, result.difference) == pytest.approx(
        [-1.96 * error, 1.96 * error], rel=0.1
    )


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "f1"},
        {"metric": "balanced_accuracy"},
        {"metric": "brier"},
        {"groups": np.arange(120) // 3},
        {"time": np.arange(120)},
        {"metric": "roc_auc", "sample_weight": np.arange(120) % 3 + 1},
    ],
    ids=lambda options: str(options.get("metric", [*options])),
)
def test_other_p_values_are_where_the_interval_reaches_0(options):
    y, first, second = two_scorers(120)
    of_scores = options.get("metric") in {"brier", "roc_auc"}
    models = [each if of_scores else each > 0.5 for each in (first, second)]
    result = compare_predictions(y, *models, **options)
    own = [evaluate(y, each > 0.5, scores=each, **options).estimate for each in (first, second)]
    assert [result.first_estimate, result.second_estimate] == pytest.approx(own)
    assert result.test == "inverting the interval"
    interval = compare_predictions(y, *models, level=1 - result.p_value, **options).interval
    assert min(map(abs, interval)) == pytest.approx(0, abs=1e-7)


def test_the_interval_for_two_error_rates_covers_in_every_population():
    """Go through all counts of rows, in 20, on which one model alone errs."""
    counts = np.array([(a, b, 20 - a - b) for a in range(21) for b in range(21 - a)])
    low, high = np.transpose(
        [compare_predictions(*discordant(a, b, 0, rest)).interval for a, b, rest in counts]
    )
    coverages = []
    for cells in np.random.default_rng(0).dirichlet([0.7] * 3, 300):
        truth = cells[0] - cells[1]
        chances = stats.multinomial.pmf(counts, 20, cells)
        coverages.append(chances @ ((low <= truth) & (truth <= high)))
    assert 0.95 <= min(coverages) < 0.975


def test_if_one_model_alone_errs_its_lead_has_the_exact_limit():
    result = compare_predictions(*discordant(10, 0))
    assert result.interval.high == pytest.approx(stats.binomtest(10, 44).proportion_ci().high)


def test_equal_losses_allow_for_half_a_row_on_which_the_models_differ_most():
    y, rows = np.arange(20) >= 10, np.arange(20)
    costs = compare_predictions(y, y, y, metric=[[0, 1], [5, 0]])
    assert costs.interval.high == pytest.approx(5 * stats.beta.isf(0.025, 0.5, 20))
    # Both orders are perfect, and a row moves by at most 9 places in 20.
    areas = compare_predictions(y, rows, 20 * y - rows, metric="roc_auc")
    assert areas.interval.high == pytest.approx(0.45 * stats.beta.isf(0.025, 0.5, 10))


def test_precisions_on_different_rows_are_joined_by_squaring_and_adding():
    y, rows = np.repeat([1, 0, 1, 0], [9, 1, 4, 16]), np.arange(30)
    result = compare_predictions(y, rows < 10, rows >= 10, metric="precision")
    first, second = (stats.binomtest(*counts).proportion_ci() for counts in [(9, 10), (4, 20)])
    below = np.hypot(0.9 - first.low, second.high - 0.2)
    above = np.hypot(first.high - 0.9, 0.2 - second.low)
    assert result.interval == pytest.approx((0.7 - below, 0.7 + above))


def test_precisions_on_the_same_rows_are_correlated_but_for_one_unseen_row():
    """Six hits in ten have the variance 0.024, and the unseen row adds 0.01."""
    y, answers = np.arange(20) < 6, np.arange(20) < 10
    down, up = np.abs(np.subtract(stats.binomtest(6, 10).proportion_ci(), 0.6))
    margin = np.sqrt(down**2 + up**2 - 2 * 24 / 34 * down * up)
    result = compare_predictions(y, answers, answers, metric="precision")
    assert result.interval == pytest.approx((-margin, margin))


@pytest.mark.parametrize("metric", ["error", "precision", "roc_auc", "brier", "log_loss"])
def test_equal_predictions_do_not_prove_the_models_equal(metric):
    y, scores, _ = two_scorers(40)
    same = scores > 0.5 if metric in {"error", "precision"} else scores
    result = compare_predictions(y, same, same, metric=metric)
    assert result.interval.low < result.difference == 0 < result.interval.high
    assert (result.p_value, result.better) == (1, None)


def test_one_group_gets_no_interval_and_no_p_value():
    result = compare_predictions(*discordant(0, 16), groups=["site"] * 50)
    assert result.interval is result.p_value is result.test is result.better is None
    assert "at least 2 groups" in result.interval_note
    assert result.sentence().endswith("is -32.0 percentage points (no interval).")


@pytest.mark.parametrize(
    ("second", "options", "error", "message"),
    [
        ([0, 1], {}, ValueError, "y has 3, second has 2"),
        (None, {}, TypeError, "second must hold"),
        ([0.2, 0.7, 0.9], {}, ValueError, "second must hold labels, but seems to hold scores"),
        ([0, 0, 0], {"metric": "precision"}, ValueError, "second model's precision .* undefined"),
        (
            [0, 2, 1],
            {"metric": "brier"},
            ValueError,
            r"second model's .* row 1 has a score outside",
        ),
        (pd.Series([0, 1, 1], [2, 1, 0]), {}, ValueError, "y and second have the same index"),
    ],
)
def test_bad_input_names_the_model(second, options, error, message):
    with pytest.raises(error, match=message):
        compare_predictions(pd.Series([0, 1, 1]), [0, 1, 1], second, **options)


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "brier", [[0, 1], [5, 0]]], ids=str)
def test_compare_models_takes_any_metric(metric):
    y = np.arange(80) % 2
    X = np.random.default_rng(0).normal(size=(80, 2)) + 3 * y[:, None]
    good, poor = GaussianNB(), DummyClassifier()
    result = compare_models(good, poor, X, y, metric=metric, **QUICK)
    alone = estimate_risk(good, X, y, metric=metric, interval=None, **QUICK)
    assert result.first_estimate == pytest.approx(alone.estimate)
    assert result.interval.low <= result.difference <= result.interval.high
    swapped = compare_models(poor, good, X, y, metric=metric, **QUICK)
    assert (result.better, swapped.better) == ("first", "second")
    assert swapped.interval == pytest.approx((-result.interval.high, -result.interval.low))
