"""Bias, coverage and cost of the selection audit, where the winner's risk is known."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from threadpoolctl import threadpool_limits

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from benchmarks.search_settings import ten_searches
from companion.datasets import GroupedTask, WaveTask
from companion.overfitting import SelectionAudit, audit_selection, grid_errors

Floats = NDArray[np.float64]
#: Gives an error matrix with so many rows, and its columns' risks.
Family = Callable[[int, np.random.Generator], tuple[Any, Floats]]

FIXED_SAMPLES = {50: 600, 100: 600, 500: 600}
GRID_SAMPLES = 80
SPREAD_SAMPLES = 200


def independent(risks: ArrayLike) -> Family:
    chances = np.asarray(risks)
    return lambda n_objects, rng: (rng.random((n_objects, chances.size)) < chances, chances)


def nested(risks: ArrayLike) -> Family:
    """Let each model make all the errors of every better one."""
    chances = np.asarray(risks)
    return lambda n_objects, rng: (rng.random((n_objects, 1)) < chances, chances)


def flat_chain(n_objects: int, rng: np.random.Generator) -> tuple[Any, Floats]:
    """Err on an arc of a circle, which turns a little from each model to the next."""
    return (rng.random((n_objects, 1)) + np.arange(200) / 200) % 1 < 0.3, np.full(200, 0.3)


FAMILIES: dict[str, Family] = {
    "200 guessers": independent([0.5] * 200),
    "10 guessers": independent([0.5] * 10),
    "200 copies, risk 0.3": nested([0.3] * 200),
    "Layered chain, risks 0.2 to 0.5": nested(np.linspace(0.5, 0.2, 200)),
    "Flat chain, risk 0.3": flat_chain,
    "200 of risk 0.005": independent([0.005] * 200),
    "200 of risks 0.1 down to 0": independent(np.linspace(0.1, 0, 200)),
    "Risk 0.3 among 199 guessers": independent(np.insert([0.5] * 199, 100, 0.3)),
}
WIDTHS = {"200 guessers": 0.36, "200 copies, risk 0.3": 0.20}


class Scores:
    """Audits beside the true risks of their winners."""

    def __init__(self, audits: list[SelectionAudit], risks: ArrayLike) -> None:
        self.apparent = np.array([audit.apparent for audit in audits]) - risks
        self.corrected = np.array([audit.corrected for audit in audits]) - risks
        low, high = np.transpose([audit.interval for audit in audits])
        self.bias = self.corrected.mean()
        self.coverage = np.mean((low <= risks) & (risks <= high))
        self.width = np.mean(high - low)
        self.effective = np.median([audit.effective_models for audit in audits])

    def cells(self) -> list[str]:
        root = np.sqrt(self.corrected.size)
        return [
            f"{self.apparent.mean():+.3f}",
            f"{self.bias:+.3f} ± {self.corrected.std(ddof=1) / root:.3f}",
            ", ".join(f"{np.sqrt(np.mean(e**2)):.3f}" for e in (self.apparent, self.corrected)),
            f"{self.coverage:.3f} ± {np.sqrt(self.coverage * (1 - self.coverage)) / root:.3f}",
            f"{self.width:.3f}",
            f"{self.effective:.3g}",
        ]

    def verdicts(self) -> list[str]:
        return [verdict("bias", abs(self.bias) <= 0.02), verdict("coverage", self.coverage >= 0.93)]


COLUMNS = [
    "Bias, apparent",
    "Bias, corrected",
    "RMSE: apparent, corrected",
    "Coverage",
    "Width",
    "Effective models",
]


def fixed_models(rng: np.random.Generator) -> Iterator[Part]:
    rows = []
    for n_objects, n_samples in FIXED_SAMPLES.items():
        for name, family in FAMILIES.items():
            audits, risks = [], []
            for _ in range(n_samples):
                errors, column_risks = family(n_objects, rng)
                audits.append(audit_selection(errors, rng=rng))
                risks.append(column_risks[audits[-1].best_index])
            scores = Scores(audits, risks)
            verdicts = scores.verdicts()
            if n_objects == 100 and name in WIDTHS:
                verdicts.append(verdict(f"width ≤ {WIDTHS[name]}", scores.width <= WIDTHS[name]))
            rows.append([name, n_objects, *scores.cells(), "; ".join(verdicts)])
    yield "fixed models", table(["Family", "Objects", *COLUMNS, "Targets"], rows)


def fixed_models_in_groups(rng: np.random.Generator) -> Iterator[Part]:
    rows = []
    for spread in (0, 1.5):
        layout = GroupedTask(WaveTask(), size_spread=spread)
        for name in ("10 guessers", "200 copies, risk 0.3"):
            audits, blind, risks = [], [], []
            for _ in range(GRID_SAMPLES):
                groups = layout.sample(200, rng=rng)[2]
                errors, column_risks = FAMILIES[name](groups.max() + 1, rng)
                audits.append(audit_selection(errors[groups], groups=groups, rng=rng))
                blind.append(audit_selection(errors[groups], rng=rng))
                risks.append(column_risks[audits[-1].best_index])
            without = f"{Scores(blind, risks).coverage:.3f}"
            sizes = "very unequal" if spread else "equal"
            rows.append([name, sizes, *Scores(audits, risks).cells(), without])
    yield "groups", table(["Family", "Groups", *COLUMNS, "Without groups"], rows)


def cross_validated_grids(rng: np.random.Generator) -> Iterator[Part]:
    rows = []
    for name, (model, grid, task, n_train, *_) in ten_searches().items():
        audits, as_fixed, risks = [], [], []
        for _ in range(GRID_SAMPLES):
            X, y, *groups = task.sample(n_train, rng=rng)
            errors = grid_errors(model, grid, X, y, groups=groups[0] if groups else None, rng=rng)
            audits.append(audit_selection(errors, rng=rng))
            as_fixed.append(audit_selection(errors, cross_validated=False, rng=rng))
            winner = clone(model).set_params(**ParameterGrid(grid)[audits[-1].best_index])
            risks.append(task.risk(winner.fit(X, y)))
        fixed, (low, high) = (
            Scores(as_fixed, risks),
            np.transpose([each.interval for each in audits]),
        )
        coverage = np.mean((low <= risks) & (risks <= high))
        met = verdict("at least 0.93", coverage >= 0.93)
        rows.append(
            [
                name,
                n_train,
                *fixed.cells()[:2],
                f"{fixed.coverage:.3f}",
                f"{coverage:.3f}",
                f"{np.mean(high - low):.3f}",
                met,
            ]
        )
    as_if = ["Bias, corrected as fixed", "Coverage as fixed"]
    yield (
        "cross-validated grids",
        table(["Search", "Rows", "Bias, apparent", *as_if, "Coverage", "Width", "Target"], rows),
    )


def scale(rng: np.random.Generator) -> Iterator[Part]:
    rows = []
    for shape in [(1000, 200), (50_000, 200), (1000, 10_000)]:
        job = partial(audit_selection, rng.integers(4, size=shape, dtype=np.int8) == 0, rng=0)
        (seconds,) = best_times(job, rounds=1)
        rows.append(
            [*map("{:,}".format, shape), f"{seconds:.2f} s", f"{peak_megabytes(job):.0f} MB"]
        )
    yield "cost", table(["Objects", "Models", "Processor time", "Peak memory"], rows)


def stated_spread(rng: np.random.Generator) -> Iterator[Part]:
    rows = []
    for name, family in FAMILIES.items():
        figures: list[Any] = []
        for _ in range(SPREAD_SAMPLES):
            errors, risks = family(100, rng)
            audit = audit_selection(errors, rng=rng)
            assert audit.corrected is not None
            miss = audit.corrected - risks[audit.best_index]
            figures.append([miss, audit.standard_error, audit.seed_error])
        rows.append([name, *map("{:.3f}".format, np.sqrt(np.mean(np.square(figures), axis=0)))])
    yield "standard errors", table(["Family", "Miss", "`standard_error`", "`seed_error`"], rows)


def report() -> Iterator[Part]:
    samples = ", ".join(f"{count} samples of {size}" for size, count in FIXED_SAMPLES.items())
    yield (
        "samples",
        (
            f"Fixed models on independent objects have {samples}. Those in groups, and the grids, "
            f"have {GRID_SAMPLES} samples each. The check of the standard error has "
            f"{SPREAD_SAMPLES}."
        ),
    )
    parts = {0: fixed_models, 1: fixed_models_in_groups, 2: cross_validated_grids}
    with threadpool_limits(1):
        for seed, part in (parts | {4: scale, 5: stated_spread}).items():
            yield from part(np.random.default_rng(seed))
