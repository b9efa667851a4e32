"""Speed and memory of the overfitting engine, and of complete cross-validation."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from companion import overfitting

N_OBJECTS, N_TRAIN, N_ALGORITHMS, N_SPLITS = 200, 100, 1000, 20_000


def loop_over_splits(errors: NDArray[np.int64]) -> float:
    """Do as one would in plain NumPy, with narrow integers, and one split at a time."""
    rng, totals = np.random.default_rng(0), errors.sum(axis=0)
    order = np.argsort(-totals)  # The first minimum is then the pessimistic choice.
    narrow, totals = np.ascontiguousarray(errors[:, order], np.int16), totals[order]
    n_overfit = 0
    for _ in range(N_SPLITS):
        seen = narrow[rng.permutation(N_OBJECTS)[:N_TRAIN]].sum(axis=0)
        chosen = seen.argmin()
        n_overfit += totals[chosen] - 2 * seen[chosen] >= 5
    return n_overfit / N_SPLITS


def engine() -> Iterator[Part]:
    family = partial(overfitting.random_family_errors, 10, N_ALGORITHMS, n_objects=N_OBJECTS, rng=0)
    families = {
        "Layered non-chain": family(chain=False, layered=True),
        "Flat chain (many ties)": family(chain=True, layered=False),
    }
    masks = np.random.default_rng(0).integers(2, size=(N_SPLITS, N_OBJECTS)).astype(np.float32)
    counts = np.ones((N_SPLITS, N_ALGORITHMS), np.float32)
    run = partial(overfitting.probability, n_train=N_TRAIN, eps=0.05, n_splits=N_SPLITS, rng=0)
    rows = []
    for name, errors in families.items():
        product = partial(np.matmul, masks, errors.astype(np.float32), out=counts)
        for ties in ("pessimistic", "random"):
            value = partial(run, errors, ties=ties)
            jobs = partial(loop_over_splits, errors), product, value, value().against_size
            loop, bare, single, curve = best_times(*jobs, rounds=3)
            both = 1 + curve / single
            rows.append(
                [
                    f"{name}, {ties}",
                    f"{1000 * single:.0f} ms",
                    f"{loop / single:.1f}× ({verdict('≥ 5', loop / single >= 5)})",
                    f"{single / bare:.1f}× ({verdict('≤ 3', single / bare <= 3)})",
                    f"{both:.1f}× ({verdict('≤ 2.5', both <= 2.5)})",
                ]
            )
    header = ["Family, ties", "Time", "Faster than a loop", "Over the bare product", "With all D"]
    yield "speed", table(header, rows)


def memory() -> Iterator[Part]:
    errors = np.random.default_rng(0).integers(4, size=(2000, 10_000), dtype=np.int8) == 0
    run = partial(overfitting.probability, errors, n_train=1000, eps=0.05, ties="random", rng=0)
    rows = []
    for n_splits in (2000, 100_000):
        start = time.process_time()
        with threadpool_limits(1):
            peak = peak_megabytes(partial(run, n_splits=n_splits))
        seconds = f"{time.process_time() - start:.0f} s"
        rows.append([f"{n_splits:,}", seconds, f"{peak:.0f} MB", verdict("< 1 GB", peak < 1000)])
    yield "memory", table(["Splits", "Time", "Peak memory", "Target"], rows)


def neighbours() -> Iterator[Part]:
    X, y = make_classification(1000, 20, random_state=0)
    peer = partial(cross_val_score, KNeighborsClassifier(1), X, y, cv=LeaveOneOut())
    sizes = (999, 500, 20)
    jobs = [partial(overfitting.complete_cross_validation, X, y, n_train=n) for n in sizes]
    (slow,) = best_times(peer, rounds=2)
    rows = [
        [size, f"{1000 * fast:.0f} ms", f"{slow / fast:.0f}×", verdict("≥ 50", slow / fast >= 50)]
        for size, fast in zip(sizes, best_times(*jobs), strict=True)
    ]
    yield "leave-one-out", f"Leave-one-out through `cross_val_score` takes {slow:.1f} s."
    yield (
        "neighbours",
        table(["Training objects", "Time", "Faster than leave-one-out", "Target"], rows),
    )


def report() -> Iterator[Part]:
    yield from engine()
    yield from neighbours()
    yield from memory()
