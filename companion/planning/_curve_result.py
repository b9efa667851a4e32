"""The result of `learning_curve`, and its wording."""

from dataclasses import dataclass, field

import pandas as pd

from companion._results import (
    CALIBRATED,
    Interval,
    Result,
    counted,
    fits_made,
    in_points,
    interval_phrase,
    interval_row,
    percent,
)


@dataclass(frozen=True, repr=False)
class LearningCurve(Result):
    """A method's error against the size of its training set.

    Attributes
    ----------
    table : DataFrame
        A row for each size, smallest first. ``n_train`` counts the training rows; with groups it is
        their mean, and ``n_groups`` counts the groups. ``error`` estimates the expected risk after
        training on so many, and ``low`` and ``high`` are the ends of its interval. Each interval
        holds by itself, and not jointly with the others.
    gain : float
        The error at half of the sample less that at nine tenths: positive if more data helped.
    gain_interval : Interval
        A confidence interval for that fall in the expected risk. Both sizes are tested on the same
        rows, so it is often far narrower than their own intervals.
    gain_sizes : pair of int
        The values of ``n_train`` between which the gain is measured.
    level : float
        The intervals' nominal confidence level. They are calibrated by simulation, with no proof.
    baseline : float
        The error, on all rows, of always answering the commonest class.
    n_fits : int
        The number of models fitted. A search counts for all the models that it fits.
    n_one_class : int
        How many training parts had rows of one class only to learn from.
    assumes : str
        What the figures take for granted about the rows.

    Examples
    --------
    >>> from companion import datasets, learners, learning_curve
    >>> X, y = datasets.GaussianTask(200, separation=3).sample(200, rng=0)
    >>> curve = learning_curve(learners.NearestCentroid(), X, y, rng=0)
    >>> curve.table["n_train"].tolist(), curve.gain_sizes
    ([20, 50, 100, 140, 180], (100, 180))
    """

    table: pd.DataFrame = field(compare=False)
    gain: float
    gain_interval: Interval
    gain_sizes: tuple[int, int]
    level: float
    baseline: float
    n_fits: int
    n_one_class: int
    assumes: str

    @property
    def more_data_helped(self) -> bool | None:
        """True if `gain_interval` is above 0, False if it is below, and otherwise None."""
        low, high = self.gain_interval
        return None if low <= 0 <= high else low > 0

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> from companion import datasets, learners, learning_curve
        >>> X, y = datasets.GaussianTask().sample(200, rng=0)
        >>> print(learning_curve(learners.NearestCentroid(), X, y, rng=0).sentence())
        The error rate was ...% after training on 100 rows and ...% after 180, a gain of ...
        """
        half, most = self.gain_sizes
        last = self.table["error"].iloc[-1]
        return (
            f"The error rate was {percent(last + self.gain)} after training on {half:,} rows and "
            f"{percent(last)} after {most:,}, a gain of {in_points(self.gain)} percentage points "
            f"({interval_phrase(self.gain_interval, self.level, show=in_points)})."
        )

    def _answer(self) -> str:
        if self.more_data_helped:
            return (
                "probably: the error was still falling. These rows cannot say how much further it "
                "would fall"
            )
        if self.more_data_helped is None:
            return (
                "not shown, nor ruled out: the last step gained at most "
                f"{self.gain_interval.high:#.2g}, and perhaps nothing"
            )
        return (
            "it has not so far: the error rose. Some methods have such a peak where the rows are "
            "about as many as the features, and improve beyond it"
        )

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = {"trained on": f"error rate [{100 * self.level:g}% interval]"}
        for point in self.table.itertuples():
            label = f"{point.n_train:,} rows"
            if "n_groups" in self.table:
                label += f", {counted(point.n_groups, 'group')}"
            rows[label] = f"{point.error:.3f} {Interval(point.low, point.high):.3f}"
        half, most = self.gain_sizes
        rows["gain"] = f"{self.gain:#.3g}: the error at {half:,} rows less that at {most:,}"
        rows |= interval_row(self.gain_interval, self.level, CALIBRATED)
        rows["would more help?"] = self._answer()
        rows["estimates"] = (
            "the expected risk after training on a new sample of each size. The level is for each "
            "interval by itself"
        )
        rows["baseline"] = f"{self.baseline:#.3g}, by always answering the commonest class"
        rows["assumes"] = self.assumes
        rows["work"] = fits_made(self.n_fits, self.n_one_class)
        return "Learning curve of the error rate", rows
