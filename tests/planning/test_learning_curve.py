import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from benchmarks import planning_curves
from companion import _progress, datasets, learners, learning_curve
from companion.planning._bands import Bands, Point
from tests.chance import N_SAMPLES, assert_covers

CENTROID = learners.NearestCentroid()
X, Y = datasets.GaussianTask(3).sample(43, rng=0)


class Spy(ClassifierMixin, BaseEstimator):
    """Reads row numbers from X, notes its splits, and answers by the parity of what it saw."""

    log = None

    def fit(self, X, y, sample_weight=None):
        self.rows_, self.classes_ = X[:, 0], np.unique(y)
        assert sample_weight is None or (sample_weight == self.rows_).all()
        return self

    def predict(self, X):
        answers = (X[:, 0] + self.rows_.sum()) % 3 % 2
        Spy.log.append((self.rows_, X[:, 0], answers))
        return answers


def spy_on(**options):
    Spy.log = []
    curve = learning_curve(Spy(), np.arange(43)[:, None], Y, n_repeats=2, rng=0, **options)
    return curve, Spy.log[1:]


def test_each_error_is_the_mean_over_rows_of_their_tests():
    curve, log = spy_on(sizes=[0.25], params={"sample_weight": np.arange(43)})
    tests = pd.concat(
        pd.DataFrame({"size": len(train), "row": test, "wrong": answers != Y[test]})
        for train, test, answers in log
    )
    by_row = tests.groupby(["size", "row"])["wrong"].mean().unstack()
    assert by_row.shape == (3, 43)
    assert not by_row.isna().any(axis=None)
    assert curve.table["n_train"].tolist() == by_row.index.tolist() == [10, 21, 38]
    errors = by_row.mean(axis=1)
    assert curve.table["error"].to_numpy() == pytest.approx(errors.to_numpy())
    assert curve.gain == pytest.approx(errors[21] - errors[38])
    assert (curve.gain_sizes, curve.n_fits) == ((21, 38), len(log) + 1)


@pytest.mark.parametrize("rename", [lambda g: g, lambda g: [f"patient {-each}" for each in g]])
def test_groups_stay_whole_and_are_what_sizes_count(rename):
    groups = np.arange(43) % 13
    curve, log = spy_on(groups=rename(groups))
    for train, test, _ in log:
        assert not set(groups[train]) & set(groups[test])
    sizes = sorted({len(set(groups[train])) for train, _, _ in log})
    assert curve.table["n_groups"].tolist() == sizes == [1, 3, 6, 9, 11]
    assert "13 independent groups" in curve.assumes


def test_copied_rows_do_not_pass_for_a_gain():
    X, y = datasets.GaussianTask(3, separation=0).sample(60, rng=1)
    X, y = np.tile(X, (3, 1)), np.tile(y, 3)
    model, options = learners.NearestNeighbours(), {"sizes": [], "rng": 0}
    found = learning_curve(model, X, y, **options)
    assert found.more_data_helped is None
    assert found.table["error"].min() > 0.3
    assert "copies" in found.assumes
    assert learning_curve(model, X, y, groups=range(180), **options).more_data_helped


def test_a_seed_repeats_for_any_workers_and_container():
    model = DecisionTreeClassifier(max_features=1)
    options = {"sizes": [], "n_repeats": 2, "rng": 3}
    one = learning_curve(model, X, Y, **options)
    with parallel_config(backend="threading"):
        other = learning_curve(model, pd.DataFrame(X), pd.Series(Y), n_jobs=2, **options)
    pd.testing.assert_frame_equal(one.table, other.table)
    assert one == other
    assert not hasattr(model, "tree_")


def test_one_bar_counts_every_fit(monkeypatch):
    bars = []

    class Bar(_progress.tqdm):
        def __init__(self, **options):
            super().__init__(**options | {"disable": True})
            self.steps = 0
            bars.append(self)

        def update(self):
            self.steps += 1

    monkeypatch.setattr(_progress, "tqdm", Bar)
    curve = learning_curve(CENTROID, X, Y, rng=0)
    assert [(bar.total, bar.steps) for bar in bars] == [(251, 251)]
    assert curve.n_fits == 251


def test_no_errors_still_leave_room_for_doubt():
    y = np.arange(200) % 2
    curve = learning_curve(CENTROID, (y + np.arange(200) / 1000)[:, None], y, sizes=[], rng=0)
    assert (curve.table[["error", "low"]] == 0).all(axis=None)
    assert (curve.table["high"] > 1 / 200).all()
    assert curve.gain_interval.low < 0 < curve.gain_interval.high
    assert "not shown, nor ruled out" in repr(curve)


def test_a_peak_is_reported_as_a_rise():
    X, y = datasets.GaussianTask(70, separation=10).sample(80, rng=0)
    curve = learning_curve(learners.LinearDiscriminant(), X, y, sizes=[], rng=0)
    assert curve.more_data_helped is False
    assert "the error rose" in repr(curve)


def test_a_higher_level_widens_every_interval():
    narrow, wide = (learning_curve(CENTROID, X, Y, level=each, rng=0) for each in (0.8, 0.99))
    assert (wide.table["low"] < narrow.table["low"]).all()
    assert (wide.table["high"] > narrow.table["high"]).all()
    assert np.ptp(wide.gain_interval) > np.ptp(narrow.gain_interval)


@pytest.mark.parametrize("grouped", [False, True])
def test_the_benchmark_measures_the_public_call(grouped):
    task = datasets.GaussianTask(3)
    task = datasets.GroupedTask(task, 4, size_spread=1) if grouped else task
    setting = planning_curves.Setting("", CENTROID, task, 90)
    arguments = setting, *planning_curves.draw(setting, np.random.default_rng(0)), 5
    assert planning_curves.quick_curve(*arguments) == pytest.approx(
        planning_curves.public_curve(*arguments)
    )


def test_the_intervals_hold_a_curve_that_is_known_in_closed_form():
    # In a cell that it has not seen, the histogram is right half of the time.
    n_cells, sizes = 40, np.array([50, 90])
    task = datasets.CellTask(np.full(n_cells, 1 / n_cells), np.arange(n_cells) % 2)
    risks = (1 - 1 / n_cells) ** sizes / 2
    truth = np.append(risks, risks[0] - risks[1])
    setting = planning_curves.Setting("", learners.CellMajority(), task, 100, sizes=(0.5, 0.9))
    rng = np.random.default_rng(0)
    curves = [
        planning_curves.quick_curve(setting, *planning_curves.draw(setting, rng), seed)
        for seed in range(N_SAMPLES)
    ]
    estimate, low, high = np.moveaxis(curves, 2, 0)
    assert estimate.mean(axis=0) == pytest.approx(truth, abs=0.008)
    for covered in ((low <= truth) & (truth <= high)).T:
        assert_covers(covered)
    assert np.mean(low[:, -1] > 0) > 0.8


@pytest.mark.parametrize("n_copies", [1, 3])
def test_the_intervals_of_ten_rows_by_hand(n_copies):
    """One window of five rows errs on all five of its tests, and the nine others on none."""
    bands = Bands(np.full(10, n_copies), np.arange(10)[None], baseline=0.2, level=0.95)
    errors = np.zeros((1, 10, 10))
    errors[0, 0, 5:] = n_copies
    half = bands.point(5, errors)
    assert half.unit_errors / n_copies == pytest.approx([0] * 5 + [0.2] * 5)
    # Five rows have the variance 0.2. The windows' residuals are 0.8, and -0.04 for a shared row.
    assert (half.rate, half.instability, half.model_noise) == pytest.approx((0.1, 0.02, 0.00736))

    # The error is half of the baseline, so the weights for nearness count a quarter.
    student, between_rows, unseen, models = 2.262157, 1 / 900, 0.01, 2 * 0.00736
    variance = 1.5625 * between_rows + 0.275 * 0.02 + 0.15 * unseen + models
    length = 1.5 * 9.5 / 11**2 / variance * (1.959964 / student) ** 2
    wrong, right = 0.1 * length, 0.9 * length
    ends = stats.beta.ppf([0.025, 0.975], [wrong, wrong + 1], [right + 1, right])
    assert bands.error_interval(half) == pytest.approx(ends, rel=1e-5)

    variance = 1.25 * between_rows / 4 + 0.13 * 0.02 + models
    below, above = student * np.sqrt(variance + np.array([0.3, 0.8]) * unseen)
    gain = bands.gain_interval(half, Point(0.05, half.unit_errors / 2, 0, 0))
    assert gain == pytest.approx((0.05 - below, 0.05 + above))


def test_unequal_groups_with_one_error_rate_do_not_vary():
    sizes = np.arange(1, 11)
    bands = Bands(sizes, np.arange(10)[None], baseline=0.5, level=0.95)
    point = Point(0.3, 0.3 * sizes, 0, 0)
    perfect = Point(0, 0 * sizes, 0, 0)
    assert np.ptp(bands.gain_interval(point, perfect)) == pytest.approx(
        np.ptp(bands.gain_interval(point, point))
    )


def test_a_fitted_step_is_refused():
    with pytest.raises(TypeError, match="already fitted"):
        learning_curve(make_pipeline(FrozenEstimator(PCA(1).fit(X)), CENTROID), X, Y)


def test_a_size_too_small_for_the_model_is_named():
    with pytest.raises(ValueError, match="n_neighbors") as caught:
        learning_curve(KNeighborsClassifier(5), X, Y, rng=0)
    assert "9.3% of the sample" in caught.value.__notes__[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [10, 20]}, "sizes must list shares"),
        ({"sizes": [1.0]}, "at most 0.9"),
        ({"sizes": [0]}, "above 0"),
        ({"sizes": [np.nan]}, "sizes must list shares"),
        ({"sizes": 0.5}, "sizes must list shares"),
        ({"sizes": ["0.5"]}, "each of sizes"),
        ({"sizes": [0.01]}, "less than one of the 43 rows"),
        ({"sizes": range(10**15)}, "at most 50"),
        ({"n_repeats": 1}, "n_repeats must be"),
        ({"level": 95}, "level must"),
        ({"groups": np.arange(43) % 9}, "at least 10 independent groups, got 9"),
    ],
)
def test_a_refusal_gives_the_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        learning_curve(CENTROID, X, Y, **options)
