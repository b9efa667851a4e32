"""The result of `estimate_risk`, and its wording."""

from dataclasses import dataclass, field
from typing import Any

from companion._results import Interval, Result, counted, figure, fits_made, interval_row
from companion.risk import _cards
from companion.risk._evidence import Evidence
from companion.risk._formula import IntervalParts
from companion.risk._predictions import Predictions
from companion.risk._tables import Tables
from companion.risk.metrics._base import Metric


@dataclass(frozen=True, repr=False)
class RiskEstimate(Tables, Result):
    """An estimate of risk, with what it estimates and how far to trust it.

    Attributes
    ----------
    method : str
        The method's name, as passed to `estimate_risk`.
    metric : str
        The metric's name, or ``"cost"`` for a table of costs.
    pos_label : label or None
        The positive class, if there is one.
    estimate : float
        The estimated probability of an error on a new object, or the metric that was asked for.
    estimand : str
        Whose risk that is, in words.
    interval : Interval or None
        A confidence interval for that risk. None if the method has none that can be trusted.
    interval_kind : {"exact", "empirical", "approximate", None}
        An exact interval has a proof. ``"empirical"`` is the kind that cards and tables call
        *calibrated*: in simulations it holds the truth about as often as `level` says, but there
        is no proof. An approximate one is a published formula that falls short in some simulations.
    interval_note : str
        What the interval rests on, or why there is none.
    level : float
        The interval's nominal confidence level.
    class_errors : dict
        The error rate within each class, by label; None for a class with no row tested.
        `by_class` adds counts and intervals.
    baseline : float
        The metric of the best model that ignores the features, on all rows (with time, on those
        tested). For the error rate, that model always answers the commonest class.
    n_test : int
        The number of different rows tested.
    n_fits : int
        The number of models fitted, those for the interval included. A search counts for all the
        models that it fits.
    n_one_class : int
        How many training parts had rows of one class only to learn from.
    seed_error : float or None
        Roughly how far another `rng` would move the estimate on the same data, as a standard
        error. It says whether more splits would help, and nothing about the distance from the
        risk. None unless the splits were drawn several times.
    model : classifier or None
        The fitted model whose risk is estimated, where the method fits it.
    predictions : Predictions or None
        The answers on the tested rows. None if resamples tested each row more than ten times on
        average: those are added up as they come, to save memory.
    parts : IntervalParts or None
        What the default interval of the error rate was made of.
    proved_bound : float or None
        With ``unlabelled`` rows, an upper bound on the risk of `model` that holds with
        probability `level`, for any classifier. It is 1 if the model cannot be fitted to two thirds
        of the rows.
    assumes : str
        What the figures take for granted about the rows.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from companion import datasets, estimate_risk
    >>> X, y = datasets.load("liver")
    >>> result = estimate_risk(GaussianNB(), X, y, method="holdout", rng=0)
    >>> result.n_test, result.interval_kind, round(result.baseline, 2)
    (115, 'exact', 0.42)
    """

    method: str
    metric: str
    pos_label: Any
    estimate: float
    estimand: str
    interval: Interval | None
    interval_kind: str | None
    interval_note: str
    level: float
    class_errors: dict[Any, float | None]
    baseline: float
    n_test: int
    n_fits: int
    n_one_class: int
    seed_error: float | None
    model: Any = field(compare=False)
    predictions: Predictions | None = field(compare=False)
    parts: IntervalParts | None
    proved_bound: float | None
    assumes: str
    _metric: Metric = field(compare=False)
    _evidence: Evidence | None = field(compare=False)
    _baseline_rule: str
    _method_name: str | None
    _n_splits: int

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> from companion import estimate_risk, learners
        >>> X, y = [[0]] * 4, [0, 0, 0, 1]
        >>> print(estimate_risk(learners.MajorityVote(), X, y, method="loo").sentence())
        The error rate was 25.0% by leave-one-out on 4 rows (no interval). Always answering the
        commonest class gives 25.0%.
        """
        metric = self._metric
        if self._method_name is None:
            how = f"on the {self.n_test:,} training rows themselves"
        else:
            how = f"by {self._method_name} on {counted(self.n_test, 'row')}{_cards.in_groups(self)}"
        return (
            f"The {metric.words} was {metric.show(self.estimate)} {how} "
            f"{_cards.in_brackets(metric, self.interval, self.level, self.interval_kind)}. "
            + _cards.context(self, self.baseline, self._baseline_rule)
        )

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = {"estimate": figure(self.estimate)}
        rows |= interval_row(self.interval, self.level, self.interval_note)
        if self.proved_bound is not None:
            rows["proved bound"] = (
                f"at most {self.proved_bound:#.3g}, with {100 * self.level:g}% confidence, from a "
                "hold-out test and the unlabelled rows"
            )
        rows["estimates"] = self.estimand
        rows |= _cards.pooling_row(self._metric, self._n_splits)
        if self._evidence is not None:
            rows |= _cards.clipping_row(self._metric, self._evidence.outcomes)
        rows |= self._class_row() | _cards.period_row(self)
        rows["baseline"] = f"{figure(self.baseline)}, by {self._baseline_rule}"
        rows["assumes"] = self.assumes
        rows["work"] = self._work()
        subject = "error rate (risk)" if self.metric == "error" else self._metric.words
        how = "on the training rows" if self._method_name is None else f"by {self._method_name}"
        return f"The {subject} {how}", rows

    def _work(self) -> str:
        text = f"{fits_made(self.n_fits, self.n_one_class)}; {counted(self.n_test, 'row')} tested"
        if self.seed_error:
            text += (
                f"; another seed moves the estimate by about {float(f'{self.seed_error:.1g}'):g}"
            )
        return text

    def _class_row(self) -> dict[str, str]:
        if self._evidence is not None:
            return _cards.class_row(self, len(self.class_errors))
        errors = {
            label: None if error is None else figure(error)
            for label, error in self.class_errors.items()
        }
        return _cards.class_lines(errors, len(errors), "class_errors")
