"""Exact test sizes beside the normal formulas, and the coverage and cost of learning curves."""

from collections.abc import Iterator
from functools import partial
from math import ceil, sqrt
from typing import Any

import numpy as np
from scipy.stats import binom, norm
from sklearn import model_selection
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from benchmarks.planning_curves import CALIBRATION, HELD_OUT, N_TRUTHS, Setting, Study, study
from companion import datasets, planning
from companion.planning._curve import DEFAULT_SIZES

PLANS: list[tuple[str, float, dict[str, Any]]] = [
    ("limit", 0.05, {"risk": 0.01}),
    ("limit", 0.05, {"risk": 0.04}),
    ("limit", 0.1, {"risk": 0.05, "prevalence": 0.02}),
    ("limit", 0.5, {"risk": 0.4996}),
    ("width", 0.02, {"risk": 0.01}),
    ("width", 0.1, {"risk": 0.1, "prevalence": 0.1}),
    ("width", 0.00065, {"risk": 0.4, "prevalence": 0.99}),
    ("gap", 0.05, {"discordance": 0.1}),
    ("gap", 0.01, {"discordance": 0.1}),
    ("gap", 0.0003, {"discordance": 0.1}),
]


def normal_size(plan: Any) -> int:
    """Return the size by the textbook formula, which for a width aims at no particular power."""
    z_one, z_two, z_power = norm.ppf([0.95, 0.975, 0.8])
    value, risk, differ = plan.value, plan.risk, plan.discordance
    if plan.goal == "limit":
        spread = z_one * sqrt(value * (1 - value)) + z_power * sqrt(risk * (1 - risk))
        root = spread / (value - risk)
    elif plan.goal == "width":
        root = 2 * z_two * sqrt(risk * (1 - risk)) / value
    else:
        root = (z_two * sqrt(differ) + z_power * sqrt(differ - value**2)) / value
    return ceil(root**2 / plan.prevalence)


def plan_row(goal: str, value: float, options: dict[str, Any]) -> list[object]:
    job = partial(getattr(planning, f"sample_size_for_{goal}"), value, **options)
    plan, (seconds,) = job(), best_times(job, rounds=1)
    usual = normal_size(plan)
    name = ", ".join(f"{key} {each}" for key, each in ({goal: value} | options).items())
    sizes = [f"{size:,}" for size in (plan.n_test, plan.n_first, usual)]
    return [name, *sizes, f"{plan.power_at(usual):.1%}", f"{1000 * seconds:,.0f}"]


def scan(limit: float, risk: float, most: int) -> int:
    """Find the safe size by asking SciPy for the power at every size."""
    sizes = np.arange(1, most)
    powers = binom.cdf(binom.ppf(0.05, sizes, limit) - 1, sizes, risk)
    return int(sizes[powers < 0.8].max()) + 1


def scan_row(limit: float, risk: float) -> list[object]:
    job = partial(planning.sample_size_for_limit, limit, risk=risk)
    size = job().n_test
    peer = partial(scan, limit, risk, 2 * size)
    ours, theirs = best_times(job, peer, rounds=2)
    times = [f"{1000 * seconds:,.0f}" for seconds in (ours, theirs)]
    return [limit, risk, f"{size:,}", f"{peer():,}", *times, f"{theirs / ours:.1f}"]


def cost_row(n_rows: int) -> list[object]:
    X, y = datasets.GaussianTask(20).sample(n_rows, rng=0)
    model = LogisticRegression()
    ours = partial(planning.learning_curve, model, X, y, n_repeats=2, rng=0)
    cv = model_selection.RepeatedKFold(n_splits=10, n_repeats=2, random_state=0)
    sizes = [int(share * n_rows) for share in DEFAULT_SIZES]
    peer = partial(model_selection.learning_curve, model, X, y, cv=cv, train_sizes=sizes)
    times = best_times(ours, peer, rounds=2)
    seconds = [f"{each:.2f}" for each in times]
    return [f"{n_rows:,}", *seconds, f"{times[0] / times[1]:.2f}", f"{peak_megabytes(ours):.1f}"]


def with_error(share: float, n_samples: int) -> str:
    return f"{100 * share:.1f} ± {100 * sqrt(share * (1 - share) / n_samples):.1f}"


def study_row(setting: Setting, found: Study) -> list[object]:
    ratio = found.width / found.spread
    return [
        setting.name,
        f"{setting.n_rows:,}",
        setting.n_samples,
        with_error(found.coverage[:-1].min(), setting.n_samples),
        f"{found.width[-2]:.3f} ({ratio[-2]:.2f})",
        f"{found.truth[-1]:.3f}",
        with_error(found.coverage[-1], setting.n_samples),
        f"{found.width[-1]:.3f} ({ratio[-1]:.2f})",
        f"{found.helped:.0%}",
    ]


def summary_rows(name: str, studies: list[tuple[Setting, Study]]) -> Iterator[list[object]]:
    for what, part, last in ("Each size", slice(-1), -2), ("Gain", slice(-1, None), -1):
        setting, found = min(studies, key=lambda each: each[1].coverage[part].min())
        least = found.coverage[part].min()
        ratio = np.median([each.width[last] / each.spread[last] for _, each in studies])
        measured = f"{with_error(least, setting.n_samples)} ({setting.name})"
        yield [f"{what}, {name}", measured, verdict("at least 93", least >= 0.93), f"{ratio:.2f}"]


def report() -> Iterator[Part]:
    header = ["Plan", "Safe size", "First size", "Normal formula", "Its power", "Ours, ms"]
    yield "test sizes", table(header, [plan_row(*plan) for plan in PLANS])
    header = ["Limit", "Risk", "Ours", "Scan", "Ours, ms", "Scan, ms", "Ratio"]
    yield "scan", table(header, [scan_row(0.05, risk) for risk in (0.04, 0.048)])

    yield (
        "truth",
        (
            f"The truth at each size is the mean exact risk of {N_TRUTHS} models, each fitted to a "
            "fresh sample."
        ),
    )
    with threadpool_limits(1):
        studies = {
            name: [(setting, study(setting)) for setting in settings]
            for name, settings in (("calibration", CALIBRATION), ("held out", HELD_OUT))
        }
    yield (
        "learning curves",
        table(
            ["Interval", "Least coverage", "Target", "Median width ratio"],
            [row for name, each in studies.items() for row in summary_rows(name, each)],
        ),
    )
    header = ["N", "Samples", "Least coverage of a size", "Width (ratio)", "True gain"]
    header += ["Coverage of the gain", "Width (ratio)", "Said that more helped"]
    for name, each in studies.items():
        yield (
            f"{name} settings",
            table([f"Setting: {name}", *header], [study_row(*pair) for pair in each]),
        )
    header = ["Rows", "Ours, s", "scikit-learn, s", "Ratio", "Our megabytes"]
    yield "cost", table(header, [cost_row(n_rows) for n_rows in (2000, 20_000)])
