"""One estimate from end to end: splits, fits, estimator, interval and wording."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from companion._results import Interval
from companion.risk import _wording
from companion.risk._default import Default
from companion.risk._estimators import MIXTURES, Estimate, pooled
from companion.risk._evidence import Evidence, Verdict
from companion.risk._experiment import Experiment
from companion.risk._fitting import Fitter
from companion.risk._holdout import proved_bound
from companion.risk._intervals import make_splits, plan_interval
from companion.risk._one_fit import NewRows
from companion.risk._options import PUBLISHED, Options, check_fits
from companion.risk._plan import Published, Withheld
from companion.risk._result import RiskEstimate
from companion.risk._sample import Sample
from companion.risk._scores import Wanted
from companion.risk.metrics._base import Metric, naming


class Run:
    """All is checked and planned at once. Nothing is fitted until a result is asked for.

    `wanted` asks the model for more than the metric needs, for other metrics to be read later.
    """

    def __init__(
        self,
        model: Any,
        sample: Sample,
        metric: Metric,
        method: str,
        options: Options,
        rng: np.random.Generator,
        n_jobs: int | None,
        unlabelled: NewRows | None = None,
        *,
        wanted: Wanted = "answers",
    ) -> None:
        check_suits(metric, method, options, sample)
        self.sample, self.method, self.options, self.rng = sample, method, options, rng
        self.methods = {method}  # Others that use the same splits may be added.
        self.unlabelled = unlabelled
        wanted = wanted if metric.needs == "answers" else metric.needs
        self.fitter = Fitter(model, sample, rng, n_jobs, wanted=wanted)
        self.splits = make_splits(method, sample, options, rng)
        self.plan = plan_interval(method, sample, self.splits, options, rng, unlabelled)
        if unlabelled is not None and not (
            isinstance(self.plan, Default) and metric.name == "error"
        ):
            raise ValueError(
                "unlabelled serves the default interval of the error rate, so it needs "
                "method='kfold', metric='error', interval='auto', at least 5 folds and no time"
            )
        check_fits(self.plan.n_fits, f"interval={options.interval!r}")
        keep = method in {"empirical", "holdout"}
        self.experiment = Experiment(self.fitter, self.splits, metric, self.plan.new, keep=keep)

    @property
    def n_fits(self) -> int | None:
        """The number of fits ahead, if it is known."""
        extra = (
            self.plan.n_fits
            + any(name in MIXTURES for name in self.methods)
            + (self.unlabelled is not None)
        )
        return None if self.splits.count is None else self.splits.count + extra

    def result(self, method: str | None = None) -> RiskEstimate:
        """Give the estimate, or that of another method that uses the same splits."""
        method, experiment = method or self.method, self.experiment
        metric, tested = experiment.metric, experiment.tested
        estimate = self._estimate(method)
        evidence = None if method in MIXTURES else self.plan.evidence(experiment)
        estimate, verdict = self._judge(estimate, evidence)
        is_for_final = evidence is not None and evidence.refits is not None
        model = experiment.final.model if is_for_final else estimate.model
        bound = self._proved_bound()  # This makes a fit, so it comes before they are counted.
        baseline, baseline_rule = self._baseline(evidence)
        slope = abs(metric.slope(estimate.value))
        return RiskEstimate(
            method=method,
            metric=metric.name,
            pos_label=metric.pos_label,
            estimate=metric.report(estimate.value),
            estimand=self._estimand(method, is_for_final),
            interval=verdict.interval,
            interval_kind=verdict.kind,
            interval_note=verdict.note,
            level=self.options.level,
            class_errors=self._class_errors(estimate),
            baseline=baseline,
            n_test=tested.n_tested,
            n_fits=self.fitter.n_fits,
            n_one_class=self.fitter.n_one_class,
            seed_error=estimate.seed_error and estimate.seed_error * slope,
            model=model,
            predictions=experiment.predictions,
            parts=verdict.parts,
            proved_bound=bound,
            assumes=_wording.assumption(self.sample),
            _metric=metric,
            _evidence=None if self.options.interval == "nested" else evidence,
            _baseline_rule=baseline_rule,
            _method_name=_wording.method_name(method, self.sample.design, self.splits),
            _n_splits=len(tested.split_tests),
        )

    def _estimate(self, method: str) -> Estimate:
        options = self.options
        is_drawn = options.cv is None and method != "loo" and self.sample.design.timeline is None
        with naming(self.experiment.metric):
            return MIXTURES.get(method, pooled)(self.experiment, (options.n_folds or 1) * is_drawn)

    def _judge(self, estimate: Estimate, evidence: Evidence | None) -> tuple[Estimate, Verdict]:
        """Give the interval. A published one may bring an estimate of its own."""
        plan, metric = self.plan, self.experiment.metric
        if isinstance(plan, Published):
            note, interval, kind, own_estimate = plan.compute(self.experiment)
            estimate = own_estimate or estimate
            return estimate, Verdict(estimate.value, note, reported(metric, interval), kind)
        if isinstance(plan, Withheld):
            return estimate, Verdict(estimate.value, plan.reason)
        assert evidence is not None  # A plan that gives an interval keeps its predictions.
        return estimate, evidence.judge(metric)

    def _proved_bound(self) -> float | None:
        if self.unlabelled is None:
            return None
        return proved_bound(self.experiment, self.unlabelled, self.options.level, self.rng)

    def _baseline(self, evidence: Evidence | None) -> tuple[float, str]:
        """Judge the best model that ignores the features: on all rows or, with time, the tested."""
        design, metric = self.sample.design, self.experiment.metric
        if design.timeline is not None and evidence is not None:
            tests = evidence.outcomes
            loss, rule = metric.baseline(tests.class_weights / len(tests.row))
        else:
            loss, rule = metric.baseline(self.sample.shares)
            if metric.counts_errors:  # From the counts, it equals a constant model's error exactly.
                loss = design.baseline
        return metric.report(loss), rule

    def _estimand(self, method: str, is_for_final: bool) -> str:
        design, n_train = self.sample.design, len(self.experiment.trained)
        if is_for_final:
            text = _wording.final_risk(design) + _wording.on_which_rows(design)
        else:
            text = _wording.estimand(method, design, self.splits, self.options, n_train)
        return _wording.of_metric(text, self.experiment.metric)

    def _class_errors(self, estimate: Estimate) -> dict[Any, float | None]:
        rates = sorted(zip(self.sample.classes, estimate.by_class.tolist(), strict=True))
        return {label: None if np.isnan(rate) else rate for label, rate in rates}


def reported(metric: Metric, interval: Interval | None) -> Interval | None:
    """Turn an interval for the mean loss into one for the metric's usual value."""
    return interval and Interval(*sorted(map(metric.report, interval)))


def check_suits(metric: Metric, method: str, options: Options, sample: Sample) -> None:
    """Refuse a method or an interval that has no meaning for this metric."""
    if not metric.counts_errors and (method in MIXTURES or options.interval in PUBLISHED):
        subject = f"method {method!r}" if method in MIXTURES else f"interval {options.interval!r}"
        raise ValueError(
            f"{subject} was derived for the error rate, and does not suit the {metric.words}. "
            "Leave it out: the default suits every metric"
        )
    n_rows = sample.n_rows
    tests_one = options.n_folds == n_rows or (method == "loo" and not sample.design.grouped)
    if metric.degree > 1 and tests_one and options.cv is None:
        raise ValueError(
            "AUC compares the scores that one fitted model gives to different rows, so it cannot "
            "be measured by testing one row at a time. Use fewer folds than rows"
        )


def total_fits(runs: Iterable[Run]) -> int | None:
    """Add up the fits ahead, for the progress bar."""
    counts = [run.n_fits for run in runs]
    return None if None in counts else sum(filter(None, counts))
