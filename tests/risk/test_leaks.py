"""Ways in which a test row can reach its model. Each gives the honest error, or a refusal."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from matplotlib.figure import Figure
from scipy import sparse
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import RFECV, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

import companion
from companion import Pretrained, datasets, estimate_risk, plots
from companion.learners import CellMajority, NearestNeighbours
from companion.risk._copies import peak_probability
from companion.risk._sample import check_sample

RNG = np.random.default_rng(0)
NOISE, COINS = RNG.normal(size=(60, 3)), RNG.permutation(60) % 2
TREE = DecisionTreeClassifier().fit(NOISE, COINS)
STORE = {"tree": TREE}
NEAREST = KNeighborsClassifier(1)
QUICK = {"n_folds": 5, "n_repeats": 1, "interval": None, "rng": 0}
ENTRIES = {
    "estimate_risk": lambda model, X, y, **more: estimate_risk(model, X, y, **QUICK, **more),
    "compare_models": lambda model, X, y, **more: companion.compare_models(
        GaussianNB(), model, X, y, **more
    ),
    "compare_estimators": companion.compare_estimators,
    "model_errors": lambda model, X, y, **more: companion.model_errors([model], X, y, **more),
    "grid_errors": lambda model, X, y, **more: companion.grid_errors(model, {}, X, y, **more),
}
every_entry = pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)


class KeepsItself(DecisionTreeClassifier):
    def __sklearn_clone__(self):
        return self


def through(function):
    return make_pipeline(FunctionTransformer(function), GaussianNB())


def closure(model):
    return lambda X: model.predict_proba(X)


@every_entry
@pytest.mark.parametrize(
    "model",
    [
        FrozenEstimator(TREE),
        CalibratedClassifierCV(FrozenEstimator(TREE)),
        VotingClassifier([("new", GaussianNB()), ("old", FrozenEstimator(TREE))]),
        make_pipeline(FrozenEstimator(SelectKBest(k=1).fit(NOISE, COINS)), GaussianNB()),
        GridSearchCV(Pipeline([("last", GaussianNB())]), {"last": [FrozenEstimator(TREE)]}),
        make_pipeline(KeepsItself().fit(NOISE, COINS)),
        through(TREE.predict_proba),
        through(partial(DecisionTreeClassifier.predict_proba, TREE)),
        through(closure(TREE)),
        through(lambda X: TREE.predict_proba(X)),
        through(lambda X: [TREE.predict_proba([row])[0] for row in X]),
        through(lambda X: STORE["tree"].predict_proba(X)),
        GridSearchCV(
            Pipeline([("last", TREE)]), {"last": np.array([FrozenEstimator(TREE)], object)}
        ),
    ],
)
def test_a_fitted_part_is_refused_wherever_it_sits(model, entry):
    with pytest.raises(TypeError, match=r"fitted and frozen.*companion\.Pretrained"):
        entry(model, NOISE, COINS)


def test_a_part_fitted_to_other_data_can_be_declared():
    X, y = datasets.GaussianTask(3, 0).sample(60, rng=1)
    result = estimate_risk(Pretrained(TREE), X, y, **QUICK)
    assert result.estimate == np.mean(TREE.predict(X) != y)
    for model in (CalibratedClassifierCV(Pretrained(TREE)), through(closure(Pretrained(TREE)))):
        assert estimate_risk(model, X, y, **QUICK).estimate > 0.25


def test_a_model_that_was_merely_fitted_before_is_fitted_afresh():
    assert estimate_risk(make_pipeline(TREE), NOISE, COINS, **QUICK).estimate > 0.25


PATIENT = np.arange(60) // 3
VISITS, ILL = NOISE[PATIENT] + 1e-3 * NOISE, COINS[PATIENT]


def search():
    return GridSearchCV(NEAREST, {"n_neighbors": [1, 2]}, cv=GroupKFold(2))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        NEAREST,
        search(),
        make_pipeline(StandardScaler(), search()),
        make_pipeline(RFECV(LogisticRegression(), cv=GroupKFold(2)), NEAREST),
        CalibratedClassifierCV(NEAREST, cv=GroupKFold(2)),
        GridSearchCV(search(), {"refit": [True]}, cv=GroupKFold(2)),
    ],
)
def test_groups_reach_both_the_outer_and_the_inner_splits(model, routing):
    if routing and "RFECV" in repr(model) and sklearn.__version__.startswith("1.6."):
        pytest.skip("with routing on, scikit-learn 1.6 cannot pass groups to RFECV in a pipeline")
    with config_context(enable_metadata_routing=routing):
        declared = estimate_risk(model, VISITS, ILL, groups=PATIENT, **QUICK)
        as_params = estimate_risk(model, VISITS, ILL, params={"groups": PATIENT}, **QUICK)
    assert as_params == declared
    assert declared.estimate > 0.2


def test_groups_spelt_for_a_step_count_too():
    model = Pipeline([("search", search())])
    spelt = estimate_risk(model, VISITS, ILL, params={"search__groups": PATIENT}, **QUICK)
    assert spelt == estimate_risk(model, VISITS, ILL, groups=PATIENT, **QUICK)
    with pytest.raises(ValueError, match="different groups"):
        estimate_risk(model, VISITS, ILL, params={"a__groups": PATIENT, "b__groups": PATIENT // 2})


def test_a_model_that_takes_groups_still_gets_them(spy):
    estimate_risk(spy, np.arange(60)[:, None], ILL, params={"groups": PATIENT}, **QUICK)
    assert all((given["groups"] == train // 3).all() for train, _, given in spy.log)


def test_a_search_counts_all_its_fits():
    result = estimate_risk(search(), VISITS, ILL, groups=PATIENT, **QUICK)
    assert result.n_fits == 5 * (2 * 2 + 1)


def test_groups_are_routed_on_workers_too():
    model = CalibratedClassifierCV(NEAREST, cv=GroupKFold(2))
    alone, shared = (
        estimate_risk(model, VISITS, ILL, groups=PATIENT, n_jobs=n, **QUICK) for n in (1, 2)
    )
    assert alone == shared


TWICE = np.tile(np.arange(60), 2)


@pytest.mark.parametrize(
    "container", [np.array, np.ndarray.tolist, list, pd.DataFrame, pl.DataFrame, sparse.csr_array]
)
def test_copies_stay_with_their_originals(container):
    X, y = container(NOISE[TWICE]), COINS[TWICE]
    result = estimate_risk(NEAREST, X, y, **QUICK)
    assert result.estimate == estimate_risk(NEAREST, X, y, groups=TWICE, **QUICK).estimate > 0.3
    assert "The other 60 look like copies" in result.assumes
    assert estimate_risk(NEAREST, X, y, groups=range(120), **QUICK).estimate < 0.2


def test_copied_texts_and_the_interval():
    texts = [f"word{number}" for number in TWICE]
    result = estimate_risk(make_pipeline(CountVectorizer(), MultinomialNB()), texts, COINS[TWICE])
    assert result.interval.low < 0.5 < result.interval.high


def test_some_rows_copied_and_a_rare_class_oversampled():
    X, y = datasets.GaussianTask(3, 0, prior=0.2).sample(300, rng=0)
    rare = np.flatnonzero(y)
    topped_up = np.random.default_rng(0).choice(rare, 300 - 2 * len(rare))
    for extra in (np.arange(100), topped_up, topped_up[:-1], topped_up[:40]):
        rows = np.concatenate([np.arange(300), extra])
        found, declared = (
            estimate_risk(NearestNeighbours(), X[rows], y[rows], groups=groups, **QUICK).estimate
            for groups in (None, rows)
        )
        assert found == declared


@pytest.mark.parametrize(
    ("options", "message"),
    [({"cv": KFold(5)}, r"copied rows.*groups=range"), ({"interval": "wald"}, "copied rows")],
)
def test_splits_that_part_copies_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        estimate_risk(NEAREST, NOISE[TWICE], COINS[TWICE], **options)


@pytest.mark.parametrize(
    ("task", "n_rows"),
    [
        (datasets.PopulationTask(RNG.integers(2, size=(999, 3)), RNG.integers(2, size=999)), 200),
        (datasets.CellTask(np.full(75, 1 / 75), np.arange(75) % 2), 150),
        (datasets.PopulationTask(NOISE, COINS), 120),
        (datasets.PopulationTask(NOISE, COINS), 1000),
        (datasets.PopulationTask(*datasets.GaussianTask().sample(2000, rng=0)), 400),
    ],
)
def test_rows_that_are_equal_by_chance_are_independent(task, n_rows):
    for seed in range(20):
        X, y = task.sample(n_rows, rng=seed)
        result = estimate_risk(NearestNeighbours(), X, y, method="holdout", rng=0)
        assert result.interval_kind == "exact"


@pytest.mark.parametrize(
    "column", [[f"text {n}" for n in range(60)], RNG.integers(10**6, size=60), NOISE[:, 0]]
)
def test_copies_are_found_in_a_single_column(column):
    X = pd.DataFrame({"only": column}).iloc[TWICE]
    assert "look like copies" in estimate_risk(DummyClassifier(), X, COINS[TWICE], **QUICK).assumes


def planned_and_coarse():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    for _ in range(20):
        yield rng.poisson(np.where(y, 2, 0.25)[:, None], size=(200, 6)), y
        yield rng.random((200, 12)) < np.where(y, 0.5, 0.08)[:, None], y
    doses = np.linspace(0.1, 2, 20).repeat(8)
    yield doses[:, None], doses > 1
    factorial = np.indices((4, 4, 3)).reshape(3, -1).T.repeat(3, axis=0)
    for X in (factorial / 2, pd.get_dummies(pd.DataFrame(factorial).astype(str))):
        yield X, factorial[:, 0] > 1


def test_coarse_features_and_replicated_designs_are_no_copies():
    for X, y in planned_and_coarse():
        assert estimate_risk(DummyClassifier(), X, y, method="holdout").interval_kind == "exact"


def test_cells_of_equal_size_are_no_copies():
    cells = np.arange(200) % 40
    assert estimate_risk(CellMajority(), cells[:, None], cells % 2, method="loo").estimate == 0


@pytest.mark.parametrize("name", ["liver", "hypothyroid", "horse-colic"])
def test_the_shipped_tables_are_not_taken_for_copies(name):
    result = estimate_risk(DummyClassifier(), *datasets.load(name), method="holdout")
    assert result.interval_kind == "exact"


def test_the_chance_of_a_peak_is_that_of_the_exact_law():
    """Of four objects with eight rows, 0, 2 or 4 occur twice: in 6, 12 ways and 1, at odds 1.5."""
    weights = np.array([6, 12 * 1.5, 1.5**2])
    assert peak_probability(2, 0, 4, 0) == pytest.approx(weights[2] / weights.sum())
    assert peak_probability(2, 1, 2, 1) == pytest.approx(weights[1:].sum() / weights.sum())


class Ignoring(GaussianNB):
    def fit(self, X, y):
        return super().fit(X[y != -1], y[y != -1])


SEPARABLE = np.arange(40.0)[:, None] + 100 * (np.arange(40) >= 20)[:, None], np.arange(40) // 20


@pytest.mark.parametrize(
    "model",
    [
        SelfTrainingClassifier(LogisticRegression()),
        make_pipeline(StandardScaler(), LabelSpreading()),
        VotingClassifier([("spread", LabelSpreading())]),
        Ignoring(),
    ],
)
def test_unlabelled_rows_are_not_scored_as_a_class(model):
    X, y = SEPARABLE
    with pytest.raises(ValueError, match="label -1 to mean 'unlabelled'"):
        estimate_risk(model, X, np.where(np.arange(40) % 2, -1, y))


def test_minus_one_is_a_class_for_an_ordinary_model():
    assert estimate_risk(GaussianNB(), SEPARABLE[0], 2 * SEPARABLE[1] - 1, **QUICK).estimate == 0


@every_entry
def test_indexes_in_different_orders_are_refused(entry):
    X, y = pd.DataFrame(SEPARABLE[0]), pd.Series(SEPARABLE[1])
    shuffled = X.sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\].*y\.to_numpy\(\)"):
        entry(GaussianNB(), shuffled, y)
    for more in ({"groups": pd.Series(range(40))}, {"params": {"sample_weight": y + 1}}):
        with pytest.raises(ValueError, match="different orders"):
            entry(GaussianNB(), shuffled, y.loc[shuffled.index], **more)


@pytest.mark.parametrize(
    "call",
    [
        datasets.PopulationTask,
        partial(companion.prediction_errors, cross_validated=False),
        partial(companion.overfitting.complete_cross_validation, n_train=5),
        companion.overfitting.threshold_errors,
        companion.rules.rule_experiment,
        lambda X, y: companion.audit_selection(X, groups=y),
        lambda X, y: companion.Predictions.from_arrays(y, X[0]),
        lambda X, y: companion.binomial_interval(X[0], y + 5),
    ],
)
def test_every_function_of_two_tables_checks_their_order(call):
    y = pd.Series(SEPARABLE[1])
    with pytest.raises(ValueError, match="different orders"):
        call(y.to_frame().sample(frac=1, random_state=0), y)


def test_indexes_that_say_nothing_of_order_are_matched_by_position():
    X, y = SEPARABLE
    for index in (range(100, 140), [7] * 40):
        table = pd.DataFrame(X, index=index)
        assert estimate_risk(GaussianNB(), table, pd.Series(y), **QUICK).estimate == 0


def test_splits_by_time_get_no_interval_from_anyone(tmp_path):
    models, cv = [GaussianNB(), NEAREST], TimeSeriesSplit(8)
    errors = companion.model_errors(models, NOISE, COINS, cv=cv)
    errors.to_csv(tmp_path / "errors.csv")
    saved = pd.read_csv(tmp_path / "errors.csv", index_col=list(errors.index.names))
    results = [
        estimate_risk(NEAREST, NOISE, COINS, cv=cv),
        companion.compare_models(*models, NOISE, COINS, cv=cv),
        *(companion.audit_selection(each) for each in (errors, saved, errors.iloc[3:, :1])),
    ]
    cures = ["pass time"] * 2 + ["use audit_search"] * 3
    assert all(each.interval is None and "no interval" in each.sentence() for each in results)
    assert all("not a cross-validation" in each.interval_note for each in results)
    assert all(each.interval_note.endswith(cure) for each, cure in zip(results, cures, strict=True))
    assert not plots.draw_audit(results[2], ax=Figure().subplots()).patches


@pytest.mark.parametrize("scale", [np.asarray, np.log1p, np.sqrt])
def test_rounded_measurements_are_equal_by_chance(scale):
    X, y = datasets.load("hypothyroid")
    measured = X["TSH"].notna().to_numpy()
    assert not check_sample(scale(X.loc[measured, ["TSH"]]), y[measured]).design.grouped
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.05
    X = scale(rng.lognormal(2 * y, 1).round(1))[:, None]
    assert not check_sample(X, y).design.grouped
