"""Speed, memory and quality of `companion.histogram`.

The fresh strategies and the adversaries here share no code with the sets that are fitted to.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from companion import histogram
from companion.histogram import AdditiveEstimator, RiskBound, Strategy

N_CELLS, LEVEL, SEEDS = 10, 0.9, (0, 1, 2)

#: How each mix of strategies draws p, and how many strategies it has. The first is the main test.
MIXES: dict[str, tuple[Callable[[np.random.Generator], ArrayLike], int]] = {
    "varied": (lambda rng: rng.beta(shape := 0.2 * 15 ** rng.random(), shape, N_CELLS), 300),
    "one p for all cells": (lambda rng: rng.uniform(0, 0.5), 100),
    "any p in each cell": (lambda rng: rng.random(N_CELLS), 100),
    "nearly clean": (lambda rng: rng.uniform(0, 0.1, N_CELLS), 60),
    "nearly noise": (lambda rng: rng.uniform(0.35, 0.65, N_CELLS), 60),
}


def draw_mix(name: str, count: int, rng: np.random.Generator) -> list[Strategy]:
    """Draw strategies with the mix's noise, and cells from nearly equal to very unequal."""
    draw_p, _ = MIXES[name]
    return [
        Strategy(rng.dirichlet(np.full(N_CELLS, 0.3 * (10 / 0.3) ** rng.random())), draw_p(rng))
        for _ in range(count)
    ]


def fresh_strategies(count: int, rng: np.random.Generator) -> list[Strategy]:
    """Cross five kinds of cell sizes with six kinds of noise, four of them extreme."""
    strategies = []
    for index in range(count):
        sizes = [
            np.ones(N_CELLS),
            *(rng.dirichlet(np.full(N_CELLS, spread)) for spread in (5, 1, 0.2)),
            np.arange(1.0, N_CELLS + 1) ** -rng.uniform(0.5, 3),
        ][index % 5]
        p = [
            np.full(N_CELLS, rng.uniform(0, 0.5)),
            rng.random(N_CELLS),
            rng.uniform(0, 0.08, N_CELLS),
            rng.uniform(0.4, 0.6, N_CELLS),
            rng.choice([0, 0.5, 1], N_CELLS),
            rng.beta(0.4, 0.4, N_CELLS),
        ][index % 6]
        strategies.append(Strategy(sizes / sizes.sum(), p))
    return strategies


def three_groups(genes: NDArray[np.float64]) -> Strategy:
    """Read eight numbers from 0 to 1 as the extents, sizes and noise of three groups of cells."""
    group = np.searchsorted(np.sort(genes[:2]) * N_CELLS, np.arange(N_CELLS) + 0.5)
    sizes = genes[2:5][group] ** 3 + 1e-9
    return Strategy(sizes / sizes.sum(), genes[5:][group] / 2)


def adversary(
    harm: Callable[[list[Strategy]], NDArray[np.float64]], rng: np.random.Generator, rounds: int
) -> list[Strategy]:
    """Return the ten most harmful strategies that an evolution of three groups finds."""
    genes = rng.uniform(-0.1, 1.1, (200, 8)).clip(0, 1)
    for spread in np.geomspace(0.2, 0.03, rounds):
        best = genes[np.argsort(-harm([three_groups(row) for row in genes]))[:10]]
        children = np.repeat(best, 6, axis=0) + rng.normal(0, spread, (60, 8))
        genes = np.vstack([best, children.clip(0, 1)])
    return [three_groups(row) for row in best]


def speed() -> Iterator[Part]:
    rng = np.random.default_rng(0)
    strategy = Strategy(rng.dirichlet(np.full(20, 2)), rng.random(20))
    estimator = histogram.classical_estimator("combined", n_train=100)

    def squared_errors() -> NDArray[np.float64]:
        n = rng.multinomial(100, strategy.alpha, size=50_000)
        m = rng.binomial(n, strategy.p)
        risk = 0.5 + np.sign(2 * m - n) @ (strategy.alpha * (0.5 - strategy.p))
        return (estimator.table[m, n].sum(axis=1) - risk) ** 2

    exact = partial(histogram.exact_quality, strategy, estimator, n_train=100)
    squares = squared_errors()
    needed = (squares.std() / squares.mean() / 0.001) ** 2
    ours, batch = best_times(exact, squared_errors, rounds=3)
    theirs = batch * needed / len(squares)
    yield (
        "simulation",
        (
            f"The simulation needs {needed:,.0f} samples for that. Its time is scaled up from "
            f"{len(squares):,} samples, which gave {squares.mean():.5f} against the exact "
            f"{exact().mse:.5f}."
        ),
    )
    ratio = theirs / ours
    row = [
        f"{ours * 1e3:.1f} ms",
        f"{theirs:.1f} s",
        f"{ratio:.0f}",
        verdict("at least 100", ratio >= 100),
    ]
    yield "speed", table(["Exact", "Simulation", "Ratio", "Target"], [row])

    largest = Strategy(rng.dirichlet(np.ones(1000)), rng.random(1000))
    fit = partial(histogram.optimised_estimator, rng=0)
    calibrate = partial(histogram.empirical_bound, "combined", level=LEVEL, rng=0)
    jobs: dict[str, Callable[[], object]] = {
        "`optimised_estimator`, N = 50, J = 10": partial(fit, n_train=50, n_cells=10),
        "`empirical_bound`, N = 50, J = 10": partial(calibrate, n_train=50, n_cells=10),
        "`exact_quality` at its limit, N = J = 1,000": partial(
            histogram.exact_quality, largest, "loo", n_train=1000
        ),
    }
    rows = []
    for name, job in jobs.items():
        (seconds,), megabytes = best_times(job, rounds=1), peak_megabytes(job)
        target = verdict("under 10 s and 1 GB", seconds < 10 and megabytes < 1000)
        rows.append([name, f"{seconds:.1f} s", f"{megabytes:.0f} MB", target])
    yield "cost", table(["Job", "Time", "Peak memory", "Target"], rows)


def estimator_quality(fitted: dict[tuple[int, int], AdditiveEstimator]) -> Iterator[Part]:
    def errors(
        estimator: str | AdditiveEstimator, n_train: int, strategies: list[Strategy]
    ) -> NDArray[np.float64]:
        return histogram.quality_table(strategies, estimator, n_train=n_train).rmse.to_numpy()

    rows = []
    for n_train, target in ((20, 0.2), (50, 0.14)):
        for seed in SEEDS:
            rng = np.random.default_rng([seed, n_train])
            ours = histogram.optimised_estimator(n_train=n_train, n_cells=N_CELLS, rng=seed)
            fitted[n_train, seed] = ours
            fresh, harm = fresh_strategies(300, rng), partial(errors, ours, n_train)
            rival, plain = errors("combined", n_train, fresh).max(), harm(fresh).max()
            worst = max(plain, harm(adversary(harm, rng, rounds=8)).max())
            gain, gap = 1 - worst / rival, worst / ours.lower_bound - 1
            values = [f"{value:.4f}" for value in (rival, plain, worst, ours.lower_bound)]
            gain_text = f"{gain:.1%}; {verdict(f'at least {target:.0%}', gain >= target)}"
            gap_text = f"{gap:.1%}; {verdict('at most 3%', gap <= 0.03)}"
            rows.append([n_train, seed, *values, gain_text, gap_text])
    header = ["N", "Seed", "Combined", "Optimised", "With adversary", "Lower bound", "Gain", "Gap"]
    yield "estimators", table(header, rows)


def coverages(
    bound: RiskBound, n_samples: int, rng: np.random.Generator, strategies: list[Strategy]
) -> NDArray[np.float64]:
    measure = partial(histogram.bound_quality, bound=bound, n_samples=n_samples, rng=rng)
    return np.array([measure(strategy).coverage for strategy in strategies])


def least_coverage(bound: RiskBound, strategies: list[Strategy], rng: np.random.Generator) -> float:
    """Screen the strategies, then measure the suspects again on samples of their own."""
    for n_samples, n_kept in ((1000, 15), (5000, 3)):
        order = np.argsort(coverages(bound, n_samples, rng, strategies))
        strategies = [strategies[index] for index in order[:n_kept]]
    return coverages(bound, 20_000, rng, strategies).min()


def savings(mix: str, strategies: list[Strategy], bounds: list[RiskBound]) -> list[object]:
    """Give a mix's row: its best hold-out, and what each of the bounds saves on it."""
    rng = np.random.default_rng(101)
    risks = histogram.quality_table(strategies, "empirical", n_train=50).risk.to_numpy()
    holdout = partial(histogram.holdout_quality, level=LEVEL, n_samples=100, rng=rng)
    splits = [
        [holdout(each, n_train=50 - n_test, n_test=n_test) for each in strategies]
        for n_test in (24, 28, 32, 36)
    ]
    best = min(splits, key=lambda split: sum(each.mean_bound for each in split))
    rival = np.array([each.mean_bound for each in best]) - risks
    samples = (each.sample(50, n_samples=1000, rng=rng) for each in strategies)
    estimates = [bounds[0].estimator(*counts) for counts in samples]
    excesses = np.array([bound.at(estimates).mean(axis=1) - risks for bound in bounds])
    gains, excess = 1 - excesses.mean(axis=1) / rival.mean(), excesses.mean(axis=0)
    error = np.std(excess - (1 - gains.mean()) * rival, ddof=1) / rival.mean() / len(rival) ** 0.5
    return [
        mix,
        len(strategies),
        *(f"{values.mean():.3f}" for values in (risks, rival, excess)),
        f"{gains.min():.1%} to {gains.max():.1%}; {verdict('at least 35%', gains.min() >= 0.35)}",
        f"{error:.1%}",
        f"{1 - excess.mean() / np.mean([each.excess for each in best]):.0%}",
    ]


def bound_quality(fitted: dict[tuple[int, int], AdditiveEstimator]) -> Iterator[Part]:
    rng = np.random.default_rng(2401)
    mixes = {name: draw_mix(name, count, rng) for name, (_, count) in MIXES.items()}
    mixes["mostly extreme"] = fresh_strategies(120, rng)
    fresh = [strategy for mix in mixes.values() for strategy in mix]
    runs = [("combined", seed) for seed in SEEDS]
    runs += [(name, 0) for name in ("optimised", "bootstrap", "loo", "empirical")]
    calibrate = partial(histogram.empirical_bound, n_train=50, n_cells=N_CELLS, level=LEVEL)
    bounds = [
        calibrate(fitted[50, seed] if name == "optimised" else name, rng=seed)
        for name, seed in runs
    ]

    def row(bound: RiskBound) -> list[str]:
        hostile = adversary(lambda some: -coverages(bound, 1000, rng, some), rng, rounds=4)
        least = [least_coverage(bound, strategies, rng) for strategies in (fresh, hostile)]
        measure = partial(histogram.bound_quality, bound=bound, n_samples=200, rng=rng)
        excess = np.mean([measure(each).excess for each in mixes["varied"]])
        cells = [f"{share:.3f}; {verdict('at least 0.88', share >= 0.88)}" for share in least]
        return [*cells, f"{excess:.3f}"]

    yield "strategies", f"The test has {len(fresh)} fresh strategies, from the six mixes below."
    header = ["Built on", "Seed", "Least coverage", "With adversary", "Excess, varied mix"]
    yield (
        "bounds",
        table(header, [[*run, *row(bound)] for run, bound in zip(runs, bounds, strict=True)]),
    )
    header = ["Mix", "Strategies", "Risk", "Hold-out", "Combined", "Saving", "Error", "Own risk"]
    yield "savings", table(header, [savings(*mix, bounds[: len(SEEDS)]) for mix in mixes.items()])


def report() -> Iterator[Part]:
    yield from speed()
    fitted: dict[tuple[int, int], AdditiveEstimator] = {}
    yield from estimator_quality(fitted)
    yield from bound_quality(fitted)
