"""Bias, coverage and cost of `audit_search`, where the winner's true figure is known."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.stats import sem
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import ParameterGrid, check_cv, cross_val_score
from threadpoolctl import threadpool_limits

from benchmarks.harness import WITHIN_ERROR, Part, best_times, table, verdict
from benchmarks.search_settings import Floats, Search, real_searches, ten_searches, variations
from companion import audit_search
from companion.datasets import GroupedTask
from companion.risk import SearchAudit, true_metric

BIAS, COVERAGE, SHARE = 0.02, 0.93, 0.65
#: scikit-learn nests a search that cannot be fitted in batches on this many of the samples.
SLOW_SAMPLES = 25
#: The interval's rule was chosen on the seed 1.
SEED = 2


class Sample(NamedTuple):
    X: Any
    y: Any
    groups: Any


class QuickSearch(ClassifierMixin, BaseEstimator):
    """Makes the choice of `GridSearchCV`, fitting all the folds of a candidate in one batch."""

    def __init__(self, search: Search) -> None:
        self.search = search

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.search)

    def __deepcopy__(self, memo: Any) -> Self:
        return type(self)(self.search)  # The task may be large.

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        folds = list(check_cv(self.search.unfitted().cv, y, classifier=True).split(X, y, groups))
        copies = [np.bincount(train, minlength=len(y)) for train, _ in folds]
        points, model, scores = ParameterGrid(self.search.grid), clone(self.search.model), []
        for point in points:
            vars(model).update(point)
            right = model.predict_resampled(X, y, copies) == y
            scores.append(np.mean([right[at, test].mean() for at, (_, test) in enumerate(folds)]))
        self.best_params_ = points[int(np.argmax(scores))]
        self.best_estimator_ = model.set_params(**self.best_params_).fit(X, y)
        return self

    def predict(self, X: Any) -> Any:
        return self.best_estimator_.predict(X)


def draw(search: Search, rng: np.random.Generator) -> Sample:
    X, y, *more = search.task.sample(search.n_train, rng=rng)
    return Sample(X, y, more[0] if isinstance(search.task, GroupedTask) else None)


def truth(search: Search, audit: SearchAudit) -> float:
    if search.metric == "error":
        return search.task.risk(audit.model)
    if getattr(search.task, "separation", None) == 0:
        return 0.5
    return true_metric(audit.model, search.task, search.metric)


def nested(search: Search, sample: Sample, *, quick: bool = False) -> float:
    """Give scikit-learn's nested cross-validation, with the search's `cv` in both loops."""
    grid, (X, y, groups) = search.unfitted(), sample
    params = None if groups is None else {"groups": groups}
    model = QuickSearch(search) if quick else grid
    scores = cross_val_score(
        model, X, y, groups=groups, cv=grid.cv, scoring=grid.scoring, params=params
    )
    return float(1 - scores.mean() if search.metric == "error" else scores.mean())


def peer_estimates(search: Search, samples: list[Sample]) -> Floats:
    if search.metric != "error" or not hasattr(search.model, "predict_resampled"):
        return np.array([nested(search, sample) for sample in samples[:SLOW_SAMPLES]])
    found = np.array([nested(search, sample, quick=True) for sample in samples])
    if not np.isclose(found[0], nested(search, samples[0])):
        raise AssertionError("the search in batches differs from scikit-learn's")
    return found


def plain_fits(search: Search, n_outer: int) -> int:
    """Count the fits of the search itself, and of a plain nested loop on its folds."""
    n_folds = search.n_folds
    n_inner = n_folds * (n_folds - 1) // (1 if n_outer == n_folds else 2)  # With time, the past.
    return len(ParameterGrid(search.grid)) * (n_folds + n_inner) + n_outer + 1


def mean(values: Floats) -> str:
    return f"{values.mean():+.3f} ± {sem(values):.3f}"


def beside_peer(search: Search, samples: list[Sample], truths: Floats, ours: Floats) -> list[str]:
    """Give the peer's bias, how much larger ours is on the same samples, and the verdict."""
    if abs(ours.mean()) <= BIAS:
        return ["", "", verdict("bias", True)]
    estimates = peer_estimates(search, samples)
    theirs, ours = estimates - truths[: len(estimates)], ours[: len(estimates)]
    excess = np.sign(ours.mean()) * ours - np.sign(theirs.mean()) * theirs
    if 0 < excess.mean() <= 2 * sem(excess):
        return [mean(theirs), mean(excess), f"bias: {WITHIN_ERROR}"]
    return [mean(theirs), mean(excess), verdict("bias", excess.mean() <= 0)]


def measure(search: Search, rng: np.random.Generator) -> list[Any]:
    samples = [draw(search, rng) for _ in range(search.n_samples)]
    model = QuickSearch(search) if search.is_whole else search.unfitted()
    audits = [
        audit_search(model, X, y, metric=search.metric, groups=groups, rng=rng)
        for X, y, groups in samples
    ]
    truths = np.array([truth(search, audit) for audit in audits])
    misses = np.array([audit.corrected for audit in audits]) - truths
    low, high = np.transpose([audit.interval for audit in audits])
    covered = (low <= truths) & (truths <= high)
    *peer, bias_verdict = beside_peer(search, samples, truths, misses)
    verdicts, apparent, share = (
        [bias_verdict, verdict("coverage", covered.mean() >= COVERAGE)],
        "",
        "",
    )
    if not search.is_whole:
        apparent = f"{np.mean([audit.apparent for audit in audits] - truths):+.3f}"
        n_outer = audits[0].predictions.split.max() + 1
        ratio = max(audit.n_fits for audit in audits) / plain_fits(search, n_outer)
        share = f"{ratio:.2f}"
        verdicts.append(verdict("fits", ratio <= SHARE))
    return [
        *(search.n_train, search.n_samples, apparent, mean(misses), *peer),
        f"{covered.mean():.3f} ± {sem(covered):.3f}",
        *(f"{np.mean(high - low):.3f}", share, "; ".join(verdicts)),
    ]


COLUMNS = [
    *("Search", "Rows", "Samples", "Bias, apparent", "Bias, corrected", "Bias, nested"),
    *("Excess over nested", "Coverage", "Width", "Share of fits", "Targets"),
]


def results(searches: dict[str, Search], part: int) -> str:
    rows = [
        [name, *measure(search, np.random.default_rng([SEED, part, place]))]
        for place, (name, search) in enumerate(searches.items())
    ]
    return table(COLUMNS, rows)


def cost(search: Search) -> Iterator[Part]:
    sample = draw(search, np.random.default_rng(SEED))
    grid, (X, y, _) = search.unfitted(), sample
    fitted = clone(grid).fit(X, y)
    n_searched = len(fitted.cv_results_["params"]) * search.n_folds + 1
    n_nested = search.n_folds * n_searched
    jobs = {
        "`GridSearchCV` alone": (partial(clone(grid).fit, X, y), n_searched),
        "`cross_val_score` round it": (partial(nested, search, sample), n_nested),
    }
    for name, given in (("fitted", fitted), ("not fitted", grid)):
        job = partial(audit_search, given, X, y, rng=0)
        jobs[f"`audit_search`, {name}"] = job, job().n_fits
    seconds = best_times(*(job for job, _ in jobs.values()), rounds=3)
    yield (
        "cost",
        table(
            ["Job", "Fits", "Processor time", "Over `cross_val_score`"],
            [
                [name, n_fits, f"{time:.2f} s", f"{time / seconds[1]:.2f}×"]
                for (name, (_, n_fits)), time in zip(jobs.items(), seconds, strict=True)
            ],
        ),
    )


def report() -> Iterator[Part]:
    yield (
        "goals",
        (
            f"Each search has three targets. Its interval must cover at least {COVERAGE} of the "
            f"time. It must take at most {SHARE} of the fits that the search and a plain nested "
            f"loop make together. And its bias must be within {BIAS}, or else no larger than that "
            f"loop's. The two biases are compared on the same samples: the first {SLOW_SAMPLES} "
            "for AUC and for the real searches, and otherwise all."
        ),
    )
    real = real_searches()
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        with config_context(assume_finite=True, skip_parameter_validation=True):
            yield "ten searches", results(ten_searches(), 0)
            yield "other designs", results(variations(), 1)
            yield "real searches", results(real, 2)
        yield from cost(real["Support vectors, odd digits"])
