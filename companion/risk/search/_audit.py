"""`audit_search`: what the winner of a cross-validated search is worth."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import TimeSeriesSplit

from companion._checks import Seed, check_level, check_rng
from companion._columns import row_count
from companion.risk._models import last_step
from companion.risk._sample import Sample, check_sample
from companion.risk.metrics._choice import check_metric
from companion.risk.search._apart import nest_apart
from companion.risk.search._candidates import listed_candidates, searched_candidates
from companion.risk.search._folds import fits_each, new_folds, own_folds
from companion.risk.search._request import Request
from companion.risk.search._result import SearchAudit
from companion.risk.search._scoring import metric_scoring, read_scoring
from companion.risk.search._whole import nest_whole


def audit_search(
    search: Any,
    X: Any,
    y: ArrayLike,
    *,
    metric: Any = None,
    pos_label: Any = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Any = None,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
) -> SearchAudit:
    """Estimate how good the winner of a search really is, by nested cross-validation.

    The winner's own score is too good, because the same folds chose it. Here each fold in turn is
    set aside, the choice is made again without it, and that choice is tested on it.

    Parameters
    ----------
    search : search, or list or dict of classifiers
        A ``GridSearchCV`` or ``RandomizedSearchCV``, fitted or not, is audited on its own folds
        and chooses by its own scoring. If it is fitted, the winner is the one that it chose. It is
        not changed. A list or a dict is cross-validated in 10 folds, and chooses by `metric`.

        Any other classifier that tunes itself, such as a halving search or one that runs Optuna in
        its ``fit``, is nested whole: see the notes.
    X, y
        The rows on which the search was, or would be, fitted.
    metric : str or table of costs, optional
        What to report, as in `estimate_risk`. By default the search's ``scoring``, if it has one
        that is among those metrics, and otherwise the error rate.
    pos_label, groups, time, gap, level, rng, n_jobs, params
        As in `estimate_risk`. If the search has a ``TimeSeriesSplit`` and you give no `time`, the
        time is the rows' order, and `gap` is by default the splitter's.

    Returns
    -------
    SearchAudit

    Warns
    -----
    FitFailedWarning
        For each candidate that fails. It is left out. If all fail, the first error is raised.

    Notes
    -----
    To test fold a, the choice is made by the scores on the other folds, from models that also left
    a out. A fit without two folds serves both of them, so K folds take K (K + 1) / 2 fits for each
    candidate, where a plain nested loop takes K². The answer is the same. Repeated folds are nested
    one pass at a time. With splits in order of time, each block is tested on the choice that the
    earlier blocks would have made. No model trains on the rows within `gap` of its test, but those
    rows do count in the earlier blocks' scores.

    Some searches cannot be taken apart in this way: those with a ``refit`` function or sample
    weights, those whose splits are not a cross-validation in 3 to 30 folds, and those whose folds
    split a group, or train on the future or within `gap`. Such a search is *nested whole*. It is
    run 16 times: without each of 5 outer folds, without each pair of them, and on all the rows.
    With `time`, it is run 11 times.

    The interval is that of `estimate_risk`, with two changes. Each fold helps to choose the other
    folds' models, and that counts in the folds' dependence. And an outer fold may choose a worse
    candidate than all the rows do, so the optimistic end is moved out by half the distance from the
    corrected figure to the winner's own. This needs the winner, so a classifier that tunes itself
    should keep it as ``best_estimator_``.

    Examples
    --------
    The labels are coin tosses, so the true risk of every model is 0.5.

    >>> from sklearn.model_selection import GridSearchCV
    >>> from companion import datasets, learners
    >>> X, y = datasets.WaveTask(amplitude=0).sample(100, rng=0)
    >>> search = GridSearchCV(learners.CellMajority(), {"n_cells": range(2, 26, 2)}).fit(X, y)
    >>> audit = audit_search(search, X, y, rng=0)
    >>> audit.best == search.best_params_, audit.apparent < audit.corrected
    (True, True)
    >>> audit.interval.low < 0.5 < audit.interval.high
    True
    """
    level, rng, tuner = check_level(level), check_rng(rng), last_step(search)
    if time is None and groups is None and isinstance(getattr(tuner, "cv", None), TimeSeriesSplit):
        time, gap = np.arange(row_count(X) or 0), tuner.cv.gap if gap is None else gap
    sample = check_sample(X, y, groups, params, time=time, gap=gap)
    scoring = read_scoring(tuner) if hasattr(search, "fit") else None
    if metric is None:
        metric = scoring.metric if scoring and scoring.is_given else "error"
    if pos_label is None and scoring:
        pos_label = scoring.pos_label
    metric = check_metric(metric, sample.sorted_classes.tolist(), pos_label)
    request = Request(sample, scoring or metric_scoring(metric), metric, level, rng, n_jobs)
    audit = _audit_search(search, request) if scoring else _audit_list(search, request)
    for name, error in audit.failed.items():
        message = f"{name} is left out where it raised {type(error).__name__}: {error}"
        warnings.warn(message, FitFailedWarning, stacklevel=2)
    return audit


def _audit_list(models: Any, request: Request) -> SearchAudit:
    candidates = listed_candidates(models)
    return nest_apart(candidates, new_folds(request.sample, request.level, request.rng), request)


def _audit_search(search: Any, request: Request) -> SearchAudit:
    _check_same_classes(last_step(search), request.sample)
    folds = own_folds(search, request.sample, request.rng)
    if isinstance(folds, str):
        return nest_whole(search, folds, request)
    candidates = searched_candidates(search, request.scoring, fits_each(folds), request.rng)
    return nest_apart(candidates, folds, request)


def _check_same_classes(search: Any, sample: Sample) -> None:
    fitted = getattr(getattr(search, "best_estimator_", None), "classes_", sample.sorted_classes)
    if not np.array_equal(np.sort(fitted), sample.sorted_classes):
        raise ValueError(
            f"the search was fitted to the classes {np.asarray(fitted).tolist()!r:.60}, but y has "
            f"{sample.sorted_classes.tolist()!r:.60}. Pass the rows that it was fitted to"
        )
