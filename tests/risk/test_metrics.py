"""Each metric's value, against scikit-learn's on the same predictions."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    StratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from companion import compare_models, estimate_risk, evaluate
from companion.risk.metrics._choice import check_metric

QUICK = {"n_folds": 5, "n_repeats": 1, "rng": 0}


def reference(y, predicted, scores, positive, weight=None):
    """Every metric by scikit-learn, or from its definition where old releases lack it."""
    classes, weighted = np.unique(y), {"sample_weight": weight}
    is_class = y[:, None] == classes
    truth, answer = y == positive, predicted == positive
    return {
        "error": sk.zero_one_loss(y, predicted, **weighted),
        "accuracy": sk.accuracy_score(y, predicted, **weighted),
        "balanced_accuracy": sk.balanced_accuracy_score(y, predicted, **weighted),
        "recall": sk.recall_score(truth, answer, **weighted),
        "specificity": sk.recall_score(~truth, ~answer, **weighted),
        "precision": sk.precision_score(truth, answer, **weighted),
        "f1": sk.f1_score(truth, answer, **weighted),
        "roc_auc": sk.roc_auc_score(truth, scores[:, classes == positive].ravel(), **weighted),
        "brier": np.average(((scores - is_class) ** 2).sum(axis=1), weights=weight)
        / (2 if len(classes) == 2 else 1),
        "log_loss": sk.log_loss(y, scores, **weighted),
    }


def predictions(n_classes, form="plain"):
    rng = np.random.default_rng(n_classes)
    names = np.array(["ant", "bee", "cow", "doe"][:n_classes])
    truth = np.minimum(rng.geometric(0.55, 150), n_classes) - 1
    logits = rng.normal(size=(150, n_classes)) + 1.5 * np.eye(n_classes)[truth]
    scores = softmax(logits.round() if form == "ties" else logits, axis=1)
    if form in {"certain", "float32"}:
        scores[:30] = np.eye(n_classes)[scores[:30].argmax(axis=1)]
    scores = scores.astype(np.float32 if form == "float32" else float)
    return names[truth], names[scores.argmax(axis=1)], scores


def features(n_classes, n_rows=90):
    y = np.arange(n_rows) % (n_classes + 1) % n_classes
    return np.random.default_rng(1).normal(size=(n_rows, 2)) + y[:, None], y


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("form", ["plain", "ties", "certain", "float32"])
@pytest.mark.parametrize("weighted", [False, True])
def test_values_are_scikit_learns(n_classes, form, weighted):
    y, predicted, scores = predictions(n_classes, form)
    weight = np.random.default_rng(0).integers(0, 5, len(y)) if weighted else None
    positive = "ant" if form == "ties" else "bee"
    given = {"scores": scores, "pos_label": positive, "sample_weight": weight}
    expected = reference(y, predicted, scores, positive, weight)
    expected = pytest.approx(expected, rel=1e-5 if form == "float32" else 1e-10)
    table = evaluate(y, predicted, **given).metrics()
    assert table["estimate"].to_dict() == expected
    assert {m: evaluate(y, predicted, metric=m, **given).estimate for m in table.index} == expected


@pytest.mark.parametrize("positive", ["ant", "bee"])
def test_one_column_is_the_positive_classs(positive):
    y, _, scores = predictions(2)
    column, truth = scores[:, int(positive == "bee")], y == positive
    table = evaluate(y, scores=column, metric="brier", pos_label=positive).metrics()
    assert table["estimate"].to_dict() == pytest.approx(
        {
            "roc_auc": sk.roc_auc_score(truth, column),
            "brier": sk.brier_score_loss(truth, column),
            "log_loss": sk.log_loss(truth, column),
        }
    )


def test_with_no_positive_class_each_is_positive_in_turn():
    y, predicted, scores = predictions(4, "ties")
    table = evaluate(y, predicted, scores=scores).metrics()["estimate"]
    assert table["roc_auc"] == pytest.approx(sk.roc_auc_score(y, scores, multi_class="ovr"))
    by_class = sk.precision_recall_fscore_support(y, predicted)
    for name, values in zip(["precision", "recall", "f1"], by_class, strict=False):
        assert [table[f"{name}[{label}]"] for label in np.unique(y)] == pytest.approx(values)


@pytest.mark.parametrize("name", ["error", "accuracy", "f1", "roc_auc", "log_loss"])
def test_a_slope_is_the_derivative_of_what_is_reported(name):
    metric = check_metric(name, [0, 1], 1)
    rise = metric.report(0.3 + 1e-6) - metric.report(0.3 - 1e-6)
    assert metric.slope(0.3) == pytest.approx(rise / 2e-6)


def test_costs_are_by_true_class_and_answer():
    y, predicted, _ = predictions(3)
    costs, names = np.array([[0, 1, 2], [30, -1, 4], [500, 6, 0]]), np.unique(y)
    expected = (sk.confusion_matrix(y, predicted) * costs).sum() / len(y)
    shuffled = pd.DataFrame(costs, names, names).iloc[[2, 0, 1], [1, 2, 0]]
    for table in (costs, costs.tolist(), shuffled, shuffled.to_dict("index")):
        assert evaluate(y, predicted, metric=table).estimate == pytest.approx(expected)
    constants = [evaluate(y, [name] * len(y), metric=costs).estimate for name in names]
    assert evaluate(y, predicted, metric=costs).baseline == pytest.approx(min(constants))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_baseline_is_that_of_a_model_that_ignores_the_features(n_classes):
    y, predicted, scores = predictions(n_classes)
    dummy = DummyClassifier().fit(scores, y)
    expected = reference(y, dummy.predict(scores), dummy.predict_proba(scores), "ant")
    expected["specificity"] = 1  # by never answering "ant"
    for name, value in expected.items():
        result = evaluate(y, predicted, scores=scores, metric=name, pos_label="ant")
        assert result.baseline == pytest.approx(value), name


@pytest.mark.parametrize(("model", "n_classes"), [(GaussianNB(), 3), (LogisticRegression(), 2)])
def test_folds_are_pooled_but_their_aucs_are_averaged(model, n_classes):
    (X, y), cv = features(n_classes), KFold(5, shuffle=True, random_state=0)
    scores = cross_val_predict(model, X, y, cv=cv, method="predict_proba")
    expected = reference(y, cross_val_predict(model, X, y, cv=cv), scores, 1)
    aucs = [sk.roc_auc_score(y[test] == 1, scores[test, 1]) for _, test in cv.split(X)]
    expected["roc_auc"] = np.mean(aucs)
    result = estimate_risk(model, X, y, cv=cv, pos_label=1, rng=0)
    table = result.metrics()
    assert table["estimate"].to_dict() == pytest.approx(expected)
    assert (table["low"] < table["estimate"]).all()
    assert (table["estimate"] < table["high"]).all()
    assert tuple(table.loc["error", ["low", "high"]]) == result.interval
    assert result.confusion_matrix().to_numpy().tolist() == (
        sk.confusion_matrix(y, scores.argmax(axis=1)).tolist()
    )


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "log_loss"])
def test_asking_for_a_metric_gives_its_row_of_the_table(metric):
    X, y = features(2)
    row = estimate_risk(GaussianNB(), X, y, **QUICK).metrics().loc[metric]
    result = estimate_risk(GaussianNB(), X, y, metric=metric, **QUICK)
    assert [result.estimate, *result.interval] == pytest.approx(row.iloc[:3].tolist())


def test_a_class_that_few_folds_test_has_its_full_weight_in_the_mean_auc():
    X, y = features(2)
    y[[0, 20]], cv = 2, KFold(5)
    scores = cross_val_predict(LogisticRegression(), X, y, cv=cv, method="predict_proba")
    tests = [test for _, test in cv.split(X)]
    by_class = [
        np.mean([sk.roc_auc_score(y[at] == k, scores[at, k]) for at in tests if k in y[at]])
        for k in range(3)
    ]
    result = estimate_risk(LogisticRegression(), X, y, metric="roc_auc", cv=cv, interval=None)
    assert result.estimate == pytest.approx(np.mean(by_class))
    assert result.metrics().loc["roc_auc", "estimate"] == pytest.approx(result.estimate)


def test_resamples_that_are_not_kept_give_the_same_metric():
    X, y = features(3)
    rng = np.random.default_rng(0)
    cv = [np.split(rng.permutation(len(y)), [30]) for _ in range(20)]
    result = estimate_risk(GaussianNB(), X, y, metric="roc_auc", cv=cv)
    expected = cross_val_score(GaussianNB(), X, y, cv=cv, scoring="roc_auc_ovr").mean()
    assert result.predictions is None
    assert result.estimate == pytest.approx(expected)
    with pytest.raises(ValueError, match="no further tables"):
        result.metrics()


@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(GaussianNB(), threshold=0.1),
        TunedThresholdClassifierCV(GaussianNB(), scoring="f1", cv=2, thresholds=5),
    ],
)
def test_a_threshold_inside_the_model_is_judged_with_it(model):
    (X, y), cv = features(2), StratifiedKFold(2)
    predicted = cross_val_predict(clone(model), X, y, cv=cv)
    assert (predicted != cross_val_predict(GaussianNB(), X, y, cv=cv)).any()
    result = estimate_risk(model, X, y, metric="f1", cv=cv)
    assert result.estimate == pytest.approx(sk.f1_score(y, predicted))


@pytest.mark.parametrize("positive", [0, 1])
def test_a_decision_function_serves_auc_but_not_the_brier_score(positive):
    (X, y), cv, model = features(2), StratifiedKFold(3), RidgeClassifier()
    result = estimate_risk(model, X, y, metric="roc_auc", pos_label=positive, cv=cv)
    expected = cross_val_score(model, X, y, cv=cv, scoring="roc_auc").mean()
    assert result.estimate == pytest.approx(expected)
    assert not {"brier", "log_loss"} & set(result.metrics().index)
    with pytest.raises(TypeError, match=r"predict_proba, which RidgeClassifier lacks. Calibrated"):
        estimate_risk(model, X, y, metric="brier")


def test_a_model_with_labels_alone_has_the_metrics_of_labels(spy):
    X, y = features(2)
    assert estimate_risk(spy, X, y, method="holdout", rng=0).metrics().index[-1] == "f1"
    with pytest.raises(TypeError, match="predict_proba or decision_function, which Spy lacks"):
        estimate_risk(spy, X, y, metric="roc_auc")


def test_scores_follow_the_models_own_order_of_classes():
    class Backwards(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.inner_ = GaussianNB().fit(X, y)
            self.classes_ = self.inner_.classes_[::-1]
            return self

        def predict(self, X):
            return self.inner_.predict(X)

        def predict_proba(self, X):
            return self.inner_.predict_proba(X)[:, ::-1]

    X, y = features(3)
    options = {"metric": "log_loss", "method": "holdout", "rng": 0}
    one, other = (estimate_risk(each, X, y, **options) for each in (Backwards(), GaussianNB()))
    assert one.estimate == other.estimate


def test_a_training_part_of_one_class_does_not_lose_the_other_splits_scores():
    X, y = features(2)
    cv = [(np.flatnonzero(y == 0)[:9], np.arange(60, 90)), (np.arange(60), np.arange(60, 90))]
    table = estimate_risk(RidgeClassifier(), X, y, cv=cv).metrics()
    auc = cross_val_score(RidgeClassifier(), X, y, cv=cv[1:], scoring="roc_auc")[0]
    assert table.loc["roc_auc", "estimate"] == pytest.approx((0.5 + auc) / 2)


def test_scores_that_fail_in_the_further_fits_cost_only_the_interval():
    class Fragile(GaussianNB):
        def predict_proba(self, X):
            return super().predict_proba(X) * (1 if self.class_count_.sum() > 60 else np.nan)

    X, y = features(2)
    row, sound = (
        estimate_risk(model, X, y, **QUICK).metrics().loc["brier"]
        for model in (Fragile(), GaussianNB())
    )
    assert row["estimate"] == sound["estimate"]
    assert row["kind"].startswith("no interval: the further fits")


def test_a_class_that_training_lacks_has_probability_0():
    X, y = features(3)
    cv = [(np.flatnonzero(y != 1)[:40], np.arange(60, 90))]
    result = estimate_risk(GaussianNB(), X, y, metric="log_loss", cv=cv)
    assert not result.predictions.scores[:, 1].any()
    assert "gave the true class a probability of 0" in " ".join(str(result).split())


@pytest.mark.parametrize("wrap", [clone, lambda model: GridSearchCV(model, {"C": [1]}, cv=2)])
def test_scores_for_pairs_of_classes_are_not_taken_for_those_of_classes(wrap):
    model = wrap(SVC(decision_function_shape="ovo"))
    with pytest.raises(ValueError, match="decision_function_shape='ovr'"):
        estimate_risk(model, *features(3), metric="roc_auc", method="holdout", rng=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "recall", "method": ".632"}, "derived for the error rate"),
        ({"metric": "f1", "interval": "wald"}, "derived for the error rate"),
        ({"metric": "roc_auc", "method": "loo"}, "one row at a time"),
        ({"metric": "roc_auc", "n_folds": 90}, "one row at a time"),
        ({"metric": "recall", "unlabelled": np.zeros((9, 2))}, "metric='error'"),
        ({"metric": "recall", "pos_label": 2}, r"pos_label is 2, but the classes are \[0, 1\]"),
    ],
)
def test_what_does_not_suit_the_metric_is_refused_before_any_fit(spy, options, message):
    with pytest.raises(ValueError, match=message):
        estimate_risk(spy, *features(2), **options)
    assert not spy.log


def test_an_undefined_precision_is_an_error_or_a_stated_absence():
    X, y = features(2)
    with pytest.raises(ValueError, match="precision for class 1 is undefined: the model never"):
        estimate_risk(DummyClassifier(), X, y, metric="precision", **QUICK)
    with pytest.raises(ValueError, match="the second model's precision"):
        compare_models(GaussianNB(), DummyClassifier(), X, y, metric="precision", **QUICK)
    row = estimate_risk(DummyClassifier(), X, y, **QUICK).metrics().loc["precision"]
    assert row["estimate"] is pd.NA
    assert row["kind"] == "undefined: the model never answers 1"


def test_a_stratified_test_set_has_intervals_only_within_classes():
    result = estimate_risk(GaussianNB(), *features(2), method="holdout", stratify=True, rng=0)
    given = result.metrics().dropna().index.tolist()
    assert given == ["balanced_accuracy", "recall", "specificity", "roc_auc"]


def test_the_card_and_the_sentence_name_the_metric():
    X, y = features(2)
    options = {"metric": "recall", "pos_label": "ill", "rng": 0}
    labels = np.array(["well", "ill"])[y]
    result = estimate_risk(GaussianNB(), X, labels, n_folds=5, n_repeats=2, **options)
    card = " ".join(str(result).split())
    assert "the recall for class 'ill' of the model fitted to all 90 rows" in card
    assert "from the predictions of all the splits" in card
    assert f"was {result.estimate:.1%} by cross-validation on 90 rows" in result.sentence()
    assert result.confusion_matrix().sum(axis=1).tolist() == pytest.approx([30, 60])
    trained = estimate_risk(GaussianNB(), X, labels, method="empirical", **options)
    assert "on the 90 training rows themselves (no interval)" in trained.sentence()


@pytest.mark.parametrize(("n_rows", "is_kept"), [(400, True), (11_000, False)])
def test_scores_of_many_classes_are_kept_unasked_only_if_they_are_few(n_rows, is_kept):
    X, y = np.arange(n_rows)[:, None], np.arange(n_rows) % 100
    result = estimate_risk(DummyClassifier(), X, y, method="holdout", rng=0)
    assert (result.predictions.scores is not None) == is_kept
