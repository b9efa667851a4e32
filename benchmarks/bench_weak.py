"""Speed, accuracy and memory of the hypergeometric tails."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import hypergeom

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from companion import weak

LARGE = 100_000
#: At the large size SciPy is timed on every 97th count. A prime stride meets every rounding.
STRIDE = 97


def setting(n_objects: int, eps: float, train_share: float = 0.5) -> dict[str, Any]:
    return {"n_objects": n_objects, "n_train": round(n_objects * train_share), "eps": eps}


def speed_row(n_objects: int, eps: float, train_share: float) -> list[object]:
    options, m = setting(n_objects, eps, train_share), np.arange(n_objects + 1)
    some = m[::STRIDE] if n_objects == LARGE else m
    s = weak.overfitting_threshold(some, **options)
    ours, peer = best_times(
        partial(weak.deviation_probability, m, **options),
        partial(hypergeom.cdf, s, n_objects, some, options["n_train"]),
        rounds=30 if n_objects <= 1000 else 3,
    )
    peer *= m.size / some.size
    target = 30 if n_objects == LARGE else 1
    times = [f"{1000 * seconds:,.2f}" for seconds in (ours, peer)]
    ratio = [f"{peer / ours:.1f}", verdict(f"at least {target}", peer / ours >= target)]
    return [f"{n_objects:,}", f"{options['n_train']:,}", eps, *times, *ratio]


def exact_log_tail(m: int, s: int, n_objects: int, n_train: int) -> float:
    """Sum every term in integers; only the last division is rounded."""
    total, term = 0, math.comb(m, s) * math.comb(n_objects - m, n_train - s)
    while term:
        total += term
        term = term * (s * (n_objects - m - n_train + s)) // ((m - s + 1) * (n_train - s + 1))
        s -= 1
    n_splits = math.comb(n_objects, n_train)
    shift = n_splits.bit_length() - total.bit_length()
    return math.log(Fraction(total << shift, n_splits)) - shift * math.log(2)


def accuracy_row(eps: float, train_share: float) -> list[object]:
    options, m = setting(LARGE, eps, train_share), np.array([26_003, 50_000, 74_001])
    found = weak.deviation_probability(m, **options, log=True)
    pairs = zip(m.tolist(), weak.overfitting_threshold(m, **options).tolist(), strict=True)
    exact = np.array([exact_log_tail(*pair, LARGE, options["n_train"]) for pair in pairs])
    error = np.abs(np.expm1(found - exact)).max()
    smallest = f"{Decimal(exact.min()).exp():.1e}"
    met = verdict("at most 1e-8", error <= 1e-8)
    return [f"{options['n_train']:,}", eps, smallest, f"{error:.0e}", met]


def report() -> Iterator[Part]:
    yield (
        "stride",
        (f"At L = {LARGE:,} SciPy is timed on every {STRIDE}th count, and its time is scaled up."),
    )
    cases = [(size, 0.05, 0.5) for size in (200, 1000, 10_000, LARGE)]
    cases += [(200, 0.01, 0.5), (200, 0.2, 0.8), (LARGE, 0.001, 0.5), (LARGE, 0.05, 0.8)]
    yield (
        "speed",
        table(
            ["L", "ℓ", "ε", "Ours, ms", "SciPy, ms", "Ratio", "Target"],
            [speed_row(*case) for case in sorted(cases)],
        ),
    )
    yield (
        "accuracy",
        table(
            ["ℓ", "ε", "Smallest tail", "Relative error", "Target"],
            [accuracy_row(*case) for case in [(0.001, 0.5), (0.05, 0.8), (0.25, 0.5)]],
        ),
    )
    sizes = (LARGE, 10 * LARGE)
    peaks = [
        peak_megabytes(partial(weak.deviation_probability, np.arange(n + 1), **setting(n, 0.05)))
        for n in sizes
    ]
    linear = verdict("at most ten times the row above", peaks[1] <= 10 * peaks[0])
    yield (
        "memory",
        table(
            ["L", "Megabytes", "Target"],
            zip(map("{:,}".format, sizes), map("{:.1f}".format, peaks), ["", linear], strict=True),
        ),
    )
