"""Everything that the fits showed, from which any metric and its interval can be read."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from companion._results import CALIBRATED, Interval
from companion.risk import _formula
from companion.risk._dependence import fold_dependence
from companion.risk._formula import IntervalParts
from companion.risk._refits import Refits, Trend
from companion.risk._row_dependence import Independent, NoIntervalError
from companion.risk.metrics._base import Metric, UndefinedMetricError
from companion.risk.metrics._outcomes import Floats, Outcomes
from companion.risk.metrics._paired import Difference, ErrorDifference
from companion.risk.metrics._reading import Reading, Widening

EXACT = "exact (Clopper-Pearson), for independent rows"
STRATIFIED = "it needs a plain random split, and this one is stratified. Pass stratify=False"
UNFITTED = "the model fails on most training parts that lack two folds, and those fits are needed"
UNDEFINED = "the further fits that it needs give this metric no value"


class Verdict(NamedTuple):
    """A value with its interval and the grounds for that, or the reason why there is none."""

    value: float
    note: str
    interval: Interval | None = None
    kind: str | None = None
    parts: IntervalParts | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """With no `refits`, the tests are those of one fixed model."""

    outcomes: Outcomes
    classes: list[Any]
    shares: Floats  # of the classes, in the whole sample
    level: float
    rows: Independent = field(default_factory=Independent)
    refits: Refits | None = None
    withheld: str = ""  # why no metric gets an interval
    stratified: bool = False  # whether the test set was made to have the classes' shares

    def judge(self, metric: Metric) -> Verdict:
        """Give the metric and its interval; raise `UndefinedMetricError` if it has no value."""
        reading = Reading.of(metric, self.outcomes)
        try:
            self._check_scope(metric)
            if self.refits is not None:
                return self._for_final_model(metric, reading, self.refits)
            widening = Widening(self.rows.factor(reading, self.level))
        except NoIntervalError as reason:
            return Verdict(reading.value, str(reason))
        except UndefinedMetricError:
            return Verdict(reading.value, UNDEFINED)
        interval = reading.reported(reading.limits(self.level, widening))
        if reading.n_counted is not None and type(self.rows) is Independent:
            return Verdict(reading.value, EXACT, interval, "exact")
        return Verdict(reading.value, CALIBRATED, interval, "empirical")

    def _check_scope(self, metric: Metric) -> None:
        if self.withheld:
            raise NoIntervalError(self.withheld)
        if self.stratified and not metric.within_classes:
            raise NoIntervalError(STRATIFIED)

    def _for_final_model(self, metric: Metric, reading: Reading, refits: Refits) -> Verdict:
        tests = self._basis(metric, refits)
        base = reading if tests is self.outcomes else Reading.of(metric, tests)
        parts = self.parts(base, refits, refits.trend(metric))
        gap = reading.loss - base.loss
        parts = replace(parts, fall=max(parts.fall, -gap), jump=max(parts.jump, gap))
        if metric.name == "error":
            return Verdict(
                reading.value, CALIBRATED, parts.interval(self.level), "empirical", parts
            )
        widening = Widening(parts.n_rows / parts.length, parts.fall, parts.jump)
        low, high = base.limits(self.level, widening)
        if parts.memorises and base.n_counted and low < parts.groups / base.n_counted:
            low = 0.0
        return Verdict(reading.value, CALIBRATED, base.reported((low, high)), "empirical")

    def parts(self, base: Reading, refits: Refits, trend: Trend) -> IntervalParts:
        """Measure what widens the interval, on the scale of the metric's mean loss."""
        metric, variance = base.metric, max(base.variance, 1e-300)
        groups, folds = self.rows.factor(base, self.level), trend.folds
        allowance = _formula.chaos_allowance(folds, groups * variance)
        allowance += _formula.repeats_allowance(folds, trend.n_passes)
        allowance += _formula.TRADING_WEIGHT * folds.cut_noise * (not metric.counts_errors)
        jump = _formula.JUMP_WEIGHT * refits.final.excess * (base.reach[1] - base.reach[0])
        # More rows lower the error, but may well trade one class's errors for another's.
        return IntervalParts(
            estimate=base.loss,
            n_rows=round(len(base.row) / base.repeats),
            groups=groups,
            covariance=folds.covariance / variance,
            dependence=_formula.measured_dependence(folds) / variance,
            caution=groups * self._chance(base) + allowance / variance,
            fall=trend.fall,
            jump=jump + trend.rise * (not metric.counts_errors),
            memorises=refits.final.memorises,
            probed=refits.final.probed,
        )

    def _chance(self, reading: Reading) -> float:
        least, baseline = reading.reach[0], reading.metric.baseline(self.shares)[0]
        return _formula.chance_allowance(reading.loss - least, baseline - least)

    def _basis(self, metric: Metric, refits: Refits) -> Outcomes:
        """Give the tests round which an interval is built, before it is stretched to the estimate.

        If rows are dependent, a fold holds few groups or one period, so its AUC is noisy and may be
        too easy. The folds' scores are then mixed, which compares rows that are far apart.
        """
        if metric.degree == 1 or type(self.rows) is Independent:
            return refits.base
        return refits.base.with_splits(np.zeros_like(refits.base.split))

    def contrast(self, other: "Evidence", metric: Metric) -> Verdict:
        """Give this model's metric less another's on the same splits, and its interval."""
        difference = Difference.of(metric, self.outcomes, other.outcomes)
        try:
            for each in (self, other):
                each._check_scope(metric)
            if self.refits is None or other.refits is None:
                widening = Widening(self.rows.factor(difference, self.level))
                interval = difference.interval(self.level, widening)
            else:
                interval = self._between_final_models(other, difference, self.refits, other.refits)
        except NoIntervalError as reason:
            return Verdict(difference.value, str(reason))
        except UndefinedMetricError:
            return Verdict(difference.value, UNDEFINED)
        return Verdict(difference.value, CALIBRATED, interval, "empirical")

    def _between_final_models(
        self, other: "Evidence", estimate: Difference, ours: Refits, theirs: Refits
    ) -> Interval:
        metric = estimate.first.metric
        base = Difference.of(metric, self._basis(metric, ours), other._basis(metric, theirs))
        if metric.counts_errors:
            base = ErrorDifference(base.first, base.second, base.gap)
        trends, (scale, other_scale) = (ours.trend(metric), theirs.trend(metric)), base.scales
        pairs = zip(trends[0].tables, trends[1].tables, strict=True)
        tables = [scale * ones - other_scale * others for ones, others in pairs]
        if any(np.isnan(table).mean() > 0.5 for table in tables):
            raise NoIntervalError(UNFITTED)
        folds = fold_dependence(tables, trends[0].sizes)
        first, second = (
            self.parts(base.first, ours, trends[0]),
            other.parts(base.second, theirs, trends[1]),
        )

        paired = max(base.variance, 1e-300)
        chance = max(self._chance(base.first), self._chance(base.second))
        variance = self.rows.factor(base, self.level) * paired * (1 + chance)
        variance += _formula.measured_dependence(folds)
        variance += _formula.repeats_allowance(folds, trends[0].n_passes)
        variance += _formula.TRADING_WEIGHT * folds.cut_noise * (not metric.counts_errors)
        for trend, parts, reading, weight in (
            (trends[0], first, base.first, scale),
            (trends[1], second, base.second, other_scale),
        ):
            own = parts.groups * reading.variance
            variance += weight**2 * _formula.chaos_allowance(trend.folds, own)
        # What both learning curves still fall cancels.
        gain = scale * first.fall - other_scale * second.fall
        gap = estimate.loss - base.loss
        fall = max(gain, -gap, 0) + other_scale * second.jump
        jump = max(-gain, gap, 0) + scale * first.jump
        return base.interval(self.level, Widening(variance / paired, fall, jump))
