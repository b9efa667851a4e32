"""The rows and sentences that the results of several calls have in common."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from companion._results import Interval, counted, figure, interval_phrase
from companion.risk._row_dependence import Groups, Series
from companion.risk._tables import Tables
from companion.risk._time import moment
from companion.risk.metrics._base import Metric, UndefinedMetricError
from companion.risk.metrics._choice import METRICS
from companion.risk.metrics._outcomes import Outcomes

CLASSES_SHOWN = 12
#: A constant answer can make each of these perfect or nearly so, at the other's expense.
COUNTERPARTS = {"recall": "specificity", "specificity": "recall", "precision": "recall"}


def in_brackets(metric: Metric, interval: Interval | None, level: float, kind: str | None) -> str:
    return f"({interval_phrase(interval, level, kind, metric.show)})"


def context(result: Tables, baseline: float, rule: str) -> str:
    """Give what a report must set beside the metric: its counterpart, or the baseline."""
    metric = result._metric
    if metric.name in COUNTERPARTS and result._evidence is not None:
        name = COUNTERPARTS[metric.name]
        with suppress(UndefinedMetricError):
            other = METRICS[name](name, metric.classes, metric.positive)
            return f"The {name} was {other.show(other.value(result._evidence.outcomes))}."
    return f"{rule[0].upper()}{rule[1:]} gives {metric.show(baseline)}."


def in_groups(result: Tables) -> str:
    """Count the groups of the tested rows, if there are any."""
    if result._evidence is None or not isinstance(groups := result._evidence.rows, Groups):
        return ""
    return " in " + counted(len(np.unique(groups.unit_of[result._evidence.outcomes.row])), "group")


def reversal_row(metric: Metric, interval: Interval | None) -> dict[str, str]:
    """Point out an AUC that is surely below chance, which is nearly always a slip."""
    if metric.degree == 1 or interval is None or interval.high >= 0.5:
        return {}
    return {
        "check": "the scores rank the classes backwards. A single column must be the score of the "
        "positive class, and the columns of predict_proba are in the order of the model's classes_"
    }


def class_row(result: Tables, n_classes: int) -> dict[str, str]:
    """Give a line to each class: its error rate, the interval, and the rows behind them."""
    tests = result._kept.outcomes
    errors: dict[Any, str | None] = {}
    # With repeats or weights, the rate is no ratio of two counts of rows.
    is_count = tests.repeats == 1 and tests.weight is None
    for label, row in result._by_class(CLASSES_SHOWN).iterrows():
        if pd.isna(row["error"]):
            errors[label] = None
            continue
        text = figure(row["error"])
        if not pd.isna(row["low"]):
            text += f" {Interval(row['low'], row['high'])}"
        rows = counted(row["n_test"], "row")
        errors[label] = text + (
            f", wrong on {round(row['n_errors']):,} of {rows}" if is_count else f", on {rows}"
        )
    return class_lines(errors, n_classes, "by_class()")


def class_lines(errors: Mapping[Any, str | None], n_classes: int, where: str) -> dict[str, str]:
    """List the first classes, and say where the others are."""
    lines = [f"class {label!r}: {text or 'not tested'}" for label, text in errors.items()]
    if n_classes > CLASSES_SHOWN:
        lines[CLASSES_SHOWN:] = [f"and {n_classes - CLASSES_SHOWN} more in {where}"]
    return {"error by class": "\n".join(lines)}


def period_row(result: Tables) -> dict[str, str]:
    """Give the error (or, with no labels, the metric) in each block of time, if there are any."""
    if result._evidence is None or not isinstance(result._evidence.rows, Series):
        return {}
    table = result.by_period()
    name = table.columns[3]
    values = ", ".join("none" if pd.isna(each) else figure(each, 2) for each in table[name])
    span = f"from {moment(table['start'].iloc[0])} to {moment(table['end'].iloc[-1])}"
    return {f"{name} by period": f"{values}\nin {counted(len(table), 'block')} of time, {span}"}


def clipping_row(metric: Metric, tests: Outcomes) -> dict[str, str]:
    """Warn that a log loss is finite only because probabilities of 0 were raised."""
    if metric.name != "log_loss" or tests.scores is None:
        return {}
    if not (n_zeros := int((tests.scores[range(len(tests.truth)), tests.truth] == 0).sum())):
        return {}
    return {
        "clipped": f"{n_zeros:,} of the tests gave the true class a probability of 0, whose loss "
        "is infinite. As in scikit-learn, it was raised to the rounding error of a float"
    }


def pooling_row(metric: Metric, n_splits: int) -> dict[str, str]:
    """Say how several splits make one figure, where that is not plain."""
    if n_splits == 1 or metric.counts_errors:
        return {}
    if metric.degree > 1:
        return {
            "pooling": "each split that tests more than one class has its own AUC, and these are "
            "averaged: the scores of different fits may not be comparable"
        }
    return {"pooling": "the metric is computed once, from the predictions of all the splits"}
