"""The check of the user's model, and fresh, seeded copies of it."""

from collections.abc import Iterator
from copy import deepcopy
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.semi_supervised import LabelPropagation, LabelSpreading, SelfTrainingClassifier
from sklearn.utils import get_tags

from companion.risk._steps import fitted_steps, steps

UNLABELLED = (
    "the model takes the label -1 to mean 'unlabelled', so those rows cannot be scored. Pass only "
    "the labelled rows as X and y, and let the model add the others in its own fit"
)


def last_step(model: Any) -> Any:
    """Return the model itself, or the end of its pipelines."""
    while isinstance(model, Pipeline):
        model = model[-1]
    return model


def check_model(model: Any, name: str = "model", *, new_rows: bool = False) -> None:
    """Refuse what is not a classifier, or may have seen the rows, unless they are `new_rows`."""
    if isinstance(model, type):
        raise TypeError(
            f"{name} must be an instance: write {model.__name__}(), not {model.__name__}"
        )
    last = last_step(model)
    for method in ("fit", "predict", "get_params"):
        # The class is asked too, since a stacking model gains `predict` only when it is fitted.
        if not hasattr(model, method) and not hasattr(type(last), method):
            raise TypeError(
                f"{name} must be a scikit-learn classifier or a pipeline that ends in one, but "
                f"{type(last).__name__} has no method {method}"
            )
    kind = get_tags(model).estimator_type if hasattr(model, "__sklearn_tags__") else None
    if kind not in {"classifier", None}:
        raise TypeError(f"{name} must be a classifier, but {type(model).__name__} is a {kind}")
    for part in () if new_rows else fitted_steps(model):
        raise TypeError(
            f"{name} holds a {type(part).__name__} that is already fitted and frozen, or reached "
            "through a function, so it may have seen the test rows. "
            "Put it in unfitted. If it was fitted to other data, say so by wrapping "
            "it in companion.Pretrained. To judge a fitted classifier, give its predictions "
            "for new rows to evaluate"
        )


def fits_in_batches(model: Any) -> bool:
    """Tell whether `predict_resampled` speaks for the model: a subclass may have its own `fit`."""
    for owner in type(model).__mro__:
        if "predict_resampled" in vars(owner):
            return True
        if "fit" in vars(owner) or "predict" in vars(owner):
            break
    return False


def asks_in_batches(model: Any) -> bool:
    """Tell whether the model's `predict_resampled` also takes new objects."""
    return "X_new" in signature(model.predict_resampled).parameters


def is_search(model: Any) -> bool:
    """Tell whether the model is one of scikit-learn's searches, whose base class is not public."""
    return hasattr(type(model), "_run_search")


def check_labelled(model: Any, classes: list[Any]) -> None:
    """Refuse the label -1 if some step would take it to mean "unlabelled"."""
    kinds = SelfTrainingClassifier, LabelPropagation, LabelSpreading
    if -1 in classes and any(isinstance(step, kinds) for step in steps(model)):
        raise ValueError(UNLABELLED)


def is_pairwise(model: Any) -> bool:
    """Tell whether the model takes a square matrix of kernels or distances for X."""
    return hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.pairwise


def seeded_clones(model: Any, rng: np.random.Generator) -> Iterator[Any]:
    """Yield unfitted copies without end, each `random_state=None` in them replaced by a seed."""
    template = deepcopy(clone(model))  # A frozen model is its own clone, and must not be changed.
    unseeded = _unseeded_steps(template)
    frozen = {id(part): part for part in steps(template) if isinstance(part, FrozenEstimator)}
    while True:
        for part in unseeded:
            part.random_state = int(rng.integers(2**31))
        # A copy of a clone is a clone, at a third of the cost. Frozen steps can be shared.
        yield deepcopy(template, frozen.copy())


def seeded_splitter(splitter: Any, rng: np.random.Generator) -> Any:
    """Return a copy of a splitter that shuffles by `rng`, unless it has a seed of its own."""
    splitter = deepcopy(splitter)
    for part in _unseeded_steps(splitter):
        part.random_state = int(rng.integers(2**31))
    return splitter


def _unseeded_steps(model: Any) -> list[Any]:
    return [part for part in steps(model) if getattr(part, "random_state", 0) is None]
