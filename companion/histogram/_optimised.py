"""The optimised estimator: the table with the least worst error on a set of distributions."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from companion._checks import Seed, check_choice, check_count, check_rng
from companion._progress import progress
from companion.histogram._counts import Floats
from companion.histogram._estimators import AdditiveEstimator, classical_estimator
from companion.histogram._families import neighbours, starting_set
from companion.histogram._minimax import Entries, Quadratics, least_mean_error, soft_minimax
from companion.histogram._moments import risk_and_mse
from companion.histogram._strategy import Strategy, stack, unstack

MAX_FIT_TRAIN = 100
MAX_FIT_CELLS = 30
MAX_FIT_STRATEGIES = 5000

_N_RANDOM = 380  # irregular distributions in the default set, before the search
_N_NEIGHBOURS = 200  # distributions that each round of the search adds
_N_FIRST, _N_ADDED = 100, 25  # distributions in Newton's first round, and added in each
_NEWTON_STEPS = 6
_RIDGE = 0.02  # the pull towards the combined table, which settles entries that are rarely used
_SOFTNESS = (0.1, 0.05, 0.03, 0.02, 0.012, 0.008, 0.006)  # by round, as shares of the worst error
_MAX_ROUNDS = 16


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class OptimisedEstimator(AdditiveEstimator):
    """What `optimised_estimator` returns: an `AdditiveEstimator`, with the record of its fit.

    Attributes
    ----------
    criterion : str
        What was minimised.
    worst : float
        The largest root mean squared error, weighted if `criterion` is, among the distributions
        that the fit tried. It is no bound for other distributions. After a fit to the default set,
        `worst_mse_strategy` may find one with an error a few per cent larger. After a fit to a
        narrow set of your own, the error elsewhere can be far larger.
    lower_bound : float
        No additive estimator that treats the classes alike has a smaller `worst` on that set.
    strategies : tuple of Strategy
        The distributions that prove the lower bound, the heaviest first.
    weights : ndarray
        Their weights: nature's best reply, a least favourable prior.

    Examples
    --------
    >>> estimator = optimised_estimator(n_train=6, n_cells=2, rng=0)
    >>> estimator.lower_bound <= estimator.worst <= 1.03 * estimator.lower_bound
    True
    """

    criterion: str
    worst: float
    lower_bound: float
    strategies: tuple[Strategy, ...]
    weights: Floats

    def _summary(self) -> tuple[str, dict[str, str]]:
        title, rows = super()._summary()
        error = "weighted root mean square" if self.criterion == "weighted" else "root mean square"
        return title, rows | {
            "worst error": f"{self.worst:.4f} ({error}) among the distributions that the fit "
            "tried. Others may be worse",
            "lower bound": f"{self.lower_bound:.4f}: no additive estimator that treats the classes "
            "alike has a smaller worst error",
        }


def optimised_estimator(
    *,
    n_train: int,
    n_cells: int,
    strategies: Iterable[Strategy] | None = None,
    criterion: str = "minimax",
    rng: Seed = None,
) -> OptimisedEstimator:
    r"""Find the additive estimator whose worst error over a set of distributions is least.

    The error is the mean squared one. The set is finite, so the result is close to the minimax
    table for all distributions only as far as the set holds the hardest of them.

    Parameters
    ----------
    n_train : int
        The sample size :math:`N`, from 2 to 100.
    n_cells : int
        The number of cells, at most 30.
    strategies : iterable of Strategy, optional
        At most 5,000 distributions to fit to. An estimator fitted to a narrow set can be poor
        outside it. By default the set starts with about 700 regular and irregular distributions,
        and a search adds those on which the table does worst.
    criterion : {"minimax", "weighted"}, default "minimax"
        ``"minimax"`` minimises the worst :math:`\Delta`. ``"weighted"`` counts an error for more
        where the expected risk :math:`\bar R` is small: it first multiplies :math:`\Delta` by
        :math:`(1/4 + 1/N) / (\bar R (1 - \bar R) + 1/N)`.
    rng : int or Generator, optional
        The seed of the default set and of the search.

    Returns
    -------
    OptimisedEstimator
        Call it on counts, or pass it to `exact_quality` or `empirical_bound`.

    Examples
    --------
    >>> estimator = optimised_estimator(n_train=10, n_cells=3, rng=0)
    >>> noise = Strategy.uniform(3, p=0.5)
    >>> from companion.histogram import exact_quality
    >>> [round(exact_quality(noise, e, n_train=10).rmse, 2) for e in ("loo", estimator)]
    [0.21, 0.13]
    """
    n_train = check_count("n_train", n_train, 2, MAX_FIT_TRAIN)
    n_cells = check_count("n_cells", n_cells, 1, MAX_FIT_CELLS)
    criterion = check_choice("criterion", criterion, ("minimax", "weighted"))
    generator = check_rng(rng)
    if strategies is None:
        alpha, p = starting_set(_N_RANDOM, n_cells, generator)
    else:
        alpha, p = stack(strategies, n_cells)
        check_count("the number of strategies", len(alpha), 1, MAX_FIT_STRATEGIES)

    fit = _Fit(alpha, p, n_train, criterion, generator)
    for index in progress(range(_MAX_ROUNDS), total=None, unit="round"):
        fit.improve(_SOFTNESS[min(index, len(_SOFTNESS) - 1)])
        if index >= len(_SOFTNESS) and fit.settled():
            break
        if strategies is None and index < _MAX_ROUNDS - 3:
            fit.search(generator)
        fit.admit_worst()
    return fit.result()


class _Fit:
    """A table, its errors on a pool of distributions, and the working part of that pool."""

    def __init__(
        self, alpha: Floats, p: Floats, n_train: int, criterion: str, rng: np.random.Generator
    ) -> None:
        self.alpha, self.p, self.criterion = alpha, p, criterion
        self.entries = Entries(n_train)
        self.f = self.anchor = self.entries.of(
            classical_estimator("combined", n_train=n_train).table
        )
        self.scale, self.values = self._judge(alpha, p)
        self.unit = self.values.max()
        self.working = rng.permutation(len(alpha))[:_N_FIRST]
        self.ridge = _RIDGE * (self._quadratics().visits.mean(axis=0) + 1 / len(self.f))

    def _judge(self, alpha: Floats, p: Floats) -> tuple[Floats, Floats]:
        risk, mse = risk_and_mse(self.entries.table(self.f), alpha, p)
        scale, floor = np.ones(len(risk)), 1 / self.entries.n_train
        if self.criterion == "weighted":
            scale = (1 / 4 + floor) / (risk * (1 - risk) + floor)
        return scale, scale * mse

    def _quadratics(self) -> Quadratics:
        rows = self.working
        return Quadratics(self.entries, self.alpha[rows], self.p[rows], self.scale[rows])

    def improve(self, softness: float) -> None:
        """Refit the table to the working distributions, and judge it on the whole pool."""
        self.errors = self._quadratics()
        softness *= max(self.unit, 1e-12)
        f, self.weights = soft_minimax(
            self.errors, self.f, self.anchor, self.ridge, softness, _NEWTON_STEPS
        )
        # No estimate should be negative. The tilt sums to 0 over the cells of any sample, so it
        # lifts an empty cell's entry for free; other negative entries are rare, and are cut.
        tilt = 1 - self.alpha.shape[1] * self.entries.size / self.entries.n_train
        self.f = np.maximum(f - min(f[0], 0) * tilt, 0)
        self.values = self._judge(self.alpha, self.p)[1]
        self.unit = self.values[self.working].max()

    def settled(self) -> bool:
        """Tell whether no distribution is noticeably worse than the working ones."""
        return bool(self.values.max() <= 1.004 * self.unit)

    def search(self, rng: np.random.Generator) -> None:
        """Add to the pool some neighbours of the worst distributions and of the heaviest."""
        parents = np.union1d(
            np.argsort(-self.values)[:20], self.working[np.argsort(-self.weights)[:40]]
        )
        alpha, p = neighbours(self.alpha[parents], self.p[parents], _N_NEIGHBOURS, rng)
        scale, values = self._judge(alpha, p)
        self.alpha, self.p = np.vstack([self.alpha, alpha]), np.vstack([self.p, p])
        self.scale, self.values = np.append(self.scale, scale), np.append(self.values, values)

    def admit_worst(self) -> None:
        """Add the worst of the other distributions to the working ones, leaving out copies."""
        _, distinct = np.unique(self.values.round(12), return_index=True)
        others = distinct[~np.isin(distinct, self.working)]
        self.working = np.append(self.working, others[-_N_ADDED:])

    def result(self) -> OptimisedEstimator:
        """Prove the lower bound, and wrap the table up."""
        order = np.argsort(-self.weights)
        rows = self.working[order]
        return OptimisedEstimator(
            self.entries.table(self.f),
            "optimised",
            n_cells=self.alpha.shape[1],
            criterion=self.criterion,
            worst=float(np.sqrt(self.values.max())),
            lower_bound=float(np.sqrt(least_mean_error(self.errors, self.weights, self.f))),
            strategies=tuple(unstack(self.alpha[rows], self.p[rows])),
            weights=self.weights[order],
        )
