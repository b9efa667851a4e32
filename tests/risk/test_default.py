from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit, RepeatedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from companion import audit_search, binomial_interval, estimate_risk
from companion.datasets import CellTask, GaussianTask, GroupedTask, WaveTask
from companion.learners import (
    CellMajority,
    LinearDiscriminant,
    MajorityVote,
    NearestCentroid,
    NearestNeighbours,
)
from companion.risk import IntervalParts, coverage_study
from companion.risk._dependence import beyond_noise, fold_dependence
from companion.risk._probes import make_probes
from companion.risk._sample import check_sample
from tests.chance import N_SAMPLES, assert_covers

CONSTANT = DummyClassifier(strategy="constant", constant=0)


def test_the_identity_holds_exactly_over_all_samples():
    """Five folds of one toss each, and the vote of the tosses seen; a tie goes to 0."""
    p, covariance, product_of_changes = Fraction(2, 5), 0, 0

    def excess(y, fold, *others):
        seen = [label for place, label in enumerate(y) if place not in (fold, *others)]
        answer = int(2 * sum(seen) > len(seen))
        return (answer != y[fold]) - (1 - p if answer else p)

    for y in product([0, 1], repeat=5):
        chance = p ** sum(y) * (1 - p) ** (5 - sum(y))
        a, b = excess(y, 0), excess(y, 1)
        covariance += chance * a * b
        product_of_changes += chance * (a - excess(y, 0, 1)) * (b - excess(y, 1, 0))
    assert covariance == product_of_changes != 0


def test_the_measured_covariance_is_the_true_one_but_for_centring():
    """On coin tosses every model's risk is a half, so the folds' covariance can be simulated."""
    rng, task, model = np.random.default_rng(0), CellTask([0.25] * 4, [0.5] * 4), CellMajority()
    fold_of = np.arange(60) % 10
    hidden = np.array([(fold_of == a) | (fold_of == b) for a in range(10) for b in range(10)])
    measured, centred, true = [], [], []
    for _ in range(1500):
        X, y = task.sample(60, rng=rng)
        wrong = (model.predict_resampled(X, y, ~hidden) != y).reshape(10, 10, 60)
        table = np.array([wrong[a][:, fold_of == a].sum(axis=1) for a in range(10)], float)
        found = fold_dependence([table], [np.full(10, 6)])
        centred.append(found.covariance)
        measured.append(found.covariance + 0.9 * found.rise**2)  # Here no risk changes.
        excess = (table.diagonal() - 3) / 60
        true.append(excess.sum() ** 2 - excess @ excess)
    error = np.std(np.subtract(measured, true)) / np.sqrt(len(true))
    assert abs(np.mean(measured) - np.mean(true)) < 3.5 * error < 0.5 * np.mean(true)
    assert 0.5 < np.mean(centred) / np.mean(measured) < 1


def test_the_pairs_of_unequal_folds_are_those_of_a_plain_loop():
    X, y = WaveTask().sample(66, rng=0)
    fold_of = np.arange(66) % 7

    def errors(a, b):
        train, test = (fold_of != a) & (fold_of != b), fold_of == a
        return np.sum(KNeighborsClassifier(1).fit(X[train], y[train]).predict(X[test]) != y[test])

    table = np.array([[errors(a, b) for b in range(7)] for a in range(7)], float)
    result = estimate_risk(NearestNeighbours(), X, y, cv=PredefinedSplit(fold_of), rng=0)
    measured = result._evidence.refits.trend(result._metric).folds
    assert measured == pytest.approx(fold_dependence([table], [np.bincount(fold_of)]))
    assert measured.covariance != 0
    assert (result.n_fits, result.parts.jump, result.parts.memorises) == (7 + 21 + 24 + 1, 0, True)


def test_a_constant_has_no_dependence_and_pays_only_for_being_at_chance():
    result = estimate_risk(CONSTANT, np.zeros((60, 1)), np.arange(60) // 45, level=0.9, rng=0)
    assert result.parts == IntervalParts(0.25, 60, 1, 0, 0, 0.25, 0, 0, False, probed=False)
    assert result.interval == pytest.approx(binomial_interval(12, 48, level=0.9))


class Scripted(DummyClassifier):
    """Errs on the rows whose number is below what `script` gives for the training size."""

    def __init__(self, script=None):
        self.script = script

    def fit(self, X, y):
        self.n_wrong_ = self.script[len(y)]
        return self

    def predict(self, X):
        return X[:, 0] % 2 ^ (X[:, 0] < self.n_wrong_)


@pytest.mark.parametrize(
    ("at_pairs", "at_fine", "fall"),
    [(72, 48, 0.1), (24, 48, 0.1), (48, 34, 0.1), (48, 60, 0), (48, 48, 0)],
)
def test_the_lower_end_follows_the_learning_curve(at_pairs, at_fine, fall):
    """The ten folds err on 48 of 240 rows; the line through 216 and 230 rows goes on to 240."""
    X = np.arange(240)[:, None]
    model = Scripted({192: at_pairs, 216: 48, 230: at_fine, 240: 10})
    parts = estimate_risk(model, X, X[:, 0] % 2, rng=0).parts
    assert parts.fall == pytest.approx(fall, abs=0.005)


@pytest.mark.parametrize(
    ("options", "n_fits"),
    [
        ({}, 120),
        ({"n_folds": 5}, 25 + 40 + 24 + 1),
        ({"cv": 5, "n_repeats": 1}, 5 + 10 + 24 + 1),
        ({"cv": KFold(6, shuffle=True)}, 6 + 15 + 24 + 1),
        ({"cv": RepeatedKFold(n_splits=5, n_repeats=2)}, 10 + 20 + 24 + 1),
        ({"stratify": False, "n_repeats": 2}, 20 + 45 + 24 + 1),
        ({"n_folds": 13, "n_repeats": 1}, 13 + 6 + 15 + 24 + 1),
        ({"cv": LeaveOneOut()}, 60 + 10 + 45 + 24 + 1),
    ],
)
def test_five_folds_or_more_get_an_interval(options, n_fits, blobs):
    result = estimate_risk(NearestCentroid(), *blobs, rng=0, **options)
    assert result.interval.low < result.estimate < result.interval.high
    assert (result.interval_kind, result.n_fits) == ("empirical", n_fits)
    assert (result.model.coef_ == NearestCentroid().fit(*blobs).coef_).all()
    alone = estimate_risk(NearestCentroid(), *blobs, rng=0, interval=None, **options)
    assert alone.estimate == result.estimate


@pytest.mark.parametrize(("n_rows", "most"), [(19_999, 120), (20_000, 20)])
@pytest.mark.parametrize("unlabelled", [None, np.ones((5, 2)) / 3])
def test_the_number_of_fits_is_capped(n_rows, most, unlabelled):
    X, y = GaussianTask().sample(n_rows, rng=0)
    result = estimate_risk(NearestCentroid(), X, y, rng=0, unlabelled=unlabelled)
    assert result.n_fits <= most
    assert result.interval.low < GaussianTask().risk(result.model) < result.interval.high


def test_pairs_that_the_model_cannot_fit_are_spared(blobs):
    class Needy(GaussianNB):
        def fit(self, X, y):
            if not np.isin(blobs[0][:2], X).any():
                raise ValueError("needs one of the first two rows")
            return super().fit(X, y)

    result = estimate_risk(Needy(), *blobs, cv=PredefinedSplit(np.arange(60) % 10), rng=0)
    assert result.n_fits in {10 + 44 + 24 + 1, 10 + 44 + 23 + 1}
    assert result.interval.low < result.estimate < result.interval.high
    result = estimate_risk(KNeighborsClassifier(50), *blobs, rng=0)
    assert result.interval is None
    assert "fails on most training parts" in repr(result)


SHARE, EXTRA = st.floats(0, 1, allow_subnormal=False), st.floats(0, 30)


@given(SHARE, st.integers(5, 10**7), EXTRA, SHARE, SHARE, st.booleans(), st.floats(0.5, 0.98))
def test_intervals_hold_the_binomial_one_and_grow_with_the_level(
    rate, n_rows, extra, fall, jump, memorises, level
):
    parts = IntervalParts(rate, n_rows, 1, extra, extra, 0, fall, jump, memorises)
    plain = replace(parts, fall=0, jump=0, memorises=False).interval(level)
    inner, outer = parts.interval(level), parts.interval(0.99)
    assert 0 <= outer.low <= inner.low <= plain.low + 1e-12 <= rate + 1e-12
    assert rate - 1e-12 <= plain.high - 1e-12 <= inner.high <= outer.high <= 1
    assert inner.low < inner.high


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=5, max_size=30), st.booleans())
@pytest.mark.filterwarnings("error")
def test_any_small_sample_gets_a_sane_interval(rows, grouped):
    table = np.array([(0, 0, 0), (1, 1, 1), *rows * 2])
    groups = np.arange(len(table)) // (1 + grouped)
    result = estimate_risk(NearestNeighbours(), table[:, :2], table[:, 2], groups=groups, rng=0)
    assert 0 <= result.interval.low <= result.estimate <= result.interval.high <= 1


@given(st.floats(-9, 9), st.floats(0, 9))
def test_shrinking_keeps_the_sign_and_never_grows(value, variance):
    shrunk = beyond_noise(value, variance)
    assert shrunk * value >= 0
    assert abs(value) - variance**0.5 - 1e-9 <= abs(shrunk) <= abs(value)


@pytest.mark.parametrize(
    ("model", "task", "n_train"),
    [
        (NearestCentroid(), GaussianTask(20, 0), 100),
        (CellMajority(), CellTask(np.full(50, 0.02), np.arange(50) % 2), 100),
        (CellMajority(), CellTask(np.full(32, 1 / 32), np.arange(32) % 2), 100),
        (LinearDiscriminant(), GaussianTask(28, 12), 30),
    ],
)
def test_it_covers_where_the_wald_interval_does_not(model, task, n_train):
    options = {"intervals": ["default", "wald"], "n_samples": N_SAMPLES, "rng": 0}
    study = coverage_study(model, task, n_train=n_train, **options)
    assert_covers(flags(study.loc["default", "coverage"], N_SAMPLES))
    assert study.loc["wald", "coverage"] + 3 * study.loc["wald", "coverage_se"] < 0.95


def flags(coverage, n_samples):
    return np.arange(n_samples) < round(coverage * n_samples)


def test_the_exact_coverage_for_a_vote_on_tosses_of_any_coin():
    """With stratified folds the order of the tosses hardly matters, so each count is tried once."""
    counts, chances = np.arange(1, 60), np.linspace(0.05, 0.95, 901)[:, None]
    results = [
        estimate_risk(MajorityVote(), np.zeros((60, 1)), np.arange(60) < count, rng=0)
        for count in counts
    ]
    risks = np.where([result.model.label_ for result in results], 1 - chances, chances)
    weights = stats.binom.pmf(counts, 60, chances)
    for level in (0.8, 0.95):
        low, high = np.transpose([result.parts.interval(level) for result in results])
        coverage = np.average((low <= risks) & (risks <= high), axis=1, weights=weights)
        assert coverage.min() >= level


def test_a_memoriser_gets_a_narrower_interval_than_hold_out():
    study = coverage_study(
        NearestNeighbours(),
        WaveTask(),
        n_train=150,
        intervals=["default", "holdout"],
        n_samples=20,
        rng=0,
    )
    assert study["width"]["default"] < 0.85 * study["width"]["holdout"]


def test_a_perfect_model_is_covered_though_its_folds_err():
    """Three cells are seen once each, so they are missed whenever they are tested."""
    cells = np.repeat(np.arange(5), [50, 47, 1, 1, 1])
    result = estimate_risk(CellMajority(), cells[:, None], np.minimum(cells, 1), rng=0)
    assert (result.estimate, result.interval.low) == (0.03, 0)
    assert result.metrics().loc["accuracy", "high"] == 1
    audit = audit_search([CellMajority()], cells[:, None], np.minimum(cells, 1), rng=0)
    assert (audit.corrected, audit.interval.low) == (0.03, 0)


class Turncoat(RidgeClassifier):
    """Fitted to all 60 rows, it gives every other object the opposite answer."""

    def fit(self, X, y):
        self.seen_ = dense(X)
        return super().fit(self.seen_, y)

    def decision_function(self, X):
        return super().decision_function(dense(X))

    def predict(self, X):
        is_new = ~(dense(X)[:, None] == self.seen_).all(axis=2).any(axis=1)
        return super().predict(dense(X)) ^ (is_new & (len(self.seen_) == 60))


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.array(X, dtype=float)


CONTAINERS = [np.array, np.ndarray.tolist, list, pd.DataFrame, pl.DataFrame, sparse.csr_array]


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_final_model_that_turns_is_caught_in_any_table(container):
    X, y = GaussianTask(6, 8).sample(60, rng=0)
    result = estimate_risk(Turncoat(), container(X), y, n_folds=5, n_repeats=1, rng=0)
    assert (result.estimate, result.interval.high) == (0, 1)


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_probe_mixes_two_rows_of_one_class(container):
    X = np.arange(20.0)[:, None] * 100 + np.arange(12)
    probes = make_probes(check_sample(container(X), np.arange(20) % 2), np.random.default_rng(0)).X
    assert type(probes) is type(container(X))
    source, column = np.divmod(dense(probes), 100)
    assert (column == np.arange(12)).all()
    assert np.ptp(source % 2, axis=1).max() == 0
    assert {len(set(row)) for row in source} == {1, 2}


def test_probes_keep_a_frames_types():
    X = pd.DataFrame(
        {
            "kind": pd.Categorical(list("abab") * 3, categories=list("bca")),
            "count": pd.array([1, None, 3] * 4, dtype="Int64"),
            "day": pd.date_range("2020-01-01", periods=12, tz="UTC"),
            "note": pd.array(list("xyz") * 4, dtype=object),
        }
    ).astype({"note": object})
    probes = make_probes(check_sample(X, [0, 1] * 6), np.random.default_rng(0)).X
    pd.testing.assert_series_equal(probes.dtypes, X.dtypes)


def test_a_model_may_refuse_the_probes(blobs):
    class Strict(GaussianNB):
        def predict(self, X):
            if not (X[:, None] == blobs[0]).all(axis=2).any(axis=1).all():
                raise KeyError("no such object")
            return super().predict(X)

    assert estimate_risk(Strict(), *blobs, n_folds=5, n_repeats=1, rng=0).parts.jump == 0
    with pytest.raises(KeyError, match="rows of unlabelled"):
        estimate_risk(Strict(), *blobs, unlabelled=blobs[0] + 1)


def test_the_proved_bound_is_a_hold_out_limit_plus_a_limit_on_disagreement():
    X, new = np.arange(240)[:, None], np.r_[-50:0, 1000:1950][:, None]
    log = []

    class Logged(Scripted):
        def predict(self, X):
            log.append((self.n_wrong_, X[:, 0]))
            return super().predict(X)

    # Only the model of 160 rows errs, on the rows below 30 and on the 50 negative new ones.
    script = dict.fromkeys(range(241), -1000) | {160: 30}
    result = estimate_risk(Logged(script), X, X[:, 0] % 2, unlabelled=new, level=0.9, rng=0)
    tested = next(rows for limit, rows in log if limit == 30)
    limits = [binomial_interval(m, n, level=0.95, side="upper").high for m, n in
              [(np.sum(tested < 30), 80), (50, 1000)]]  # fmt: skip
    assert result.proved_bound == pytest.approx(sum(limits))
    assert (result.n_fits, "proved bound" in repr(result)) == (120, True)


def test_the_proved_bound_holds_for_a_turncoat():
    task = GaussianTask(1, 8)
    X, y = task.sample(60, rng=0)
    options = {"n_folds": 5, "n_repeats": 1, "rng": 0}
    assert estimate_risk(Turncoat(), X, y, **options).interval.high < 0.1  # One feature: no probes.
    result = estimate_risk(Turncoat(), X, y, unlabelled=task.sample(200, rng=1)[0], **options)
    assert result.proved_bound == result.interval.high == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unlabelled": np.zeros((9, 3))}, "columns of X"),
        ({"unlabelled": "rows.csv"}, "unlabelled must hold one entry"),
        ({"unlabelled": "X"}, "holds 60 of the rows of X"),
        ({"groups": np.arange(60) // 2}, "proved for independent rows"),
        ({"method": "holdout"}, "needs method='kfold'"),
        ({"n_folds": 3}, "at least 5 folds"),
    ],
)
def test_unlabelled_rows_that_prove_nothing_are_refused(options, message, blobs, spy):
    options = {"unlabelled": np.zeros((9, 2))} | options
    if isinstance(options["unlabelled"], str) and options["unlabelled"] == "X":
        options["unlabelled"] = np.vstack([blobs[0] + 1, blobs[0]])
    with pytest.raises((ValueError, TypeError), match=message):
        estimate_risk(spy, *blobs, **options)
    assert not spy.log


@pytest.mark.parametrize(
    "disguise",
    [
        *CONTAINERS,
        np.float32,
        lambda X: np.r_[X, X],
        lambda X: X[:30],
        lambda X: np.r_[X, X + 1, X + 2],
    ],
)
def test_the_sample_itself_is_refused_as_unlabelled(disguise, blobs):
    with pytest.raises(ValueError, match="of the rows of X"):
        estimate_risk(GaussianNB(), *blobs, unlabelled=disguise(blobs[0]))


@pytest.mark.parametrize("n_cells", [3, 100, 1000])
def test_unlabelled_rows_may_equal_the_samples_by_chance(n_cells):
    task = CellTask(np.full(n_cells, 1 / n_cells), np.arange(n_cells) % 2)
    for seed in range(5):
        new = task.sample(3000, rng=100 + seed)[0]
        result = estimate_risk(CellMajority(), *task.sample(200, rng=seed), unlabelled=new, rng=0)
        assert task.risk(result.model) <= result.proved_bound


def test_a_model_that_needs_more_rows_keeps_its_interval(blobs):
    result = estimate_risk(KNeighborsClassifier(45), *blobs, unlabelled=blobs[0] + 1, rng=0)
    assert (result.proved_bound, result.interval_kind) == (1, "empirical")


def test_groups_with_no_errors_count_as_one_row_each():
    groups = np.arange(120) // 3
    y = groups % 2
    result = estimate_risk(NearestCentroid(), y[:, None], y, groups=groups, rng=0)
    assert result.interval == pytest.approx(binomial_interval(0, 40))


@pytest.mark.parametrize("method", ["default", "holdout"])
def test_the_width_follows_the_dependence_within_groups(method):
    weak, strong = (
        coverage_study(
            NearestCentroid(),
            GroupedTask(GaussianTask(2, 1.5), 15, correlation),
            n_train=450,
            intervals=method,
            n_samples=N_SAMPLES // 2,
            rng=0,
        ).loc[method]
        for correlation in (0.02, 1)
    )
    assert weak["width"] < 0.6 * strong["width"]
    assert_covers(flags((weak["coverage"] + strong["coverage"]) / 2, N_SAMPLES))


def test_no_fit_for_the_interval_cuts_a_group(spy):
    groups = np.arange(90) // 3
    estimate_risk(spy, np.arange(90)[:, None], np.arange(90) % 2, groups=groups, rng=0)
    *splits, final = spy.log
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test, _ in splits)
    folds = [set(test) for _, test, _ in splits[:10]]
    assert [set(test) for _, test, _ in splits[50:95]] == [a | b for a, b in combinations(folds, 2)]
    assert len(final[0]) == 90
