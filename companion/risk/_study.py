"""One sample of a coverage study: each interval of each metric, beside the truth."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from companion._results import Interval
from companion.risk._evidence import Evidence
from companion.risk._fitting import Fitter
from companion.risk._options import PUBLISHED, check_options
from companion.risk._predictions import of_split
from companion.risk._result import RiskEstimate
from companion.risk._row_dependence import dependence
from companion.risk._run import Run, reported
from companion.risk._sample import Sample
from companion.risk._scores import Wanted
from companion.risk._truth import ask, population
from companion.risk._usual import normal_interval, percentile_interval
from companion.risk.metrics._base import Metric, UndefinedMetricError
from companion.risk.metrics._of_answers import Error
from companion.risk.metrics._outcomes import Outcomes
from companion.risk.metrics._reading import Reading

#: The arguments `method` and `interval` of `estimate_risk` that give each interval.
CALLS = {"default": ("kfold", "auto"), "holdout": ("holdout", "auto")} | {
    name: (method, name) for name, (method, _) in PUBLISHED.items()
}


class Measurement(NamedTuple):
    """One interval on one sample, beside the value that it should hold."""

    low: float
    high: float
    truth: float
    n_fits: int


#: By the metric's place in the study, and the interval's name.
Measurements = dict[tuple[int, str], Measurement]
#: Each metric's true value, if it has one.
Truths = list[float | None]


@dataclass(frozen=True)
class Study:
    """What is measured on every sample. Where there is no interval or no truth, nothing is."""

    model: Any
    task: Any
    metrics: list[Metric]
    intervals: list[str]
    level: float

    @property
    def wanted(self) -> Wanted:
        needs = {metric.needs for metric in self.metrics}
        if "probabilities" in needs:
            return "probabilities"
        return "scores" if "scores" in needs else "answers"

    @property
    def _counts_errors(self) -> bool:
        return all(metric.counts_errors for metric in self.metrics)

    def truths(self, model: Any) -> Truths:
        """Give each metric's true value for a fitted model, or None where it has none."""
        if self._counts_errors:
            risk = float(self.task.risk(model))
            return [metric.report(risk) for metric in self.metrics]
        points = population(model, self.task.points(model), self.metrics[0], self.wanted)
        losses = [metric.mean_losses(metric.totals(points)[0]) for metric in self.metrics]
        pairs = zip(self.metrics, map(float, losses), strict=True)
        return [None if np.isnan(loss) else metric.report(loss) for metric, loss in pairs]

    def of_fitted(self, truths: Truths, sample: Sample, rng: np.random.Generator) -> Measurements:
        """Take the sample as a test set for the model as it is."""
        classes, design = self.metrics[0].classes, sample.design
        labels, scores = ask(self.model, sample.X, classes, self.wanted)
        tests = Outcomes.of(of_split(sample, np.arange(sample.n_rows), labels, scores), classes)
        rows = dependence(design.unit_of, design.timeline, tests)
        evidence = Evidence(tests, classes, tests.class_weights / sample.n_rows, self.level, rows)
        found: Measurements = {}
        for name in self.intervals:
            found |= self._measure(name, partial(self._interval, name, evidence, rng), truths, 0)
        return found

    def of_method(self, sample: Sample, rng: np.random.Generator) -> Measurements:
        """Give the sample to `estimate_risk`, with the same seed for each interval."""
        seed = int(rng.integers(2**63))
        if len(sample.classes) < len(self.metrics[0].classes) and not self._counts_errors:
            return {}
        of_final = cache(partial(self._truths_of_final_model, sample, rng))
        found: Measurements = {}
        for call, names in self._by_call().items():
            result = self._estimate(call, sample, seed)
            truths = of_final() if result.model is None else self.truths(result.model)
            for name in names:
                interval_of = partial(self._interval_of_result, name, result, rng)
                found |= self._measure(name, interval_of, truths, result.n_fits)
        return found

    def _by_call(self) -> dict[str, list[str]]:
        """Sort the intervals by the call that gives them. "normal" reads the default's fits."""
        calls: dict[str, list[str]] = {}
        for name in self.intervals:
            calls.setdefault(name if name in CALLS else "default", []).append(name)
        return calls

    def _estimate(self, call: str, sample: Sample, seed: int) -> RiskEstimate:
        method, interval = CALLS[call]
        options = check_options(method, sample.design, level=self.level, interval=interval)
        error, rng = Error("error", sample.sorted_classes.tolist()), np.random.default_rng(seed)
        return Run(self.model, sample, error, method, options, rng, 1, wanted=self.wanted).result()

    def _truths_of_final_model(self, sample: Sample, rng: np.random.Generator) -> Truths:
        rows = sample.design.rows
        return self.truths(Fitter(self.model, sample, rng, 1).fit(rows, rows).model)

    def _interval_of_result(
        self, name: str, result: RiskEstimate, rng: np.random.Generator, metric: Metric
    ) -> Interval | None:
        if name in CALLS and metric.counts_errors:
            return reported(metric, result.interval)
        assert result._evidence is not None  # Only published intervals lack it.
        return self._interval(name, result._evidence, rng, metric)

    def _interval(
        self, name: str, evidence: Evidence, rng: np.random.Generator, metric: Metric
    ) -> Interval | None:
        if name == "percentile":
            Reading.of(metric, evidence.outcomes)  # A sample with no value has no interval.
            return percentile_interval(metric, evidence.outcomes, self.level, deepcopy(rng))
        if name in {"normal", "delong"}:
            return normal_interval(metric, evidence.outcomes, self.level)
        return evidence.judge(metric).interval

    def _measure(
        self,
        name: str,
        interval_of: Callable[[Metric], Interval | None],
        truths: Truths,
        n_fits: int,
    ) -> Measurements:
        found = {}
        for place, (metric, truth) in enumerate(zip(self.metrics, truths, strict=True)):
            with suppress(UndefinedMetricError):
                if truth is not None and (interval := interval_of(metric)) is not None:
                    found[place, name] = Measurement(*interval, truth, n_fits)
        return found
