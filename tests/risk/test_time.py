"""Rows in order of time: no model sees its future, whatever the times look like."""

from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

from companion import compare_models, estimate_risk, evaluate
from companion.learners import MajorityVote

N_ROWS = 60
ROWS = np.arange(N_ROWS)
#: Two rows on each of 30 days, shuffled. The days span a change of the clocks in Europe.
STEPS = np.random.default_rng(0).permutation(N_ROWS) // 2
DAYS = pd.Timestamp("2024-03-10 00:00") + pd.to_timedelta(STEPS, "D")
ZONED = DAYS.tz_localize("UTC").tz_convert("Europe/Paris")
Y = np.arange(N_ROWS) % 2
X = np.random.default_rng(1).normal(size=(N_ROWS, 2)) + Y[:, None]


def splits_seen(spy, n_rows=N_ROWS, run=estimate_risk, **options):
    """Give the training and test rows of every fit but those to all rows."""
    spy.log.clear()
    rows = np.arange(n_rows)
    # The spy is also asked about made-up objects; the metric's record says which rows were tests.
    result = run(spy, rows[:, None], rows % 2, rng=0, **options)
    record = result.predictions[0] if isinstance(result.predictions, tuple) else result.predictions
    tests = [split.row.tolist() for split in record]
    asked = [(train, test) for train, test, _ in spy.log if len(train) < n_rows]
    splits = [(train, test) for train, test in asked if test.tolist() in tests]
    assert {tuple(train) for train, _ in asked} == {tuple(train) for train, _ in splits}
    return splits


@pytest.mark.parametrize(
    ("time", "gap"),
    [
        (STEPS.tolist(), 3),
        (STEPS.astype(np.uint8), 3),
        ((4 * STEPS - 128).astype(np.int8), 12),
        (STEPS * 0.1, 0.3),
        (STEPS.astype(np.float16), 3.5),
        (pd.Series(STEPS, dtype="Int64"), 3),
        (DAYS, "3 days"),
        (DAYS.as_unit("s"), "3 days 1 ms"),
        (DAYS.to_numpy().astype("M8[D]"), np.timedelta64(3, "D")),
        (list(DAYS.date), timedelta(days=3)),
        (DAYS.strftime("%Y-%m-%d"), "72h"),
        (pd.Categorical(DAYS.strftime(" %Y-%m-%d %H:%M")), "3 days"),
        (pd.Series(ZONED), pd.Timedelta(days=3)),
        ([day.isoformat() for day in ZONED], "3 days"),
        (DAYS - DAYS.min(), "3 days"),
        (pd.Series(DAYS.to_period("D")), 3),
        (pl.Series(list(DAYS.date)), "3 days"),
        (pl.Series(DAYS.as_unit("ns").to_numpy()), "3 days"),
        (pl.DataFrame({"at": DAYS.as_unit("ns").to_numpy()}), "3 days"),
        (pl.Series(DAYS.to_numpy()).dt.replace_time_zone("Asia/Tokyo"), "3 days"),
        (pl.Series((DAYS - DAYS.min()).as_unit("ns").to_numpy()), "3 days"),
    ],
    ids=lambda each: str(getattr(each, "dtype", type(each).__name__)),
)
def test_each_block_is_tested_on_all_rows_before_the_gap(spy, time, gap):
    splits = splits_seen(spy, time=time, gap=gap, n_folds=15, interval=None)
    assert [set(STEPS[test]) for _, test in splits] == [{step} for step in range(15, 30)]
    for train, test in splits:
        assert STEPS[train].tolist() == np.arange(STEPS[test[0]] - 3).repeat(2).tolist()


@pytest.mark.parametrize("container", ["pandas", "polars"])
def test_ordered_categories_keep_their_order(spy, container):
    months = ["Jan", "Feb", "Mar"]
    time = pd.Categorical.from_codes(STEPS // 10, months, ordered=True)
    time = time if container == "pandas" else pl.Series(list(time), dtype=pl.Enum(months))
    ((train, test),) = splits_seen(spy, time=time, method="holdout")
    assert STEPS[train].max() == 19 == STEPS[test].min() - 1
    with pytest.raises(TypeError, match="time holds categories"):
        estimate_risk(spy, X, Y, time=time, gap=1)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_fit_sees_the_future_of_its_tests(spy, data):
    time = np.array(data.draw(st.lists(st.integers(0, 25), min_size=8, max_size=30)))
    time[:3] = 25, -9, 12
    gap = data.draw(st.integers(0, 4))
    options = data.draw(st.sampled_from([{}, {"method": "holdout"}, {"test_size": 0.8}]))
    splits = splits_seen(spy, len(time), time=time, gap=gap, **options)
    for train, test in splits:
        assert time[train].max() < time[test].min() - gap
        assert (np.diff(time[train]) >= 0).all()
        assert np.isin(time, time[test]).sum() == len(test)
    assert splits


def test_two_models_are_compared_forwards_too(spy):
    def run(model, *data, **options):
        return compare_models(model, model, *data, **options)

    splits = splits_seen(spy, run=run, time=DAYS, gap="2 days")
    assert len(splits) >= 40  # two models, ten blocks, and the later half of each past
    assert all(STEPS[train].max() < STEPS[test].min() - 2 for train, test in splits)
    assert run(spy, X, Y, time=DAYS).sentence().startswith("The forward-validated error rate")


def test_the_final_model_gets_all_rows_oldest_first_with_their_weights(spy):
    result = estimate_risk(spy, ROWS[:, None], Y, time=DAYS, params={"sample_weight": STEPS + 1})
    assert STEPS[result.model.seen_].tolist() == sorted(STEPS)
    assert all((params["sample_weight"] == STEPS[train] + 1).all() for train, _, params in spy.log)


@pytest.mark.parametrize("gap", [0, 2])
@pytest.mark.parametrize(("metric", "scoring"), [("accuracy", None), ("roc_auc", "roc_auc")])
def test_the_splits_are_those_of_time_series_split(gap, metric, scoring):
    cv = TimeSeriesSplit(5, test_size=6, gap=gap)
    expected = cross_val_score(GaussianNB(), X, Y, cv=cv, scoring=scoring).mean()
    options = {"metric": metric, "gap": gap, "rng": 0}
    ours = estimate_risk(GaussianNB(), X, Y, time=ROWS, n_folds=5, **options)
    theirs = estimate_risk(GaussianNB(), X, Y, time=ROWS, cv=cv, **options)
    assert ours.estimate == theirs.estimate == pytest.approx(expected)
    assert ours.interval == pytest.approx(theirs.interval, abs=0.05)  # The probes are random.
    assert ours.interval.low < ours.estimate < ours.interval.high


def test_shuffling_the_rows_changes_nothing():
    order = np.random.default_rng(0).permutation(N_ROWS)
    one, other = (
        estimate_risk(GaussianNB(), X[at], Y[at], time=ROWS[at], method="holdout").metrics()
        for at in (ROWS, order)
    )
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize(
    "options",
    [
        {"time": ROWS, "cv": KFold(5)},
        {"time": STEPS, "cv": TimeSeriesSplit(3)},
        {"time": ROWS // 4, "cv": TimeSeriesSplit(3)},
        {"time": ROWS, "cv": TimeSeriesSplit(3, gap=1), "gap": 2},
        {"time": ROWS, "cv": [(ROWS[:30], ROWS[30:]), (ROWS[41:], ROWS[:9])]},
    ],
    ids=["folds", "shuffled", "ties", "gap", "pairs"],
)
def test_a_cv_that_trains_on_the_future_is_refused_before_any_fit(spy, options):
    with pytest.raises(ValueError, match="training must come earlier"):
        estimate_risk(spy, X, Y, **options)
    assert not spy.log


def test_a_cv_that_tests_rows_again_gets_no_interval(spy):
    cv = [(ROWS[:20], ROWS[20:]), (ROWS[:30], ROWS[30:])]
    result = estimate_risk(spy, X, Y, time=ROWS, cv=cv)
    assert result.interval is None
    assert "no row may be tested twice" in result.interval_note


def last(value):
    return [*DAYS.strftime("%Y-%m-%d")[:-1], value]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": ROWS[1:]}, "X has 60, time has 59"),
        ({"time": "date"}, "one value per row"),
        ({"time": [2024] * 60}, "at least 2 different times"),
        ({"time": [*ROWS[1:], np.inf]}, "row 59 is not"),
        ({"time": pd.Series([*DAYS[1:], pd.NaT])}, "time is missing .* row 59"),
        ({"time": pl.Series([*DAYS.date[1:], None])}, "time is missing .* row 59"),
        ({"time": last("")}, "row 59 has ''"),
        ({"time": last("today")}, "row 59 has 'today'"),
        ({"time": last("01/02/2024")}, "row 59 has '01/02/2024'.* day or the month"),
        ({"time": last("2024-04-01T09:00Z")}, "a time zone in row 59 and none in row 0"),
        ({"time": [*DAYS[1:], ZONED[0]]}, "a time zone in row 59 and none in row 0"),
        ({"time": None, "gap": 3}, "needs time too"),
        ({"time": ROWS, "gap": -1}, "at least 0"),
        ({"time": ROWS, "gap": "7 days"}, "in time's units"),
        ({"time": DAYS.to_period("D"), "gap": 1.5}, "gap must count them"),
        *(
            ({"gap": gap}, "a length such as '7 days'")
            for gap in (7, "7", "3m", "1 month", "-1 day", np.timedelta64(7))
        ),
        ({"gap": "20 days"}, "a gap of 20 days leaves no row .* start at 2024-03-25, and"),
        ({"groups": ROWS // 2}, "so pass one"),
        ({"method": "bootstrap"}, "would train on rows that come after"),
        ({"interval": "wald"}, "cannot be used with time"),
        ({"n_repeats": 2}, "does not apply to method 'kfold' with time"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_times_and_gaps_get_their_cause(spy, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        estimate_risk(spy, X, Y, **{"time": DAYS} | options)


def test_the_card_shows_drift_and_promises_nothing_under_it():
    result = evaluate(Y, np.where(STEPS < 24, Y, 1 - Y), time=ZONED, metric="accuracy")
    table = result.by_period()
    assert table["error"].tolist() == [0] * 8 + [1] * 2 == (1 - table["accuracy"]).tolist()
    assert table["n_test"].tolist() == [6] * 10
    assert table["start"].tolist() == sorted(ZONED)[::6]
    assert table["end"].tolist() == sorted(ZONED)[5::6]
    card = " ".join(str(result).split())
    assert "0.0, 1.0, 1.0 in 10 blocks of time, from 2024-03-10" in card
    assert "a source that does not drift" in card


def test_the_card_of_a_model_says_that_it_was_validated_forwards():
    result = estimate_risk(GaussianNB(), X, Y, time=DAYS, metric=1 - np.eye(2), interval=None)
    card = " ".join(str(result).split())
    for phrase in ("forward validation", "the mean cost of the 10", "error by period", "not drift"):
        assert phrase in card
    assert "by forward validation on 30 rows" in result.sentence()
    table = result.by_period()
    assert np.average(table["cost"], weights=table["n_test"]) == pytest.approx(result.estimate)


def test_errors_in_a_run_give_a_wider_interval_than_scattered_ones():
    in_a_run, scattered = (
        np.ptp(evaluate(Y, Y ^ wrong, time=ROWS).interval) for wrong in (ROWS < 12, ROWS % 5 == 0)
    )
    assert in_a_run > scattered >= np.ptp(evaluate(Y, Y ^ (ROWS < 12)).interval)


def test_too_few_times_get_no_interval():
    result = evaluate(Y, Y, time=ROWS // 30)
    assert result.interval is result.interval_kind is None
    assert "blocks of time, and has 2" in result.interval_note


def test_the_baseline_is_that_of_the_rows_tested():
    y = np.append(np.arange(50) % 2, np.arange(50) % 10 == 0)
    result = estimate_risk(MajorityVote(), np.zeros((100, 1)), y, time=range(100), rng=0)
    assert result.baseline == pytest.approx(0.1)
