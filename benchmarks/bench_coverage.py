"""Coverage and width of the default interval on simulated tasks, hard ones above all."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.model_selection import KFold

from benchmarks import coverage_settings as settings
from benchmarks.coverage_settings import Pair, Setting
from benchmarks.coverage_trials import (
    PEERS,
    Trial,
    coverage,
    draws,
    estimate,
    judged,
    least,
    least_verdict,
    level_rows,
    pair_trials,
    peer_cells,
    risk_trials,
    run,
    width_ratio,
)
from benchmarks.harness import Part, table, verdict

#: The numbers of samples in a quick setting and in a slow one.
N_SAMPLES, N_FEWER, N_PEERS = (600, 150), (300, 100), (100, 20)
#: The settings on which other options and intervals are tried.
CORE = [
    "Discriminant, 5 features",
    "Centroid, 2 features",
    "Histogram of 6 cells on noise",
    "Stump, weak signal",
    "1-NN on a wave",
    "Histogram of 75 cells, no noise",
    "Discriminant, 34 features",
    "Discriminant, 38 features, 12 apart",
]
FOLDS: dict[str, dict[str, Any]] = {
    "`cv=KFold(5)`": {"cv": KFold(5)},
    "`n_folds=5`": {"n_folds": 5},
    "`cv=KFold(10)`": {"cv": KFold(10)},
    "`stratify=False`": {"stratify": False},
    "`n_folds=12, n_repeats=1`": {"n_folds": 12, "n_repeats": 1},
    "`cv=KFold(40)`": {"cv": KFold(40)},
}


def default_trials(setting: Setting) -> Iterator[Trial]:
    n_gauged = N_PEERS[setting.slow] * ("groups" in setting.kind)
    return risk_trials(setting, N_SAMPLES[setting.slow], n_gauged)


def fold_trials(setting: Setting, **options: Any) -> Iterator[Trial]:
    return risk_trials(setting, N_FEWER[setting.slow], **options)


def peer_trials(setting: Setting) -> Iterator[Trial]:
    return risk_trials(setting, N_PEERS[setting.slow], n_peers=N_PEERS[setting.slow])


def holdout_trials(setting: Setting) -> Iterator[Trial]:
    for draw in draws(setting, N_SAMPLES[0]):
        result = estimate(setting, draw, method="holdout")
        yield judged("default", result.interval, setting.task.risk(result.model))


def bound_trials(setting: Setting) -> Iterator[Trial]:
    for draw in draws(setting, N_FEWER[setting.slow]):
        result = estimate(setting, draw, unlabelled=setting.task.sample(2000, rng=draw.rng)[0])
        risk = setting.task.risk(result.model)
        trial = {"risk": risk, "high": result.interval.high} | judged(
            "default", result.interval, risk
        )
        yield trial | judged("bound", (0, result.proved_bound), risk)


def comparison_trials(pair: Pair) -> Iterator[Trial]:
    return pair_trials(pair, N_FEWER[pair.slow])


def by_case(trials: pd.DataFrame) -> Iterator[tuple[list[str], pd.DataFrame]]:
    """Yield the first cells of each case's row, and its trials."""
    for _, each in trials.groupby("case"):
        yield [each["name"].iloc[0], f"{each['N'].iloc[0]:,}", f"{each['risk'].mean():.3f}"], each


def settings_table(trials: pd.DataFrame) -> str:
    rows = (
        [
            each["kind"].iloc[0],
            *cells,
            coverage(each),
            f"{each['default width'].mean():.3f}",
            f"{width_ratio(each, 'default', 'binomial'):.2f}",
        ]
        for cells, each in by_case(trials)
    )
    return table(["Kind", "Setting", "N", "Risk", "Coverage", "Width", "Width ratio"], rows)


def target_rows(roles: dict[str, pd.DataFrame]) -> Iterator[list[str]]:
    for role, trials in roles.items():
        usual, peaks = (trials[(trials["kind"] == "peak") == is_peak] for is_peak in (False, True))
        yield [f"Least coverage, {role}", least(usual), least_verdict(usual, 0.93)]
        yield [
            f"The same at a peak of the risk, {role}",
            least(peaks),
            least_verdict(peaks, 0.9),
        ]
        weak = trials[trials["kind"] == "weak groups"].groupby("case")
        ratios = [width_ratio(each, "default", "gauge") for _, each in weak]
        yield [
            f"Width over the gauge rule's, weakly dependent groups, {role}",
            f"{min(ratios):.2f} to {max(ratios):.2f}",
            verdict("at most 0.5", max(ratios) <= 0.5),
        ]


def report() -> Iterator[Part]:
    yield (
        "samples",
        (
            f"Each setting has {N_SAMPLES[0]} samples, or {N_SAMPLES[1]} if it is slow. The tests "
            f"of other folds, of unlabelled rows and of `compare_models` have {N_FEWER[0]}, or "
            f"{N_FEWER[1]} if slow. The test of published intervals has {N_PEERS[0]}."
        ),
    )
    roles = {
        "calibration": run(default_trials, settings.CALIBRATION),
        "held out": run(default_trials, settings.HELD_OUT),
    }
    yield "targets", table(["The default interval", "Measured", "Target"], target_rows(roles))
    for role, trials in roles.items():
        yield f"{role} settings", settings_table(trials)
        yield f"{role} levels", table(["Level", f"Mean, {role}", "Least"], level_rows(trials))
    yield from other_designs()
    yield from other_intervals()


def other_designs() -> Iterator[Part]:
    core = [each for each in settings.CALIBRATION if each.name in CORE]
    rows = []
    for name, options in FOLDS.items():
        trials = run(partial(fold_trials, **options), core)
        ratio = f"{width_ratio(trials, 'default', 'binomial'):.2f}"
        met = least_verdict(trials, 0.93)
        rows.append([name, trials["fits"].max(), coverage(trials), ratio, least(trials), met])
    yield "other folds", table(["Options", "Fits", "Mean", "Width ratio", "Least", "Target"], rows)
    trials = run(default_trials, settings.LARGE)
    yield "large fits", f"From 20,000 rows up the default makes {trials['fits'].max()} fits."
    yield "large samples", settings_table(trials)
    grouped = [each for each in settings.CALIBRATION + settings.HELD_OUT if "groups" in each.kind]
    trials = run(holdout_trials, grouped)
    row = [len(grouped), coverage(trials), least(trials), least_verdict(trials, 0.93)]
    yield "hold-out of groups", table(["Settings", "Mean", "Least", "Target"], [row])


def other_intervals() -> Iterator[Part]:
    core = [each for each in settings.CALIBRATION if each.name in CORE]
    names = ["default", *PEERS]
    rows = [
        [cells[0], *peer_cells(each, names, "binomial")]
        for cells, each in by_case(run(peer_trials, core))
    ]
    yield "published intervals", table(["Setting", "Default", *PEERS], rows)
    rows = [
        [
            *cells,
            coverage(each),
            f"{each['high'].mean():.3f}",
            coverage(each, "bound"),
            f"{each['bound width'].mean():.3f}",
        ]
        for cells, each in by_case(run(bound_trials, core))
    ]
    yield (
        "unlabelled rows",
        table(
            ["Setting", "N", "Risk", "Default", "Its upper end", "Proved bound", "Its mean"], rows
        ),
    )
    roles = {"calibration": settings.CALIBRATION_PAIRS, "held out": settings.HELD_OUT_PAIRS}
    rows = [
        [
            role,
            *cells,
            coverage(each),
            f"{each['default width'].mean():.3f}",
            f"{100 * each['verdict'].mean():.0f}",
            least_verdict(each, 0.93),
        ]
        for role, pairs in roles.items()
        for cells, each in by_case(run(comparison_trials, pairs))
    ]
    header = ["Role", "Models", "N", "Difference", "Coverage", "Width", "Verdicts, %", "Target"]
    yield "comparisons", table(header, rows)
