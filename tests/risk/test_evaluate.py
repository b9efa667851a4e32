"""`evaluate` as people call it: their containers, their slips, and what it prints."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from companion import evaluate

SCORES = np.random.default_rng(0).random(60).round(3)
Y = (np.random.default_rng(1).random(60) < SCORES).astype(int)
ANSWERS = (SCORES > 0.6).astype(int)
NAMES = np.array(["well", "ill"])
AUC = sk.roc_auc_score(Y, SCORES)


def card(result):
    return " ".join(str(result).split())


@pytest.fixture(scope="module")
def clean():
    return evaluate(Y, ANSWERS, scores=SCORES).metrics()


@pytest.mark.parametrize(
    ("code", "positive"),
    [
        (lambda a: a.tolist(), None),
        (lambda a: a.astype(bool), None),
        (lambda a: a.astype(np.float32)[:, None], None),
        (lambda a: (2 * a - 1).astype(np.int8), None),
        (lambda a: 2 - a, 1),
        (lambda a: tuple(NAMES[a]), "ill"),
        (lambda a: pd.Series(a, index=np.arange(60)[::-1], dtype="Int64"), None),
        (lambda a: pd.Series(a, dtype="boolean"), True),
        (lambda a: pd.Series(NAMES[a], dtype="string"), "ill"),
        (lambda a: pd.Categorical(NAMES[a], ["well", "unused", "ill"]), "ill"),
        (lambda a: pd.DataFrame({"label": NAMES[a]}), "ill"),
        (lambda a: pl.Series(a.astype(bool)), None),
        (lambda a: pl.Series(NAMES[a], dtype=pl.Categorical), "ill"),
        (lambda a: pl.Series(NAMES[a], dtype=pl.Enum(["well", "ill"])), "ill"),
    ],
)
def test_labels_in_any_container_give_the_same_table(clean, code, positive):
    table = evaluate(code(Y), code(ANSWERS), scores=SCORES, pos_label=positive).metrics()
    pd.testing.assert_frame_equal(table, clean)


@pytest.mark.parametrize(
    "scores",
    [
        SCORES.tolist(),
        SCORES.astype(str),
        pd.Series(SCORES, dtype="Float64"),
        pd.DataFrame(SCORES),
        pl.Series("chance", SCORES),
        np.column_stack([1 - SCORES, SCORES]).tolist(),
        pd.DataFrame({1: SCORES, 0: 1 - SCORES}).convert_dtypes(),
        pd.DataFrame({"1.0": SCORES, " 0": 1 - SCORES}),
        pd.DataFrame({"p_0": 1 - SCORES, "p_1": SCORES}),
        pl.DataFrame({"TRUE": SCORES, "FALSE": 1 - SCORES}),
    ],
    ids=lambda scores: type(scores).__name__,
)
@pytest.mark.parametrize("kind", [bool, float])
def test_scores_in_any_container_give_the_same_table(clean, scores, kind):
    table = evaluate(Y.astype(kind), ANSWERS, scores=scores).metrics()
    pd.testing.assert_frame_equal(table, clean)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_table_from_a_file(read):
    columns = {"truth": NAMES[Y], "answer": NAMES[ANSWERS], "well": 1 - SCORES, "ill": SCORES}
    days = pd.date_range("2024-01-01", periods=60)
    saved = pd.DataFrame(columns | {"day": days}).to_csv(index=False, lineterminator="\r\n")
    table = read(io.BytesIO(saved.encode("utf-8-sig")))
    given = {"scores": table[["well", "ill"]], "time": table["day"], "pos_label": "ill"}
    pd.testing.assert_frame_equal(
        evaluate(table["truth"], table["answer"], **given).metrics(),
        evaluate(Y, ANSWERS, scores=SCORES, time=days).metrics(),
    )


@pytest.mark.parametrize("kind", [int, float, bool])
def test_costs_from_a_file(kind):
    costs = pd.read_csv(io.StringIO("truth,1,0\n1,0,9\n0,1,0\n"), index_col=0)
    expected = evaluate(Y, ANSWERS, metric=[[0, 1], [9, 0]]).estimate
    assert evaluate(Y.astype(kind), ANSWERS, metric=costs).estimate == expected


def test_numbered_columns_are_not_taken_for_the_classes_1_and_2():
    both = np.column_stack([1 - SCORES, SCORES])
    for scores in (pd.DataFrame(both), pl.DataFrame(both)):
        assert evaluate(Y + 1, scores=scores, metric="roc_auc").estimate == pytest.approx(AUC)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"p_well": 1 - SCORES, "p_ill": SCORES}, "do not seem to be in the order"),
        ({"P(well)": 1 - SCORES, "P(ill)": SCORES}, "do not seem to be in the order"),
        ({"healthy": 1 - SCORES, "ill": SCORES}, "do not seem to be in the order"),
        ({"well": 1 - SCORES}, "positive class, 'ill', but it is named 'well'"),
    ],
)
def test_headings_that_contradict_the_order_are_refused(columns, message):
    with pytest.raises(ValueError, match=message):
        evaluate(NAMES[Y], scores=pd.DataFrame(columns), metric="roc_auc", pos_label="ill")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": []}, "label of each test row"),
        ({"y": [0, None, 1]}, "y is missing in 1 of 3 rows"),
        ({"y": [0.1, 0.5, 0.9]}, "y must hold class labels"),
        ({"predicted": [0, 1]}, "y has 3, predicted has 2"),
        ({"predicted": ["0", "1", "1"]}, "none of the labels in y"),
        ({"predicted": pl.Series([0, None, 1])}, "predicted is missing"),
        ({"predicted": [0.2, 0.6, 0.9]}, "seems to hold scores"),
        ({"predicted": [[0.5, 0.5]] * 3}, "seems to hold scores"),
        ({"metric": "sensitivity"}, "here is 'recall'"),
        ({"metric": sk.f1_score}, "metric must be one of"),
        ({"metric": ["recall", "f1"]}, r"metrics\(\) gives all"),
        ({"metric": np.eye(3)}, r"in the order \[0, 1\], got shape \(3, 3\)"),
        ({"metric": {0: {1: 1}, 1: {0: 5}}}, "answering 0 for class 0 .* Give every cost"),
        ({"metric": [[0, np.inf], [1, 0]]}, "answering 1 for class 0 must be a finite number"),
        ({"metric": pd.DataFrame(np.eye(2), [0, 2])}, "one row for class 1"),
        ({"y": [*"abb"], "metric": pl.DataFrame({"b": [0, 1], "a": [5, 0]})}, "row for class 'a'"),
        ({"y": [1, 2, 2], "predicted": [1, 2, 2], "metric": "f1"}, "which class is positive"),
        ({"y": [*"abb"], "predicted": [*"abb"], "scores": [0, 1, 1]}, "which class is positive"),
        ({"pos_label": "1"}, r"pos_label is '1', but the classes are \[0, 1\]"),
        ({"pos_label": pd.NA}, "pos_label is <NA>"),
        ({"y": [1, 1, 1], "pos_label": [0, 1]}, r"pos_label is \[0, 1\]"),
        ({"classes": [np.nan]}, "classes must list labels"),
        ({"predicted": [0, 0, 0], "metric": "precision"}, "undefined: the model never answers 1"),
        ({"y": [0, 0, 0], "metric": "recall"}, "undefined: class 1 has no test rows"),
        ({"y": [1, 1, 1], "metric": "specificity"}, "every test row is of class 1"),
        ({"classes": 2, "metric": "balanced_accuracy"}, "class 2 has no test rows"),
        ({"y": [1, 1, 1], "scores": [1, 2, 3], "metric": "roc_auc"}, "no test set has both"),
        ({"classes": [2], "scores": np.eye(3), "metric": "roc_auc"}, "a row of class 2"),
        ({"y": [*"aaa"], "predicted": [*"aaa"], "scores": [0, 1, 1]}, "y has only 'a'"),
        ({"scores": [0.1, 0.5, 1.2], "metric": "brier"}, r"row 2 has a score outside \[0, 1\]"),
        ({"scores": [0.1, -2, 1], "metric": "log_loss"}, r"row 1 has a score outside \[0, 1\]"),
        ({"scores": [[1, 0], [1, 1], [0, 1]], "metric": "brier"}, "row 1 sum to 2"),
        ({"scores": np.eye(3)}, "a column for each of the classes"),
        ({"scores": [0.1, 0.2]}, "a row for each of 3 labels"),
        ({"scores": [0.1, pd.NA, 0.2]}, "scores is missing in row 1"),
        ({"scores": pl.Series([0.1, 0.2, None])}, "scores is missing in row 2"),
        ({"scores": ["0", "0,5", "1"]}, "row 1 has '0,5'"),
        ({"scores": [0, 1j, 1]}, "real numbers"),
        ({"sample_weight": [1, -1, 1]}, "at least 0, but row 1 has -1"),
        ({"sample_weight": [1, 1, np.inf]}, "finite"),
        ({"sample_weight": [0, 0, 0]}, "nothing is tested"),
        ({"groups": [1, 2, 3], "time": [1, 2, 3]}, "so pass one"),
        ({"groups": ["a", None, "b"]}, "groups is missing"),
        ({"level": 95}, "level"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input_gets_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"y": [0, 1, 1], "predicted": [0, 1, 0]} | options)


def test_predictions_of_the_wrong_kind_are_pointed_to_the_right_one():
    with pytest.raises(TypeError, match=r"pass them by name, as scores="):
        evaluate(Y, SCORES, metric="roc_auc")
    with pytest.raises(TypeError, match=r"needs the model's labels.* 'roc_auc'"):
        evaluate(Y, scores=SCORES)


def test_one_row_is_enough():
    result = evaluate([True], [True], metric="recall")
    assert result.interval == pytest.approx((0.025, 1))
    assert "on 1 test row (" in result.sentence()
    assert "class False: not tested" in card(result)
    assert "1 independent row," in card(result)


def test_one_class_has_the_metrics_that_need_no_other():
    table = evaluate(["well"] * 4, ["well"] * 3 + ["ill"], pos_label="ill").metrics()
    assert table.loc[["specificity", "precision", "f1"], "estimate"].tolist() == [0.75, 0, 0]
    assert table.loc["recall"].tolist()[::3] == [pd.NA, "undefined: class 'ill' has no test rows"]


def test_the_callers_arrays_are_not_changed_and_not_kept():
    given = {"y": Y, "predicted": ANSWERS, "scores": SCORES, "sample_weight": SCORES + 1}
    copies = {name: each.copy() for name, each in given.items()}
    result = evaluate(**copies)
    table = result.metrics()
    for name, each in copies.items():
        np.testing.assert_array_equal(each, given[name])
        each[:] = 0
    pd.testing.assert_frame_equal(result.metrics(), table)


def test_each_class_has_its_counts_and_exact_interval():
    result, counts = evaluate(Y, ANSWERS), sk.confusion_matrix(Y, ANSWERS)
    np.testing.assert_array_equal(result.confusion_matrix(), counts)
    for label, row in result.by_class().iterrows():
        n_errors, n_test = counts[label, 1 - label], counts[label].sum()
        ends = stats.binomtest(n_errors, n_test).proportion_ci()
        assert row.iloc[:5].tolist() == pytest.approx([n_test, n_errors, n_errors / n_test, *ends])
        line = f"class {label}: {n_errors / n_test:#.3g} [{ends.low:#.3g}, {ends.high:#.3g}], "
        assert f"{line}wrong on {n_errors} of {n_test} rows" in card(result)


def test_weights_show_in_the_tables_and_on_the_card():
    weight = np.arange(60) % 3
    result = evaluate(Y, ANSWERS, sample_weight=weight)
    shares = sk.confusion_matrix(Y, ANSWERS, sample_weight=weight, normalize="all")
    np.testing.assert_allclose(result.confusion_matrix(), 40 * shares)
    assert (result.n_test, result.interval_kind) == (40, "empirical")
    assert "wrong on" not in card(result)  # A weighted rate is no ratio of counts.
    assert "40 independent rows" in card(result)
    assert evaluate(Y, ANSWERS, sample_weight=[2.5] * 60) == evaluate(Y, ANSWERS)


@pytest.mark.parametrize("weight", [None, np.arange(60) % 4 + 1])
def test_the_roc_curve_is_scikit_learns(weight):
    curve = evaluate(Y, scores=SCORES.round(1), metric="brier", sample_weight=weight).roc_curve()
    expected = sk.roc_curve(Y, SCORES.round(1), sample_weight=weight)
    np.testing.assert_allclose(curve.to_numpy().T, expected)


def test_infinite_scores_have_an_order():
    scores = np.where(SCORES.min() == SCORES, -np.inf, SCORES)
    result = evaluate(Y, scores=scores, metric="roc_auc")
    curve = result.roc_curve()
    assert result.estimate == pytest.approx(AUC)
    assert sk.auc(curve["false_positive_rate"], curve["recall"]) == pytest.approx(AUC)


def test_reliability_is_scikit_learns_calibration_curve():
    table = evaluate(Y, scores=SCORES, metric="brier").reliability(n_bins=7)
    expected = calibration_curve(Y, SCORES, n_bins=7)
    np.testing.assert_allclose(table[["observed", "probability"]].T, expected)
    for _, row in table.iterrows():
        test = stats.binomtest(round(row["observed"] * row["n_test"]), int(row["n_test"]))
        assert (row["low"], row["high"]) == pytest.approx(test.proportion_ci())


@pytest.mark.parametrize(
    ("given", "table", "message"),
    [
        ({"predicted": ANSWERS}, "roc_curve", "Pass scores to evaluate"),
        ({"predicted": ANSWERS}, "by_period", "pass time"),
        ({"scores": SCORES, "metric": "brier"}, "confusion_matrix", "needs predicted labels"),
        ({"scores": SCORES, "metric": "brier"}, "by_class", "need predicted labels"),
        ({"scores": 9 * SCORES, "metric": "roc_auc"}, "reliability", "needs probabilities"),
    ],
)
def test_a_table_says_what_it_lacks(given, table, message):
    with pytest.raises(ValueError, match=message):
        getattr(evaluate(Y, **given), table)()


@pytest.mark.parametrize(("cost", "shown"), [(0.5, "0.250"), (500, "250"), (24_690, "12345")])
def test_costs_print_as_plain_numbers(cost, shown):
    result = evaluate([0, 1], [0, 0], metric=[[0, cost], [cost, 0]])
    assert f"The mean cost was {shown} on" in result.sentence()
    assert result.sentence().endswith(f"gives {shown}.")
    assert f"estimate {shown} 95%" in card(result)
    assert "e+" not in card(result)


def test_a_card_of_many_classes_is_short_and_its_labels_stay_text():
    y = [f"<b>{number:02}" for number in range(30)]
    result = evaluate(y, y)
    assert "and 18 more in by_class()" in card(result)
    assert "<b>" not in result._repr_html_()


def test_a_one_sided_metric_is_reported_with_its_counterpart():
    y, predicted = [0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0]
    assert evaluate(y, predicted, metric="recall").sentence().endswith("specificity was 75.0%.")
    assert evaluate(y, predicted, metric="precision").sentence().endswith("recall was 50.0%.")
    assert "rows in 3 groups" in evaluate(y, predicted, groups=[1, 2, 3] * 2).sentence()


def test_scores_of_the_wrong_class_are_pointed_out():
    y = np.arange(60) % 2
    assert "backwards" in repr(evaluate(y, scores=-y, metric="roc_auc"))
    assert "backwards" not in repr(evaluate(y, scores=y, metric="roc_auc"))
