"""`SampleSize`: a planned test, and its wording."""

from dataclasses import dataclass, field
from math import floor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from companion._checks import check_count
from companion._results import Result
from companion.planning._crossing import power_at
from companion.planning._goals import Goal

#: A plan may be asked about sizes well past its own.
MAX_SIZE_ASKED = 10**8
_AIMS = {"limit": "show a limit", "width": "get a narrow interval", "gap": "detect a gap"}


@dataclass(frozen=True, repr=False)
class SampleSize(Result):
    """How many test objects a goal needs.

    Attributes
    ----------
    n_test : int
        The least size from which the power never again falls below `target_power`. Collect this
        many objects, or any number more.
    n_first : int
        The least size that has the power. If it is below `n_test`, some sizes between the two lack
        it, so it serves only if you will test on exactly that many.
    power : float
        The probability of reaching the goal with `n_test` objects.
    target_power : float
        The power that was asked for.
    max_errors : int or None
        For a limit, the most errors in `n_test` objects that still show it. None for other goals,
        and with a `prevalence`, since it then depends on the count of the class.
    goal : {"limit", "width", "gap"}
        What was planned for.
    value : float
        That limit, width or gap.
    risk, discordance : float or None
        What the plan takes to be true, where it needs them.
    prevalence : float
        The share of objects on which the rate is measured: 1 for all.
    level : float
        The confidence level.
    side : {"upper", "two-sided"}
        The kind of interval or test that is to be used.

    Examples
    --------
    >>> from companion import sample_size_for_limit
    >>> plan = sample_size_for_limit(0.3, risk=0.2)
    >>> plan.n_test, plan.n_first, plan.max_errors
    (130, 119, 30)
    """

    n_test: int
    n_first: int
    power: float
    target_power: float
    max_errors: int | None
    goal: str
    value: float
    risk: float | None
    discordance: float | None
    prevalence: float
    level: float
    side: str
    _test: Goal = field(compare=False)

    @property
    def is_certain(self) -> bool:
        """Whether `n_test` objects reach the goal on every sample, whatever the risk is."""
        return self.goal == "width" and self.risk is None and self.prevalence == 1

    def power_at(self, n_test: ArrayLike) -> Any:
        """Compute the exact probability of reaching the goal with other numbers of objects.

        Parameters
        ----------
        n_test : int or array-like
            The sizes, each at most :math:`10^8`.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from companion import sample_size_for_limit
        >>> sample_size_for_limit(0.3, risk=0.2).power_at([119, 120]).round(3).tolist()
        [0.804, 0.79]
        """
        given = np.asarray(n_test, dtype=object)
        sizes = [check_count("n_test", size, 1, MAX_SIZE_ASKED) for size in given.ravel()]
        share = self.prevalence * (self.discordance or 1)
        powers = power_at(self._test, share, np.array(sizes, dtype=np.int64))
        return powers.reshape(given.shape) if given.ndim else float(powers[0])

    def sentence(self) -> str:
        """Word the plan for a report.

        Examples
        --------
        >>> from companion import sample_size_for_limit
        >>> print(sample_size_for_limit(0.05, risk=0.03).sentence())
        If the risk is 3%, a test on 694 or more independent objects has a chance of at least 80%
        that the exact one-sided 95% bound shows the risk to be below 5%.
        """
        test = f"test on {self.n_test:,} or more independent objects"
        if self.is_certain:
            return f"Whatever the risk, a {test} makes sure that {self._aim()}."
        return (
            f"If {self._premise()}, a {test} has a chance of at least "
            f"{_typed(self.target_power)} that {self._aim()}."
        )

    @property
    def _rate(self) -> str:
        return "the risk" if self.prevalence == 1 else "the error rate in the class"

    def _aim(self) -> str:
        level, value = _typed(self.level), _typed(self.value)
        if self.goal == "gap":
            size = _typed(1 - self.level)
            return f"McNemar's exact two-sided test at the {size} level finds the better model"
        if self.goal == "width":
            return (
                f"the exact {level} interval for {self._rate} is at most {_points(self.value)} wide"
            )
        tool = f"one-sided {level} bound" if self.side == "upper" else f"{level} interval"
        return f"the exact {tool} shows {self._rate} to be below {value}"

    def _premise(self) -> str:
        in_class = self.prevalence < 1
        parts = [f"the class makes up {_typed(self.prevalence)} of objects"] * in_class
        if self.risk is not None:
            parts.append(f"{self._rate} is {_typed(self.risk)}")
        if self.discordance is not None:
            rates = "error rates in the class" if in_class else "risks"
            parts.append(f"the two {rates} are {_points(self.value)} apart")
            objects = "its objects" if in_class else "objects"
            parts.append(f"just one model errs on {_typed(self.discordance)} of {objects}")
        return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows = {"objects": f"{self.n_test:,} or more"}
        if self.prevalence < 1:
            rows["objects"] += f", of which about {self.n_test * self.prevalence:,.0f} in the class"
        rows["goal"] = self._aim()
        if self.is_certain:
            rows["power"] = "certain, whatever the risk"
        else:
            # Rounded down, so that a chance is never shown as a certainty.
            rows["power"] = (
                f"the chance of reaching the goal is {floor(round(10_000 * self.power, 6)) / 100:g}"
                f"% at that size, and at least {_typed(self.target_power)} at every larger one"
            )
            rows["if"] = self._premise()
        if self.max_errors is not None:
            rows["pass mark"] = f"no more than {self.max_errors:,} of {self.n_test:,} wrong"
        if self.n_first < self.n_test:
            rows["fewer"] = (
                f"exactly {self.n_first:,} would do, but {self.n_test - 1:,} would not. Errors are "
                "whole numbers, so the power rises in a saw-tooth"
            )
        models = "both models" if self.goal == "gap" else "the model"
        rows["assumes"] = (
            f"independent objects from the same source as new ones, with {models} and the size "
            "fixed before the test"
        )
        return f"The size of a test to {_AIMS[self.goal]}", rows


def _typed(share: float) -> str:
    """Print a setting in per cent, with the digits that it was given."""
    return f"{100 * share:.8g}%"


def _points(share: float) -> str:
    number = f"{100 * share:.8g}"
    return f"{number} percentage point{'s' * (number != '1')}"
