"""The audit of a search that cannot be taken apart: it is one more learning method."""

from dataclasses import replace
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from companion._progress import counting_fits
from companion.risk._design import Splits, fold_splits
from companion.risk._fitting import Fitter
from companion.risk._models import check_model, is_search, last_step
from companion.risk._options import check_options
from companion.risk._predictions import join
from companion.risk._run import Run
from companion.risk.metrics._outcomes import Outcomes
from companion.risk.search._interval import judge_winner
from companion.risk.search._request import Request
from companion.risk.search._result import SearchAudit

#: The search is run once for each of these folds, and once for each pair of them.
WHOLE_FOLDS = 5


class _Winner(NamedTuple):
    model: Any  # fitted to all rows
    own: Outcomes | None  # its setting, tested on the outer folds
    n_fits: int


def nest_whole(search: Any, reason: str, request: Request) -> SearchAudit:
    """Cross-validate the search as `estimate_risk` does any model, with as few runs as it can."""
    sample, scoring, metric, level, rng, n_jobs = request
    # With refit=False, a search has no predict of its own.
    check_model(search.estimator if is_search(search) else search, "search")
    method = clone(search)
    if is_search(last_step(method)) and last_step(method).refit is False:
        last_step(method).refit = True
    n_folds = min(WHOLE_FOLDS, sample.design.n_units)
    options = check_options("kfold", sample.design, level=level, interval="auto", n_folds=n_folds)
    options = replace(options, n_repeats=1, frugal=True)
    run = Run(method, sample, metric, "kfold", options, rng, n_jobs)
    with counting_fits(run.n_fits):
        result = run.result()
        is_fitted = hasattr(last_step(search), "best_params_")
        fitted = search if is_fitted else run.experiment.final.model
        winner = _winner(fitted, run.splits, request)
    tuner = last_step(fitted)
    score, index = getattr(tuner, "best_score_", None), getattr(tuner, "best_index_", None)
    assert result.predictions is not None  # Folds are always kept.
    assert result._evidence is not None
    verdict = judge_winner(result._evidence, winner.own, metric)
    return SearchAudit(
        best=getattr(tuner, "best_params_", None),
        best_index=None if index is None else int(index),
        model=winner.model,
        metric=metric.name,
        apparent=None if score is None else scoring.as_metric(float(score), metric),
        corrected=result.estimate,
        interval=verdict.interval,
        interval_note=verdict.note,
        level=level,
        scoring=scoring.name,
        nested_score=None,
        models=None,
        failed={},
        predictions=result.predictions,
        n_fits=run.fitter.n_fits + winner.n_fits,
        procedure=f"nested whole: the search was run again for each of {run.splits.n_folds} outer "
        f"folds, because {reason}",
        assumes=result.assumes,
        _metric=metric,
    )


def _setting(fitted: Any) -> Any:
    """Give the winner unfitted, with the search taken out, or None if the search does not say."""
    if isinstance(fitted, Pipeline):
        name, last = fitted.steps[-1][0], _setting(fitted[-1])
        return None if last is None else clone(fitted).set_params(**{name: last})
    if hasattr(fitted, "best_estimator_"):
        return clone(fitted.best_estimator_)
    if is_search(fitted):
        return clone(fitted.estimator).set_params(**clone(fitted.best_params_, safe=False))
    return None


def _winner(fitted: Any, splits: Splits, request: Request) -> _Winner:
    model, (sample, _, metric, _, rng, n_jobs) = getattr(fitted, "best_estimator_", fitted), request
    if (setting := _setting(fitted)) is None:
        return _Winner(model, None, 0)
    fitter, rows = Fitter(setting, sample, rng, n_jobs, wanted=metric.needs), sample.design.rows
    if getattr(last_step(fitted), "refit", True) is False:
        model = fitter.fit(rows, rows).model
    records = list(fitter.attempt(splits if splits.forward else fold_splits(splits.partitions)))
    answered = [record for record in records if record is not None]
    own = Outcomes.of(join(answered), metric.classes) if len(answered) == len(records) else None
    return _Winner(model, own, fitter.n_fits)
