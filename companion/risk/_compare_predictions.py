"""`compare_predictions`: two fitted models on the same test rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from companion._results import Interval, Result, counted
from companion.risk._evidence import Evidence
from companion.risk._row_dependence import Independent
from companion.risk._test_set import check_held_out
from companion.risk._two_models import TwoModels
from companion.risk.metrics._base import Metric, naming
from companion.risk.metrics._paired import Difference, delong_p, inverted_p, mcnemar_p
from companion.risk.metrics._reading import Widening

MCNEMAR, DELONG, INVERTED = "McNemar's exact test", "DeLong's test", "inverting the interval"


@dataclass(frozen=True, repr=False)
class PredictionComparison(TwoModels, Result):
    """What `compare_predictions` returns.

    Attributes
    ----------
    metric : str
        The metric's name, or ``"cost"`` for a table of costs.
    first_estimate, second_estimate : float
        Each model's metric on the test rows.
    difference : float
        The first less the second.
    interval : Interval or None
        A confidence interval for that difference on new objects, calibrated by simulation. None if
        there are too few groups or times.
    interval_note : str
        What the interval rests on, or why there is none.
    level : float
        The interval's nominal confidence level.
    p_value : float or None
        For the hypothesis that the two are equally good, against either's being better. None
        where there is no interval.
    test : str or None
        Where the p-value comes from.
    n_test : int
        The number of test rows, without any of weight 0.
    assumes : str
        What the figures take for granted about the rows.

    Examples
    --------
    >>> result = compare_predictions([0, 1] * 10, [0, 1] * 10, [0, 0] * 10, metric="accuracy")
    >>> result.difference, result.better, result.test
    (0.5, 'first', "McNemar's exact test")
    """

    metric: str
    first_estimate: float
    second_estimate: float
    difference: float
    interval: Interval | None
    interval_note: str
    level: float
    p_value: float | None
    test: str | None
    n_test: int
    assumes: str
    _metric: Metric = field(compare=False)

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> print(compare_predictions([0, 1] * 10, [0, 1] * 10, [0, 0] * 10).sentence())
        On 20 test rows, the error rate was 0.0% for the first model and 50.0% for the second. The
        first less the second is -50.0 percentage points (95% confidence interval -72.8 to -17.6,
        calibrated by simulation; p = 0.002 by McNemar's exact test).
        """
        test = "" if self.p_value is None else f"; p {self._p_in_words} by {self.test}"
        return f"On {counted(self.n_test, 'test row')}, the {self._in_words(test)}"

    @property
    def _p_in_words(self) -> str:
        return "< 1e-10" if (self.p_value or 0) < 1e-10 else f"= {self.p_value:.2g}"

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = self._rows()
        if self.p_value is not None:
            rows["p-value"] = f"{self._p_in_words.removeprefix('= ')}, by {self.test}"
            if self.test == DELONG and self.p_value < 1 - self.level and not self.better:
                rows["p-value"] += ". It can be too small if a class is rare; the interval is safer"
        rows["verdict"] = self._verdict
        rows["assumes"] = self.assumes
        return f"The {self._metric.words} of two models on {counted(self.n_test, 'test row')}", rows


def compare_predictions(
    y: ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    *,
    metric: Any = "error",
    pos_label: Any = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    classes: Iterable[Any] = (),
    level: float = 0.95,
) -> PredictionComparison:
    """Tell whether one fitted model is better than another, from their predictions.

    Rows on which the two agree cancel out. So it can show a difference between two models even
    where their own intervals overlap.

    Parameters
    ----------
    y : array-like
        The true labels of the test rows.
    first, second : array-like
        Each model's labels for those rows. For AUC, the Brier score and log loss, its scores, as
        in `evaluate`. Both models were chosen before these rows were seen: for the best of many,
        use `leaderboard`.
    metric, pos_label, groups, time, sample_weight, classes, level
        As in `evaluate`.

    Returns
    -------
    PredictionComparison

    Notes
    -----
    The p-value is McNemar's exact one for the error rate, accuracy, recall and specificity, and
    DeLong's for one AUC. Those tests need independent rows of equal weight. In every other case it
    is the least ``1 - level`` at which the interval leaves out 0.

    As in `evaluate`, each end of the interval is found after adding an imaginary row, here one that
    favours one model as much as it can. Precision and F1 count different rows for each model, so
    for these Newcombe's method joins the two models' own intervals.

    Examples
    --------
    The first model alone errs on 2 rows, and the second alone on 10.

    >>> y = [1] * 50 + [0] * 50
    >>> first, second = [0] * 2 + y[2:], y[:90] + [1] * 10
    >>> result = compare_predictions(y, first, second)
    >>> round(result.difference, 2), round(result.p_value, 3), result.better
    (-0.08, 0.039, 'first')
    """
    both = {"first": first, "second": second}
    rows = check_held_out(
        y,
        both,
        metric=metric,
        pos_label=pos_label,
        classes=classes,
        groups=groups,
        time=time,
        sample_weight=sample_weight,
        level=level,
    )
    chosen, models, values = rows.metric, [], []
    for name, given in both.items():
        if given is None:
            raise TypeError(f"{name} must hold the model's {chosen.needs}, got None")
        predicted, scores = (given, None) if chosen.needs == "answers" else (None, given)
        models.append(rows.outcomes(predicted, scores, (name, name)))
        with naming(chosen, f"{name} model's "):
            values.append(chosen.value(models[-1]))
    one, other = rows.evidence(*models)
    verdict = one.contrast(other, chosen)
    p_value, test = (None, None) if verdict.interval is None else _test(one, other, chosen)
    return PredictionComparison(
        metric=chosen.name,
        first_estimate=values[0],
        second_estimate=values[1],
        difference=values[0] - values[1],
        interval=verdict.interval,
        interval_note=verdict.note,
        level=rows.level,
        p_value=p_value,
        test=test,
        n_test=len(rows.tested),
        assumes=rows.assumption,
        _metric=chosen,
    )


def _test(one: Evidence, other: Evidence, metric: Metric) -> tuple[float, str]:
    difference = Difference.of(metric, one.outcomes, other.outcomes)
    if type(one.rows) is Independent and one.outcomes.weight is None:
        if metric.is_share and metric.same_weights:
            return mcnemar_p(difference), MCNEMAR
        is_one_auc = metric.degree == 2 and difference.first.part.max() == 1
        if is_one_auc and (p_value := delong_p(difference)) is not None:
            return p_value, DELONG

    def interval_at(level: float) -> Interval:
        return difference.interval(level, Widening(one.rows.factor(difference, level)))

    return inverted_p(interval_at), INVERTED
