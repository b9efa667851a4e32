"""The result of `audit_selection`, and its wording."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from companion._results import Interval, Result, counted, interval_phrase, interval_row, percent

WITHHELD = (
    "from cross-validated errors alone it would be too low. Pass the search, or the list of "
    "models, to audit_search"
)
#: A model contends if it wins on this share of the resamples.
CONTENDER = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class SelectionAudit(Result):
    """What `audit_selection` returns.

    Attributes
    ----------
    best : label or int
        The winner: the first column with the fewest errors. Its label in a DataFrame, and
        otherwise its position.
    best_index : int
        The winner's position, in either case. Candidates that `model_errors` or `grid_errors` left
        out are counted too, so that it indexes your own list or grid.
    apparent : float
        The winner's error rate. It is too low on average, since luck helped it to win.
    corrected : float or None
        The estimate of the winner's risk. It is never below `apparent`. None if the choice was made
        on cross-validated errors, where it would be too low: `audit_search` gives that figure.
    standard_error : float or None
        How far `corrected` varies from sample to sample, roughly. In a near tie that is well over
        the binomial figure. None if the correction is withheld.
    interval : Interval or None
        A confidence interval for the winner's risk, calibrated by simulation. None if the splits
        were not a cross-validation, as with splits by time.
    interval_note : str
        What the interval rests on, or why there is none.
    level : float
        The interval's nominal confidence level.
    effective_models : float
        How many independent models, all as good as the one chosen, would overfit as much. It runs
        from 1 to `n_distinct`. Read it as an order of magnitude.
    n_distinct : int
        The number of different columns.
    models : DataFrame
        A row for each column of the matrix, in order. ``error`` is its error rate, and ``wins`` the
        share of bootstrap resamples on which it is the winner.
    seed_error : float
        The standard error of `corrected` over `rng` alone, on the same matrix.
    n_objects, n_groups : int
        The rows, and the independent groups that they form.
    cross_validated : bool
        Whether the errors were taken to come from cross-validation.

    Examples
    --------
    >>> from companion import audit_selection
    >>> audit = audit_selection(pd.DataFrame({"a": [1, 1, 0, 0], "b": [1, 0, 0, 0]}), rng=0)
    >>> audit.best, audit.best_index, audit.models["error"].tolist()
    ('b', 1, [0.5, 0.25])
    """

    best: Hashable
    best_index: int
    apparent: float
    corrected: float | None
    standard_error: float | None
    interval: Interval | None
    interval_note: str
    level: float
    effective_models: float
    n_distinct: int
    models: pd.DataFrame
    seed_error: float
    n_objects: int
    n_groups: int
    cross_validated: bool

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> from companion import audit_selection
        >>> print(audit_selection([[0, 1]] * 30, rng=0).sentence())
        The best of 2 models had an error rate of 0.0% on 30 rows. Allowing for the choice, it is
        0.0% (95% confidence interval 0.0% to 11.6%, calibrated by simulation).
        """
        first = (
            f"The best of {len(self.models):,} models had an error rate of "
            f"{percent(self.apparent)} on {self.n_objects:,} rows"
        )
        interval = interval_phrase(self.interval, self.level)
        if self.corrected is None:
            return f"{first}, which flatters it, since the same folds chose it ({interval})."
        return f"{first}. Allowing for the choice, it is {percent(self.corrected)} ({interval})."

    def _corrected_row(self) -> str:
        if self.corrected is None:
            return f"none: {WITHHELD}"
        text = f"{self.corrected:#.3g}"
        if self.standard_error:
            text += f", with a standard error of about {self.standard_error:.2g}"
        contenders = self.models["error"][self.models["wins"] >= CONTENDER]
        if self.corrected > contenders.max():
            text += (
                ". It is above the error of every contender for first place, because a near tie "
                "makes the correction noisy"
            )
        return text

    def _summary(self) -> tuple[str, dict[str, str]]:
        n_tied = int((self.models["error"] == self.apparent).sum())
        rows = f"{self.n_objects:,} independent rows"
        if self.n_groups < self.n_objects:
            rows = f"{self.n_objects:,} rows in {self.n_groups:,} independent groups"
        source = "cross-validation on" if self.cross_validated else "fixed models, tested on"
        wins = self.models["wins"].iloc[self.models["error"].argmin()]
        return f"The error rate of the best of {counted(len(self.models), 'model')}", {
            "winner": f"{self.best}" + f" (the first of {n_tied:,} tied)" * (n_tied > 1),
            "apparent": f"{self.apparent:#.3g}, on the rows that chose it: too good on average",
            "corrected": self._corrected_row(),
            **interval_row(self.interval, self.level, self.interval_note),
            "effective models": f"about {float(f'{self.effective_models:.2g}'):,g}: so many "
            f"independent models would overfit as much as these {self.n_distinct:,} distinct ones",
            "wins": f"the same model wins on {wins:.0%} of resamples of the rows",
            "assumes": f"{source} {rows}",
        }
