"""Coverage, power and cost of `leaderboard`, beside tests of each pair with Holm's correction."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from mlxtend.evaluate import mcnemar, mcnemar_table
from scipy import stats
from threadpoolctl import threadpool_limits

from benchmarks.harness import Part, best_times, peak_megabytes, table, verdict
from benchmarks.leaderboard_settings import (
    CALIBRATION,
    HELD_OUT,
    Flags,
    Floats,
    Rows,
    Setting,
    rows,
    similar,
)
from companion import leaderboard

TARGET = 0.94


class Score(NamedTuple):
    """Means over a setting's samples."""

    setting: Setting
    holds: float
    pairs_hold: float
    parted: float
    peer_parted: float
    peer_holds: float
    may_be_best: float

    @property
    def is_grouped(self) -> bool:
        return bool(np.max(self.setting.sizes) > 1)

    def coverage(self) -> str:
        error = (self.holds * (1 - self.holds) / self.setting.n_samples) ** 0.5
        return f"{100 * self.holds:.1f} ± {100 * error:.1f}"


def holm(p_values: Floats) -> Flags:
    order = p_values.argsort()
    passed = p_values[order] <= 0.05 / np.arange(order.size, 0, -1)
    return np.logical_and.accumulate(passed)[order.argsort()]


def clustered_holm(errors: Flags, group_of: Rows, risks: Floats) -> tuple[int, bool]:
    """Return the pairs that t-tests of the groups' totals part, and whether all are right."""
    totals = np.add.reduceat(errors, np.flatnonzero(np.diff(group_of, prepend=-1)), dtype=float)
    first, second = np.triu_indices(risks.size, 1)
    gaps = totals[:, first] - totals[:, second]
    t = gaps.mean(axis=0) / np.maximum(gaps.std(axis=0, ddof=1), 1e-9) * len(gaps) ** 0.5
    parted = holm(2 * stats.t.sf(np.abs(t), len(gaps) - 1))
    return int(parted.sum()), bool((t * (risks[first] - risks[second]) > 0)[parted].all())


def score(setting: Setting, seed: int) -> Score:
    rng, sizes = np.random.default_rng(seed), np.asarray(setting.sizes)
    group_of, trials = np.arange(sizes.size).repeat(sizes), []
    for _ in range(setting.n_samples):
        errors, risks = setting.family(group_of, rng)
        board = leaderboard(errors, groups=group_of if sizes.max() > 1 else None, rng=rng)
        _, low, high, best, worst = board.table.to_numpy().T
        better = risks[:, None] < risks
        pairs_hold = not (board.beats.to_numpy() & ~better).any()
        # A tied model may take any of the places of its tie.
        ranks_hold = (best <= 1 + better.sum(axis=0)) & (worst >= risks.size - better.sum(axis=1))
        best_is_kept = set(np.flatnonzero(risks == risks.min())) <= set(board.may_be_best)
        holds = (
            pairs_hold and best_is_kept and (ranks_hold & (low <= risks) & (risks <= high)).all()
        )
        peer = (board.n_parted_by_holm, np.nan)
        if board.n_parted_by_holm is None:
            peer = clustered_holm(errors, group_of, risks)
        trials.append((holds, pairs_hold, board.n_parted, *peer, len(board.may_be_best)))
    return Score(setting, *np.array(trials, dtype=float).mean(axis=0))


def gain(each: Score) -> str:
    """Word how many more pairs are parted, where the peer parts enough to tell."""
    return f"{each.parted / each.peer_parted - 1:+.0%}" if each.peer_parted >= 1 else ""


def score_tables(role: str, scores: list[Score]) -> Iterator[Part]:
    yield (
        f"{role} settings",
        table(
            [
                "Models",
                "Objects",
                "All hold",
                "Pairs hold",
                "Parted",
                "By Holm",
                "Gain",
                "May be best",
            ],
            (
                [
                    each.setting.name,
                    f"{np.sum(each.setting.sizes):,}",
                    each.coverage(),
                    f"{100 * each.pairs_hold:.1f}",
                    f"{each.parted:,.1f}",
                    f"{each.peer_parted:,.1f}",
                    gain(each),
                    f"{each.may_be_best:.1f}",
                ]
                for each in scores
                if not each.is_grouped
            ),
        ),
    )
    yield (
        f"{role} groups",
        table(
            [
                "Models",
                "Objects",
                "Groups",
                "All hold",
                "Parted",
                "t-tests hold",
                "They part",
                "Gain",
            ],
            (
                [
                    each.setting.name,
                    f"{np.sum(each.setting.sizes):,}",
                    np.size(each.setting.sizes),
                    each.coverage(),
                    f"{each.parted:,.1f}",
                    f"{100 * each.peer_holds:.1f}",
                    f"{each.peer_parted:,.1f}",
                    gain(each),
                ]
                for each in scores
                if each.is_grouped
            ),
        ),
    )


def pair_by_pair(errors: Flags) -> Flags:
    right = np.zeros(len(errors), dtype=bool)
    pairs = combinations(np.ascontiguousarray(errors.T), 2)
    return holm(np.array([mcnemar(mcnemar_table(right, *pair), exact=True)[1] for pair in pairs]))


def cost() -> str:
    family = similar(np.linspace(0.2, 0.22, 200), 0.6)
    errors = family(rows(10_000).cumsum() - 1, np.random.default_rng(0))[0]
    frame = pd.DataFrame(errors).add_prefix("model ").rename_axis("item").reset_index()
    long = frame.melt("item", var_name="model", value_name="error")
    jobs = {
        "Wide": partial(leaderboard, errors, rng=0),
        "Wide, in 1,000 groups": partial(leaderboard, errors, groups=frame["item"] // 10, rng=0),
        "Long, 2,000,000 rows": partial(leaderboard, long, rng=0),
    }
    *times, peer = best_times(*jobs.values(), partial(pair_by_pair, errors), rounds=2)
    lines = []
    for (name, job), seconds in zip(jobs.items(), times, strict=True):
        memory = peak_megabytes(job)
        met = verdict("under 10 s and 1 GB", seconds < 10 and memory < 1000)
        lines.append([name, f"{seconds:.2f}", f"{seconds / peer:.2f}", f"{memory:.0f}", met])
    header = ["200 models, 10,000 objects", "Seconds", "Over mlxtend's McNemar", "MB", "Target"]
    return table(header, lines)


def report() -> Iterator[Part]:
    with threadpool_limits(1):
        parts = {
            name: [score(setting, start + place) for place, setting in enumerate(settings)]
            for name, settings, start in [
                ("calibration", CALIBRATION, 100),
                ("held out", HELD_OUT, 200),
            ]
        }
    lines = []
    for name, scores in parts.items():
        least = min(scores, key=lambda each: each.holds)
        measured = f"{least.coverage()} ({least.setting.name})"
        lines.append(
            [f"Least coverage, {name}", measured, verdict("at least 94", least.holds >= TARGET)]
        )
    single = [each for scores in parts.values() for each in scores if not each.is_grouped]
    gains = [each.parted / each.peer_parted - 1 for each in single if each.peer_parted >= 1]
    measured = f"{min(gains):+.0%} to {max(gains):+.0%}"
    lines.append(
        ["Pairs parted, over McNemar with Holm", measured, verdict("no fewer", min(gains) >= 0)]
    )
    yield "targets", table(["Figure", "Measured", "Target"], lines)
    yield "cost", cost()
    for name, scores in parts.items():
        yield from score_tables(name, scores)
