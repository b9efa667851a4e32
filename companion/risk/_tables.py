"""The tables that a result gives on request, all from the predictions that it already has."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from companion._checks import check_count
from companion._results import kind_in_words
from companion.risk._evidence import Evidence
from companion.risk._row_dependence import Series
from companion.risk.metrics._base import Metric, UndefinedMetricError
from companion.risk.metrics._choice import (
    check_metric,
    positive_class,
    unclear_positive,
    usual_metrics,
)
from companion.risk.metrics._of_answers import Error, Recall

ROC_POINTS = 1001


class Tables:
    """The methods that `RiskEstimate` and `Evaluation` share."""

    _evidence: Evidence | None
    _metric: Metric

    @property
    def _kept(self) -> Evidence:
        if self._evidence is None:
            raise ValueError(
                "this method gives no further tables: it mixes several estimates, or makes too "
                "many predictions to keep. Use the default method, or ask estimate_risk for the "
                "metric"
            )
        return self._evidence

    def metrics(self, *, pos_label: Any = None) -> pd.DataFrame:
        """Give the usual metrics with their intervals, with no further fits.

        Parameters
        ----------
        pos_label : label, optional
            The positive class, if not that of the call. Where there is none, recall, specificity,
            precision and F1 get a row for each class, such as ``"recall[cat]"``.

        Returns
        -------
        DataFrame
            A row for each metric, with ``estimate``, ``low``, ``high`` and the interval's ``kind``:
            ``"exact"`` if it is proved, and ``"calibrated"`` if it rests on simulations. Where a
            figure does not exist, its cell is empty and ``kind`` says why. AUC needs scores, and
            the Brier score and log loss need probabilities: without them, their rows are left
            out. The level is for each interval by itself, and not for all of them at once.

        Examples
        --------
        >>> from companion import evaluate
        >>> table = evaluate([0, 0, 0, 1, 1], [0, 0, 1, 1, 1]).metrics()
        >>> table.loc[["recall", "precision"]].round(2)
                   estimate   low  high   kind
        metric
        recall         1.00  0.16  1.00  exact
        precision      0.67  0.09  0.99  exact
        """
        evidence, positive = self._kept, self._positive(pos_label)
        metrics = dict(usual_metrics(evidence.classes, positive))
        if self._metric.name == "cost":
            metrics["cost"] = self._metric
        tests = evidence.outcomes
        has = {
            "answers": tests.answer is not None,
            "scores": tests.scores is not None,
            "probabilities": tests.has_probabilities,
        }
        rows = {name: _judged(evidence, each) for name, each in metrics.items() if has[each.needs]}
        return _frame(rows, "metric", ["estimate", "low", "high", "kind"])

    def confusion_matrix(self) -> pd.DataFrame:
        """Count the rows by true class and answer; with repeated tests, on average per repeat.

        Rows with weights count by them, scaled so that the table sums to the number of rows.

        Examples
        --------
        >>> from companion import evaluate
        >>> evaluate(["no", "no", "yes"], ["no", "yes", "yes"]).confusion_matrix()
        predicted  no  yes
        true
        no          1    1
        yes         0    1
        """
        tests, classes = self._kept.outcomes, self._kept.classes
        if tests.answer is None:
            raise ValueError("a confusion matrix needs predicted labels, and there are only scores")
        cells: NDArray[Any] = np.bincount(
            tests.truth * len(classes) + tests.answer, tests.weight, len(classes) ** 2
        )
        if tests.repeats > 1:
            cells = cells / tests.repeats
        labels = pd.Index(classes, name="true"), pd.Index(classes, name="predicted")
        return pd.DataFrame(cells.reshape(len(classes), -1), *labels)

    def by_class(self) -> pd.DataFrame:
        """Give the error rate in each class, with its interval.

        ``n_test`` counts the class's tested rows, and ``n_errors`` those that were answered
        wrongly. A row that was tested five times, and was wrong in two, counts as 0.4 of an error.

        Examples
        --------
        >>> from companion import evaluate
        >>> evaluate([0] * 8 + [1, 1], [0] * 9 + [1]).by_class().round(2)
               n_test  n_errors  error   low  high   kind
        class
        0           8       0.0    0.0  0.00  0.37  exact
        1           2       1.0    0.5  0.01  0.99  exact
        """
        return self._by_class(len(self._kept.classes))

    def _by_class(self, n_shown: int) -> pd.DataFrame:
        evidence, rows = self._kept, {}
        if (tests := evidence.outcomes).answer is None:
            raise ValueError("the errors of a class need predicted labels; there are only scores")
        per_test = 1 / np.bincount(tests.row)[tests.row]
        n_test, n_errors = (
            np.bincount(tests.truth, per_test * each, tests.n_classes).tolist()
            for each in (1, tests.truth != tests.answer)
        )
        for place, label in enumerate(evidence.classes[:n_shown]):
            *recall, kind = _judged(evidence, Recall("recall", evidence.classes, place))
            error, high, low = (None if each is None else 1 - each for each in recall)
            rows[label] = [round(n_test[place]), round(n_errors[place], 9), error, low, high, kind]
        return _frame(rows, "class", ["n_test", "n_errors", "error", "low", "high", "kind"])

    def by_period(self) -> pd.DataFrame:
        """Give the error, and the metric, in each block of time. A trend in them suggests drift.

        Examples
        --------
        >>> from companion import evaluate
        >>> evaluate([0, 1] * 3, [0, 1, 0, 1, 1, 1], time=[1, 1, 2, 2, 3, 3]).by_period()
                start  end  n_test  error
        period
        1           1    1       2    0.0
        2           2    2       2    0.0
        3           3    3       2    0.5
        """
        tests, series = self._kept.outcomes, self._kept.rows
        if not isinstance(series, Series):
            raise ValueError("by_period needs rows in order of time: pass time")
        metrics = {self._metric.name: self._metric}
        if tests.answer is not None:
            metrics = {"error": Error("error", self._kept.classes)} | metrics
        times, block, rows = series.timeline.times, series.block_of[tests.row], {}
        for number in range(block.max() + 1):
            part = tests.take(block == number)
            steps = series.timeline.step_of[part.row]
            rows[number + 1] = [times[steps.min()], times[steps.max()], len(steps)]
            for each in metrics.values():
                loss = float(each.mean_losses(each.totals(part).sum(axis=0)))
                rows[number + 1].append(None if np.isnan(loss) else each.report(loss))
        return _frame(rows, "period", ["start", "end", "n_test", *metrics])

    def roc_curve(self, *, pos_label: Any = None) -> pd.DataFrame:
        """Give the recall at each false positive rate, as the threshold falls.

        One fitted model's curve also has the ``threshold``: the least score that is called
        positive. Several folds' curves are averaged, at equal false positive rates.

        Examples
        --------
        >>> from companion import evaluate
        >>> evaluate([0, 1, 0, 1], scores=[1, 2, 3, 4], metric="roc_auc").roc_curve()
           false_positive_rate  recall  threshold
        0                  0.0     0.0        inf
        1                  0.0     0.5        4.0
        2                  0.5     0.5        3.0
        3                  0.5     1.0        2.0
        4                  1.0     1.0        1.0
        """
        tests, (is_positive, scores) = self._kept.outcomes, self._scored("roc_auc", pos_label)
        values, ranks = np.unique(scores, return_inverse=True)  # Scores may be infinite.
        curves = [
            roc_curve(is_positive[at], ranks[at], sample_weight=tests.weights[at])
            for at in pd.Series(tests.split).groupby(tests.split).indices.values()
            if is_positive[at].any() and not is_positive[at].all()
        ]
        columns = ["false_positive_rate", "recall", "threshold"]
        if tests.n_splits == 1:
            rates, found, least = curves[0]
            thresholds = np.append(np.inf, values[least[1:].astype(np.intp)])
            return pd.DataFrame(np.transpose([rates, found, thresholds]), columns=columns)
        grid = np.linspace(0, 1, ROC_POINTS)
        recall = np.mean([np.interp(grid, rates, found) for rates, found, _ in curves], axis=0)
        return pd.DataFrame({columns[0]: np.append(0, grid), columns[1]: np.append(0, recall)})

    def reliability(self, *, n_bins: int = 10, pos_label: Any = None) -> pd.DataFrame:
        """Compare the probabilities given with the share of positives, in bins of equal width.

        Returns
        -------
        DataFrame
            A row for each bin that has tests: ``n_test``, the mean ``probability``, and the
            ``observed`` share with ``low`` and ``high``. That interval takes the models as fixed,
            and allows for groups or time. It is empty if the bin has too few of those.

        Examples
        --------
        >>> from companion import evaluate
        >>> result = evaluate([0, 0, 1, 1], scores=[0.1, 0.3, 0.3, 0.9], metric="brier")
        >>> result.reliability(n_bins=2).round(2)
             n_test  probability  observed   low  high
        bin
        0         3         0.23      0.33  0.01  0.91
        1         1         0.90      1.00  0.03  1.00
        """
        n_bins = check_count("n_bins", n_bins, 1, 1000)
        evidence, (is_positive, scores) = self._kept, self._scored("brier", pos_label)
        # Against a model that never answers "positive", the error rate is the share of positives.
        never = np.zeros(len(scores), np.intp)
        tests = replace(evidence.outcomes, truth=is_positive.astype(np.intp), answer=never)
        bin_of, rows = np.minimum(scores * n_bins, n_bins - 1).astype(np.intp), {}
        for number in np.unique(bin_of).tolist():
            part = tests.take(at := bin_of == number)
            fixed = Evidence(part, [0, 1], evidence.shares, evidence.level, evidence.rows)
            mean = float(np.average(scores[at], weights=part.weights))
            cells = _judged(fixed, Error("error", [0, 1]))[:3]
            rows[number] = [len(np.unique(part.row)), mean, *cells]
        return _frame(rows, "bin", ["n_test", "probability", "observed", "low", "high"])

    def _positive(self, pos_label: Any) -> int | None:
        if pos_label is None:
            return self._metric.positive
        return positive_class(self._kept.classes, pos_label)

    def _scored(self, name: str, pos_label: Any) -> tuple[Any, Any]:
        """Mark the positive rows and give their scores, if the metric of this name has a value."""
        tests, classes = self._kept.outcomes, self._kept.classes
        if tests.scores is None:
            raise ValueError(
                "this curve needs scores, and only labels were recorded. Pass scores to evaluate, "
                f"or metric={name!r} to estimate_risk"
            )
        if (positive := self._positive(pos_label)) is None:
            raise unclear_positive("this curve", classes)
        try:
            check_metric(name, classes, classes[positive]).value(tests)
        except UndefinedMetricError as reason:
            raise ValueError(f"this curve cannot be drawn: {reason}") from None
        return tests.truth == positive, tests.scores[:, positive]


def _judged(evidence: Evidence, metric: Metric) -> list[Any]:
    """Give a metric's cells: its value, the two ends, and the kind or a reason."""
    try:
        value, note, interval, kind, _ = evidence.judge(metric)
    except UndefinedMetricError as reason:
        return [None, None, None, f"undefined: {reason}"]
    grounds = f"no interval: {note}" if kind is None else kind_in_words(kind)
    return [value, *(interval or (None, None)), grounds]


def _frame(rows: dict[Any, list[Any]], name: str, columns: list[str]) -> pd.DataFrame:
    """Make a table in which a missing figure is pandas' NA, which cannot pass for a number."""
    table = {
        column: pd.array(cells, dtype="Float64") if any(cell is None for cell in cells) else cells
        for column, cells in zip(columns, map(list, zip(*rows.values(), strict=True)), strict=True)
    }
    return pd.DataFrame(table, pd.Index(list(rows), name=name))
