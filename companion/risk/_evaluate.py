"""`evaluate`: any metric of one fitted model, from its predictions on test rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike

from companion._results import Interval, Result, counted, figure, interval_row
from companion.risk import _cards
from companion.risk._evidence import Evidence
from companion.risk._tables import Tables
from companion.risk._test_set import FOR_SCORES, check_held_out
from companion.risk.metrics._base import Metric, naming


@dataclass(frozen=True, repr=False)
class Evaluation(Tables, Result):
    """What `evaluate` returns.

    Attributes
    ----------
    metric : str
        The metric's name, or ``"cost"`` for a table of costs.
    pos_label : label or None
        The positive class, if there is one.
    estimate : float
        The metric on the test rows.
    interval : Interval or None
        A confidence interval for the model's metric on new objects. None if there are too few
        groups or times.
    interval_kind : {"exact", "empirical", None}
        An exact interval has a proof. ``"empirical"`` is the kind that cards and tables call
        *calibrated*: it rests on simulations.
    interval_note : str
        What the interval rests on, or why there is none.
    level : float
        The interval's nominal confidence level.
    baseline : float
        The metric of the best model that ignores the features.
    n_test : int
        The number of test rows, without any of weight 0.
    assumes : str
        What the figures take for granted about the rows.

    Examples
    --------
    >>> result = evaluate([0, 0, 0, 1], [0, 0, 1, 1], metric="precision")
    >>> result.estimate, result.baseline, result.interval_kind
    (0.5, 0.25, 'exact')
    """

    metric: str
    pos_label: Any
    estimate: float
    interval: Interval | None
    interval_kind: str | None
    interval_note: str
    level: float
    baseline: float
    n_test: int
    assumes: str
    _metric: Metric = field(compare=False)
    _evidence: Evidence = field(compare=False)

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> print(evaluate([0, 0, 0, 1], [0, 0, 1, 1]).sentence())
        The error rate was 25.0% on 4 test rows (95% confidence interval 0.63% to 80.6%, exact).
        Always answering the commonest class gives 25.0%.
        """
        metric = self._metric
        return (
            f"The {metric.words} was {metric.show(self.estimate)} on {self._rows} "
            f"{_cards.in_brackets(metric, self.interval, self.level, self.interval_kind)}. "
            + _cards.context(self, self.baseline, self._baseline_rule)
        )

    @property
    def _rows(self) -> str:
        return counted(self.n_test, "test row") + _cards.in_groups(self)

    @property
    def _baseline_rule(self) -> str:
        return self._metric.baseline(self._evidence.shares)[1]

    def _summary(self) -> tuple[str, dict[str, str]]:
        tests = self._evidence.outcomes
        rows = {"estimate": figure(self.estimate)}
        rows |= interval_row(self.interval, self.level, self.interval_note)
        rows |= _cards.reversal_row(self._metric, self.interval)
        rows |= _cards.clipping_row(self._metric, tests)
        if tests.answer is not None:
            rows |= _cards.class_row(self, tests.n_classes)
        rows |= _cards.period_row(self)
        rows["baseline"] = f"{figure(self.baseline)}, by {self._baseline_rule}"
        rows["assumes"] = self.assumes
        return f"The {self._metric.words} on {self._rows}", rows


def evaluate(
    y: ArrayLike,
    predicted: ArrayLike | None = None,
    *,
    scores: ArrayLike | None = None,
    metric: Any = "error",
    pos_label: Any = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    classes: Iterable[Any] = (),
    level: float = 0.95,
) -> Evaluation:
    """Judge one fitted model by its predictions on test rows.

    The model may be anything, such as a network or a language model. It must have been fitted and
    chosen, threshold and all, without these rows. For out-of-fold predictions, whose errors depend
    on one another, give the model to `estimate_risk`.

    Parameters
    ----------
    y : array-like
        The true labels. The other arguments are matched to them by position.
    predicted : array-like, optional
        The model's labels. All metrics need them but AUC, the Brier score and log loss.
    scores : array-like, optional
        For two classes, one column: the score of the positive class. Or a column for each class,
        in sorted order, unless a table's columns are named by the classes. AUC takes any numbers
        that are higher for a likelier class. The Brier score and log loss take probabilities.
    metric : str or table of costs, default "error"
        ``"error"``, ``"accuracy"``, ``"balanced_accuracy"``, ``"recall"`` (sensitivity),
        ``"specificity"``, ``"precision"``, ``"f1"``, ``"roc_auc"``, ``"brier"`` or ``"log_loss"``.
        The values are scikit-learn's. With more than two classes and no `pos_label`, AUC is the
        mean over each class against the rest.

        A table of costs has a row for each true class and a column for each answer. A DataFrame or
        a dict of dicts is read by its labels, and an array in the classes' sorted order.
    pos_label : label, optional
        The positive class. All the others are negative. It may be left out if the labels are 0 and
        1, -1 and 1, or False and True.
    groups : array-like, optional
        Rows with equal values (one patient, one passage of text) may err together.
    time : array-like, optional
        Numbers or dates. Rows that are near in time may err together. Not with `groups`.
    sample_weight : array-like, optional
        How much each row counts, as when a class or a region was sampled more often than it
        occurs. Only ratios matter. A row of weight 5 is still one observation, and not five. A
        row of weight 0 is left out.
    classes : iterable, optional
        Labels that the model knows although `y` lacks them. Any other predicted label is refused,
        as it is more likely a score or another coding of the classes.
    level : float, default 0.95
        The interval's confidence level.

    Returns
    -------
    Evaluation

    Raises
    ------
    ValueError
        If the metric has no value, such as the precision of a model that never answers "positive".

    Notes
    -----
    The error rate, accuracy, recall, specificity and precision are shares of some of the rows, so
    each has Clopper and Pearson's exact interval. So has J = TP / (TP + FP + FN), and with it
    F1 = 2J / (1 + J).

    The other intervals, and all those with weights, are calibrated by simulation. A small test may
    miss a rare kind of row. So the pessimistic end is found after adding one imaginary row that is
    as bad as can be, and the optimistic end after adding one as good (for AUC, half a row). Both
    ends also allow for the skew of the losses. Log loss has no worst case, so its interval can be
    too low if the model sometimes has a far larger loss than any in the test.

    With groups or time, the interval is widened by as much as the rows are seen to err together.

    Examples
    --------
    >>> y = ["ill"] * 10 + ["well"] * 90
    >>> answers = ["ill"] * 8 + ["well"] * 87 + ["ill"] * 5
    >>> result = evaluate(y, answers, metric="recall", pos_label="ill")
    >>> result.estimate, f"{result.interval:.2f}"
    (0.8, '[0.44, 0.97]')
    """
    rows = check_held_out(
        y,
        {"predicted": predicted, "scores": scores},
        metric=metric,
        pos_label=pos_label,
        classes=classes,
        groups=groups,
        time=time,
        sample_weight=sample_weight,
        level=level,
    )
    chosen = rows.metric
    if chosen.needs != "answers" and scores is None:
        raise TypeError(
            f"the {chosen.words} needs the model's {chosen.needs}: pass them by name, as scores=..."
        )
    if chosen.needs == "answers" and predicted is None:
        hint = "" if scores is None else f". {FOR_SCORES}"
        raise TypeError(f"the {chosen.words} needs the model's labels, as predicted{hint}")
    (evidence,) = rows.evidence(rows.outcomes(predicted, scores, ("predicted", "scores")))
    with naming(chosen):
        verdict = evidence.judge(chosen)
    return Evaluation(
        metric=chosen.name,
        pos_label=chosen.pos_label,
        estimate=verdict.value,
        interval=verdict.interval,
        interval_kind=verdict.kind,
        interval_note=verdict.note,
        level=rows.level,
        baseline=chosen.report(chosen.baseline(evidence.shares)[0]),
        n_test=len(rows.tested),
        assumes=rows.assumption,
        _metric=chosen,
        _evidence=evidence,
    )
