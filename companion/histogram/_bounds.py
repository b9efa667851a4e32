"""Upper confidence bounds on risk that are rising functions of a point estimate."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from companion._checks import Seed, check_count, check_level, check_rng
from companion._progress import progress
from companion._proportions import upper_limit
from companion._results import Result
from companion.histogram._calibration import OneCell, Trials, knot_shares, lowest_line
from companion.histogram._counts import Floats, as_numbers, check_counts, per_sample
from companion.histogram._estimators import (
    AdditiveEstimator,
    check_estimator,
    classical_estimator,
)
from companion.histogram._families import neighbours, starting_set
from companion.histogram._optimised import MAX_FIT_CELLS, MAX_FIT_STRATEGIES
from companion.histogram._strategy import Strategy, stack, unstack

MAX_LEVEL = 0.99
MAX_UNION_CELLS = 100  # Far beyond this, the beta quantile fails on so small a tail.

_N_KNOTS = 9
_N_RANDOM = 120  # irregular distributions in the default set, before the search
_N_SEARCHES, _N_NEIGHBOURS = 4, 50
_FIRST_MISSES = 32  # misses expected in a distribution's first trials, if its coverage is the level
_GROWTH, _N_GROWTHS = 4, 2  # how its trials multiply while its coverage is in doubt
_ALLOWANCE = 3  # standard errors of the longest simulation, by which coverage must pass the level
_DOUBT = 1.5  # standard errors above that, within which a shorter simulation goes on
_FIRST_STEPS, _LATER_STEPS = (1, 0.3, 0.1, 0.05, 0.02, 0.01), (0.03, 0.012, 0.005)


@dataclass(frozen=True, repr=False, eq=False)
class RiskBound(Result):
    """A confidence interval [0, U] for the risk. Call it on counts to get U.

    Attributes
    ----------
    estimator : AdditiveEstimator
        The point estimate that U is a function of.
    knots, heights : ndarray
        The corners of that function, a rising broken line.
    level : float
        The coverage that it aims at.
    n_cells : int
        The number of cells that it is for.
    strategies : tuple of Strategy or None
        The distributions that it was calibrated on; None if a theorem covers them all.

    Examples
    --------
    >>> bound = guaranteed_bound(n_train=10, n_cells=1, level=0.9)
    >>> round(bound([9], [10]), 3), round(bound.at(0.1), 3)
    (0.394, 0.394)
    """

    estimator: AdditiveEstimator
    knots: Floats
    heights: Floats
    level: float
    n_cells: int
    strategies: tuple[Strategy, ...] | None

    def __call__(self, m: ArrayLike, n: ArrayLike) -> Any:
        """Bound the risk from counts, which have the cells along their last axis."""
        return self.at(self.estimator(*check_counts(m, n, n_cells=self.n_cells)))

    def at(self, estimate: ArrayLike) -> Any:
        """Give the bound for a value of the point estimate, or for an array of them."""
        values = as_numbers("estimate", [estimate])[0]
        return per_sample(np.interp(values, self.knots, self.heights))

    def _summary(self) -> tuple[str, dict[str, str]]:
        calibrated = (
            f"calibrated by simulation under {len(self.strategies or ()):,} distributions, with no "
            "promise for others"
        )
        return "Upper bound on risk", {
            "built on": f"the estimator {self.estimator.name!r}",
            "objects": str(self.estimator.n_train),
            "cells": str(self.n_cells),
            "level": f"{self.level:g}",
            "coverage": calibrated if self.strategies else "proved, under every distribution",
        }


def guaranteed_bound(*, n_train: int, n_cells: int, level: float = 0.95) -> RiskBound:
    """Give a bound that is valid under every distribution, and is wide for that reason.

    It is the union bound, or Bonferroni correction: the Clopper-Pearson limit for the training
    errors, with the allowed chance of failure shared among all :math:`2^J` ways to label the cells.

    Parameters
    ----------
    n_train, n_cells : int
        At most 1,000 objects and 100 cells.
    level : float, default 0.95
        The least coverage.

    Returns
    -------
    RiskBound

    Examples
    --------
    >>> round(guaranteed_bound(n_train=50, n_cells=10, level=0.9).at(0.2), 2)
    0.46
    """
    estimator = classical_estimator("empirical", n_train=n_train)
    n_cells, level = check_count("n_cells", n_cells, 1, MAX_UNION_CELLS), check_level(level)
    n_errors = np.arange(estimator.n_train + 1)
    heights = upper_limit(n_errors, estimator.n_train, (1 - level) / 2.0**n_cells)
    return RiskBound(estimator, n_errors / estimator.n_train, heights, level, n_cells, None)


def empirical_bound(
    estimator: str | AdditiveEstimator,
    *,
    n_train: int,
    n_cells: int,
    level: float = 0.95,
    strategies: Iterable[Strategy] | None = None,
    rng: Seed = None,
) -> RiskBound:
    """Calibrate an upper bound on risk, as a rising function of a point estimate.

    The function is a broken line that rises ever more slowly. It is made as low as it can be, on
    average, while its simulated coverage under each distribution stays three standard errors above
    `level`. That allowance keeps a lucky simulation from leaving the true coverage below `level`.
    The distributions that decide the height get the most samples: about 5,000 each at level 0.9,
    and more in proportion to ``1 / (1 - level)``.

    Nothing is promised under other distributions; try them with `bound_quality`. Of the
    estimates, ``"combined"`` usually gives the lowest bound.

    Parameters
    ----------
    estimator : str or AdditiveEstimator
        As in `exact_quality`. With the default distributions it must treat the classes alike.
    n_train, n_cells : int
        At most 1,000 objects and 30 cells.
    level : float, default 0.95
        The coverage to reach under each distribution; at most 0.99.
    strategies : iterable of Strategy, optional
        At most 5,000 distributions to calibrate on. By default the set starts with about 450
        regular and irregular distributions, and a search adds those with the least coverage.
    rng : int or Generator, optional
        The seed.

    Returns
    -------
    RiskBound

    Examples
    --------
    >>> bound = empirical_bound("combined", n_train=20, n_cells=2, level=0.8, rng=0)
    >>> z, n = [9, 2], [11, 9]
    >>> round(bound.estimator(z, n), 2), round(bound(z, n), 1)
    (0.22, 0.4)
    """
    n_cells = check_count("n_cells", n_cells, 1, MAX_FIT_CELLS)
    point = check_estimator(estimator, n_train, n_cells)
    if (level := check_level(level)) > MAX_LEVEL:
        raise ValueError(
            f"level must be at most {MAX_LEVEL}, got {level}: rarer misses take too long to "
            "simulate. guaranteed_bound accepts any level"
        )
    generator = check_rng(rng)
    if strategies is None:
        if not point.symmetric:
            raise ValueError(
                "the default strategies suit only an estimator that treats the classes alike; "
                "pass strategies, for example from random_strategies"
            )
        alpha, p = starting_set(_N_RANDOM, n_cells, generator)
    else:
        alpha, p = stack(strategies, n_cells)
        check_count("the number of strategies", len(alpha), 1, MAX_FIT_STRATEGIES)

    return _calibrate(point, alpha, p, level, generator, search=strategies is None)


def _calibrate(
    point: AdditiveEstimator,
    alpha: Floats,
    p: Floats,
    level: float,
    generator: np.random.Generator,
    *,
    search: bool,
) -> RiskBound:
    """Fit the line to these distributions and, with `search`, to worse ones found near them."""
    n_cells, first = alpha.shape[1], round(_FIRST_MISSES / min(1 - level, 0.1))
    most = first * _GROWTH**_N_GROWTHS
    deviation = np.sqrt(level * (1 - level))
    allowance = _ALLOWANCE * deviation / np.sqrt(most)

    def simulate(alpha: Floats, p: Floats) -> list[Trials]:
        return [
            Trials(each, point.table, allowance).grow(first, generator)
            for each in unstack(alpha, p)
        ]

    trials = simulate(alpha, p)
    estimates = np.concatenate([trial.estimates for trial in trials])
    knots = np.linspace(estimates.min(), max(estimates.max(), estimates.min() + 1e-6), _N_KNOTS)
    # The floor gives every knot a price, so that one with no samples near it cannot drift.
    cost, heights = knot_shares(estimates, knots) + 1e-3, knots
    n_searches, exact = 0, []
    if search:
        n_searches, exact = _N_SEARCHES, [OneCell(point.table, n_cells)]
    for index in progress(count(), total=None, unit="round"):
        steps = _LATER_STEPS if index else _FIRST_STEPS
        heights = lowest_line([*trials, *exact], knots, heights, cost, level, steps)
        margins = np.array([trial.coverage(knots, heights) for trial in trials]) - level
        sizes = np.array([len(trial) for trial in trials])
        doubtful = (margins < allowance + _DOUBT * deviation / np.sqrt(sizes)) & (sizes < most)
        if index >= n_searches and not doubtful.any():
            break
        for row in np.flatnonzero(doubtful):
            trials[row].grow(sizes[row] * _GROWTH, generator)
        if index < n_searches:
            parents = stack(trials[row].strategy for row in np.argsort(margins)[:30])
            trials += simulate(*neighbours(*parents, _N_NEIGHBOURS, generator))
    # Nothing is known above the largest simulated estimate, so there the bound climbs to 1.
    knots, heights = np.append(knots, max(1, knots[-1] + 1e-6)), np.append(heights.clip(0), 1)
    return RiskBound(point, knots, heights, level, n_cells, tuple(t.strategy for t in trials))
