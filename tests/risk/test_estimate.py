import dataclasses
import pickle
from functools import partial
from itertools import product

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    PredefinedSplit,
    ShuffleSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

from companion import (
    Pretrained,
    _progress,
    binomial_interval,
    compare_estimators,
    compare_models,
    estimate_risk,
    learners,
    model_errors,
)
from companion.risk._models import fits_in_batches

METHODS = ["empirical", "holdout", "loo", "kfold", "subsamples"]
METHODS += ["bootstrap", "combined", ".632", ".632+"]
GUESSER = DummyClassifier(strategy="uniform")


@pytest.mark.parametrize(
    ("options", "splitter"), [({"method": "loo"}, LeaveOneOut()), ({"cv": KFold(7)}, KFold(7))]
)
def test_errors_are_pooled_as_cross_val_predict_pools_them(options, splitter, blobs):
    X, y = blobs[0][4:-1], blobs[1][4:-1]
    wrong = cross_val_predict(GaussianNB(), X, y, cv=splitter) != y
    result = estimate_risk(GaussianNB(), X, y, **options)
    assert result.estimate == pytest.approx(wrong.mean())
    assert result.class_errors == pytest.approx({c: wrong[y == c].mean() for c in range(3)})
    assert result.baseline == pytest.approx(1 - DummyClassifier().fit(X, y).score(X, y))
    assert result.n_test == 55


def test_empirical_risk_is_the_training_error(blobs):
    result = estimate_risk(GaussianNB(), *blobs, method="empirical")
    assert result.estimate == pytest.approx(1 - GaussianNB().fit(*blobs).score(*blobs))


def test_leave_one_out_is_unbiased_for_one_object_fewer():
    """Over all samples of four labels: a sample of one class has no leave-one-out error."""
    p, mean = 0.3, 0.0
    for y in product([0, 1], repeat=4):
        if 0 < sum(y) < 4:
            estimate = estimate_risk(DummyClassifier(), [[0]] * 4, y, method="loo").estimate
            mean += p ** sum(y) * (1 - p) ** (4 - sum(y)) * estimate
    votes_for_one = p**3 + 3 * p**2 * (1 - p)
    assert mean == pytest.approx(votes_for_one * (1 - p) + (1 - votes_for_one) * p)


def test_holdout_returns_its_model_and_the_exact_interval(spy):
    X, y = np.arange(30)[:, None], np.arange(30) % 2
    result = estimate_risk(spy, X, y, method="holdout", level=0.9, rng=0)
    ((train, test, _),) = spy.log
    n_errors = np.sum(y[test] != result.model.label_)
    assert result.model.seen_.tolist() == train.tolist()
    assert (result.estimate, result.n_test) == (n_errors / 10, 10)
    assert result.interval == binomial_interval(n_errors, 10, level=0.9)
    assert result.interval_kind == "exact"


def test_a_class_with_no_test_row_has_no_error(twelve):
    result = estimate_risk(GaussianNB(), *twelve, cv=[(range(1, 12), [0])])
    assert result.class_errors == {0: 0, 1: None}
    assert "class 1: not tested" in repr(result)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "loo"},
        {"method": ".632+", "n_resamples": 5},
        {"method": "holdout", "stratify": True},
        {"method": "holdout", "groups": np.arange(12) // 4},
        {"cv": PredefinedSplit(np.arange(12) % 3)},
        {"n_folds": 3},
        {"cv": ShuffleSplit(6)},
        {"groups": np.arange(12) // 3},
        {"interval": None},
    ],
)
def test_no_interval_where_none_is_honest(options, twelve):
    result = estimate_risk(DummyClassifier(), *twelve, rng=0, **options)
    assert result.interval is result.interval_kind is None
    assert "none: " in repr(result)


def test_no_errors_are_not_passed_off_as_certainty():
    y = np.arange(40) % 2
    result = estimate_risk(KNeighborsClassifier(1), y[:, None], y, rng=0)
    assert (result.estimate, result.interval.low, result.interval_kind) == (0, 0, "empirical")
    assert result.interval.high >= binomial_interval(0, 40).high


@pytest.mark.parametrize(
    "model",
    [
        GUESSER,
        Pipeline([("vote", VotingClassifier([("guess", GUESSER)]))]),
        GridSearchCV(
            Pipeline([("step", GaussianNB())]),
            {"step": [GUESSER, DummyClassifier(strategy="stratified")]},
            cv=KFold(2, shuffle=True),
        ),
    ],
)
def test_a_seed_reaches_every_nested_random_state(model, blobs):
    first, again, other = (
        estimate_risk(model, *blobs, cv=KFold(3, shuffle=True), rng=seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_models_own_seed_is_kept(blobs):
    model = DecisionTreeClassifier(random_state=7)
    assert estimate_risk(model, *blobs, method="holdout", rng=0).model.random_state == 7


def test_a_frozen_step_is_not_reseeded(blobs):
    features = PCA().fit(blobs[0])
    model = make_pipeline(Pretrained(features), GaussianNB())
    estimate_risk(model, *blobs, method="holdout", rng=0)
    assert features.random_state is None


def test_a_subclass_with_its_own_predict_is_not_batched(twelve):
    class Contrary(learners.NearestNeighbours):
        def predict(self, X):
            return 1 - super().predict(X)

    assert fits_in_batches(learners.NearestNeighbours())
    assert estimate_risk(Contrary(), *twelve, method="loo").estimate == 7 / 12


def test_only_stratified_folds_spare_the_majority_vote():
    X, y = np.zeros((100, 1)), np.arange(100) % 2
    plain, stratified = (
        estimate_risk(learners.MajorityVote(), X, y, stratify=choice, rng=0).estimate
        for choice in (False, True)
    )
    assert plain > 0.55 > stratified == 0.5


def test_baseline_and_estimand_name_the_right_sizes():
    X, y = np.zeros((12, 1)), [2] + [1] * 4 + [0] * 7
    result = estimate_risk(DummyClassifier(), X, y, method="subsamples", test_size=3, rng=0)
    assert result.baseline == 5 / 12
    assert result.estimand.endswith("training on 9 rows")


@pytest.mark.parametrize("method", ["kfold", ".632+"])
def test_workers_do_not_change_the_result(method, blobs):
    alone, shared = (estimate_risk(GUESSER, *blobs, method=method, rng=0, n_jobs=n) for n in (1, 2))
    assert alone == shared


@pytest.mark.parametrize("method", ["loo", "subsamples", "bootstrap"])
def test_fitting_in_batches_equals_fitting_one_by_one(method, twelve):
    X, y = twelve[0][:8], twelve[1][:8]
    batched, plain = (
        estimate_risk(model, X, y, method=method, rng=0)
        for model in (learners.NearestNeighbours(1), KNeighborsClassifier(1))
    )
    assert batched == plain


def test_the_table_holds_each_methods_own_result(twelve):
    model = learners.NearestCentroid()
    table = compare_estimators(model, *twelve, rng=3)
    assert list(table.index) == METHODS
    for method, row in table.iterrows():
        result = estimate_risk(model, *twelve, method=method, rng=3)
        assert row.to_dict() == {column: getattr(result, column) for column in table.columns}


def test_a_generator_moves_on(blobs):
    rng = np.random.default_rng(0)
    first, second = (compare_estimators(GUESSER, *blobs, methods=["loo"], rng=rng) for _ in "12")
    assert not first.equals(second)


def test_results_are_frozen_and_labels_stay_text(twelve):
    y = np.where(twelve[1], "<b>", "a&b")
    result = estimate_risk(GaussianNB(), twelve[0], y, method="loo")
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.estimate = 0


def test_only_long_runs_show_a_bar(twelve, capsys, monkeypatch):
    # An explicit `disable` overrides TQDM_DISABLE, which tqdm reads when it is imported.
    monkeypatch.setattr(_progress, "tqdm", partial(_progress.tqdm, disable=False))
    estimate_risk(DummyClassifier(), *twelve, method="loo")
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    estimate_risk(DummyClassifier(), *twelve, method="loo")
    assert "0/12" in capsys.readouterr().err


@pytest.mark.parametrize(
    "call",
    [
        estimate_risk,
        partial(estimate_risk, unlabelled=np.ones((3, 2))),
        partial(estimate_risk, n_folds=15, n_repeats=1),
        partial(estimate_risk, interval="nested"),
        partial(estimate_risk, method="subsamples", interval="conservative_z"),
        compare_estimators,
        partial(compare_models, learners.Stump()),
        lambda model, *data: model_errors([model, learners.Stump()], *data),
    ],
)
def test_one_bar_runs_to_its_end(call, blobs, monkeypatch):
    bars = []

    class Bar(_progress.tqdm):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options, disable=False)
            bars.append(self)

    monkeypatch.setattr(_progress, "tqdm", Bar)
    call(learners.NearestCentroid(), *blobs)
    (bar,) = bars
    assert bar.n == bar.total


def test_a_sentence_gives_the_estimate_and_the_grounds_of_its_interval(blobs):
    result = estimate_risk(GaussianNB(), *blobs, method="holdout", level=0.9, rng=0)
    low, high = result.interval
    assert result.sentence().startswith(
        f"The error rate was {result.estimate:.1%} by a hold-out test on 20 rows "
        f"(90% confidence interval {low:.1%} to {high:.1%}, exact)."
    )
