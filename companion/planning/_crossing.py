"""The sizes at which a saw-toothed power reaches a target, by branch and bound.

Nothing here assumes that power rises with size. A range of sizes is settled only if bounds put all
of it on one side of the target, and is otherwise cut in two.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.signal import correlate
from scipy.stats import binom

from companion.planning._goals import Counts, Floats, Goal

#: Plans for more objects than this are refused.
MAX_OBJECTS = 10**7
#: Every size from a plan's up to this one is shown to have the power.
HORIZON = 10**9
#: A power this near the target reaches it: the sums are rounded.
ROUNDING = 1e-12


class Crossing(NamedTuple):
    first: int  # the least size that reaches the target
    safe: int  # the least size from which all do


def power_at(goal: Goal, share: float, sizes: Counts) -> Floats:
    """Return the power of samples in which each object counts with probability `share`."""
    if share == 1:
        return goal.chance(sizes)
    likely = [_likely_counts(size, share) for size in sizes.tolist()]
    needed = np.zeros(max((counts.stop for counts in likely), default=0), dtype=bool)
    for counts in likely:
        needed[counts.start : counts.stop] = True
    known = np.flatnonzero(needed)
    chances = goal.chance(known)
    starts = known.searchsorted([counts.start for counts in likely])
    sums = [
        _weights(counts, size, share) @ chances[start : start + len(counts)]
        for size, counts, start in zip(sizes.tolist(), likely, starts, strict=True)
    ]
    return np.minimum(sums, 1.0)


def find_crossing(goal: Goal, share: float, power: float) -> Crossing | None:
    """Return where the power reaches its target, or None if it is not safe by `MAX_OBJECTS`."""
    target = power - ROUNDING
    if not _reaches(goal, share, MAX_OBJECTS, target):
        return None
    crossing = _counted_crossing(goal, target)
    if share < 1:
        crossing = _sampled_crossing(goal, share, target, crossing)
    return crossing if crossing.safe <= MAX_OBJECTS else None


def _reaches(goal: Goal, share: float, size: int, target: float) -> bool:
    """Tell whether one size has the power. The worst likely case usually spares the sum."""
    counts = _likely_counts(size, share)
    worst = goal.at_most(goal.pass_mark(np.array([counts[0]])), np.array([counts[-1]]))
    return bool(worst[0] >= target or power_at(goal, share, np.array([size]))[0] >= target)


def _counted_crossing(goal: Goal, target: float) -> Crossing:
    """Search the number of objects that count, all open ranges at once."""
    first, safe = HORIZON, 1
    edges = np.unique(np.geomspace(1, HORIZON, 200).round().astype(np.int64))
    ends = np.array([edges[:-1], edges[1:]])
    marks = goal.pass_mark(ends.ravel()).reshape(ends.shape)
    while ends.size:
        # The worst case in a range has its lowest mark and its most objects; the best, the reverse.
        all_pass = goal.at_most(marks[0], ends[1]) >= target
        all_fail = goal.at_most(marks[1], ends[0]) < target
        first = int(ends[0, all_pass].min(initial=first))
        safe = int((ends[1, all_fail] + 1).max(initial=safe))
        is_open = ~(all_pass | all_fail) & ((ends[0] < first) | (ends[1] >= safe))
        ends, marks = ends[:, is_open], marks[:, is_open]
        middle = ends.sum(axis=0) // 2
        mark = goal.pass_mark(middle)
        # The halves share their middle, but for a pair of sizes, which falls into single ones.
        is_pair = ends[1] - ends[0] == 1
        marks = np.hstack([[marks[0], mark], [np.where(is_pair, marks[1], mark), marks[1]]])
        ends = np.hstack([[ends[0], middle], [middle + is_pair, ends[1]]])
    return Crossing(first, safe)


def _sampled_crossing(goal: Goal, share: float, target: float, counted: Crossing) -> Crossing:
    """Search the size of a sample whose objects count with probability `share`."""
    # Up to `start` every likely count is too small, and from `stop` on every one is safe.
    start = _least(lambda size: _likely_counts(size, share).stop > counted.first) - 1
    stop = _least(lambda size: _likely_counts(size, share).start >= counted.safe)
    offset = _likely_counts(start, share).start
    reach = _likely_counts(stop, share).stop + len(_likely_counts(stop, share)) + 1
    chances = goal.chance(np.arange(offset, reach))
    first, safe, ranges = stop, start + 1, [(start, stop)]
    while ranges:
        low, high = ranges.pop()
        if first <= low and high < safe:
            continue
        counts, more = _likely_counts(low, share), range(_likely_counts(high - low, share).stop)
        # The power if `low` objects are drawn, and then 0, 1, 2, ... more that count.
        window = chances[counts.start - offset : counts.stop + len(more) - 1 - offset]
        powers = correlate(window, _weights(counts, low, share), "valid")
        weights = _weights(more, high - low, share)
        if weights @ np.minimum.accumulate(powers) >= target:
            first = min(first, low)
        elif weights @ np.maximum.accumulate(powers) < target:
            safe = max(safe, high + 1)
        else:
            ranges += [(low, (low + high) // 2), ((low + high) // 2 + 1, high)]
    return Crossing(first, safe)


def _likely_counts(size: int, share: float) -> range:
    """Return all binomial counts but tails of under 1e-15 each, by Bernstein's inequality."""
    mean, exponent = size * share, 35
    margin = exponent / 3 + (exponent**2 / 9 + 2 * exponent * mean * (1 - share)) ** 0.5
    return range(max(int(mean - margin), 0), min(int(mean + margin) + 1, size) + 1)


def _weights(counts: range, size: int, share: float) -> Floats:
    return binom.pmf(np.arange(counts.start, counts.stop), size, share)


def _least(holds: Callable[[int], bool]) -> int:
    """Return the least size at which a monotone condition holds."""
    return bisect_left(range(2**62), True, key=holds)
