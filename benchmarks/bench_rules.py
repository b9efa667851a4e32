"""The rule learner beside RIPPER and a forest, its cost, and the factors on many splits."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold
from threadpoolctl import threadpool_limits
from wittgenstein import RIPPER

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from companion import datasets, estimate_risk
from companion.rules import RuleVotingClassifier, vc_factors

#: The published longest rule of each task, as in Chapter 11.
MAX_TERMS = dict(zip(datasets.NAMES, [4, 5, 4, 5, 5, 4, 3], strict=True))


def halvings(n_repeats: int) -> RepeatedStratifiedKFold:
    return RepeatedStratifiedKFold(n_splits=2, n_repeats=n_repeats, random_state=0)


def fit_ours(X: pd.DataFrame, y: Any, seed: int = 0) -> RuleVotingClassifier:
    return RuleVotingClassifier(random_state=seed).fit(X, y)


def fit_ripper(X: pd.DataFrame, y: Any, seed: int = 0) -> RIPPER:
    model = RIPPER(random_state=seed)
    model.fit(X, y, pos_class=True)
    return model


def beside_ripper(name: str) -> list[str]:
    X, labels = datasets.load(name)
    X = X.astype(dict.fromkeys(X.select_dtypes("category"), object))
    y = (labels == labels.value_counts().idxmin()).to_numpy()
    halves = [
        (X.iloc[train].reset_index(drop=True), y[train], X.iloc[test], y[test])
        for train, test in halvings(5).split(X, y)
    ]

    def error(fit: Callable[..., Any]) -> float:
        wrong = [
            np.mean(np.asarray(fit(X_train, y_train, seed).predict(X_test)) != y_test)
            for seed, (X_train, y_train, X_test, y_test) in enumerate(halves)
        ]
        return float(np.mean(wrong))

    our_error, peer_error = error(fit_ours), error(fit_ripper)
    times = [
        best_times(partial(fit_ours, *half[:2]), partial(fit_ripper, *half[:2]), rounds=2)
        for half in halves
    ]
    ours, peer = np.mean(times, axis=0)
    return [
        name,
        f"{1000 * ours:.1f}",
        f"{1000 * peer:.0f}",
        f"{peer / ours:.1f} ({verdict('at least 10', peer >= 10 * ours)})",
        f"{our_error:.1%} ({verdict('lower', our_error < peer_error)})",
        f"{peer_error:.1%}",
    ]


def mean_error(model: Any, *, encode: bool) -> tuple[float, float]:
    start, errors = time.process_time(), []
    for X, y in map(datasets.load, datasets.NAMES):
        X = pd.get_dummies(X).to_numpy(float) if encode else X
        errors.append(estimate_risk(model, X, y, cv=halvings(20), rng=0, interval=None).estimate)
    return float(np.mean(errors)), time.process_time() - start


def mixed_table(n_rows: int) -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, 10))).add_prefix("number")
    for index in range(10):
        X[f"text{index}"] = rng.choice(list("abcde"), n_rows)
    signal = (X.number0 * X.number1 > 0) & (X.text0 != "a") | (X.number2 > 1)
    return X, signal ^ (rng.random(n_rows) < 0.1)


def long_run(name: str) -> Iterator[list[str]]:
    factors = vc_factors(
        *datasets.load(name),
        n_runs=10,
        n_repeats=100,
        max_terms=MAX_TERMS[name],
        beam_width=100 if name == "hypothyroid" else 50,
        rng=1,
    )
    for label, row in factors.iterrows():
        yield [
            f"{name}, {label}",
            f"{row.effective:,.1f}",
            f"{row.effective_low:,.1f} to {row.effective_high:,.1f}",
            f"{row.local_proven:,}",
            f"{row.r1_r2:.1e}",
            f"{row.r3:.1f}",
            f"{row.r4:.1f}",
        ]


def factors_report() -> Iterator[Part]:
    header = ["Task, class", "Effective coefficient", "Range", "Vectors seen", "r1 r2", "r3", "r4"]
    with threadpool_limits(1):
        yield "factors", table(header, [row for name in datasets.NAMES for row in long_run(name)])


def report() -> Iterator[Part]:
    header = ["Task", "Ours, ms", "RIPPER, ms", "Ratio", "Our error", "RIPPER's error"]
    with threadpool_limits(1):
        yield "RIPPER", table(header, map(beside_ripper, ["crx", "german"]))
        ours, our_time = mean_error(RuleVotingClassifier(), encode=False)
        forest, forest_time = mean_error(RandomForestClassifier(), encode=True)

    targets = (
        f"{verdict('at most 17.5%', ours <= 0.175)}; "
        f"{verdict('below the published 16.8%', ours < 0.168)}"
    )
    yield (
        "seven tasks",
        table(
            ["Model", "Mean error", "Seconds"],
            [
                ["`RuleVotingClassifier`", f"{ours:.1%} ({targets})", f"{our_time:.1f}"],
                ["scikit-learn's forest of 100 trees", f"{forest:.1%}", f"{forest_time:.1f}"],
            ],
        ),
    )

    rows, per_row = [], []
    for n_rows in (3_000, 10_000, 30_000):
        X, y = mixed_table(n_rows)
        (seconds,) = best_times(partial(fit_ours, X, y), rounds=3)
        per_row.append(1e6 * seconds / n_rows)
        memory = peak_megabytes(partial(fit_ours, X, y))
        rows.append([f"{n_rows:,}", f"{seconds:.2f}", f"{per_row[-1]:.1f}", f"{memory:.0f}"])
    yield "growth", table(["Rows", "Fit, s", "Per row, µs", "Peak, MB"], rows)
    growth = per_row[-1] / per_row[0]
    yield (
        "cost of a row",
        (
            f"A row costs {growth:.2f} times as much at 30,000 rows as at 3,000 "
            f"({verdict('linear, within a factor of 1.5', growth <= 1.5)})."
        ),
    )

    runs = [partial(vc_factors, *mixed_table(n), n_runs=1, n_repeats=1) for n in (3_000, 30_000)]
    small, large = best_times(*runs, rounds=1)
    yield (
        "cost of the factors",
        (
            f"On the same tables one halving of `vc_factors` takes {small:.2f} s at 3,000 rows and "
            f"{large:.2f} s at 30,000. The default is 100 halvings."
        ),
    )
    yield from factors_report()
