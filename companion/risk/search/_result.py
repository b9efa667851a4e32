"""The result of `audit_search`, and its wording."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from companion._model_names import point_name
from companion._results import Interval, Result, counted, interval_row
from companion.risk import _cards
from companion.risk._predictions import Predictions
from companion.risk.metrics._base import Metric

FAILURES_SHOWN = 3


@dataclass(frozen=True, repr=False, eq=False)
class SearchAudit(Result):
    """What `audit_search` returns.

    Attributes
    ----------
    best : dict, label or None
        The winner: a search's ``best_params_``, a dict's key, or a list's model as it prints.
    best_index : int or None
        Its place among the candidates, from 0.
    model : classifier
        The winner, fitted to all rows.
    metric : str
        The metric of `apparent`, `corrected` and `interval`.
    apparent : float or None
        The winner's figure on the folds that chose it. It is too good on average, since luck helped
        it to win. None if a search that is nested whole does not record this metric.
    corrected : float
        The estimate of the winner's metric on new objects, by nested cross-validation. It pools
        the outer folds as `estimate_risk` does. Their models have fewer rows, so on a steep
        learning curve it is too cautious. By chance it may be better than `apparent`.
    interval : Interval or None
        A confidence interval for that metric of `model`, calibrated by simulation.
    interval_note : str
        What the interval rests on, or why there is none.
    level : float
        The interval's nominal confidence level.
    scoring : str
        The score by which the search chooses.
    nested_score : float or None
        The mean of that score over the outer folds, as ``cross_val_score`` round the search would
        give it. None if the search was nested whole.
    models : DataFrame or None
        A row for each candidate that did not fail, indexed by its place. It has the candidate's
        ``name``, its mean ``score`` in the search, and the number of outer folds that ``chose`` it.
        If the score can be turned into `metric`, as accuracy can into the error rate, the column
        ``apparent`` has that. None if the search was nested whole.
    failed : dict
        The error of each candidate that raised one. A candidate that fails only on the inner
        loop's smaller training parts is left out only there.
    predictions : Predictions
        The answers on the outer folds.
    n_fits : int
        The number of models fitted. A run of a tuner that is not scikit-learn's counts as one.
    procedure : str
        How the search was nested, in words.
    assumes : str
        What the figures take for granted about the rows.

    Examples
    --------
    >>> from companion import audit_search, datasets, learners
    >>> X, y = datasets.GaussianTask().sample(100, rng=0)
    >>> models = {"constant": learners.MajorityVote(), "centroid": learners.NearestCentroid()}
    >>> audit = audit_search(models, X, y, rng=0)
    >>> audit.best, audit.models["chose"].tolist(), audit.corrected == audit.apparent
    ('centroid', [0, 10], True)
    """

    best: Any
    best_index: int | None
    model: Any
    metric: str
    apparent: float | None
    corrected: float
    interval: Interval | None
    interval_note: str
    level: float
    scoring: str
    nested_score: float | None
    models: pd.DataFrame | None
    failed: dict[Hashable, Exception]
    predictions: Predictions
    n_fits: int
    procedure: str
    assumes: str
    _metric: Metric = field(compare=False)

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> from companion import audit_search
        >>> from companion.learners import MajorityVote, NearestCentroid
        >>> X, y = [[x] for x in [*range(20), *range(50, 70)]], [0] * 20 + [1] * 20
        >>> print(audit_search([MajorityVote(), NearestCentroid()], X, y, rng=0).sentence())
        The winner of 2 candidates had an apparent error rate of 0.0%. Allowing for the choice by
        nested cross-validation, its error rate is 0.0% (95% confidence interval 0.0% to 8.8%,
        calibrated by simulation).
        """
        metric, whose = self._metric, "the winner's"
        first = ""
        if self.apparent is not None:
            rivals = "the search" if self.models is None else f"{len(self.models):,} candidates"
            value = metric.show(self.apparent)
            first = f"The winner of {rivals} had an apparent {metric.words} of {value}. "
            whose = "its"
        return (
            f"{first}Allowing for the choice by nested cross-validation, {whose} {metric.words} is "
            f"{metric.show(self.corrected)} "
            f"{_cards.in_brackets(metric, self.interval, self.level, 'empirical')}."
        )

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = {}
        if self.best is not None:
            rows["winner"] = (
                point_name(self.best) if isinstance(self.best, dict) else f"{self.best}"
            )
        if self.apparent is not None:
            rows["apparent"] = (
                f"{self.apparent:#.3g}, on the folds that chose it: too good on average"
            )
        rows["corrected"] = f"{self.corrected:#.3g}, by nested cross-validation: report this one"
        rows |= interval_row(self.interval, self.level, self.interval_note)
        rows["chosen by"] = self.scoring
        if self.models is not None:
            chose, best = self.models["chose"], self.models.loc[[self.best_index]].iloc[0]
            rows["chosen by"] += (
                f", which was {best['score']:#.3g} in the search and {self.nested_score:#.3g} on "
                "the outer folds"
            )
            rows["stability"] = (
                f"{best['chose']} of {chose.sum()} outer folds chose the same one of the "
                f"{counted(len(chose), 'candidate')}"
            )
        if self.failed:
            shown = [
                f"{name} ({type(error).__name__}: {' '.join(str(error).split()):.100})"
                for name, error in list(self.failed.items())[:FAILURES_SHOWN]
            ]
            more = len(self.failed) - len(shown)
            rows["failed"] = "\n".join(shown + [f"and {more} more in .failed"] * (more > 0))
        rows["assumes"] = self.assumes + ". These rows had no part in any choice but the search's"
        rows["work"] = f"{self.n_fits:,} fits; {self.procedure}"
        return f"The {self._metric.words} of a search's winner", rows
