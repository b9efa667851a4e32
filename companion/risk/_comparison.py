"""`compare_models`: the difference between two risks, from shared splits."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import tee
from typing import Any

from numpy.typing import ArrayLike

from companion._checks import Seed, check_rng
from companion._progress import counting_fits
from companion._results import Interval, Result, fits_made
from companion.risk import _cards, _wording
from companion.risk._evidence import Verdict
from companion.risk._experiment import Experiment
from companion.risk._fitting import Fitter
from companion.risk._intervals import make_splits, plan_interval
from companion.risk._models import check_model
from companion.risk._options import check_options
from companion.risk._plan import Plan, Withheld
from companion.risk._predictions import Predictions
from companion.risk._row_dependence import dependence
from companion.risk._run import check_suits
from companion.risk._sample import check_sample
from companion.risk._two_models import TwoModels
from companion.risk.metrics._base import Metric, naming
from companion.risk.metrics._choice import check_metric


@dataclass(frozen=True, repr=False)
class ModelComparison(TwoModels, Result):
    """What `compare_models` returns.

    Attributes
    ----------
    metric : str
        The metric's name, or ``"cost"`` for a table of costs.
    first_estimate, second_estimate : float
        Each model's cross-validated error, or the metric that was asked for.
    difference : float
        The first less the second. For the error rate, it is negative if the first did better.
    interval : Interval or None
        A confidence interval for the difference on new objects, calibrated by simulation. None
        unless the splits are a cross-validation with 5 folds or more, or a forward validation.
    interval_note : str
        What the interval rests on, or why there is none.
    level : float
        The interval's nominal confidence level.
    estimand : str
        What the difference estimates, in words.
    discordance : float
        The share of tests in which just one of the two erred.
    n_fits : int
        The number of models fitted, of both kinds.
    n_one_class : int
        How many training parts had rows of one class only to learn from.
    predictions : pair of Predictions or None
        Each model's answers on the tested rows, as in `RiskEstimate`.
    assumes : str
        What the figures take for granted about the rows.

    Examples
    --------
    >>> from companion.learners import MajorityVote
    >>> X, y = [[0]] * 20, [0, 0, 0, 1] * 5
    >>> result = compare_models(MajorityVote(), MajorityVote(), X, y, rng=0)
    >>> result.difference, result.discordance, result.better
    (0.0, 0.0, None)
    """

    metric: str
    first_estimate: float
    second_estimate: float
    difference: float
    interval: Interval | None
    interval_note: str
    level: float
    estimand: str
    discordance: float
    n_fits: int
    n_one_class: int
    predictions: tuple[Predictions | None, Predictions | None] = field(compare=False)
    assumes: str
    _metric: Metric = field(compare=False)
    _forward: bool

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> from companion.learners import MajorityVote, Stump
        >>> y = [0, 0, 0, 1]
        >>> print(compare_models(MajorityVote(), Stump(), [[0]] * 4, y).sentence())
        The cross-validated error rate was 25.0% for the first model and 25.0% for the second. The
        first less the second is 0.0 percentage points (no interval).
        """
        return f"The {'forward' if self._forward else 'cross'}-validated {self._in_words()}"

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = self._rows()
        rows["verdict"] = self._verdict
        rows["discordance"] = f"in {self.discordance:.1%} of the tests, just one of the two erred"
        rows["estimates"] = self.estimand
        rows |= _cards.pooling_row(self._metric, 2)
        rows["assumes"] = self.assumes
        rows["work"] = fits_made(self.n_fits, self.n_one_class)
        return f"The {self._metric.words} of two models on the same splits", rows


def compare_models(
    first: Any,
    second: Any,
    X: Any,
    y: ArrayLike,
    *,
    metric: Any = "error",
    pos_label: Any = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Any = None,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    n_folds: int | None = None,
    n_repeats: int | None = None,
    stratify: bool | None = None,
    cv: Any = None,
    params: Mapping[str, Any] | None = None,
) -> ModelComparison:
    """Tell whether one classifier is better than another, by its risk or another metric.

    Both are cross-validated on the same splits, as in `estimate_risk`. Rows on which both are right
    or both are wrong cancel out. So it can show a difference between two models even where their
    own intervals overlap.

    Parameters
    ----------
    first, second : classifier
        Two classifiers or pipelines, chosen before their errors on these rows were seen. The
        interval does not allow for picking the best of many.
    X, y, metric, pos_label, groups, time, gap, level, rng, n_jobs
        As in `estimate_risk`.
    n_folds, n_repeats, stratify, cv, params
        As in `estimate_risk`. Both models get `params`.

    Returns
    -------
    ModelComparison

    Notes
    -----
    For the error rate, the interval is Bonett and Price's for paired proportions. For other metrics
    it is that of `compare_predictions`. It is widened as the default one for a single model is, by
    the dependence of the folds and of the rows, here measured on the differences of the losses.
    Each model costs as many fits as in `estimate_risk`.

    Examples
    --------
    >>> from companion.datasets import GaussianTask
    >>> from companion.learners import MajorityVote, NearestCentroid
    >>> X, y = GaussianTask().sample(200, rng=0)
    >>> compare_models(NearestCentroid(), MajorityVote(), X, y, rng=0).better
    'first'
    """
    check_model(first, "first")
    check_model(second, "second")
    sample = check_sample(X, y, groups, params, time=time, gap=gap)
    design, chosen = sample.design, check_metric(metric, sample.sorted_classes.tolist(), pos_label)
    folds = {"n_folds": n_folds, "n_repeats": n_repeats, "stratify": stratify, "cv": cv}
    options = check_options("kfold", design, level=level, interval="auto", **folds)
    check_suits(chosen, "kfold", options, sample)
    rng = check_rng(rng)
    # The models' seeds differ, as they would in use, and the splits are those of `estimate_risk`.
    fitters = (
        Fitter(first, sample, rng, n_jobs, wanted=chosen.needs),
        Fitter(second, sample, deepcopy(rng), n_jobs, wanted=chosen.needs),
    )
    splits = make_splits("kfold", sample, options, rng)
    plan = plan_interval("kfold", sample, splits, options, rng)
    one, other = (
        Experiment(fitter, replace(splits, pairs=pairs), chosen, plan.new)
        for fitter, pairs in zip(fitters, tee(splits.pairs), strict=True)
    )
    n_fits = None if splits.count is None else 2 * (splits.count + plan.n_fits)
    with counting_fits(n_fits):
        both = zip(one.run(), other.run(), strict=True)
        n_discordant = sum(int((ones.wrong != others.wrong).sum()) for ones, others in both)
        values = []
        for name, experiment in {"first": one, "second": other}.items():
            with naming(chosen, f"{name} model's "):
                values.append(chosen.report(chosen.mean_loss(experiment.totals)))
        verdict = _contrast(plan, one, other)
    size = (
        f"all {design.n_units:,} {design.unit_name}" if verdict.interval else "the training parts"
    )
    estimand = f"the first's risk less the second's, each fitted to {size}"
    return ModelComparison(
        metric=chosen.name,
        first_estimate=values[0],
        second_estimate=values[1],
        difference=values[0] - values[1],
        interval=verdict.interval,
        interval_note=verdict.note,
        level=options.level,
        estimand=_wording.of_metric(estimand, chosen) + _wording.on_which_rows(design),
        discordance=n_discordant / int(one.tested.tests.sum()),
        n_fits=sum(fitter.n_fits for fitter in fitters),
        n_one_class=sum(fitter.n_one_class for fitter in fitters),
        predictions=(one.predictions, other.predictions),
        assumes=_wording.assumption(sample),
        _metric=chosen,
        _forward=design.timeline is not None,
    )


def _contrast(plan: Plan, one: Experiment, other: Experiment) -> Verdict:
    if isinstance(plan, Withheld):
        return Verdict(0.0, plan.reason)
    first, second = plan.evidence(one), plan.evidence(other)
    assert first is not None  # A plan that gives an interval keeps its predictions.
    assert second is not None
    rows = dependence(one.design.unit_of, one.design.timeline, first.outcomes, second.outcomes)
    return replace(first, rows=rows).contrast(replace(second, rows=rows), one.metric)
