"""The table of the four factors: all the runs pooled, with the range that the runs leave open."""

from dataclasses import replace
from typing import Any

import pandas as pd

from companion._checks import Seed, check_count
from companion.rules._experiment import MAX_REPEATS, check_repeats, rule_experiment
from companion.rules._measures import RuleExperiment

_MAX_RUNS = 1000
_SAMPLED = ["r1_r2", "r3", "r4", "effective"]
_MEASURED = [
    *["eps", "r1", "r2", *_SAMPLED, "probability", "bound", "growth", "local", "local_proven"],
    *["eps1", "eps2", "effective_min", "effective_max"],
    *[f"{name}_{end}" for name in ["r1", "r2", *_SAMPLED] for end in ("low", "high")],
]


def vc_factors(
    X: Any, y: Any, *, n_runs: int = 5, rng: Seed = None, n_jobs: int | None = None, **settings: Any
) -> pd.DataFrame:
    r"""Measure the four factors by which the VC bound is loose for rules on a two-class table.

    .. math::

        \frac{G \cdot \frac32 e^{-\varepsilon^2 \ell}}{\hat P_\varepsilon}
        = \frac{G}{D_\text{loc}} \cdot \frac{D_\text{loc}}{D_\text{eff}}
        \cdot \frac{D_\text{eff} \Gamma}{\hat P_\varepsilon}
        \cdot \frac{\frac32 e^{-\varepsilon^2 \ell}}{\Gamma}

    The splits of all the runs are merged into one `rule_experiment`. At a given threshold its
    :math:`D_\text{eff}` is a mean over the splits, and so is right on average. A few splits carry
    much of that mean, so a single result is more often too low than too high.

    :math:`D_\text{loc}` is a count over *all* splits, and a sample of them shows only a part of it.
    So ``r1`` is an upper bound, ``r2`` is too low by the same factor, and only their product
    ``r1_r2`` is estimated. If `cv` lists every split, ``r1`` to ``r4`` are exact.

    Parameters
    ----------
    X, y
        A table as for `RuleVotingClassifier`, and labels of two classes.
    n_runs : int, default 5
        The number of runs, at most 1,000. Each has `n_repeats` halvings of its own, and together
        they may have 20,000. Your own splits, given as `cv`, make a single run.
    rng : int or Generator, optional
        Seeds them all.
    n_jobs : int, optional
        The number of joblib workers, -1 for all cores. It does not change the result.
    **settings
        Other options of `rule_experiment`, such as `max_terms`.

    Returns
    -------
    DataFrame
        A row per class, indexed by its label.

        - ``eps``, ``probability``, ``bound``: :math:`\varepsilon_0`, the least multiple of
          :math:`1/(\ell k)` at which the measured probability is at most 0.05; that probability;
          and the VC bound on it.
        - ``r1``, ``r2``, ``r3``, ``r4``, ``r1_r2``, ``effective``: the four factors in the order
          above, the product of the first two, and :math:`D_\text{eff}`, at ``eps``. The four
          multiply to ``bound`` over ``probability``.
        - ``growth``, ``local``, ``local_proven``, ``n_objects``, ``n_splits``: as in
          `RuleExperiment`. The factors use ``local_proven`` for :math:`D_\text{loc}`.
        - ``eps1``, ``eps2``, ``effective_min``, ``effective_max``: the range of thresholds with a
          probability from 0.1 down to 0.01, widened if need be to hold ``eps``, and the extremes of
          :math:`D_\text{eff}` on it.
        - ``effective_low``, ``effective_high``, and likewise for ``r1_r2``, ``r3`` and ``r4``: the
          least and the greatest value among the single runs, each at its own :math:`\varepsilon_0`,
          and the merged value. This is not a confidence interval.
        - ``r1_low``, ``r1_high``, ``r2_low``, ``r2_high``: the ranges left open when, besides,
          :math:`D_\text{loc}` may be anything from ``local_proven`` to ``growth``.
        - ``note``: why a value is undefined, or r2 is below 1; otherwise empty. An undefined value
          is ``pd.NA``: no rule was found, or none overfitted, or the splits were too few.

    Examples
    --------
    >>> from companion import datasets
    >>> table = vc_factors(*datasets.load("liver"), n_runs=1, rng=0)
    >>> product = table.r1 * table.r2 * table.r3 * table.r4
    >>> (product / (table.bound / table.probability)).round(9).tolist()
    [1.0, 1.0]
    """
    n_runs = check_count("n_runs", n_runs, 1, _MAX_RUNS)
    if settings.get("cv") is None:
        n_repeats = check_repeats(settings.get("n_repeats"))
        settings["n_repeats"] = check_count(
            "n_runs times n_repeats", n_runs * n_repeats, 1, MAX_REPEATS
        )
    else:
        n_runs = 1
    results = rule_experiment(X, y, rng=rng, n_jobs=n_jobs, **settings)
    table = pd.DataFrame(
        [_row(pooled, n_runs) for pooled in results.values()],
        index=pd.Index(list(results), name="class"),
        columns=[*_MEASURED, "n_objects", "n_splits", "note"],
    )
    counts = dict.fromkeys(["local", "local_proven"], "int64")
    return table.astype({"growth": float}).astype(dict.fromkeys(_MEASURED, "Float64") | counts)


def _row(pooled: RuleExperiment, n_runs: int) -> dict[str, Any]:
    """Give the factors of all the splits together, and their ranges."""
    row = pooled.factors()
    if "effective" not in row:
        return row
    # Only the measures in _SAMPLED are read from a run, and they use neither local count.
    size = pooled.n_splits // n_runs
    runs = [
        replace(pooled, n_splits=size, rules=rules).factors()
        for _, rules in pooled.rules.groupby(pooled.rules.split // size)
    ]
    defined = [run for run in runs if "effective" in run]
    for name in _SAMPLED:
        values = [run[name] for run in [row, *defined]]
        row[f"{name}_low"], row[f"{name}_high"] = min(values), max(values)
    row["r1_low"], row["r1_high"] = 1, row["r1"]
    row["r2_low"], row["r2_high"] = pooled.local_proven / row["effective_high"], row["r1_r2_high"]
    if n_short := n_runs - len(defined):
        short = f"the ranges omit {n_short} of {n_runs} runs, too short to give factors alone"
        row["note"] = "; ".join(filter(None, [row["note"], short]))
    return row
