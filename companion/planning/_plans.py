"""The three exact plans: for a limit, a width and a gap."""

from typing import Any

import numpy as np

from companion._checks import check_choice, check_level, check_share
from companion.planning._crossing import MAX_OBJECTS, find_crossing, power_at
from companion.planning._goals import BelowLimit, Goal, WithinWidth
from companion.planning._sample_size import SampleSize

#: Nearer to 0 or 1, the rounding of the sums would decide the size.
LEAST_POWER, MOST_POWER = 0.01, 0.9999

CURES = {
    "limit": "Choose a limit further above the risk",
    "width": "Choose a larger width",
    "gap": "Choose a larger gap",
}


def sample_size_for_limit(
    limit: float,
    *,
    risk: float,
    power: float = 0.8,
    level: float = 0.95,
    side: str = "upper",
    prevalence: float = 1.0,
) -> SampleSize:
    """Find how many test objects it takes to show that the risk is below a limit.

    Parameters
    ----------
    limit : float
        The test succeeds if the upper end of `binomial_interval` is at most this.
    risk : float
        What you take the true risk to be: less than `limit`. A lower one only adds power.
    power : float, default 0.8
        The least probability of success, from 0.01 to 0.9999.
    level : float, default 0.95
        The confidence level of the bound.
    side : {"upper", "two-sided"}, default "upper"
        As in `binomial_interval`. Choose the one that you will report: two sides need more objects.
    prevalence : float, default 1
        For a rate measured on one class, the share of objects in that class. `limit` and `risk` are
        then error rates in the class: one less the recall, or one less the specificity. The plan
        counts objects of all classes, and allows for the luck in how many are of this one.

    Returns
    -------
    SampleSize
        Its ``n_test`` has the power, and so has every larger size. A plan that needs more than ten
        million objects is refused.

    Examples
    --------
    >>> sample_size_for_limit(0.05, risk=0.03).n_test
    694

    To show a recall above 90% when it is 95%, for a disease that one patient in ten has:

    >>> sample_size_for_limit(0.1, risk=0.05, prevalence=0.1).n_test
    1921
    """
    limit, risk = _check_inside("limit", limit), float(check_share("risk", risk))
    if risk >= limit:
        raise ValueError(
            f"risk must be below limit, or no test can show that it is, got risk={risk} and "
            f"limit={limit}. Both are error rates: for an accuracy or a recall, pass one less it"
        )
    side = check_choice("side", side, ("upper", "two-sided"))
    tail = (1 - check_level(level)) / (1 if side == "upper" else 2)
    test = BelowLimit(limit, risk, tail)
    return _plan(test, "limit", limit, power, level, prevalence, risk=risk, side=side)


def sample_size_for_width(
    width: float,
    *,
    risk: float | None = None,
    power: float = 0.8,
    level: float = 0.95,
    prevalence: float = 1.0,
) -> SampleSize:
    """Find how many test objects it takes to make the exact interval narrow enough.

    Parameters
    ----------
    width : float
        The most that `binomial_interval` may span from end to end: 0.04 for about two points on
        each side.
    risk : float, optional
        What you take the true risk to be. The width depends on the errors made, so it is random.
        By default the plan is for the widest interval that any count of errors gives.
    power : float, default 0.8
        The least probability of so narrow an interval, from 0.01 to 0.9999. With neither `risk` nor
        `prevalence` nothing is left to chance, and it plays no part.
    level : float, default 0.95
        The confidence level of the two-sided interval.
    prevalence : float, default 1
        As in `sample_size_for_limit`.

    Returns
    -------
    SampleSize
        As in `sample_size_for_limit`.

    Examples
    --------
    >>> sample_size_for_width(0.1).n_test
    402
    >>> sample_size_for_width(0.1, risk=0.1).n_test
    179
    """
    width = _check_inside("width", width)
    risk = None if risk is None else float(check_share("risk", risk))
    test = WithinWidth(width, risk, (1 - check_level(level)) / 2)
    return _plan(test, "width", width, power, level, prevalence, risk=risk)


def sample_size_for_gap(
    gap: float,
    *,
    discordance: float,
    power: float = 0.8,
    level: float = 0.95,
    prevalence: float = 1.0,
) -> SampleSize:
    """Find how many test objects it takes to tell the better of two models, by McNemar's test.

    Parameters
    ----------
    gap : float
        The difference between the two risks that you want to detect: 0.02 for 10% against 8%.
    discordance : float
        The share of objects on which just one of the models errs. With two classes, that is how
        often they disagree, which you can count without labels. It lies between `gap` and the sum
        of the two risks; if you do not know it, take that sum.
    power : float, default 0.8
        The least probability of a significant result in favour of the better model, from 0.01 to
        0.9999.
    level : float, default 0.95
        A result is significant if the exact two-sided p-value is at most ``1 - level``.
    prevalence : float, default 1
        As in `sample_size_for_limit`. `gap` and `discordance` are then shares of that class.

    Returns
    -------
    SampleSize
        As in `sample_size_for_limit`.

    Notes
    -----
    The test looks only at the objects on which just one model errs, and asks whether the better
    model's share of those errors is below a half. That is a limit, on a random number of objects.

    Examples
    --------
    >>> sample_size_for_gap(0.02, discordance=0.1).n_test
    2043
    """
    gap, discordance = _check_positive("gap", gap), _check_positive("discordance", discordance)
    if discordance < gap:
        raise ValueError(
            "discordance must be at least gap, since only objects on which just one model errs "
            f"make a gap, got discordance={discordance} and gap={gap}"
        )
    test = BelowLimit(0.5, (1 - gap / discordance) / 2, (1 - check_level(level)) / 2)
    return _plan(test, "gap", gap, power, level, prevalence, discordance=discordance)


def _plan(
    test: Goal,
    goal: str,
    value: float,
    power: float,
    level: float,
    prevalence: float,
    *,
    risk: float | None = None,
    discordance: float | None = None,
    side: str = "two-sided",
) -> SampleSize:
    power, prevalence = (
        float(check_share("power", power)),
        _check_positive("prevalence", prevalence),
    )
    if not LEAST_POWER <= power <= MOST_POWER:
        raise ValueError(f"power must be from {LEAST_POWER} to {MOST_POWER}, got {power}")
    share = prevalence * (discordance or 1)
    if (crossing := find_crossing(test, share, power)) is None:
        rare = ". Or collect the class by itself, and leave prevalence out" * (prevalence < 1)
        raise ValueError(
            f"{goal}={value} needs more than {MAX_OBJECTS:,} test objects, the most that can be "
            f"planned for. {CURES[goal]}, or a lower level or power{rare}"
        )
    size = np.array([crossing.safe])
    return SampleSize(
        n_test=crossing.safe,
        n_first=crossing.first,
        power=float(power_at(test, share, size)[0]),
        target_power=power,
        max_errors=int(test.pass_mark(size)[0]) if goal == "limit" and share == 1 else None,
        goal=goal,
        value=value,
        risk=risk,
        discordance=discordance,
        prevalence=prevalence,
        level=float(level),
        side=side,
        _test=test,
    )


def _check_positive(name: str, value: Any) -> float:
    if not (share := float(check_share(name, value))):
        raise ValueError(f"{name} must be above 0, got {value!r}")
    return share


def _check_inside(name: str, value: Any) -> float:
    if (share := _check_positive(name, value)) == 1:
        raise ValueError(f"{name} must be a share below 1, such as 0.01 for 1%, got {value!r}")
    return share
