"""What `audit_search` costs, keeps, leaves out and refuses."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LinearRegression, LogisticRegressionCV
from sklearn.metrics import accuracy_score
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    KFold,
    LeaveOneOut,
    PredefinedSplit,
    RandomizedSearchCV,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from companion import audit_search, estimate_risk
from companion.datasets import GaussianTask, GroupedTask, WaveTask
from companion.learners import CellMajority, MajorityVote, NearestCentroid, NearestNeighbours
from companion.risk.search import _interval
from tests.chance import N_SAMPLES, assert_covers

X, y = GaussianTask(3, 1).sample(60, rng=0)
NOISE = WaveTask(amplitude=0)


def neighbours(kind=GridSearchCV, **options):
    return kind(NearestNeighbours(), {"n_neighbours": [1, 9]}, **{"cv": 3} | options)


def figures(audit):
    return audit.best, audit.apparent, audit.corrected, audit.interval


def outer_folds(audit):
    return PredefinedSplit(audit.predictions.split[audit.predictions.row.argsort()])


def test_it_makes_the_fits_that_it_counts_and_at_most_065_of_the_plain_loops():
    made = []

    class Counted(CellMajority):
        def fit(self, X, y):
            made.append(len(y))
            return super().fit(X, y)

    X, y = NOISE.sample(50, rng=0)
    search = GridSearchCV(Counted(), {"n_cells": [2, 4, 8, 16]})
    assert audit_search(search, X, y).n_fits == len(made) == 4 * 15 + 1
    inner_loops = 5 * (4 * 4 + 1)
    assert len(made) <= 0.65 * (inner_loops + 4 * 5 + 1)
    search.fit(X, y)
    made.clear()
    audit = audit_search(search, X, y)
    n_others = 5 - audit.models.loc[audit.best_index, "chose"]
    assert audit.n_fits == len(made) == 4 * 10 + 5 + n_others <= 0.65 * inner_loops


@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize("refit", [True, False])
@pytest.mark.parametrize("cv", [KFold(3, shuffle=True), 2], ids=["own folds", "whole"])
def test_the_search_is_not_changed_and_its_winner_is_returned_fitted(is_fitted, refit, cv):
    state = np.random.RandomState(0)
    search = neighbours(RandomizedSearchCV, n_iter=2, random_state=state, cv=cv, refit=refit)
    before = pickle.dumps(search.fit(X, y) if is_fitted else search)
    audit = audit_search(search, X, y, rng=0)
    assert pickle.dumps(search) == before
    assert audit.best == getattr(search, "best_params_", audit.best)
    assert audit.model is getattr(search, "best_estimator_", audit.model)
    assert (audit.model.predict(X) == NearestNeighbours(**audit.best).fit(X, y).predict(X)).all()


def test_folds_that_cannot_be_repeated_keep_the_winner_and_are_reported():
    cv = KFold(5, shuffle=True, random_state=0)
    search = neighbours(cv=cv).fit(X, y)
    cv.random_state = None
    audit = audit_search(search, X, y, rng=1)
    assert (audit.best, audit.apparent) == (search.best_params_, 1 - search.best_score_)
    assert "recorded scores were not repeated" in audit.procedure


@pytest.mark.parametrize("cv", [3, 2], ids=["own folds", "whole"])
def test_a_seed_gives_one_answer_for_any_n_jobs(cv):
    grid = {"strategy": ["uniform", "stratified"]}
    search = GridSearchCV(DummyClassifier(random_state=None if cv == 3 else 0), grid, cv=cv)
    with parallel_config("threading"):
        serial, parallel = (audit_search(search, X, y, rng=0, n_jobs=n) for n in (None, 2))
    assert figures(serial) == figures(parallel)


def test_tables_and_a_placeholder_step_give_the_answer_of_arrays():
    plain = audit_search(neighbours(), X, y, rng=0)
    table, labels = pd.DataFrame(X, columns=list("abc")), pd.Series(y).map({0: "no", 1: "yes"})
    assert figures(audit_search(neighbours(), table, labels, rng=0)) == figures(plain)
    steps = {"last": [NearestNeighbours(1), NearestNeighbours(9)]}
    search = GridSearchCV(Pipeline([("last", None)]), steps, cv=outer_folds(plain))
    assert audit_search(search, X, y, rng=0).corrected == plain.corrected


def test_a_dict_names_the_winner_and_names_stay_text():
    models = {"constant": MajorityVote(), "<b>": NearestCentroid()}
    audit = audit_search(models, X, y, level=0.8, rng=0)
    assert (audit.best, audit.best_index) == ("<b>", 1)
    assert "&lt;b&gt;" in audit._repr_html_()
    assert "80% confidence interval" in audit.sentence()
    assert audit_search(list(models.values()), X, y, rng=0).best == "NearestCentroid()"
    assert not hasattr(models["<b>"], "classes_")


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::sklearn.exceptions.FitFailedWarning")
@pytest.mark.parametrize("is_fitted", [False, True])
def test_a_candidate_that_fails_is_named_and_left_out(is_fitted):
    search = GridSearchCV(SVC(), {"C": [-1, 1e-9, 1]}, cv=3)
    search = search.fit(X, y) if is_fitted else search
    with pytest.warns(FitFailedWarning, match="C=-1 is left out.*Got -1"):
        audit = audit_search(search, X, y, rng=0)
    rest = audit_search(GridSearchCV(SVC(), {"C": [1e-9, 1]}, cv=3), X, y, rng=0)
    assert figures(audit) == figures(rest)
    assert (audit.best_index, audit.models.index.tolist()) == (2, [1, 2])
    assert list(audit.failed) == ["C=-1"]
    assert "C=-1 (InvalidParameterError" in repr(audit)


def test_a_candidate_that_needs_more_rows_is_left_out_of_the_inner_loop_alone():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [25, 1]}, cv=3)
    with pytest.warns(FitFailedWarning, match="n_neighbors=25 is left out"):
        audit = audit_search(search, X, y, rng=0)
    assert audit.best == search.fit(X, y).best_params_ == {"n_neighbors": 25}
    assert audit.models["chose"].tolist() == [0, 3]


@pytest.mark.parametrize(
    ("search", "reason"),
    [
        (neighbours(HalvingGridSearchCV, cv=2, random_state=0), "not a plain grid"),
        (make_pipeline(StandardScaler(), neighbours(cv=2)), "not a plain grid"),
        (neighbours(cv=2, refit=lambda results: 1), "a rule of its own"),
        (neighbours(cv=ShuffleSplit(2, random_state=0)), "not a cross-validation"),
    ],
    ids=["halving", "pipeline", "refit", "subsamples"],
)
def test_a_search_that_cannot_be_taken_apart_is_cross_validated_whole(search, reason):
    audit = audit_search(search, X, y, rng=0)
    assert re.match(f"nested whole: .* 5 outer folds, because .*{reason}", audit.procedure)
    assert audit.corrected == np.mean(cross_val_predict(search, X, y, cv=outer_folds(audit)) != y)
    assert (audit.model.predict(X) == clone(search).fit(X, y).predict(X)).all()
    assert audit.interval.low < audit.corrected < audit.interval.high
    assert f"{audit.corrected:.1%}" in audit.sentence()
    assert f"{audit.corrected:#.3g}" in repr(audit)


def test_leave_one_out_is_nested_whole_as_that_costs_less():
    search = GridSearchCV(MajorityVote(), {}, cv=LeaveOneOut())
    audit = audit_search(search, X[:32], y[:32], rng=0)
    assert "32 folds make too many pairs" in audit.procedure
    assert audit.n_fits < 32 * 33 / 2


@pytest.mark.filterwarnings("ignore")
def test_a_model_that_tunes_itself_and_weights():
    audit = audit_search(LogisticRegressionCV(Cs=2, cv=2), X, y, rng=0)
    assert (audit.best, audit.apparent, audit.n_fits) == (None, None, 16)
    search, weights = GridSearchCV(DummyClassifier(), {}, cv=3), np.where(y == 0, 100, 1)
    audit = audit_search(search, X, y, params={"sample_weight": weights}, rng=0)
    assert not audit.predictions.predicted.any()


@pytest.mark.parametrize(
    ("design", "reason"),
    [("groups", "split groups"), ("copies", "split copied rows"), ("time", "train on the future")],
)
def test_folds_that_leak_are_replaced(design, reason):
    X, y, groups = GroupedTask(GaussianTask(3, 0), correlation=1).sample(200, rng=0)
    options = {"groups": {"groups": groups}, "copies": {}, "time": {"time": groups}}[design]
    search = neighbours(cv=KFold(3, shuffle=True, random_state=0)).fit(X, y)
    audit = audit_search(search, X, y, rng=0, **options)
    assert reason in audit.procedure
    assert audit.best == search.best_params_
    assert audit.apparent < 0.05 < 0.3 < audit.corrected
    assert audit.interval.low < 0.5 < audit.interval.high


def test_the_recipe_for_optuna(capsys):
    pytest.importorskip("optuna")
    page = Path("book/reference/api/risk.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(import optuna.*?)```", page, re.DOTALL)
    exec(code.replace("n_trials=12", "n_trials=2"), found := {"__name__": "recipe"})
    audit, tuned, X, y = (found[name] for name in ("audit", "TunedSVC", "X", "y"))
    fitted = tuned().fit(X, y)
    assert (audit.best, audit.apparent) == (fitted.best_params_, fitted.best_score_)
    assert audit.corrected == pytest.approx(
        np.mean(cross_val_predict(tuned(), X, y, cv=outer_folds(audit)) == y)
    )
    assert "nested whole" in capsys.readouterr().out


def test_on_noise_it_removes_most_of_the_optimism_and_covers():
    search = GridSearchCV(CellMajority(), {"n_cells": [3, 5, 8, 13, 21]}, cv=KFold(5))
    samples = (NOISE.sample(60, rng=seed) for seed in range(N_SAMPLES))
    audits = [audit_search(search, *sample, rng=0) for sample in samples]
    assert np.mean([audit.apparent for audit in audits]) < 0.46
    assert np.mean([audit.corrected for audit in audits]) == pytest.approx(0.5, abs=0.02)
    assert_covers([audit.interval.low < 0.5 < audit.interval.high for audit in audits])


def test_one_candidate_gets_the_estimate_of_plain_cross_validation():
    audit = audit_search(GridSearchCV(NearestCentroid(), {}, cv=KFold(5)), X, y, rng=0)
    assert audit.corrected == estimate_risk(NearestCentroid(), X, y, cv=KFold(5)).estimate
    assert audit.corrected == pytest.approx(audit.apparent)


@pytest.mark.parametrize("cv", [5, 2], ids=["own folds", "whole"])
def test_only_the_hopeful_end_is_stretched_towards_the_winners_own_figure(cv, monkeypatch):
    X, y = GaussianTask(3, 0).sample(60, rng=1)
    search = GridSearchCV(NearestNeighbours(), {"n_neighbours": [1, 3, 7, 15]}, cv=cv)
    error, accuracy = (
        audit_search(search, X, y, metric=metric, rng=0) for metric in ("error", "accuracy")
    )
    assert accuracy.interval == pytest.approx((1 - error.interval.high, 1 - error.interval.low))
    monkeypatch.setattr(_interval, "TOWARDS_APPARENT", 0)
    plain = audit_search(search, X, y, rng=0).interval
    assert error.interval.low < plain.low < plain.high == error.interval.high


@pytest.mark.parametrize(
    ("search", "error", "message"),
    [
        (GridSearchCV, TypeError, "must be an instance"),
        (None, TypeError, "search must be a search"),
        ([], ValueError, "at least one"),
        ({"line": LinearRegression()}, TypeError, r"models\['line'\] must be a classifier"),
        (GridSearchCV(LinearRegression(), {}), TypeError, "must be a classifier"),
        (GridSearchCV(SVC(), {"C": [-1, -2]}), ValueError, "Got -1"),
        (GridSearchCV(KNeighborsClassifier(25), {}, cv=3), ValueError, "n_neighbors"),
        (neighbours(scoring=lambda *_: np.nan), ValueError, "undefined on a fold"),
        (neighbours(scoring=["f1", "recall"], refit=False), ValueError, "Set refit to one of"),
        (neighbours(scoring=accuracy_score), ValueError, "make_scorer"),
        (neighbours(cv=[(range(40), range(40, 60))]), ValueError, "audit_selection"),
        (neighbours().fit(X, y + 1), ValueError, r"fitted to the classes \[1, 2\]"),
        (GridSearchCV(SVC(), {"C": range(1, 10**4), "tol": range(1, 10**4)}), ValueError, "fewer"),
    ],
)
def test_bad_searches_are_refused(search, error, message):
    with pytest.raises(error, match=message):
        audit_search(search, X, y)


def test_a_generator_of_splits_is_refused_and_not_used_up():
    splits = KFold(3).split(X)
    with pytest.raises(TypeError, match="generator"):
        audit_search(GridSearchCV(GaussianNB(), {}, cv=splits), X, y)
    assert len(list(splits)) == 3


def test_two_groups_are_too_few():
    with pytest.raises(ValueError, match="at least 3 folds"):
        audit_search([GaussianNB()], X, y, groups=np.arange(60) % 2)


class KnowsTheRecentPast(DummyClassifier):
    """Its feature is the row's time. It is right just on the 5 rows after its last training row."""

    def fit(self, X, y):
        self.last_ = X.max()
        return super().fit(X, y)

    def predict(self, X):
        time = X.ravel()
        return np.where(time - self.last_ <= 5, time, time + 1) % 2


@pytest.mark.parametrize("gap", [0, 5])
@pytest.mark.parametrize("form", ["taken apart", "whole", "other folds", "list"])
def test_no_outer_model_learns_from_the_gap(form, gap):
    time, model = np.arange(200), KnowsTheRecentPast()
    search = GridSearchCV(
        model,
        {"strategy": ["prior", "most_frequent"]},
        cv=TimeSeriesSplit(3, gap=0 if form == "other folds" else gap),
        refit=(lambda results: 0) if form == "whole" else True,
    )
    given = {"time": time, "gap": gap} if form in {"other folds", "list"} else {}
    audit = audit_search([model] if form == "list" else search, time[:, None], time % 2, **given)
    n_right = (~audit.predictions.wrong).sum()
    assert n_right == (5 - gap) * audit.predictions.n_splits
