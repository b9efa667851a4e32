"""What one class's rules say about the VC bound: probabilities, coefficients and factors."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from companion import weak
from companion._checks import check_share
from companion._results import Result
from companion.rules._beam import Array

#: The probabilities that define eps_1, eps_0 and eps_2.
_HIGH, _TARGET, _LOW = Fraction(1, 10), Fraction(1, 20), Fraction(1, 100)


@dataclass(frozen=True, repr=False, eq=False)
class RuleExperiment(Result):
    r"""The rules of one class over all the splits of a `rule_experiment`.

    A rule errs on an object if it covers one of another class, or misses one of its own.

    Attributes
    ----------
    label
        The class.
    n_objects, n_splits : int
        The size :math:`L` of the pool, and the number of splits.
    growth : int
        The number of conjunctions in the family, which stands for :math:`G(L)`.
    local : int
        The good rules met in all the searches, repeats included. Vorontsov takes this count, on 40
        splits, for :math:`D_\text{loc}`. It grows in proportion to the number of splits, so no
        factor here uses it.
    local_proven : int
        The distinct error vectors returned. This is :math:`D_\text{loc}` if every possible split
        was made, and otherwise a lower bound on it.
    rules : DataFrame
        A row for each rule returned: the ``split``, the ``rule`` in words, the number of its error
        ``vector``, and its ``n_errors`` in the pool and ``n_train_errors``.

    Examples
    --------
    >>> from companion import datasets, rules
    >>> result = rules.rule_experiment(*datasets.load("liver"), rng=0)[1]
    >>> eps = result.eps_for(0.05)
    >>> result.probability(eps) <= 0.05 < result.probability(eps - Fraction(1, 172**2))
    True
    """

    label: Any
    n_objects: int
    n_splits: int
    growth: int
    local: int
    local_proven: int
    rules: pd.DataFrame

    def probability(self, eps: float | Fraction) -> float:
        r"""Give the share of a split's rules with :math:`\delta \ge \varepsilon`, on average.

        A split that returned no rule counts as 0.
        """
        return float(self._share(self._overfit(eps)))

    def effective(self, eps: float | Fraction) -> float:
        r"""Give :math:`D_\text{eff} = \sum_m \hat P_{\varepsilon,m} / H_m`.

        :math:`\hat P_{\varepsilon,m}` is the part of `probability` due to rules with :math:`m`
        errors in the pool.
        """
        overfit = self._overfit(eps)
        if not overfit.any():
            return 0.0
        n_errors, layer = np.unique(self.rules.n_errors.to_numpy()[overfit], return_inverse=True)
        tails = weak.deviation_probability(n_errors, **self._halves, eps=eps)
        shares = np.bincount(layer, 1 / self._list_sizes[overfit]) / self.n_splits
        return float((shares / tails).sum())

    def eps_for(self, probability: float | Fraction) -> Fraction:
        r"""Give the least positive multiple of :math:`1/(\ell k)` with at most this probability."""
        limit = check_share("probability", probability)
        gap = max((gap for gap, tail in self._tails.items() if tail > limit), default=0)
        return min(Fraction(gap, self._n_train) + Fraction(1, self._n_train**2), Fraction(1))

    def factors(self) -> dict[str, Any]:
        """Give the row of `vc_factors` for these splits, without the ranges over runs.

        What is undefined is left out, and ``note`` says why.
        """
        row = {name: getattr(self, name) for name in ("n_objects", "n_splits", "growth", "local")}
        row |= {"local_proven": self.local_proven, "note": ""}
        if not self.local_proven:
            return row | {"note": "no search returned a rule; try a lower min_informativeness"}
        row["r1"] = self.growth / self.local_proven
        eps = self.eps_for(_TARGET)
        if not 0 < self._share(self._overfit(eps)) <= _TARGET:
            reason = "no eps makes the probability positive and at most 0.05"
            advice = "more splits may help" if self._tails else "no rule overfitted"
            return row | {"note": f"{reason}: {advice}"}

        probability, effective = self.probability(eps), self.effective(eps)
        largest = weak.largest_tail(**self._halves, eps=eps)
        exponential = weak.exponential_bound(**self._halves, eps=eps)
        steps = [gap for gap, tail in self._tails.items() if _LOW <= tail <= _HIGH]
        nearby = [effective, *(self.effective(Fraction(gap, self._n_train)) for gap in steps)]
        if effective > self.local_proven:
            row["note"] = "r2 is below 1, which its true value never is: more splits are needed"
        return row | {
            "eps": float(eps),
            "probability": probability,
            "bound": self.growth * exponential,
            "r2": self.local_proven / effective,
            "r1_r2": self.growth / effective,
            "r3": effective * largest / probability,
            "r4": exponential / largest,
            "effective": effective,
            "eps1": float(self.eps_for(_HIGH)),
            "eps2": max([float(eps), *(gap / self._n_train for gap in steps)]),
            "effective_min": min(nearby),
            "effective_max": max(nearby),
        }

    @property
    def _n_train(self) -> int:
        return self.n_objects // 2

    @property
    def _halves(self) -> dict[str, Any]:
        return {"n_objects": self.n_objects, "n_train": self._n_train}

    @cached_property
    def _gaps(self) -> Array:
        """Each rule's hidden errors less its training errors: delta times the half's size."""
        return (self.rules.n_errors - 2 * self.rules.n_train_errors).to_numpy(dtype=int)

    @cached_property
    def _list_sizes(self) -> Array:
        splits = self.rules.split.to_numpy(dtype=int)
        return np.bincount(splits)[splits]

    @cached_property
    def _tails(self) -> dict[int, Fraction]:
        """The probability of each positive gap or a larger one, while it is not 0."""
        gaps = range(1, self._gaps.max(initial=0) + 1)
        return {gap: self._share(self._gaps >= gap) for gap in gaps}

    def _share(self, chosen: Array) -> Fraction:
        """Add up the chosen rules' shares exactly, since the sum is often 0.05 itself."""
        by_size = enumerate(np.bincount(self._list_sizes[chosen]).tolist())
        return sum((Fraction(n, size) for size, n in by_size if n), Fraction(0)) / self.n_splits

    def _overfit(self, eps: float | Fraction) -> Array:
        return self._gaps >= ceil(check_share("eps", eps) * self._n_train)

    def _summary(self) -> tuple[str, dict[str, str]]:
        return f"Rules of class {self.label}", {
            "splits": f"{self.n_splits}, of {self.n_objects} objects",
            "family": f"{self.growth:,} conjunctions",
            "good rules met": f"{self.local:,}",
            "rules returned": f"{len(self.rules):,}, with {self.local_proven:,} distinct error "
            "vectors",
        }
