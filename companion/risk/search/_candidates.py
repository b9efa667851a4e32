"""What a search tried or would try, and what it found if it is fitted."""

from collections.abc import Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import GridSearchCV, ParameterGrid, ParameterSampler

from companion._model_names import named_models, named_points
from companion.risk._models import check_model
from companion.risk._options import MAX_FITS
from companion.risk.metrics._outcomes import Floats
from companion.risk.search._scoring import Scoring


class Recorded(NamedTuple):
    """What a fitted search found."""

    winner: int
    model: Any  # None with refit=False
    scores: Floats  # a mean for each candidate; NaN if it failed
    fold_scores: Floats  # the winner's


@dataclass(frozen=True)
class Candidates:
    """Models by name and, if they come from a search, their settings."""

    models: dict[Hashable, Any]
    points: list[dict[str, Any]] | None = None
    recorded: Recorded | None = None


def listed_candidates(models: Any) -> Candidates:
    if isinstance(models, str | type) or not isinstance(models, Iterable):
        raise TypeError(
            "search must be a search such as GridSearchCV(...), a list or a dict of classifiers, "
            f"or a classifier that tunes itself in its fit, got {models!r:.60}"
        )
    return Candidates(named_models(models, check_model))


def searched_candidates(
    search: Any, scoring: Scoring, fits_each: int, rng: np.random.Generator
) -> Candidates:
    """List the settings of a grid or randomised search, unless they would take too many fits."""
    is_fitted = hasattr(search, "cv_results_")
    points = search.cv_results_["params"] if is_fitted else _points_to_try(search, rng)
    if len(points) * fits_each > MAX_FITS:
        raise ValueError(
            f"nesting {len(points):,} candidates takes {len(points) * fits_each:,} fits, and the "
            f"limit is {MAX_FITS:,}. Search fewer candidates, or use fewer folds"
        )
    points = list(points)
    models = named_points(search.estimator, points)
    for name, model in models.items():
        check_model(model, f"the candidate {name}")
    return Candidates(models, points, _read_results(search, scoring) if is_fitted else None)


def _points_to_try(search: Any, rng: np.random.Generator) -> Any:
    if isinstance(search, GridSearchCV):
        return ParameterGrid(search.param_grid)
    seed = search.random_state
    seed = int(rng.integers(2**31)) if seed is None else deepcopy(seed)
    return ParameterSampler(search.param_distributions, search.n_iter, random_state=seed)


def _read_results(search: Any, scoring: Scoring) -> Recorded:
    results, winner = search.cv_results_, int(search.best_index_)
    column = scoring.column if search.multimetric_ else "score"
    by_fold = [results[f"split{at}_test_{column}"][winner] for at in range(search.n_splits_)]
    model = getattr(search, "best_estimator_", None)
    return Recorded(winner, model, results[f"mean_test_{column}"], np.array(by_fold))
