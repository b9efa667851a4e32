"""Coverage and width of the default interval with everyday learners on large public tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.coverage_settings import Pair, Setting
from benchmarks.coverage_trials import (
    PEERS,
    Trial,
    coverage,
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
from benchmarks.real_tables import CALIBRATION_TABLES, HELD_OUT_TABLES, Forest, population

LEARNERS = {
    "Logistic regression": LogisticRegression(),
    "Forest": Forest(),
    "Boosting": HistGradientBoostingClassifier(
        max_iter=15, learning_rate=0.3, max_depth=3, min_samples_leaf=5, max_bins=32
    ),
    "Tree": DecisionTreeClassifier(),
    "1-NN": KNeighborsClassifier(1, algorithm="brute"),
    "5-NN": KNeighborsClassifier(5, algorithm="brute"),
}
SLOW = {"Logistic regression", "Forest", "Boosting"}
MEMORISERS = ["Forest", "Tree", "1-NN"]
PAIRS = [("1-NN", "5-NN"), ("Tree", "Logistic regression"), ("Forest", "5-NN")]
SIZES = (50, 200, 1000)
#: Samples for a quick learner. A slow one and 1,000 rows each halve the number.
N_SAMPLES = 80
N_SAMPLES_PAIRS = 25


def settings(tables: list[str]) -> Iterator[Setting]:
    """Give each learner one size on each table, or two if it is quick; the sizes take turns."""
    for place, name in enumerate(tables):
        task = population(name)
        for turn, (learner, model) in enumerate(LEARNERS.items(), place):
            if learner == "Boosting" and len(np.unique(task.y)) > 3:
                continue  # It grows a tree for each class.
            for step in range(1 if learner in SLOW else 2):
                size = SIZES[(turn + step) % len(SIZES)]
                yield Setting(learner, f"{learner} on {name}", model, task, size, learner in SLOW)


def pairs(tables: list[str]) -> Iterator[Pair]:
    for place, name in enumerate(tables):
        for turn, (first, second) in enumerate(PAIRS, place):
            models = LEARNERS[first], LEARNERS[second]
            yield Pair(
                f"{first} and {second} on {name}", *models, population(name), SIZES[turn % 2]
            )


def setting_trials(setting: Setting) -> Iterator[Trial]:
    n_samples = N_SAMPLES >> (setting.slow + (setting.n_train == max(SIZES)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        yield from risk_trials(setting, n_samples, -(-n_samples // 6), -(-n_samples // 12))


def comparison_trials(pair: Pair) -> Iterator[Trial]:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        yield from pair_trials(pair, N_SAMPLES_PAIRS, N_SAMPLES_PAIRS // 4)


def mean_coverage(trials: pd.DataFrame) -> tuple[float, str]:
    """Average over the settings, each at the same weight."""
    covers = trials.groupby("case")["default covers"]
    mean, error = covers.mean().mean(), np.linalg.norm(covers.sem()) / covers.ngroups
    return mean, f"{100 * mean:.1f} ± {100 * error:.1f}"


def target_rows(trials: pd.DataFrame, comparisons: pd.DataFrame) -> Iterator[list[str]]:
    mean, text = mean_coverage(trials)
    yield ["Mean coverage", text, verdict("94.5 to 97.5", 0.945 <= mean <= 0.975)]
    yield ["Least coverage", least(trials), least_verdict(trials, 0.93)]
    ratio = width_ratio(trials, "default", "binomial")
    yield ["Mean width ratio", f"{ratio:.2f}", verdict("at most 1.3", ratio <= 1.3)]
    for learner in MEMORISERS:
        ratio = width_ratio(trials[trials["kind"] == learner], "default", "gauge")
        met = verdict("at most 0.7", ratio <= 0.7)
        yield [f"{learner}: width over the gauge rule's", f"{ratio:.2f}", met]
    yield [
        "Most fits",
        f"{trials['fits'].max()}",
        verdict("at most 120", trials["fits"].max() <= 120),
    ]
    yield ["`compare_models`: mean coverage", mean_coverage(comparisons)[1], ""]
    met = least_verdict(comparisons, 0.93)
    yield ["`compare_models`: least coverage", least(comparisons), met]
    ratio = width_ratio(comparisons, "default", "gauge")
    met = verdict("at most 0.8", ratio <= 0.8)
    yield ["`compare_models`: width over the gauge rule's", f"{ratio:.2f}", met]


def peer_table(trials: pd.DataFrame) -> str:
    names = ["default", "gauge", *PEERS]
    parts = [*trials.groupby("kind", sort=False), ("All", trials)]
    rows = [[learner, *peer_cells(each, names, "binomial")] for learner, each in parts]
    return table(["Learner", "Default", "Gauge rule", *PEERS], rows)


def settings_table(trials: pd.DataFrame) -> str:
    rows = [
        [
            *(each["name"].iloc[0], f"{each['N'].iloc[0]:,}", len(each)),
            *(f"{each['risk'].mean():.3f}", coverage(each)),
            f"{width_ratio(each, 'default', 'binomial'):.2f}",
        ]
        for _, each in trials.groupby("case")
    ]
    return table(["Setting", "N", "Samples", "Risk", "Coverage", "Width ratio"], rows)


def report() -> Iterator[Part]:
    roles = {"calibration": CALIBRATION_TABLES, "held out": HELD_OUT_TABLES}
    for role, tables in roles.items():
        trials = run(setting_trials, list(settings(tables)))
        comparisons = run(comparison_trials, list(pairs(tables)))
        yield (
            f"{role} targets",
            table(["The default interval", "Measured", "Target"], target_rows(trials, comparisons)),
        )
        yield f"{role} rivals", peer_table(trials)
        yield f"{role} levels", table(["Level", "Mean", "Least"], level_rows(trials))
        yield f"{role} settings", settings_table(trials)
