"""Coverage, width and speed of the intervals for each metric."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from sklearn import metrics
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from benchmarks import metric_settings as settings
from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from benchmarks.metric_settings import Case
from companion import compare_models, compare_predictions, evaluate
from companion._progress import counting_fits
from companion.risk import coverage_study, true_metric

SEED = 1  # The rules were chosen on samples from other seeds.
ROLES = ("calibration", "held out")
NAMES = ["error", "balanced_accuracy", "recall", "specificity", "precision", "f1"]
NAMES += ["roc_auc", "brier", "log_loss"]
OF_SCORES = NAMES[-3:]
N_FIXED, N_FOLDS, N_TIME, N_RESAMPLED, N_PAIRED, N_PAIRED_FOLDS = 1000, 300, 400, 150, 300, 100


def seed(case: Case) -> np.random.Generator:
    return np.random.default_rng([SEED, crc32(case.name.encode())])


def fitted(model: Any, case: Case, rng: np.random.Generator) -> Any:
    return clone(model).fit(*case.task.sample(case.n_rows, rng=rng)[:2])


def study(
    case: Case,
    n_samples: int,
    *,
    fixed: bool,
    intervals: tuple[str, ...] = ("default", "normal"),
    names: list[str] = NAMES,
) -> pd.DataFrame:
    """Run `coverage_study`. Coverage is among the samples on which the metric has a value."""
    rng, n_classes = seed(case), len(case.task.classes)
    costs = (1 - np.eye(n_classes)) * np.where(np.arange(n_classes) == 1, 10, 1)[:, None]
    result = coverage_study(
        fitted(case.model, case, rng) if fixed else case.model,
        case.task,
        **{"n_test" if fixed else "n_train": case.n_rows},
        metric=[*names, costs] if names is NAMES else names,
        intervals=intervals,
        pos_label=1,
        n_samples=(n_samples := n_samples // (3 if case.slow and not fixed else 1)),
        rng=rng,
    )
    given = 1 - result["withheld"]
    return result.assign(coverage=result["coverage"] / given, n=given * n_samples)


def paired(case: Case, n_samples: int, *, fixed: bool) -> pd.DataFrame:
    """Score `compare_predictions` or `compare_models`, in the form of `study`."""
    rng, models, trials = seed(case), (case.model, case.rival), []
    names = NAMES if fixed else ["balanced_accuracy", "f1", "roc_auc", "brier"]
    fits = [fitted(model, case, rng) for model in models]
    truths: dict[str, float] = {}
    for _ in range(n_samples):
        X, y, *third = case.task.sample(case.n_rows, rng=rng)
        design = {"time" if hasattr(case.task, "has_time") else "groups": each for each in third}
        if not fixed:
            fits, truths = [clone(model).fit(X, y) for model in models], {}
            design = design or {"groups": np.arange(len(y))}  # Equal rows are no copies here.
        for name in names:
            if name not in truths:
                first, second = (true_metric(each, case.task, name) for each in fits)
                truths[name] = first - second
            said = [
                each.predict_proba(X) if name in OF_SCORES else each.predict(X) for each in fits
            ]
            with suppress(ValueError):  # The metric is undefined on this sample.
                if fixed:
                    result: Any = compare_predictions(y, *said, metric=name, **design)
                else:
                    result = compare_models(*models, X, y, metric=name, rng=rng, **design)
                if result.interval is not None:
                    low, high = result.interval
                    trials.append((name, "default", low <= truths[name] <= high, high - low))
    groups = pd.DataFrame(trials, columns=["metric", "interval", "coverage", "width"]).groupby(
        ["metric", "interval"], sort=False
    )
    return groups.mean().assign(n=groups.size())


def run(measure: Callable[[Case], pd.DataFrame], cases: list[Case]) -> pd.DataFrame:
    """Measure each case. The cases are shared among the cores."""
    frames = Parallel(-1, batch_size=1)(delayed(quietly)(measure, case) for case in cases)
    return pd.concat(frames, keys=range(len(cases)), names=["case"])


def quietly(measure: Callable[[Case], pd.DataFrame], case: Case) -> pd.DataFrame:
    with threadpool_limits(1), counting_fits(None, shown=False):
        return measure(case)


def of(results: pd.DataFrame, interval: str, column: str) -> pd.DataFrame:
    """Give a row for each case, and a column for each metric."""
    return results.xs(interval, level="interval")[column].unstack("metric", sort=False)


def long_table(results: pd.DataFrame, cases: list[Case]) -> str:
    coverage, cells = of(results, "default", "coverage"), []
    widths = of(results, "default", "width")
    if "normal" in results.index.unique("interval"):
        widths /= of(results, "normal", "width")
    for place, case in enumerate(cases):
        pairs = zip(coverage.loc[place], widths.loc[place], strict=True)
        row = [f"{100 * share:.0f} ({width:.2f})" for share, width in pairs]
        cells.append([case.name, f"{case.n_rows:,}", *row])
    return table(["Setting", "N", *(f"`{name}`" for name in coverage)], cells)


def summary(
    subject: str, results: pd.DataFrame, cases: list[Case], target: float, widest: float | None
) -> Iterator[list[str]]:
    ours = results.xs("default", level="interval")
    place, metric = ours["coverage"].idxmin()
    least, n = ours.loc[(place, metric), ["coverage", "n"]]
    error, n_under = np.sqrt(least * (1 - least) / n), (ours["coverage"] < target).sum()
    text = f"{100 * least:.1f} ± {100 * error:.1f} (`{metric}`; {cases[place].name}). "
    text += f"Mean {100 * ours['coverage'].mean():.1f}; {n_under} of {len(ours)} under the target"
    yield [
        f"{subject}: least coverage",
        text,
        verdict(f"at least {100 * target:.0f}", least >= target),
    ]
    if widest is not None:
        ratios = (of(results, "default", "width") / of(results, "normal", "width"))[
            [case.easy for case in cases]
        ].max()
        text = f"{ratios.min():.2f} to {ratios.max():.2f} (`{ratios.idxmax()}`)"
        yield [
            f"{subject}: width ratio when easy",
            text,
            verdict(f"at most {widest}", ratios.max() <= widest),
        ]


STUDIES: dict[
    str, tuple[Callable[[str], list[Case]], Callable[[Case], pd.DataFrame], float, float | None]
] = {
    "Fixed model": (
        settings.independent_cases,
        partial(study, n_samples=N_FIXED, fixed=True),
        0.93,
        1.15,
    ),
    "Cross-validated": (
        settings.independent_cases,
        partial(study, n_samples=N_FOLDS, fixed=False),
        0.93,
        1.4,
    ),
    "Fixed model in time": (
        settings.time_cases,
        partial(study, n_samples=N_TIME, fixed=True),
        0.92,
        None,
    ),
    "Forward validation": (
        settings.time_cases,
        partial(study, n_samples=N_TIME, fixed=False),
        0.92,
        None,
    ),
    "Two fixed models": (
        settings.paired_cases,
        partial(paired, n_samples=N_PAIRED, fixed=True),
        0.93,
        None,
    ),
    "Two validated models": (
        settings.paired_cases,
        partial(paired, n_samples=N_PAIRED_FOLDS, fixed=False),
        0.93,
        None,
    ),
}


def auc_peers() -> str:
    cases = [case for case in settings.independent_cases("calibration") if case.name[:3] == "AUC"]
    names = "default", "delong", "percentile"
    results = run(
        partial(study, n_samples=N_RESAMPLED, fixed=True, intervals=names, names=["roc_auc"]), cases
    ).droplevel("metric")
    rows = [
        [case.name, case.n_rows]
        + [
            f"{100 * results.coverage[at, name]:.0f} ({results.width[at, name]:.3f})"
            for name in names
        ]
        for at, case in enumerate(cases)
    ]
    return table(["Setting", "N", "Ours", "DeLong's", "Percentile bootstrap"], rows)


def predictions(n_rows: int) -> tuple[Any, Any, Any]:
    X, y = settings.gaussian(0.85, 0.3, 1).sample(n_rows, rng=0)
    return y, (X[:, 0] > 0).astype(int), 1 / (1 + np.exp(-X[:, 0]))


def usual_metrics(y: Any, predicted: Any, scores: Any) -> list[float]:
    """Compute the rows of `.metrics()`, those of labels from one confusion matrix."""
    tn, fp, fn, tp = np.bincount((2 * y + predicted).astype(int), minlength=4)
    recall, specificity, error = tp / (tp + fn), tn / (tn + fp), (fp + fn) / len(y)
    of_labels = [
        error,
        1 - error,
        (recall + specificity) / 2,
        recall,
        specificity,
        tp / (tp + fp),
        2 * tp / (2 * tp + fp + fn),
    ]
    functions = metrics.roc_auc_score, metrics.brier_score_loss, metrics.log_loss
    return of_labels + [function(y, scores) for function in functions]


def speed_rows() -> Iterator[list[str]]:
    y, _, scores = predictions(10**6)
    ours, peer = best_times(
        partial(evaluate, y, scores=scores, metric="roc_auc"),
        partial(metrics.roc_auc_score, y, scores),
        rounds=3,
    )
    yield [
        "AUC with its interval, a million rows",
        f"{ours:.2f} s, {ours / peer:.1f} times `roc_auc_score`",
        verdict("at most 3", ours <= 3 * peer),
    ]
    small, large = (
        peak_megabytes(partial(evaluate, y[:n], scores=scores[:n], metric="roc_auc"))
        for n in (10**5, 10**6)
    )
    yield [
        "Its memory at 100,000 rows and at a million",
        f"{small:.0f} and {large:.0f} MB",
        verdict("linear", large <= 11 * small),
    ]
    y, predicted, scores = data = predictions(10**4)
    (ours,) = best_times(lambda: evaluate(y, predicted, scores=scores).metrics())
    (peer,) = best_times(
        partial(
            stats.bootstrap,
            data,
            usual_metrics,
            paired=True,
            vectorized=False,
            n_resamples=1000,
            method="percentile",
            rng=0,
        ),
        rounds=1,
    )
    yield [
        "`.metrics()`, 10,000 rows",
        f"{1000 * ours:.0f} ms, {peer / ours:.0f} times faster than `scipy.stats.bootstrap`",
        verdict("at least 50", peer >= 50 * ours),
    ]


def report() -> Iterator[Part]:
    yield (
        "samples",
        (
            f"One model is measured on {N_FIXED:,} samples if it is fixed, on {N_FOLDS} if it is "
            f"cross-validated (a third of that for scikit-learn's learners), and on {N_TIME} with "
            f"time. Two fixed models have {N_PAIRED} samples, and two validated ones "
            f"{N_PAIRED_FOLDS}. The comparison of AUC intervals has {N_RESAMPLED}."
        ),
    )
    found = {
        (subject, role): (run(measure, cases(role)), cases(role))
        for subject, (cases, measure, _, _) in STUDIES.items()
        for role in ROLES
    }
    rows = [
        row
        for (subject, role), each in found.items()
        for row in summary(f"{subject}, {role}", *each, *STUDIES[subject][2:])
    ]
    yield "targets", table(["Figure", "Measured", "Target"], [*rows, *speed_rows()])
    yield "AUC intervals", auc_peers()
    for (subject, role), each in found.items():
        yield f"{subject}, {role}", long_table(*each)
