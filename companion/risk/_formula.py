"""The default interval's formula: Clopper and Pearson's, as if from a test on fewer rows.

The covariance of the folds rests on an identity. The constants here rest on simulations, which
benchmarks/bench_coverage.py repeats, on further settings too.
"""

from dataclasses import dataclass

from companion._checks import check_level
from companion._proportions import lower_limit, upper_limit
from companion._results import Interval, Result
from companion.risk._dependence import FoldDependence, beyond_noise
from companion.risk._options import DEFAULT_REPEATS

#: Near the level of chance a lucky sample looks stable too, so this share of variance is added.
NEAR_CHANCE = 0.25
#: A method is chaotic if cutting the folds again changes over this share of the losses' variance.
CHAOS, CHAOS_WEIGHT = 0.5, 20
#: Where a model's answers hang on a few rows, its errors move between the classes with them. Other
#: metrics than the error then get this many times the variance over cuts of the folds.
TRADING_WEIGHT = 2
#: The final model may be worse than the folds' by this many times its excess disagreement.
JUMP_WEIGHT = 3


@dataclass(frozen=True, repr=False)
class IntervalParts(Result):
    r"""What the default interval is made of.

    The interval is Clopper and Pearson's, as if from a test on `length` new rows. Its lower end is
    that for the error rate ``estimate - fall``, and its upper end that for ``estimate + jump``.
    The four numbers from `groups` to `caution` are variances, as multiples of the binomial one,
    :math:`\hat R (1 - \hat R) / N`.

    Attributes
    ----------
    estimate : float
        The cross-validated error :math:`\hat R`. If there are more than ten folds, the interval
        merges them into at most ten, and this is the error of the merged folds. `fall` or `jump`
        is then made large enough to reach the result's own estimate.
    n_rows : int
        The size :math:`N` of the sample.
    groups : float
        The design effect: 1 for independent rows, and up to the size of a group. With time it is
        measured on a few blocks, so it is raised by Student's t, at the level of the call.
    covariance : float
        What the folds' covariances add, as measured by leaving two folds out. It is noisy, and may
        be negative.
    dependence : float
        The part of a positive `covariance` that noise does not explain.
    caution : float
        Calibrated allowances: for an error near the baseline, for a method whose answers change
        with every cut, and for fewer than five repeats.
    fall : float
        How much lower the risk may be with all the rows, by the slope of the learning curve.
    jump : float
        How much higher it may be, because the final model differs from the folds' models.
    memorises : bool
        Whether the final model makes no training error. Its risk may then be 0 although the folds'
        models erred, so a lower end of less than one error in the sample becomes 0.
    probed : bool
        Whether the final model was compared with the folds' models on other objects. These are
        made up by mixing rows, which cannot be done with texts or with a single feature.

    Examples
    --------
    >>> from companion import datasets, estimate_risk, learners
    >>> X, y = datasets.GaussianTask().sample(200, rng=0)
    >>> result = estimate_risk(learners.NearestCentroid(), X, y, rng=0)
    >>> 150 < result.parts.length <= 200
    True
    >>> result.parts.interval(0.95) == result.interval
    True
    """

    estimate: float
    n_rows: int
    groups: float
    covariance: float
    dependence: float
    caution: float
    fall: float
    jump: float
    memorises: bool
    probed: bool = True

    @property
    def length(self) -> float:
        """The effective length, ``n_rows / (groups + dependence + caution)``."""
        return self.n_rows / (self.groups + self.dependence + self.caution)

    def interval(self, level: float = 0.95) -> Interval:
        """Give the interval at any level, with no further fits."""
        tail, length = (1 - check_level(level)) / 2, self.length
        low = lower_limit(max(self.estimate - self.fall, 0) * length, length, tail)
        high = upper_limit(min(self.estimate + self.jump, 1) * length, length, tail)
        may_be_perfect = self.memorises and low < self.groups / self.n_rows
        return Interval(0.0 if may_be_perfect else float(low), float(high))

    def _summary(self) -> tuple[str, dict[str, str]]:
        return "Parts of the default interval", {
            "variance": f"{self.n_rows / self.length:.2f} times that of a test on as many new "
            f"rows: {self.groups:.2f} for the rows{' and their dependence' * (self.groups != 1)}, "
            f"{self.dependence:.2f} for the folds' dependence, and {self.caution:.2f} for caution",
            "length": f"these {self.n_rows:,} rows are worth a test on {self.length:,.0f} new ones",
            "fall": f"{self.fall:.3f}: the risk may be this much lower than the estimate, as the "
            "final model learns from more rows than the folds' models",
            "jump": f"{self.jump:.3f}: it may be this much higher, as the final model answers "
            "differently from them"
            if self.probed
            else "not measured: no objects could be made up on which to compare the models",
        }


def measured_dependence(folds: FoldDependence) -> float:
    return max(beyond_noise(folds.covariance, folds.covariance_noise**2), 0.0)


def chance_allowance(rate: float, baseline: float) -> float:
    """Return a share of the variance. The fourth power spares a model that beats chance well."""
    return NEAR_CHANCE * (rate / baseline if rate < baseline else 1) ** 4


def chaos_allowance(folds: FoldDependence, variance: float) -> float:
    """Return a variance. Such a method's learning curve can turn sharply, unseen by the folds."""
    usual = CHAOS + 2 / folds.n_pairs  # Fewer pairs measure the noise less well.
    return CHAOS_WEIGHT * max(folds.cut_noise - usual * variance, 0.0)


def repeats_allowance(folds: FoldDependence, n_repeats: int) -> float:
    """Return the variance that the default number of repeats would have averaged out."""
    return folds.cut_noise * max(1 / n_repeats - 1 / DEFAULT_REPEATS, 0)
