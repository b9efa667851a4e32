"""The folds on which a search is taken apart, or the reason why it must be nested whole."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import comb
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit, RandomizedSearchCV, check_cv

from companion.risk._design import Splits, count_folds
from companion.risk._given import LeakError, given_splits
from companion.risk._intervals import make_splits
from companion.risk._models import last_step
from companion.risk._options import check_options
from companion.risk._sample import Sample

#: Leaving two folds out must leave some to train on.
LEAST_FOLDS = 3
#: Beyond this many folds, their pairs cost more than running the whole search 16 times.
MOST_FOLDS = 30


def fits_each(splits: Splits) -> int:
    """Count a candidate's fits: one for each fold, and one for each pair of folds in a pass."""
    return (splits.count or 0) + sum(comb(count_folds(each), 2) for each in splits.partitions)


def new_folds(sample: Sample, level: float, rng: np.random.Generator) -> Splits:
    """Cut one pass of the default folds, for a list of models."""
    options = check_options("kfold", sample.design, level=level, interval=None)
    splits = make_splits("kfold", sample, replace(options, n_repeats=1), rng)
    if splits.n_folds < LEAST_FOLDS:
        raise ValueError(
            f"nesting needs at least {LEAST_FOLDS} folds, but the rows (or their groups or times) "
            f"allow only {splits.n_folds}"
        )
    return splits


def own_folds(search: Any, sample: Sample, rng: np.random.Generator) -> Splits | str:
    """Give the search's folds, or the reason why it is nested whole."""
    cv = getattr(last_step(search), "cv", None)
    if isinstance(cv, Iterator):
        raise TypeError(
            "the search's cv is a generator, which can be read only once. Give the search the "
            "splitter itself, such as GroupKFold(5), or a list of the splits"
        )
    is_fixed = isinstance(cv, list | tuple | np.ndarray | PredefinedSplit)
    found = _why_whole(search, sample) or _read_folds(search, sample, rng)
    if isinstance(found, Splits):
        if is_fixed or found.forward or found.n_folds <= MOST_FOLDS:
            return found
        return f"its {found.n_folds:,} folds make too many pairs"
    if is_fixed:
        raise ValueError(
            f"this search cannot be nested: {found}, and its cv lists fixed rows, so it cannot be "
            "run on a part of the sample. Give it a splitter as cv. For one validation set, pass "
            "grid_errors(..., cv=search.cv) to audit_selection"
        )
    return found


def _why_whole(search: Any, sample: Sample) -> str:
    """Say why a search does not just take the best score of fixed candidates, or return ""."""
    plain = GridSearchCV._run_search, RandomizedSearchCV._run_search
    if getattr(type(search), "_run_search", None) not in plain:
        return "it is not a plain grid or randomised search"
    if callable(search.refit):
        return "it chooses by a rule of its own"
    if any(name.endswith("sample_weight") for name in sample.params):
        return "its scores may be weighted"
    return ""


def _read_folds(search: Any, sample: Sample, rng: np.random.Generator) -> Splits | str:
    cv = check_cv(search.cv, sample.y, classifier=is_classifier(search.estimator))
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            splits = given_splits(sample, cv, rng)
    except LeakError:
        if (timeline := sample.design.timeline) is not None:
            return "its own folds train on the future" + " or within the gap" * bool(timeline.gap)
        return f"its own folds split {'copied rows' if sample.design.of_copies else 'groups'}"
    if splits.n_folds >= LEAST_FOLDS and _is_in_order(splits, sample):
        return splits
    return f"its splits are not a cross-validation in {LEAST_FOLDS} folds or more"


def _is_in_order(splits: Splits, sample: Sample) -> bool:
    """Tell whether each block of time is over before the next begins."""
    if (timeline := sample.design.timeline) is None:
        return True
    steps = [timeline.step_of[test] for _, test in splits.pairs]
    return all(one.max() < other.min() for one, other in pairwise(steps))
