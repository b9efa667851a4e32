"""`learning_curve`. Every fit goes through `estimate_risk`, and so has its safeguards."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from companion._checks import Seed, check_count, check_level, check_rng, check_share, shown
from companion._progress import counting_fits
from companion.planning._bands import Bands
from companion.planning._curve_result import LearningCurve
from companion.planning._windows import N_WINDOWS, shuffled_rings, windows
from companion.risk import RiskEstimate, estimate_risk

DEFAULT_SIZES = (0.1, 0.25, 0.5, 0.7, 0.9)
#: The gain is measured between these shares. Above the second, a turn would leave rows untested.
HALF, MOST = Fraction(1, 2), 1 - Fraction(1, N_WINDOWS)
MAX_SIZES, MAX_REPEATS = 50, 50


def learning_curve(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    sizes: Iterable[float] = DEFAULT_SIZES,
    groups: ArrayLike | None = None,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    n_repeats: int = 5,
    params: Mapping[str, Any] | None = None,
) -> LearningCurve:
    """Estimate how the error falls as the training set grows, and whether it is still falling.

    Parameters
    ----------
    model, X, y, groups, level, rng, n_jobs, params
        As in `estimate_risk`. There must be at least 10 rows, or 10 groups.
    sizes : list of float, default (0.1, 0.25, 0.5, 0.7, 0.9)
        Up to 50 shares of the sample to train on, each at most 0.9 and rounded down. With groups
        they are shares of the groups. The gain needs 0.5 and 0.9, so those are always added: for
        the gain alone, pass ``sizes=[]``.
    n_repeats : int, default 5
        From 2 to 50. Each repeat makes 10 fits at each size. Fewer give wider intervals.

    Returns
    -------
    LearningCurve

    Notes
    -----
    Each interval is for the *expected risk* at its size: the mean risk of the models that the
    method would fit to new samples of that size. It is not for one fitted model, as that of
    `estimate_risk` is. Nothing is extrapolated beyond nine tenths of the sample.

    The rows, or groups, are shuffled into a ring. A window of each size stops at ten places round
    it. A model is fitted to the window, and tested on all the rest. Windows are not stratified,
    since new samples would not be. One further fit, to all rows, comes first and checks the model.

    Each row's errors are averaged over the models that were tested on it, and the spread of these
    averages gives a first variance. Allowances, calibrated by simulation, are then added: for
    answers that change with the training set, for an error near the baseline, and for kinds of
    error too rare to be in the sample.

    Examples
    --------
    >>> from companion import datasets, learners
    >>> X, y = datasets.GaussianTask(1000, separation=3).sample(400, rng=0)
    >>> learning_curve(learners.NearestCentroid(), X, y, sizes=[], rng=0).more_data_helped
    True
    """
    shares, level, rng = _check_sizes(sizes), check_level(level), check_rng(rng)
    n_repeats = check_count("n_repeats", n_repeats, 2, MAX_REPEATS)
    # The models get a stream of their own, so the windows are the same for every model.
    seeds = np.random.default_rng(rng.integers(2**63))
    estimate = partial(
        estimate_risk, model, X, y, groups=groups, rng=seeds, n_jobs=n_jobs, params=params
    )
    with counting_fits(1 + len(shares) * n_repeats * N_WINDOWS):
        whole = estimate(method="empirical", interval=None)
        tester = _Tester(estimate, whole)
        unit_rows = np.bincount(tester.unit_of)
        n_units, n_rows = len(unit_rows), len(tester.unit_of)
        counts = _count_units(shares, n_units, "rows" if n_units == n_rows else "groups")
        rings = shuffled_rings(n_units, n_repeats, rng)
        bands = Bands(unit_rows, rings, whole.baseline, level)
        points = {size: bands.point(size, tester.errors(rings, size)) for size in counts}
    n_train = {size: round(size * n_rows / n_units) for size in counts}
    table = pd.DataFrame(
        [(n_train[size], each.rate, *bands.error_interval(each)) for size, each in points.items()],
        columns=["n_train", "error", "low", "high"],
    )
    if n_units < n_rows:
        table.insert(1, "n_groups", counts)
    half, most = int(HALF * n_units), int(MOST * n_units)
    return LearningCurve(
        table=table,
        gain=points[half].rate - points[most].rate,
        gain_interval=bands.gain_interval(points[half], points[most]),
        gain_sizes=(n_train[half], n_train[most]),
        level=level,
        baseline=whole.baseline,
        n_fits=tester.n_fits,
        n_one_class=tester.n_one_class,
        assumes=whole.assumes,
    )


class _Tester:
    """Fits the windows and counts the fits. `whole` shows which rows must stay together."""

    def __init__(self, estimate: Callable[..., RiskEstimate], whole: RiskEstimate) -> None:
        self._estimate = estimate
        self.n_fits, self.n_one_class = whole.n_fits, 0
        record: Any = whole.predictions
        units = record.row if record.groups is None else record.groups
        self.unit_of = pd.factorize(units[record.row.argsort()])[0]

    def errors(self, rings: NDArray[np.intp], size: int) -> NDArray[Any]:
        """Count the errors by ring, window and unit."""
        dtype = np.min_scalar_type(np.bincount(self.unit_of).max())
        errors = np.zeros((len(rings), N_WINDOWS, rings.shape[1]), dtype)
        for ring, each in zip(rings, errors, strict=True):
            trained = windows(ring, size)[:, self.unit_of]
            splits = [(np.flatnonzero(rows), np.flatnonzero(~rows)) for rows in trained]
            try:
                result = self._estimate(cv=splits, interval=None)
            except Exception as error:
                error.add_note(
                    f"The learning curve was training on {size / len(ring):.1%} of the sample. If "
                    "that is too little for the model, pass larger sizes"
                )
                raise
            self.n_fits += result.n_fits
            self.n_one_class += result.n_one_class
            record: Any = result.predictions
            wrong = record.wrong
            np.add.at(each, (record.split[wrong], self.unit_of[record.row[wrong]]), 1)
        return errors


def _check_sizes(sizes: Any) -> list[Fraction]:
    message = f"sizes must list shares of the sample, above 0 and at most {float(MOST)}"
    if isinstance(sizes, str) or not np.iterable(sizes):
        raise TypeError(f"{message}, such as [0.1, 0.3], got {sizes!r:.60}")
    given = list(islice(sizes, MAX_SIZES + 1))
    if len(given) > MAX_SIZES:
        raise ValueError(f"sizes may list at most {MAX_SIZES} shares, as each takes many fits")
    shares = {HALF, MOST}
    for size in given:
        is_count = isinstance(size, Real) and not size <= 1
        if is_count or not 0 < (share := check_share("each of sizes", size)) <= MOST:
            raise ValueError(f"{message}, since the rest is needed for testing, got {shown(size)}")
        shares.add(share)
    return sorted(shares)


def _count_units(shares: list[Fraction], n_units: int, name: str) -> list[int]:
    if n_units < N_WINDOWS:
        raise ValueError(
            f"a learning curve needs at least {N_WINDOWS} independent {name}, got {n_units}"
        )
    if shares[0] * n_units < 1:
        raise ValueError(
            f"sizes holds {float(shares[0])}, which is less than one of the {n_units} {name}"
        )
    return sorted({int(share * n_units) for share in shares})
