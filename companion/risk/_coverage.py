"""`coverage_study`: how often each interval holds a risk that is known."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from companion._checks import Seed, check_choice, check_count, check_level, check_n_jobs, check_rng
from companion.risk._models import check_model
from companion.risk._options import DEFAULT_FOLDS, PUBLISHED
from companion.risk._simulation import simulate
from companion.risk._study import CALLS, Measurement, Study
from companion.risk._truth import check_points
from companion.risk.metrics._base import Metric
from companion.risk.metrics._choice import check_metric, is_list_of_metrics

MAX_TRAIN, MAX_SAMPLES = 10**7, 10**6


def coverage_study(
    model: Any,
    task: Any,
    *,
    n_train: int | None = None,
    n_test: int | None = None,
    metric: Any = "error",
    pos_label: Any = None,
    intervals: Iterable[str] | None = None,
    n_samples: int = 200,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Measure how often each interval covers the truth, how wide it is and what it costs.

    With `n_train`, each sample is given to `estimate_risk`. The target is the risk, or other
    metric, of the model that a user would keep: the one fitted to the whole sample or, for
    hold-out, to its training part. With `n_test`, the model is fitted already, and each sample is a
    test set for `evaluate`.

    Parameters
    ----------
    model : classifier
        As in `estimate_risk`.
    task : task
        One from `companion.datasets`, or any object on which ``sample(n, rng=rng)`` returns
        ``X, y`` or ``X, y, groups``, and ``risk(fitted_model)`` returns the true risk. Other
        metrics also need its ``points``. If it has ``has_time = True``, the third part is time.
    n_train, n_test : int
        Give one of them: the number of rows in each sample, from 10 to ten million.
    metric : str, table of costs, or list of these, default "error"
        As in `evaluate`. Several are read from the same fits.
    pos_label : label, optional
        The positive class.
    intervals : list of str, optional
        Any of ``"default"``, ``"holdout"``, ``"corrected_t"``, ``"conservative_z"``, ``"wald"``
        and ``"nested"``, each with its default settings. By default all six, at about 620 fits
        for each sample. The last four need the error rate or accuracy, and independent rows.
        Otherwise the default is ``"default"`` alone.

        ``"normal"`` is the estimate plus or minus so many standard errors, as if each tested row
        were independent. For AUC that is DeLong's interval, and may be called ``"delong"``.

        With `n_test` there are ``"default"``, ``"normal"`` and ``"percentile"``, the bootstrap with
        1,000 resamples of the rows. By default all three.
    n_samples : int, default 200
        The number of samples, at most a million. A coverage near 0.95 has a standard error of
        0.015 at 200.
    level : float, default 0.95
        The intervals' nominal level.
    rng : int or Generator, optional
        The seed. An interval's row does not depend on which others are asked for.
    n_jobs : int, optional
        The number of joblib workers among which the samples are shared, -1 for all. Neither it
        nor joblib's backend changes the result.

    Returns
    -------
    DataFrame
        A row for each interval (for a list, each metric and interval), with these columns.

        - ``coverage``, ``coverage_se``: the share of samples whose interval held the risk, and
          its standard error. A sample with no interval counts as a miss.
        - ``too_low``, ``too_high``: the shares whose interval lay below the risk, and above it.
        - ``withheld``: the share with no interval, because it shrank to a point, the metric was
          undefined, or the sample had one class or too few groups. With the three shares above, it
          sums to 1.
        - ``width``, ``width_se``: the mean width of the intervals given, and its standard error.
        - ``n_fits``: the fits that one interval costs.
        - ``risk``: the mean of the true risks, or of the metric's true values.

    Raises
    ------
    ValueError
        If an interval was given on fewer than two samples, so that nothing can be said of it.

    Examples
    --------
    >>> from companion.datasets import GaussianTask
    >>> from companion.learners import NearestCentroid
    >>> study = coverage_study(
    ...     NearestCentroid(), GaussianTask(), n_train=60, n_samples=20, rng=0
    ... )
    >>> study["n_fits"].to_dict()
    {'default': 120, 'holdout': 1, 'corrected_t': 25, 'conservative_z': 315, 'wald': 10,
     'nested': 150}
    """
    if (n_train is None) == (n_test is None):
        raise TypeError("pass either n_train, to study a method, or n_test, for a fitted model")
    if n_test is None:
        check_model(model, new_rows=True)
    if not all(callable(getattr(task, name, None)) for name in ("sample", "risk")) or isinstance(
        task, type
    ):
        raise TypeError(
            f"task must have the methods sample and risk, as GaussianTask() has, got {task!r:.60}"
        )
    size = ("n_train", n_train) if n_test is None else ("n_test", n_test)
    n_rows = check_count(*size, DEFAULT_FOLDS, MAX_TRAIN)
    n_samples = check_count("n_samples", n_samples, 2, MAX_SAMPLES)
    level, rng, n_jobs = check_level(level), check_rng(rng), check_n_jobs(n_jobs)
    _, labels, *third = task.sample(n_rows, rng=np.random.default_rng(0))
    is_list = is_list_of_metrics(metric)
    metrics = _check_metrics(metric if is_list else [metric], pos_label, task, labels)
    names = _check_intervals(intervals, metrics, dependent=bool(third), fitted=n_test is not None)
    study = Study(model, task, metrics, names, level)
    measure = study.of_method if n_test is None else partial(study.of_fitted, study.truths(model))
    measured = simulate(measure, task, n_train=n_rows, n_samples=n_samples, rng=rng, n_jobs=n_jobs)
    rows = []
    for place, name in product(range(len(metrics)), names):
        given = [each[place, name] for each in measured if each and (place, name) in each]
        if len(given) < 2:
            raise ValueError(
                f"only {len(given)} of the {n_samples} samples got the interval {name!r} for the "
                f"{metrics[place].words}: the rest had one class, no spread in their errors, an "
                f"undefined metric or too few groups. Raise {size[0]}, or leave it out"
            )
        rows.append(_summarise(given, n_samples))
    index = pd.MultiIndex.from_product(
        [[each.name for each in metrics], names], names=["metric", "interval"]
    )
    return pd.DataFrame(rows, index if is_list else pd.Index(names, name="interval"))


def _check_metrics(given: Iterable[Any], pos_label: Any, task: Any, labels: Any) -> list[Metric]:
    classes = np.unique(getattr(task, "classes", labels)).tolist()
    metrics = [check_metric(each, classes, pos_label) for each in given]
    if not all(each.counts_errors for each in metrics):
        check_points(task)
    return metrics


def _check_intervals(
    intervals: Iterable[str] | None, metrics: list[Metric], *, dependent: bool, fitted: bool
) -> list[str]:
    is_plain = not dependent and all(each.counts_errors for each in metrics)
    if intervals is None and fitted:
        return ["default", "normal", "percentile"]
    if intervals is None:
        return list(CALLS) if is_plain else ["default"]
    known = ["default", "percentile"] if fitted else list(CALLS)
    known += ["normal"] + ["delong"] * all(each.name == "roc_auc" for each in metrics)
    asked = [intervals] if isinstance(intervals, str) else intervals
    names = list(dict.fromkeys(check_choice("intervals", name, known) for name in asked))
    if not names:
        raise ValueError("intervals must name at least one interval, got none")
    if not is_plain and (published := [name for name in names if name in PUBLISHED]):
        cause = "the task has groups or time" if dependent else "the metric is not the error rate"
        raise ValueError(
            f"{cause}, so intervals can only be 'default', 'holdout' and 'normal', got {published}"
        )
    return names


def _summarise(measured: list[Measurement], n_samples: int) -> dict[str, float]:
    low, high, risk, n_fits = np.transpose(measured)
    coverage = np.count_nonzero((low <= risk) & (risk <= high)) / n_samples
    return {
        "coverage": coverage,
        "coverage_se": np.sqrt(coverage * (1 - coverage) / n_samples),
        "too_low": np.count_nonzero(high < risk) / n_samples,
        "too_high": np.count_nonzero(low > risk) / n_samples,
        "withheld": (n_samples - len(measured)) / n_samples,
        "width": np.mean(high - low),
        "width_se": np.std(high - low, ddof=1) / np.sqrt(len(measured)),
        "n_fits": round(n_fits.mean()),
        "risk": risk.mean(),
    }
