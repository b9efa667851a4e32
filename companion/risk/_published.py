"""Four published intervals. Each is a centre plus or minus a multiple of a standard error."""

from collections.abc import Iterator
from itertools import combinations
from math import comb, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from companion._proportions import normal_quantile
from companion._results import Interval
from companion.risk._design import Partition, Splits, pair_splits
from companion.risk._estimators import Estimate
from companion.risk._experiment import Experiment
from companion.risk._options import Options
from companion.risk._plan import Confidence, Published
from companion.risk._predictions import Predictions
from companion.risk._sample import Sample
from companion.risk._tally import Tally, tally

COLLAPSED = Confidence(
    "the errors show no spread, so this interval shrinks to a point, which is not certainty; "
    "the default interval keeps its width"
)


def corrected_t_margin(rates: ArrayLike, *, n_train: int, n_test: int, level: float) -> float:
    """Return Nadeau and Bengio's corrected margin, from the error rates of random splits."""
    rates = np.asarray(rates)
    variance = (1 / len(rates) + n_test / n_train) * rates.var(ddof=1)
    return float(-stdtrit(len(rates) - 1, (1 - level) / 2) * sqrt(variance))


def conservative_z_margin(half_rates: ArrayLike, level: float) -> float:
    """Return Nadeau and Bengio's conservative margin, from pairs of estimates on two halves."""
    return normal_quantile(level) * sqrt(np.square(np.diff(half_rates)).mean() / 2)


class CorrectedT(Published):
    def compute(self, experiment: Experiment) -> Confidence:
        tested, n_test = experiment.tested, self.options.test_size
        margin = corrected_t_margin(
            tested.split_errors / n_test,
            n_train=self.design.n_rows - n_test,
            n_test=n_test,
            level=self.options.level,
        )
        return _symmetric("Nadeau and Bengio's corrected resampled t", tested.rate, margin)


class ConservativeZ(Published):
    @property
    def n_fits(self) -> int:
        return 2 * self.options.n_repeats * self.options.n_resamples

    def compute(self, experiment: Experiment) -> Confidence:
        options, rate = self.options, experiment.tested.rate
        n_test, n_resamples = options.test_size, options.n_resamples
        halves = self.design.halves(
            self.rng, n_test=n_test, n_resamples=n_resamples, n_repeats=options.n_repeats
        )
        errors = tally(experiment.fitter.run(halves), self.design.n_rows).split_errors
        half_rates = errors.reshape(-1, 2, n_resamples).mean(axis=2) / n_test
        margin = conservative_z_margin(half_rates, options.level)
        return _symmetric("Nadeau and Bengio's conservative Z", rate, margin)


class Wald(Published):
    """The interval of Bayle and others, with their all-pairs variance."""

    def __init__(
        self, sample: Sample, splits: Splits, options: Options, rng: np.random.Generator
    ) -> None:
        super().__init__(sample, splits, options, rng)
        if (n_passes := len(_partitions(splits))) > 1:
            raise ValueError(
                f"interval='wald' takes one pass of cross-validation, but cv gave {n_passes}"
            )

    def compute(self, experiment: Experiment) -> Confidence:
        rate = experiment.tested.rate
        margin = normal_quantile(self.options.level) * sqrt(rate * (1 - rate) / self.design.n_rows)
        return _symmetric("the Wald interval of Bayle and others", rate, margin)


class Nested(Published):
    """Nested cross-validation as Bates, Hastie and Tibshirani use it: to measure its own error.

    The outer losses are those of plain cross-validation. The inner ones come from cross-validating
    over all folds but one, with each fold set aside in turn.
    """

    def __init__(
        self, sample: Sample, splits: Splits, options: Options, rng: np.random.Generator
    ) -> None:
        super().__init__(sample, splits, options, rng)
        sizes = [np.bincount(fold_of) for fold_of in _partitions(splits)]
        if {len(each) for each in sizes} != {splits.n_folds}:
            raise ValueError("interval='nested' needs the same number of folds in every repeat")
        self._sizes = np.array(sizes)
        if splits.n_folds < 3 or self._sizes.min() < 2:
            raise ValueError(
                "interval='nested' needs at least 3 folds of at least 2 rows, got "
                f"{splits.n_folds} folds with {self._sizes.min()} in the smallest"
            )

    @property
    def n_fits(self) -> int:
        return len(self._sizes) * comb(self.splits.n_folds, 2)

    def compute(self, experiment: Experiment) -> Confidence:
        outer, n_folds = experiment.tested, self.splits.n_folds
        inner, inner_errors = self._run_inner(experiment)
        # Extend the line through the inner and the outer error to the whole sample.
        step = (n_folds - 2) / n_folds
        centre = outer.rate + step * (outer.rate - inner.rate)
        by_class = outer.class_rates(self.design)
        by_class += step * (by_class - inner.class_rates(self.design))
        source = "the nested cross-validation of Bates, Hastie and Tibshirani"
        confidence = _symmetric(source, centre, self._margin(outer, inner, inner_errors))
        return confidence._replace(estimate=Estimate(min(max(centre, 0), 1), by_class.clip(0, 1)))

    def _run_inner(self, experiment: Experiment) -> tuple[Tally, NDArray[np.intp]]:
        """Count the inner errors by repeat and fold set aside; one fit serves two such folds."""
        errors = np.zeros_like(self._sizes)
        pairs = list(combinations(range(self.splits.n_folds), 2))

        def counted() -> Iterator[Predictions]:
            for repeat, fold_of in enumerate(self.splits.partitions):
                records = experiment.fitter.run(pair_splits(fold_of, pairs))
                for pair, record in zip(pairs, records, strict=True):
                    folds_of_errors = fold_of[record.row[record.wrong]]
                    for aside in pair:
                        errors[repeat, aside] += np.count_nonzero(folds_of_errors != aside)
                    yield record

        return tally(counted(), self.design.n_rows), errors

    def _margin(self, outer: Tally, inner: Tally, inner_errors: NDArray[np.intp]) -> float:
        sizes, n_rows, n_folds = self._sizes, self.design.n_rows, self.splits.n_folds
        outer_rates = outer.split_errors.reshape(sizes.shape) / sizes
        inner_rates = inner_errors / (n_rows - sizes)
        # The outer error is itself only an estimate of its model's risk: take its variance off.
        noise = outer_rates * (1 - outer_rates) / (sizes - 1)
        mse = (n_folds - 1) / n_folds * ((inner_rates - outer_rates) ** 2 - noise).mean()
        n_losses = inner.tests.sum()
        naive = inner.rate * (1 - inner.rate) * n_losses / (n_losses - 1) / n_rows
        return normal_quantile(self.options.level) * sqrt(np.clip(mse, naive, n_folds * naive))


PLANS: dict[str | None, type[Published]] = {
    "corrected_t": CorrectedT,
    "conservative_z": ConservativeZ,
    "wald": Wald,
    "nested": Nested,
}


def _partitions(splits: Splits) -> list[Partition]:
    if not splits.partitions:
        raise ValueError(
            "this interval needs cv to be a cross-validation, such as KFold: each pass must test "
            "every row once, and each split must train once on every row that it does not test"
        )
    return list(splits.partitions)


def _symmetric(source: str, centre: float, margin: float) -> Confidence:
    """Cut an interval to [0, 1], and withhold one that has no width."""
    low, high = np.clip([centre - margin, centre + margin], 0, 1).tolist()
    if high - low < 1e-12:  # Equal rates leave a rounding error for a variance.
        return COLLAPSED
    note = f"approximate: {source}. It can miss the truth far more often than stated"
    return Confidence(note, Interval(low, high), "approximate")
