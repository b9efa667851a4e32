"""The cost of `estimate_risk` beside a bare loop, scikit-learn and mlxtend."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_classification
from sklearn.model_selection import (
    LeaveOneOut,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from companion import estimate_risk


class Constant(ClassifierMixin, BaseEstimator):
    """Costs nothing, so that the memory measured is the runner's."""

    def fit(self, X: Any, y: Any) -> "Constant":
        return self

    def predict(self, X: Any) -> Any:
        return np.zeros(len(X), dtype=int)


def data(n_rows: int) -> tuple[Any, Any]:
    return make_classification(n_rows, n_features=10, random_state=0)


def bare_loop(model: Any, X: Any, y: Any, splits: list[Any]) -> float:
    errors = [clone(model).fit(X[a], y[a]).predict(X[b]) != y[b] for a, b in splits]
    return np.concatenate(errors).mean()


def overhead_rows() -> Iterator[list[str]]:
    X, y = data(200)
    repeated = RepeatedStratifiedKFold(n_splits=10, n_repeats=5, random_state=0)
    folds, rows = list(repeated.split(X, y)), np.arange(len(y))
    pairs = [
        (np.intersect1d(one[0], other[0]), np.union1d(one[1], other[1]))
        for one, other in combinations(folds[:10], 2)
    ]
    everything = [*folds, *pairs, *StratifiedKFold(24).split(X, y), (rows, rows)]
    designs: list[tuple[str, Any, dict[str, Any]]] = [
        ("leave-one-out", list(LeaveOneOut().split(X)), {"method": "loo"}),
        ("5 × 10 folds, own splits", folds, {"interval": None}),
        ("5 × 10 folds, given splits", folds, {"cv": folds, "interval": None}),
        ("the default, 120 fits", everything, {}),
    ]
    models = {
        "Naive Bayes": GaussianNB(),
        "Tree, seeded": DecisionTreeClassifier(max_depth=3, random_state=0),
        "Tree, unseeded": DecisionTreeClassifier(max_depth=3),
    }
    for label, model in models.items():
        for name, splits, options in designs:
            ours, bare, peer = best_times(
                partial(estimate_risk, model, X, y, rng=0, **options),
                partial(bare_loop, model, X, y, splits),
                partial(cross_val_score, model, X, y, cv=splits),
                rounds=7,
            )
            met = ours <= 1.15 * bare and ours < peer
            ratios = [f"{ours / bare:.2f}", f"{ours / peer:.2f}"]
            yield [label, name, *ratios, verdict("≤ 1.15 and < 1", met)]


def point_632_plus() -> str:
    X, y = data(1000)
    (ours,) = best_times(partial(estimate_risk, GaussianNB(), X, y, method=".632+", rng=0))
    (peer,) = best_times(
        partial(bootstrap_point632_score, GaussianNB(), X, y, n_splits=200, method=".632+"),
        rounds=1,
    )
    return (
        f".632+ with `GaussianNB`, N = 1000 and 200 resamples takes {ours:.2f} s, "
        f"{peer / ours:.0f} times less than mlxtend's single run of {peer:.0f} s "
        f"({verdict('at least 30 times', peer >= 30 * ours)})."
    )


def memory_rows() -> Iterator[list[str]]:
    for method, n_rows, n_fits in [
        ("bootstrap", 20_000, 100),
        ("bootstrap", 20_000, 1000),
        ("loo", 2000, 2000),
        ("loo", 20_000, 20_000),
    ]:
        X, y = np.zeros((n_rows, 1)), np.arange(n_rows) % 2
        options: dict[str, Any] = {"n_resamples": n_fits} if method == "bootstrap" else {}
        peak = peak_megabytes(partial(estimate_risk, Constant(), X, y, method=method, **options))
        yield [method, f"{n_rows:,}", f"{n_fits:,}", f"{peak:.1f}", f"{n_rows * n_fits / 1e6:,.0f}"]


def report() -> Iterator[Part]:
    peers = ["Over a bare clone, fit and predict loop", "Over `cross_val_score`"]
    yield "overhead", table(["Model", "Splits", *peers, "Target"], overhead_rows())
    yield ".632+", point_632_plus()
    yield "memory", table(["Method", "Rows", "Fits", "Peak, MB", "The table, MB"], memory_rows())
