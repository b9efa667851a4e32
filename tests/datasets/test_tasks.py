from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import integrate, sparse, stats
from sklearn import neighbors
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators

from companion.datasets import CellTask, GaussianTask, GroupedTask, PopulationTask, WaveTask, load
from companion.learners import (
    CellMajority,
    LinearDiscriminant,
    MajorityVote,
    NearestCentroid,
    NearestNeighbours,
    Stump,
)

LINEAR = [
    MajorityVote(),
    NearestCentroid(),
    LinearDiscriminant(),
    Stump(),
    DummyClassifier(),
    DecisionTreeClassifier(max_depth=1),
    neighbors.NearestCentroid(),
    LogisticRegression(),
    SVC(kernel="linear"),
    make_pipeline(StandardScaler(), RidgeClassifier()),
    neighbors.NearestCentroid(priors=[0.4, 0.6]),
    LinearDiscriminantAnalysis(),
    LinearSVC(fit_intercept=False),
    Perceptron(),
    make_pipeline(MinMaxScaler(), PCA(1), LinearDiscriminant()),
    make_pipeline(make_column_transformer((StandardScaler(), [0]), ("passthrough", [0])), Stump()),
    make_pipeline(StandardScaler().set_output(transform="pandas"), LogisticRegression()),
    make_pipeline(PolynomialFeatures(), MajorityVote()),
    GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2),
    FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
]
CELLS = CellTask([0.5, 0.3, 0.2], [0.9, 0.4, 0.0])
THREE_CLASSES = PopulationTask([[0], [0], [0], [1], [2]], list("aabcb"), noise=0.3)
TASKS = [GaussianTask(1, prior=0.3), WaveTask(), CELLS, THREE_CLASSES]


def assert_risk_matches_a_large_test(task, model, n_test=100_000):
    model = clone(model).fit(*task.sample(40, rng=1))
    X, y = task.sample(n_test, rng=2)
    four_standard_errors = 2 / np.sqrt(n_test)
    assert task.risk(model) == pytest.approx(
        np.mean(model.predict(X) != y), abs=four_standard_errors
    )


@pytest.mark.parametrize("model", LINEAR, ids=repr)
@pytest.mark.parametrize("task", [GaussianTask(4, 1.5, 0.7), GaussianTask(2, 0, 0.4)], ids=repr)
def test_gaussian_risk_matches_a_large_test(task, model):
    assert_risk_matches_a_large_test(task, model)


@pytest.mark.parametrize("task", TASKS, ids=repr)
def test_samples_come_from_the_distribution_that_defines_risk(task):
    assert_risk_matches_a_large_test(task, Stump())


@pytest.mark.parametrize("class_0", [[0.3, 0.0], [0.3, 0.0, 0.15]])
def test_class_means_that_differ_only_by_rounding(class_0):
    model = LinearDiscriminant().fit(np.c_[[0.1, 0.2, *class_0]], [1, 1] + [0] * len(class_0))
    task = GaussianTask(1, prior=0.4)
    X, y = task.sample(100_000, rng=0)
    assert task.risk(model) == pytest.approx(np.mean(model.predict(X) != y), abs=0.007)


def test_a_stump_that_points_the_wrong_way():
    stump = Stump().fit([[-1], [1]], [1, 0])
    assert GaussianTask(1, 2).risk(stump) == pytest.approx(stats.norm.cdf(1))


@pytest.mark.parametrize(("separation", "prior"), [(2, 0.5), (1, 0.1), (0, 0.7), (3, 1)])
def test_gaussian_bayes_risk_is_the_overlap_of_the_densities(separation, prior):
    x = np.linspace(-12, 12, 100_001)
    one, zero = (stats.norm.pdf(x, mean) for mean in (separation / 2, -separation / 2))
    overlap = integrate.trapezoid(np.minimum(prior * one, (1 - prior) * zero), x)
    assert GaussianTask(3, separation, prior).bayes_risk == pytest.approx(overlap, abs=1e-7)


@pytest.mark.parametrize(
    "model",
    [
        NearestNeighbours(),
        GaussianNB(),
        SVC(),
        QuadraticDiscriminantAnalysis(),
        DecisionTreeClassifier(),
        DummyClassifier(strategy="uniform"),
        GradientBoostingClassifier(n_estimators=3),
        make_pipeline(PolynomialFeatures(), LogisticRegression()),
        make_pipeline(MinMaxScaler(clip=True), LogisticRegression()),
        FixedThresholdClassifier(GaussianNB(), threshold=0.51),
    ],
    ids=repr,
)
def test_no_formula_is_applied_to_a_model_that_it_does_not_fit(model):
    model.fit(*GaussianTask().sample(60, rng=0))
    with pytest.raises(TypeError, match="PopulationTask"):
        GaussianTask().risk(model)
    assert GaussianTask(separation=0).risk(model) == 0.5


@pytest.mark.parametrize(
    "model",
    [
        *LINEAR,
        CellMajority(7),
        *[NearestNeighbours(k) for k in (1, 4, 100)],
        neighbors.KNeighborsClassifier(3),
        DecisionTreeClassifier(),
        RandomForestClassifier(5, random_state=0),
        GradientBoostingClassifier(n_estimators=5),
        AdaBoostClassifier(n_estimators=5),
        BaggingClassifier(n_estimators=3),
    ],
    ids=repr,
)
def test_wave_risk_matches_quadrature(model):
    task = WaveTask(3, 0.4)
    model = clone(model).fit(*task.sample(40, rng=0))
    x = (np.arange(50_000) + 0.5) / 50_000
    chance = 0.5 + 0.4 * np.sin(6 * np.pi * x)
    expected = np.where(model.predict(x[:, None]) == 1, 1 - chance, chance).mean()
    assert task.risk(model) == pytest.approx(expected, abs=1e-4)
    assert task.bayes_risk == pytest.approx(np.minimum(chance, 1 - chance).mean())


def test_wave_risk_ignores_a_boundary_outside_the_line():
    stump = Stump().fit([[1], [1.5]], [0, 1])  # On [0, 1] it always answers 0.
    assert WaveTask().risk(stump) == pytest.approx(0.5)


@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        neighbors.KNeighborsClassifier(weights="distance"),
        VotingClassifier([("a", DecisionTreeClassifier()), ("b", GaussianNB())], voting="soft"),
        GradientBoostingClassifier(n_estimators=20, init=LogisticRegression()),
        StackingClassifier([("tree", DecisionTreeClassifier())], SVC(), cv=2, passthrough=True),
    ],
)
def test_wave_refuses_a_model_whose_breakpoints_are_unknown(model):
    with pytest.raises(TypeError, match="PopulationTask"):
        WaveTask().risk(model.fit(*WaveTask().sample(40, rng=0)))


class LookAlike:
    """Answers 1 on a narrow band only, whatever its attributes suggest."""

    def __init__(self, **attributes):
        vars(self).update(attributes)

    def predict(self, X):
        return (abs(X[:, 0] - 0.2) < 0.01).astype(int)


@pytest.mark.parametrize("task", [GaussianTask(1), WaveTask()], ids=repr)
@pytest.mark.parametrize(
    "attributes",
    [
        {"label_": 0},
        {"classes_": [0]},
        {"strategy": "prior"},
        {"edges_": np.array([0.5])},
        {"feature_": 0, "threshold_": np.inf},
        {"X_": np.array([[0.1], [0.9]]), "n_neighbours": 1},
        {"coef_": np.zeros((1, 1)), "intercept_": [-1.0]},
        {"estimators_": [DecisionTreeClassifier().fit([[0], [1]], [0, 1])]},
    ],
    ids=lambda attributes: next(iter(attributes)),
)
def test_attributes_alone_give_no_formula(task, attributes):
    with pytest.raises(TypeError, match="this LookAlike is none of these"):
        task.risk(LookAlike(**attributes))


@pytest.mark.parametrize("task", [GaussianTask(1), WaveTask()], ids=repr)
@pytest.mark.parametrize("parent", [MajorityVote, Stump, LogisticRegression, DummyClassifier])
def test_a_subclass_that_answers_otherwise_gets_no_formula(task, parent):
    class Striped(parent):
        def predict(self, X):
            return (np.sin(40 * X[:, 0]) > 0).astype(int)

    with pytest.raises(TypeError, match="this Striped is none of these"):
        task.risk(Striped().fit(*task.sample(40, rng=0)))


def test_a_wrapper_has_the_risk_of_the_plane_inside():
    task = GaussianTask(4, prior=0.3)
    assert_risk_matches_a_large_test(task, RFE(LogisticRegression()))
    model = LogisticRegression().fit(*task.sample(40, rng=0))
    assert task.risk(FrozenEstimator(model)) == task.risk(model)


@pytest.mark.parametrize("model", [NearestNeighbours(), GaussianNB(), NearestCentroid()], ids=repr)
def test_a_fit_to_one_class_is_a_constant(model):
    assert GaussianTask(prior=0.3).risk(model.fit([[0, 1], [1, 0]], [1, 1])) == 0.7


def test_neighbours_may_lie_outside_the_line():
    model = neighbors.KNeighborsClassifier(1).fit([[-0.4], [0.9]], [1, 0])  # 1 up to x = 1/4.
    assert WaveTask().risk(model) == pytest.approx(0.5 - 0.45 / np.pi)


def test_cell_risk_by_hand():
    model = CellMajority().fit([[0], [1], [2]], [0, 0, 1])
    assert CELLS.risk(model) == pytest.approx(0.5 * 0.1 + 0.3 * 0.6)
    assert CELLS.bayes_risk == pytest.approx(0.5 * 0.1 + 0.3 * 0.4)


@pytest.mark.parametrize("noise", [0, 0.3, 0.9])
def test_population_bayes_risk_is_the_least_over_all_classifiers(noise):
    task = PopulationTask(THREE_CLASSES.X, THREE_CLASSES.y, noise)
    risks = [
        task.risk(CellMajority().fit([[0], [1], [2]], np.array(list("abc"))[list(codes)]))
        for codes in np.ndindex(3, 3, 3)
    ]
    assert task.bayes_risk == pytest.approx(min(risks))


def test_a_real_table_keeps_its_types_and_missing_values():
    X, y = load("horse-colic")
    task = PopulationTask(X.set_axis(X.index[::-1]), y.to_numpy())
    sample, _, _ = GroupedTask(task).sample(50, rng=0)
    assert sample.dtypes.equals(X.dtypes)
    labels_by_row = y.groupby(X.astype(object).fillna("?").astype(str).agg(" ".join, axis=1))
    outvoted = sum(len(labels) - labels.value_counts().max() for _, labels in labels_by_row)
    assert task.bayes_risk == pytest.approx(outvoted / 300)


def test_a_population_takes_mixed_rows_and_a_column_of_labels():
    task = PopulationTask([[0, "a"], [1.5, "b"]], pd.DataFrame({"label": [1, 0]}))
    X, y = task.sample(20, rng=0)
    assert {(*row, label) for row, label in zip(X, y, strict=True)} == {(0, "a", 1), (1.5, "b", 0)}


def test_a_task_keeps_its_own_copy():
    X, y = np.array([[0.0], [1.0]]), np.array([0, 1])
    task, model = PopulationTask(X, y), Stump().fit(X, y)
    X[:], y[:] = 5, 0
    assert task.risk(model) == 0
    with pytest.raises(FrozenInstanceError):
        task.noise = 0.5


@pytest.mark.parametrize("task", [*TASKS, GroupedTask(CELLS, size_spread=1)], ids=repr)
@given(st.integers(0, 2**32), st.integers(1, 30))
def test_a_seed_repeats_and_nothing_beats_the_bayes_risk(task, seed, n_objects):
    sample = task.sample(n_objects, rng=seed)
    for first, second in zip(sample, task.sample(n_objects, rng=seed), strict=True):
        assert len(first) == n_objects
        assert_array_equal(first, second)
    for learner in (Stump(), LinearDiscriminant(), NearestCentroid()):
        assert task.bayes_risk - 1e-12 <= task.risk(learner.fit(*sample[:2])) <= 1


def test_grouped_losses_have_the_stated_mean_and_correlation():
    task = GroupedTask(GaussianTask(), group_size=2, correlation=0.6)
    model = Stump().fit(*task.sample(40, rng=0)[:2])
    X, y, _ = task.sample(200_000, rng=1)
    losses = (model.predict(X) != y).reshape(-1, 2)
    assert losses.mean() == pytest.approx(task.risk(model), abs=0.005)
    assert np.corrcoef(losses.T)[0, 1] == pytest.approx(0.6, abs=0.02)
    assert np.corrcoef(losses[1:, 0], losses[:-1, 1])[0, 1] == pytest.approx(0, abs=0.02)


def test_group_sizes():
    equal = np.bincount(GroupedTask(CELLS, 10).sample(995, rng=0)[2])
    unequal = np.bincount(GroupedTask(CELLS, 10, size_spread=1.5).sample(995, rng=0)[2])
    assert len(equal) == len(unequal) == 100
    assert set(equal) == {9, 10}
    assert unequal.min() >= 1
    assert unequal.max() > 30


@pytest.mark.parametrize("task", TASKS, ids=repr)
def test_a_model_from_elsewhere_is_refused(task):
    with pytest.raises(NotFittedError):
        task.risk(Stump())
    with pytest.raises(ValueError, match="the task's labels are"):
        task.risk(Stump().fit([[0], [1]], [1, 2]))
    with pytest.raises(ValueError, match="features"):
        task.risk(Stump().fit(np.eye(5), [0, 0, 1, 1, 1]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: GaussianTask(0), "n_features .* got 0"),
        (lambda: GaussianTask(separation=np.nan), "separation .* got nan"),
        (lambda: GaussianTask(prior=60), "prior .* got 60"),
        (lambda: WaveTask(amplitude=0.6), "amplitude .* got 0.6"),
        (lambda: WaveTask().sample(0), "n_objects .* got 0"),
        (lambda: CellTask([0.5, 0.4], [0, 1]), "sum of 0.9"),
        (lambda: CellTask([1], [0, 1]), "equal lengths"),
        (lambda: CellTask([1], [2]), "p must list"),
        (lambda: PopulationTask([[0], [1]], [0]), "X has 2, y has 1"),
        (lambda: PopulationTask([[0], [1]], [1, 1]), "at least 2 classes"),
        (lambda: PopulationTask([[0], [1]], [0.5, 1]), "continuous"),
        (lambda: PopulationTask([[0], [1]], pd.array([0, None])), "y is missing"),
        (lambda: PopulationTask([[0], [1]], ["a", np.nan]), "y is missing"),
        (lambda: PopulationTask([[0], [1], [2]], [0, 1, "1"]), "mixes text"),
        (lambda: PopulationTask(sparse.eye(2), [0, 1]), "dense"),
        (lambda: GroupedTask(5), "task must be"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


@pytest.mark.filterwarnings("ignore")
def test_every_classifier_of_linear_model_has_an_exact_risk():
    task = GaussianTask()
    X, y = task.sample(60, rng=0)
    X_new, y_new = task.sample(50_000, rng=1)
    kinds = [kind for _, kind in all_estimators("classifier") if "linear_model" in kind.__module__]
    assert len(kinds) >= 6
    for kind in kinds:
        model = kind().fit(X, y)
        assert task.risk(model) == pytest.approx(1 - model.score(X_new, y_new), abs=0.01)
