"""The probability of overfitting of any family of algorithms, from its error matrix."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from companion._checks import Seed, check_choice, check_count, check_level, check_share
from companion._error_matrix import check_error_matrix
from companion._results import Interval, Result
from companion.overfitting._engine import TIES, Choices, tally, tally_by_size
from companion.overfitting._matrix import Flags, Floats, Integers
from companion.overfitting._splits import SplitPlan, plan_splits
from companion.weak import deviation_probability


@dataclass(frozen=True, repr=False, eq=False)
class Overfitting(Result):
    r"""What `probability` returns. All its figures come from one set of splits.

    Attributes
    ----------
    value : float
        :math:`P_\varepsilon`, the share of splits on which the chosen algorithm overfits.
    uniform : float
        :math:`\tilde P_\varepsilon`, the share of splits on which some algorithm overfits.
    effective : float
        The equivalent number of algorithms :math:`D_\text{eq} = P_\varepsilon / H_m`, where
        :math:`m` is the error count of the best algorithm. If :math:`H_m = 0` it is infinite, or 1
        if `value` is 0 too. It never exceeds :math:`1 / H_m`, and it may exceed the number of
        algorithms.
    interval : Interval
        The error in `value` from sampling the splits, by Clopper and Pearson; a point if `exact`.
    uniform_interval : Interval
        The same for `uniform`.
    effective_interval : Interval
        The same for `effective`.
    chosen : ndarray
        For each column, the probability that it is chosen. Columns that the tie rule cannot tell
        apart share a split equally.
    shatter_profile : ndarray
        :math:`D_m` for :math:`m = 0, \dots, L`: the distinct error vectors with :math:`m` errors
        that are chosen on some split. Sampled splits give a lower bound.
    exact : bool
        Whether every split was visited.
    n_splits : int
        How many were.
    eps : Fraction
        The threshold.
    ties : str
        The tie rule.
    level : float
        The confidence level of the intervals.

    Examples
    --------
    >>> result = probability([[1], [0], [0], [0]], n_train=2, eps=0.5)
    >>> result.value, result.exact
    (0.5, True)
    """

    value: float
    interval: Interval
    uniform: float
    uniform_interval: Interval
    effective: float
    effective_interval: Interval
    chosen: Floats
    shatter_profile: Integers
    exact: bool
    n_splits: int
    eps: Fraction
    ties: str
    level: float
    _errors: Flags = field(repr=False)
    _splits: SplitPlan = field(repr=False)
    _tally: Choices = field(repr=False)

    def against_eps(self, eps: Iterable[float | Fraction] | None = None) -> pd.DataFrame:
        """Give the figures for other thresholds, with no further pass over the splits.

        Parameters
        ----------
        eps : iterable of float, optional
            The thresholds. By default, 0 and every threshold after which `value` or `uniform`
            steps down.

        Returns
        -------
        DataFrame
            A row for each threshold, with `value`, `low` and `high`, and the same three for
            `uniform` and for `effective`, such as `uniform_low`.

        Examples
        --------
        >>> result = probability([[1, 0], [1, 0], [0, 1], [0, 1]], n_train=2, eps=0.5)
        >>> result.against_eps([0, 0.5])["value"].round(3).tolist()
        [1.0, 0.333]
        """
        of_chosen, of_worst = self._tally.of_chosen, self._tally.of_worst
        if eps is None:
            gaps = np.unique(np.concatenate([[0], of_chosen.gaps, of_worst.gaps]).clip(0))
            shares = [Fraction(gap, of_chosen.scale) for gap in gaps.tolist()]
        else:
            shares = [check_share("eps", e) for e in (eps if isinstance(eps, Iterable) else [eps])]
        fewest = self._errors.sum(axis=0).min()
        return self._table(
            pd.Index([float(share) for share in shares], name="eps"),
            np.array([of_chosen.at_least(share) for share in shares]),
            np.array([of_worst.at_least(share) for share in shares]),
            np.array([_alone(fewest, self._splits, share) for share in shares]),
        )

    def against_size(self) -> pd.DataFrame:
        """Give the figures for the first D columns, for every D, in one more pass over the splits.

        Returns
        -------
        DataFrame
            A row for each D from 1, with the columns of `against_eps`. `effective` refers to the
            best of the first D algorithms.

        Examples
        --------
        >>> result = probability([[1, 0], [1, 0], [0, 1], [0, 1]], n_train=2, eps=0.5)
        >>> result.against_size()[["value", "effective"]].round(3)
                      value  effective
        n_algorithms
        1             0.167        1.0
        2             0.333        2.0
        """
        value, uniform = tally_by_size(self._errors, self._splits, self.ties, self.eps)
        fewest = np.minimum.accumulate(self._errors.sum(axis=0))
        index = pd.RangeIndex(1, value.size + 1, name="n_algorithms")
        return self._table(index, value, uniform, _alone(fewest, self._splits, self.eps))

    def _table(
        self, index: pd.Index, value: Floats, uniform: Floats, alone: Floats
    ) -> pd.DataFrame:
        of_chosen, of_any = (_with_ends(v, self._splits, self.level) for v in (value, uniform))
        columns = ["value", "low", "high"]
        for name in ("uniform", "effective"):
            columns += [name, f"{name}_low", f"{name}_high"]
        rows = np.vstack([of_chosen, of_any, _ratio(of_chosen, alone)])
        return pd.DataFrame(rows.T, index, columns)

    def _summary(self) -> tuple[str, dict[str, str]]:
        def figure(value: float, interval: Interval) -> str:
            return f"{value:#.4g}" if self.exact else f"{value:#.3g} in {interval}"

        n_objects, n_algorithms = self._errors.shape
        sampled = f"{self.n_splits:,} at random; {100 * self.level:g}% intervals"
        return f"The probability of overfitting by {float(self.eps):g} or more", {
            "chosen algorithm": figure(self.value, self.interval),
            "some algorithm": figure(self.uniform, self.uniform_interval),
            "equivalent number": figure(self.effective, self.effective_interval)
            if np.isfinite(self.effective)
            else "infinite, as the best algorithm alone cannot overfit",
            "algorithms": f"{n_algorithms:,}, with {self.ties} ties",
            "objects": f"{n_objects:,}, of which {self._splits.n_train:,} train",
            "splits": f"all {self.n_splits:,}" if self.exact else sampled,
        }


def probability(
    error_matrix: ArrayLike,
    *,
    n_train: int,
    eps: float | Fraction,
    ties: str = "pessimistic",
    n_splits: int | Literal["all"] | None = None,
    level: float = 0.95,
    rng: Seed = None,
) -> Overfitting:
    r"""Give the probability that the algorithm with the fewest training errors overfits.

    Every split of the :math:`L` objects into :math:`\ell` training and :math:`k` hidden ones is
    equally likely. An algorithm with :math:`m` errors, :math:`s` of them in training, overfits if
    :math:`\delta = (m - s)/k - s/\ell \ge \varepsilon`.

    Parameters
    ----------
    error_matrix : array-like of shape (n_objects, n_algorithms)
        1 or True where the algorithm errs on the object, and 0 or False elsewhere.
    n_train : int
        :math:`\ell`, from 1 to :math:`L - 1`.
    eps : float or Fraction
        From 0 to 1. A float such as 0.07 is read as the decimal that was typed.
    ties : {"pessimistic", "optimistic", "random"}, default "pessimistic"
        Of the columns with the fewest training errors, choose one with the most errors in all,
        one with the fewest, or any with equal probability. Random ties are averaged, not drawn.
    n_splits : int or "all", optional
        How many splits to draw at random, or ``"all"`` to visit each once; at most :math:`10^9`.
        By default all are visited where that is quick (up to 200,000, or fewer if the matrix is
        large), and otherwise 10,000 are drawn.
    level : float, default 0.95
        The confidence level of the intervals.
    rng : int or Generator, optional
        One seed draws the same splits for any matrices with the same rows and `n_train`.

    Returns
    -------
    Overfitting
        `value`, its `interval`, whether it is `exact`, and more from the same splits.

    Examples
    --------
    Two algorithms err on different halves of four objects.

    >>> probability([[1, 0], [1, 0], [0, 1], [0, 1]], n_train=2, eps=0.5)
    The probability of overfitting by 0.5 or more
      chosen algorithm   0.3333
      some algorithm     0.3333
      equivalent number  2.000
      algorithms         2, with pessimistic ties
      objects            4, of which 2 train
      splits             all 6
    """
    errors = check_error_matrix(error_matrix)
    n_train = check_count("n_train", n_train, 1, len(errors) - 1)
    share, level = check_share("eps", eps), check_level(level)
    ties = check_choice("ties", ties, TIES)
    splits = plan_splits(errors.shape, n_train, n_splits, rng)

    counted = tally(errors, splits, ties)
    value, uniform = counted.of_chosen.at_least(share), counted.of_worst.at_least(share)
    interval = splits.interval(value, level)
    alone = _alone(errors.sum(axis=0).min(), splits, share)
    effective, *effective_ends = _ratio(np.array([value, *interval]), alone).tolist()
    for array in (errors, counted.chosen, counted.shatter_profile):
        array.flags.writeable = False
    return Overfitting(
        value=value,
        interval=interval,
        uniform=uniform,
        uniform_interval=splits.interval(uniform, level),
        effective=effective,
        effective_interval=Interval(*effective_ends),
        chosen=counted.chosen,
        shatter_profile=counted.shatter_profile,
        exact=splits.seed is None,
        n_splits=splits.count,
        eps=share,
        ties=ties,
        level=level,
        _errors=errors,
        _splits=splits,
        _tally=counted,
    )


def _alone(n_errors: ArrayLike, splits: SplitPlan, eps: Fraction) -> Any:
    """Return H_m, the probability that an algorithm overfits when there is no choice."""
    return deviation_probability(
        n_errors, n_objects=splits.n_objects, n_train=splits.n_train, eps=eps
    )


def _with_ends(shares: Floats, splits: SplitPlan, level: float) -> Floats:
    """Return three rows: the shares, and the ends of their intervals."""
    distinct, position = np.unique(shares, return_inverse=True)
    ends = np.reshape([splits.interval(share, level) for share in distinct.tolist()], (-1, 2))
    return np.vstack([shares, ends[position].T])


def _ratio(shares: Floats, alone: ArrayLike) -> Floats:
    """Divide by H_m. Where neither can overfit, the choice has cost nothing: the ratio is 1."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratios = shares / np.asarray(alone)
    return np.where(np.isnan(ratios), 1.0, ratios)
