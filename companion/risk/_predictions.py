"""`Predictions`: the record between fitting a model and judging it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from companion._columns import check_aligned, check_answers, check_column, row_count
from companion._results import Result
from companion.risk._sample import Sample


@dataclass(frozen=True, repr=False, eq=False)
class Predictions(Result):
    """What fitted models answered for the rows on which they were tested.

    There is one entry for each test of a row, in order of the splits. `estimate_risk` and
    `CrossValidation` give such a record, and `from_arrays` makes one for a model that was fitted
    elsewhere. Iterating over it gives a record for each split.

    Attributes
    ----------
    split : ndarray
        The number of the split, and so of the fitted model, from 0.
    row : ndarray
        The position of the tested row in the sample.
    y, predicted : ndarray
        Its true label, and the model's answer.
    scores : ndarray or None
        A column for each class, in sorted order: its probability or, from a model that has only
        ``decision_function``, its score. None if the model gives neither, or was not asked.
    groups : ndarray or None
        The row's group, if there are groups.

    Examples
    --------
    >>> from companion import estimate_risk, learners
    >>> X, y = [[0], [1], [3], [7]], ["no", "no", "yes", "yes"]
    >>> record = estimate_risk(learners.NearestNeighbours(), X, y, method="loo").predictions
    >>> record.to_frame()
       split  row    y predicted  wrong
    0      0    0   no        no  False
    1      1    1   no        no  False
    2      2    2  yes        no   True
    3      3    3  yes       yes  False
    """

    split: NDArray[np.intp]
    row: NDArray[np.intp]
    y: NDArray[Any]
    predicted: NDArray[Any]
    scores: NDArray[np.float64] | None = None
    groups: NDArray[Any] | None = None

    @classmethod
    def from_arrays(
        cls,
        y: ArrayLike,
        predicted: ArrayLike,
        *,
        scores: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        classes: Any = (),
    ) -> Self:
        """Record the answers of one fitted model on its test rows.

        Parameters
        ----------
        y, predicted : array-like
            The true labels and the model's, matched by position.
        scores : array-like, optional
            Numbers, with a row for each test row.
        groups : array-like, optional
            Rows with equal values belong together.
        classes : iterable, optional
            Labels that the model may predict although `y` lacks them. Any other is refused, as it
            is more likely a score or another coding of the classes.

        Examples
        --------
        >>> Predictions.from_arrays(["no", "yes", "yes"], ["no", "no", "yes"]).wrong.tolist()
        [False, True, False]
        """
        if not (n_rows := row_count(y)):
            raise ValueError(f"y must hold the label of each test row, got {y!r:.60}")
        check_aligned(y=y, predicted=predicted, scores=scores, groups=groups)
        labels = check_column("y", y, n_rows, "y")
        return cls(
            np.zeros(n_rows, np.intp),
            np.arange(n_rows),
            labels,
            check_answers("predicted", predicted, labels, classes),
            None if scores is None else check_scores("scores", scores, n_rows),
            None if groups is None else check_column("groups", groups, n_rows, "y"),
        )

    @property
    def wrong(self) -> NDArray[np.bool_]:
        """Whether each entry's answer differs from the true label."""
        return np.asarray(self.predicted != self.y)

    @property
    def n_splits(self) -> int:
        """The number of splits."""
        return int(self.split[-1] - self.split[0]) + 1

    def __iter__(self) -> Iterator[Self]:
        starts = np.flatnonzero(np.diff(self.split, prepend=-1, append=-1))
        for start, stop in pairwise(starts):
            cut = {name: each[start:stop] for name, each in vars(self).items() if each is not None}
            yield type(self)(**cut)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each entry; any scores are in ``score_0``, ``score_1`` and so on."""
        columns = {
            name: getattr(self, name) for name in ("split", "row", "y", "predicted", "wrong")
        }
        if self.groups is not None:
            columns["group"] = self.groups
        if self.scores is not None:
            scores = self.scores.reshape(len(self.row), -1).T
            columns |= {f"score_{index}": column for index, column in enumerate(scores)}
        return pd.DataFrame(columns)

    def _summary(self) -> tuple[str, dict[str, str]]:
        return "Predictions", {
            "splits": f"{self.n_splits:,}",
            "tests": f"{len(self.row):,}, of {len(np.unique(self.row)):,} different rows",
            "wrong": f"{self.wrong.sum():,}",
        }


def of_split(
    sample: Sample, rows: NDArray[np.intp], labels: NDArray[Any], scores: Any = None
) -> Predictions:
    """Record one fitted model's answers for rows of a sample."""
    groups = None if sample.groups is None else sample.groups[rows]
    return Predictions(np.zeros(len(rows), np.intp), rows, sample.y[rows], labels, scores, groups)


def join(splits: Sequence[Predictions]) -> Predictions:
    """Make one record of the records of single splits."""
    columns = {
        name: np.concatenate([getattr(each, name) for each in splits])
        for name in vars(splits[0])
        if all(getattr(each, name) is not None for each in splits)
    }
    columns["split"] = np.arange(len(splits)).repeat([len(each.row) for each in splits])
    return Predictions(**columns)


def check_scores(name: str, scores: Any, n_rows: int) -> NDArray[Any]:
    """Accept a column or a table of numbers. Single precision is kept, for log loss's sake."""
    try:
        table = np.asarray(scores)
    except ValueError as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
    if table.ndim not in {1, 2} or len(table) != n_rows:
        raise ValueError(f"{name} must have a row for each of {n_rows} labels, got {table.shape}")
    if table.dtype.kind in "cmM":
        raise ValueError(f"{name} must hold real numbers, got {table.dtype}")
    if table.dtype.kind not in "biuf":
        numbers = pd.to_numeric(table.ravel(), errors="coerce").reshape(table.shape)
        if (odd := np.argwhere(pd.isna(numbers) & ~pd.isna(table))).size:
            value = table.item(*odd[0])
            raise ValueError(f"{name} must hold numbers, but row {odd[0, 0]} has {value!r:.40}")
        table = numbers
    table = table.astype(np.float32 if table.dtype == np.float32 else float)
    if (missing := np.isnan(table)).any():
        raise ValueError(f"{name} is missing in row {np.argwhere(missing)[0, 0]}")
    return table
