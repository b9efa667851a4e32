"""Running the public calls on many samples of a setting, and scoring their intervals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar
from warnings import catch_warnings
from zlib import crc32

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks import gauge_rule
from benchmarks.coverage_settings import Pair, Setting
from benchmarks.harness import WITHIN_ERROR, verdict
from companion import compare_models, estimate_risk
from companion._progress import counting_fits
from companion._proportions import clopper_pearson

SEED = 1  # The constants were chosen on samples from other seeds.
LEVELS = (0.8, 0.9, 0.95, 0.99)
#: The options of `estimate_risk` that give each interval shown beside the default.
PEERS: dict[str, dict[str, Any]] = {
    "Hold-out": {"method": "holdout"},
    "CV Wald": {"interval": "wald"},
    "Corrected t": {"method": "subsamples", "interval": "corrected_t"},
    "Conservative Z": {"method": "subsamples", "interval": "conservative_z"},
    "Nested CV": {"interval": "nested"},
}

Case = TypeVar("Case", Setting, Pair)
Trial = dict[str, Any]


class Draw(NamedTuple):
    """One sample. Its rows are known to be independent, so each is a group if it has none."""

    X: Any
    y: Any
    groups: Any
    rng: np.random.Generator


def draws(case: Setting | Pair, n_samples: int) -> Iterator[Draw]:
    """Yield the case's samples, less any of one class."""
    for index in range(n_samples):
        rng = np.random.default_rng([SEED, crc32(case.name.encode()), case.n_train, index])
        X, y, *groups = case.task.sample(case.n_train, rng=rng)
        if len(np.unique(y)) > 1:
            yield Draw(X, y, groups[0] if groups else np.arange(len(y)), rng)


def estimate(setting: Setting, draw: Draw, **options: Any) -> Any:
    return estimate_risk(setting.model, draw.X, draw.y, groups=draw.groups, rng=draw.rng, **options)


def judged(name: object, interval: Any, truth: float) -> Trial:
    """Score an interval. One that was withheld is a miss, and has no width."""
    low, high = interval or (np.nan, np.nan)
    return {f"{name} covers": float(low <= truth <= high), f"{name} width": high - low}


def risk_trials(
    setting: Setting, n_samples: int, n_gauged: int = 0, n_peers: int = 0, **options: Any
) -> Iterator[Trial]:
    """Score the default on every sample, and its rivals on the first few."""
    for index, draw in enumerate(draws(setting, n_samples)):
        result = estimate(setting, draw, **options)
        risk, n_rows = setting.task.risk(result.model), len(draw.y)
        binomial = clopper_pearson(result.estimate * n_rows, n_rows, 0.95)
        trial = {"risk": risk, "fits": result.n_fits} | judged("binomial", binomial, risk)
        trial |= judged("default", result.interval, risk)
        for level in LEVELS if result.parts else ():
            trial |= judged(level, result.parts.interval(level), risk)
        if index < n_gauged:
            trial |= judged("gauge", gauge_rule.interval(setting.model, result, *draw), risk)
        for name, peer in PEERS.items() if index < n_peers else ():
            other = estimate(setting, draw, **peer)
            target = setting.task.risk(other.model) if name == "Hold-out" else risk
            trial |= judged(name, other.interval, target)
        yield trial


def pair_trials(pair: Pair, n_samples: int, n_gauged: int = 0) -> Iterator[Trial]:
    """Score `compare_models` against the difference of the risks of two fits to all rows."""
    models = pair.first, pair.second
    for index, draw in enumerate(draws(pair, n_samples)):
        result = compare_models(*models, draw.X, draw.y, groups=draw.groups, rng=draw.rng)
        first, second = (
            pair.task.risk(
                estimate(Setting("", "", model, None, 0), draw, method="empirical").model
            )
            for model in models
        )
        trial = {"risk": first - second, "verdict": float(result.better is not None)}
        trial |= judged("default", result.interval, first - second)
        if index < n_gauged:
            trial |= judged("gauge", gauge_rule.difference(models, result, *draw), first - second)
        yield trial


def run(trials: Callable[[Case], Iterable[Trial]], cases: Sequence[Case]) -> pd.DataFrame:
    """Give a row for each trial of each case. The cases are shared among the cores."""
    frames = Parallel(-1, batch_size=1)(delayed(_frame)(trials, case) for case in cases)
    return pd.concat(frames, keys=range(len(cases)), names=["case", "sample"])


def _frame(trials: Callable[[Case], Iterable[Trial]], case: Case) -> pd.DataFrame:
    with threadpool_limits(1), counting_fits(None, shown=False), catch_warnings(action="ignore"):
        frame = pd.DataFrame(trials(case))
    return frame.assign(name=case.name, N=case.n_train, kind=getattr(case, "kind", ""))


def coverage(trials: pd.DataFrame, name: object = "default") -> str:
    """Word a coverage in per cent, with its standard error."""
    covers = trials[f"{name} covers"].dropna()
    return f"{100 * covers.mean():.1f} ± {100 * covers.sem(ddof=0):.1f}"


def width_ratio(trials: pd.DataFrame, name: str, other: str) -> float:
    """Divide mean widths on the samples that have both intervals, and average over the cases."""
    widths = trials[[f"{name} width", f"{other} width"]].dropna().groupby("case").mean()
    return float((widths.iloc[:, 0] / widths.iloc[:, 1]).mean())


def least(trials: pd.DataFrame, name: object = "default") -> str:
    """Word the coverage of the worst case."""
    worst = trials.loc[[trials.groupby("case")[f"{name} covers"].mean().idxmin()]]
    return f"{coverage(worst, name)} ({worst['name'].iloc[0]}, N = {worst['N'].iloc[0]:,})"


def least_verdict(trials: pd.DataFrame, target: float) -> str:
    """Judge the cases' coverage. Only one over two standard errors below the target is a miss."""
    covers = trials.groupby("case")["default covers"]
    errors = np.sqrt(target * (1 - target) / covers.count())
    wanted, met = f"at least {100 * target:.0f}", bool((covers.mean() >= target).all())
    if not met and (covers.mean() >= target - 2 * errors).all():
        return f"{wanted}: {WITHIN_ERROR}"
    return verdict(wanted, met)


def level_rows(trials: pd.DataFrame) -> Iterator[list[str]]:
    for level in LEVELS:
        mean = trials.groupby("case")[f"{level} covers"].mean().mean()
        yield [f"{level:.0%}", f"{100 * mean:.1f}", least(trials, level)]


def peer_cells(trials: pd.DataFrame, names: Iterable[str], reference: str) -> list[str]:
    """Word each interval's coverage, and in brackets its width over the reference's."""
    return [
        f"{coverage(trials, name)} ({width_ratio(trials, name, reference):.2f})" for name in names
    ]
