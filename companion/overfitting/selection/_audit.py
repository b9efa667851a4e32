"""`audit_selection`: what the best of many models is worth, given that it was chosen."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from companion._checks import Seed, check_level, check_rng
from companion._columns import check_aligned, column_names, number_groups
from companion._error_matrix import check_error_matrix
from companion._proportions import clopper_pearson, kish_number
from companion._results import CALIBRATED, Interval
from companion._scope import Layout, Scope
from companion.overfitting._matrix import distinct_columns
from companion.overfitting.selection._reselection import (
    UnitErrors,
    bootstrap_choice,
    cross_validated_choice,
    effective_number,
    standard_error,
)
from companion.overfitting.selection._result import SelectionAudit

#: Cross-validated errors are worth as much as a test on this share of their rows.
CROSS_VALIDATED_WORTH = 0.5
#: In an index, the fold of a row that was cross-validated elsewhere.
UNKNOWN_FOLD = -1
#: An index has this level if the splits were no partition into folds, as with splits by time.
IRREGULAR = "irregular"
#: If candidates were left out, `DataFrame.attrs` has each column's place among all, by this key.
POSITIONS = "positions"
SCOPE = Scope(("test set", "folds"))


def audit_selection(
    error_matrix: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    cross_validated: bool | None = None,
    level: float = 0.95,
    rng: Seed = None,
) -> SelectionAudit:
    """Estimate the risk of the model with the fewest errors, allowing for its having been chosen.

    This is for fixed models, tested on one validation set. Nothing is refitted: the choice itself
    is repeated on parts of the rows. For a cross-validated search, use `companion.audit_search`.

    Parameters
    ----------
    error_matrix : array-like or DataFrame of shape (n_objects, n_models)
        1 or True where the model errs on an object that it was not fitted to. `model_errors`,
        `grid_errors` and `prediction_errors` build one. Include every model that you tried. The
        audit cannot allow for candidates that were designed after a look at these errors.
    groups : array-like, optional
        Rows with equal values stay together, and the interval widens as if they all erred
        together. By default the index level ``"group"``, if the matrix has one. Failing that,
        cross-validated errors are grouped by a level ``"row"``, so repeats may be stacked.
    cross_validated : bool, optional
        True if the errors come from cross-validation. The interval is then for the winner refitted
        to all rows, and the corrected error is withheld. False if each column is one fitted model.
        By default, true if the matrix has an index level ``"fold"`` that holds several values, or
        -1 for unknown.
    level : float, default 0.95
        The interval's confidence level.
    rng : int or Generator, optional
        Seeds the resampling.

    Returns
    -------
    SelectionAudit

    Notes
    -----
    The corrected error chooses on nine tenths of the rows and scores on the other tenth, over 50
    cuts into folds. For fixed models and independent rows it is unbiased for the risk of a winner
    chosen on that many rows. Cross-validated errors depend on one another, which can leave over
    half of the optimism uncorrected. They also come from models fitted to fewer rows, so on a very
    steep learning curve the interval lies too high. `companion.audit_search` allows for both.

    The interval is just wide enough to hold three Clopper-Pearson intervals. They are for the
    apparent error, the corrected error, and the error of a winner that is chosen on a bootstrap
    resample and scored on the rows left out. Each is computed as if from a test on all the rows.
    With groups, a group counts as about one row (by Kish's formula, if their sizes differ).
    Cross-validated rows count as half.

    Examples
    --------
    The best of 200 coins looks useful, and is not.

    >>> coins = np.random.default_rng(0).random((100, 200)) < 0.5
    >>> audit = audit_selection(coins, rng=0)
    >>> audit.apparent < 0.4, audit.interval.high > 0.5
    (True, True)
    """
    if hasattr(type(error_matrix), "fit"):
        raise TypeError(
            f"error_matrix must be a table of errors, got a {type(error_matrix).__name__}. To "
            "audit a search, call audit_search(search, X, y)"
        )
    errors = check_error_matrix(error_matrix)
    n_objects, n_models = errors.shape
    cross_validated = _check_source(cross_validated, _level(error_matrix, "fold"))
    check_aligned(error_matrix=error_matrix, groups=groups)
    if groups is None:
        groups = _groups_in_index(error_matrix, cross_validated)
    unit_of = number_groups(groups, n_objects, "error_matrix")
    level, rng = check_level(level), check_rng(rng)

    distinct = distinct_columns(errors)[0]
    pool = UnitErrors.of(errors[:, distinct], unit_of)
    rates = errors.sum(axis=0) / n_objects
    winner = int(rates[distinct].argmin())
    best_index = int(distinct[winner])
    apparent = float(rates[best_index])

    repeats = cross_validated_choice(pool, rng)
    corrected = float(repeats.mean() / n_objects)
    excess, distinct_wins = bootstrap_choice(pool, winner, rng)
    cautious = min(max(apparent + excess, corrected), 1.0)
    length = kish_number(pool.sizes) * (CROSS_VALIDATED_WORTH if cross_validated else 1)
    low, high = (clopper_pearson(rate * length, length, level) for rate in (apparent, cautious))
    wins = np.zeros(n_models)
    wins[distinct] = distinct_wins
    labels = pd.RangeIndex(n_models) if (names := column_names(error_matrix)) is None else names
    best = labels.tolist()[best_index]
    objection = _objection(error_matrix, cross_validated)
    is_withheld = cross_validated and distinct.size > 1
    return SelectionAudit(
        best=best,
        best_index=getattr(error_matrix, "attrs", {}).get(POSITIONS, {}).get(best, best_index),
        apparent=apparent,
        corrected=None if is_withheld else corrected,
        standard_error=None if is_withheld else standard_error(pool, winner),
        interval=None if objection else Interval(low.low, high.high),
        interval_note=objection or CALIBRATED,
        level=level,
        effective_models=effective_number(pool, rng),
        n_distinct=distinct.size,
        models=pd.DataFrame({"error": rates, "wins": wins}, labels),
        seed_error=float(repeats.std(ddof=1) / np.sqrt(repeats.size) / n_objects),
        n_objects=n_objects,
        n_groups=pool.sizes.size,
        cross_validated=cross_validated,
    )


def _groups_in_index(error_matrix: Any, cross_validated: bool) -> pd.Index | None:
    """Find the groups. Failing those, a row that several passes of folds test is one group."""
    groups = _level(error_matrix, "group")
    return _level(error_matrix, "row") if groups is None and cross_validated else groups


def _objection(error_matrix: Any, cross_validated: bool) -> str:
    """Say why these errors get no interval, or return ""."""
    layout: Layout = "folds" if cross_validated else "test set"
    objection = SCOPE.objection(layout if _level(error_matrix, IRREGULAR) is None else "other")
    return objection and f"{objection}. For rows in order of time, use audit_search"


def _level(error_matrix: Any, name: str) -> pd.Index | None:
    """Return the level of a DataFrame's index that has this name."""
    if isinstance(error_matrix, pd.DataFrame) and name in error_matrix.index.names:
        return error_matrix.index.get_level_values(name)
    return None


def _check_source(cross_validated: Any, folds: pd.Index | None) -> bool:
    if cross_validated is None:
        return folds is not None and (folds.nunique() > 1 or bool(folds[0] == UNKNOWN_FOLD))
    if not isinstance(cross_validated, bool | np.bool_):
        raise TypeError(f"cross_validated must be True or False, got {cross_validated!r:.40}")
    return bool(cross_validated)
