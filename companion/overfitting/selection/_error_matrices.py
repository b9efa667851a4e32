"""The error matrix of the user's own candidates: models, a parameter grid, or predictions."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import ParameterGrid

from companion._checks import Seed
from companion._columns import check_aligned, check_answers, check_column, row_count
from companion._frames import named_table
from companion._model_names import named_models, named_points
from companion._progress import counting_fits
from companion.overfitting._matrix import check_cells
from companion.overfitting.selection._audit import IRREGULAR, POSITIONS, UNKNOWN_FOLD
from companion.risk import CrossValidation, Predictions


def model_errors(
    models: Iterable[Any] | Mapping[Any, Any],
    X: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    n_folds: int | None = None,
    cv: Any = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Cross-validate several models on the same folds, and keep every single error.

    Parameters
    ----------
    models : list or dict of classifiers
        Only copies are fitted. A dict's keys name the columns; a list's models are named as they
        print. For models that must not be refitted, use `prediction_errors`.
    X, y, groups, rng, n_jobs, params
        As in `companion.estimate_risk`. Every model gets `params`.
    n_folds : int, optional
        By default 10 stratified folds (or one per row or group, if fewer), cut once.
    cv : splitter or pairs of row positions, optional
        Your own splits. They may test a row once at most. A single split is a validation set.

    Returns
    -------
    DataFrame
        A column for each model and a row for each tested object, with 1 for an error. The index
        holds the object's position ``row``, its ``fold`` and any ``group``. `audit_selection`
        reads the last two, so pass it the DataFrame and not its values. Splits that are no
        cross-validation, such as those of ``TimeSeriesSplit``, add the level ``irregular``.

    Warns
    -----
    FitFailedWarning
        For each model that fails on some split. It gets no column. If all fail, the first one's
        error is raised.

    Examples
    --------
    >>> from companion.learners import MajorityVote, NearestCentroid
    >>> X, y = [[0], [1], [2], [3], [8], [9]], [0, 0, 0, 0, 1, 1]
    >>> model_errors([MajorityVote(), NearestCentroid()], X, y, rng=0).sum().to_dict()
    {'MajorityVote()': 2, 'NearestCentroid()': 0}
    """
    named = _check_models(models)
    folds = CrossValidation(
        X, y, groups=groups, n_folds=n_folds, cv=cv, rng=rng, n_jobs=n_jobs, params=params
    )
    check_cells(folds.n_rows, len(named), "try fewer models")
    wrong, failures = {}, {}
    with counting_fits(len(named) * folds.n_splits):
        for name, model in named.items():
            try:
                record = folds.predict(model)
            except MemoryError:
                raise
            except Exception as error:
                error.add_note(f"The model was {name}.")
                failures[name] = error
            else:
                wrong[name] = record.wrong
    if not wrong:
        raise next(iter(failures.values()))
    for name, failure in failures.items():
        message = f"{name} is left out, because it raised {type(failure).__name__}: {failure}"
        warnings.warn(message, FitFailedWarning, stacklevel=2)
    order = record.row.argsort()
    index = _index(record, irregular=folds.n_splits > 1 and not folds.is_partition)[order]
    errors = pd.DataFrame(np.array([*wrong.values()], np.int64).T[order], index, _columns(wrong))
    if failures:
        errors.attrs[POSITIONS] = {name: place for place, name in enumerate(named) if name in wrong}
    return errors


def grid_errors(
    model: Any,
    param_grid: Mapping[str, Any] | list[Mapping[str, Any]],
    X: Any,
    y: ArrayLike,
    **options: Any,
) -> pd.DataFrame:
    """Cross-validate a model at every point of a parameter grid, and keep every single error.

    To estimate the risk of the winner of a cross-validated grid, use `companion.audit_search`.

    Parameters
    ----------
    model : classifier
        A scikit-learn classifier or pipeline.
    param_grid : dict or list of dicts
        The values to try for each parameter, as in ``GridSearchCV``.
    X, y, **options
        As in `model_errors`.

    Returns
    -------
    DataFrame
        As from `model_errors`, with the columns in the order of scikit-learn's ``ParameterGrid``.
        So the winner's parameters are ``ParameterGrid(param_grid)[audit.best_index]``, also if
        points that cannot be fitted were left out.

    Examples
    --------
    >>> from companion.learners import NearestNeighbours
    >>> X, y = [[0], [1], [2], [3], [8], [9]], [0, 0, 0, 0, 1, 1]
    >>> grid_errors(NearestNeighbours(), {"n_neighbours": [1, 5]}, X, y, rng=0).sum().to_dict()
    {'n_neighbours=1': 0, 'n_neighbours=5': 2}
    """
    CrossValidation.check(model)
    grid = ParameterGrid(param_grid)
    check_cells(row_count(X) or 1, len(grid), "use a smaller grid")
    return model_errors(named_points(model, grid), X, y, **options)


def prediction_errors(
    predictions: Any, y: ArrayLike, *, cross_validated: bool, classes: Iterable[Any] = ()
) -> pd.DataFrame:
    """Turn the predictions that you already have into an error matrix.

    Parameters
    ----------
    predictions : DataFrame, dict or array-like of shape (n_objects, n_models)
        Predicted labels, a column (or a dict's entry) for each model. Rows are matched to `y` by
        position. A pandas index that has the labels of another in a different order is refused.
    y : array-like
        The true labels.
    cross_validated : bool
        True if the predictions are out of fold, as from ``cross_val_predict``. False if each
        column is one fitted model on a validation set. The first needs a wider interval.
    classes : iterable, optional
        Labels that a model may predict although `y` lacks them. Any other is refused, as it is
        more likely a score or another coding of the classes.

    Returns
    -------
    DataFrame
        1 for an error. The index holds the position ``row`` and, if `cross_validated`, a ``fold``
        of -1 for unknown, which `audit_selection` reads.

    Examples
    --------
    >>> answers = {"tree": ["no", "yes", "yes"], "forest": ["no", "no", "yes"]}
    >>> prediction_errors(answers, ["no", "no", "yes"], cross_validated=False).sum().to_dict()
    {'tree': 1, 'forest': 0}
    """
    if not isinstance(cross_validated, bool | np.bool_):
        raise TypeError(f"cross_validated must be True or False, got {cross_validated!r:.40}")
    names, columns = _check_predictions(predictions)
    n_rows = len(columns[0])
    labels = check_column("y", y, n_rows, "predictions")
    classes = [classes] if isinstance(classes, str) else list(classes)
    reference = y if hasattr(y, "iloc") else columns[0]
    errors = np.empty((len(columns), n_rows), dtype=np.int64)
    for name, column, losses in zip(names.tolist(), columns, errors, strict=True):
        subject = f"predictions[{name!r}]"
        check_aligned(**{"y" if reference is y else "predictions": reference, subject: column})
        losses[:] = check_answers(subject, column, labels, classes) != labels
    index = pd.RangeIndex(n_rows, name="row")
    if cross_validated:
        index = pd.MultiIndex.from_product([index, [UNKNOWN_FOLD]], names=["row", "fold"])
    return pd.DataFrame(errors.T, index, names)


def _check_models(models: Any) -> dict[Hashable, Any]:
    """Return the classifiers by name."""
    if hasattr(models, "fit") or isinstance(models, str) or not isinstance(models, Iterable):
        raise TypeError(
            f"models must be a list or a dict of classifiers, got {type(models).__name__}; for one "
            "model with many settings, use grid_errors, and to audit a search, audit_search"
        )
    return named_models(models, CrossValidation.check)


def _columns(names: Iterable[Hashable]) -> pd.Index:
    return pd.Index(list(names), name="model", tupleize_cols=False)


def _index(record: Predictions, irregular: bool) -> pd.MultiIndex:
    """Return the position, fold and group of each tested row."""
    levels: dict[str, Any] = {"row": record.row, "fold": record.split}
    if record.groups is not None:
        levels["group"] = record.groups
    if irregular:
        levels[IRREGULAR] = np.ones(len(record.row), dtype=bool)
    return pd.MultiIndex.from_arrays(list(levels.values()), names=list(levels))


def _check_predictions(predictions: Any) -> tuple[pd.Index, list[Any]]:
    """Return the models' names, and the predictions of each."""
    if (table := named_table(predictions)) is not None:
        names, columns = table.columns, [column for _, column in table.items()]
    elif isinstance(predictions, Mapping):
        names, columns = _columns(predictions), list(predictions.values())
    else:
        cells = np.asarray(predictions, None if isinstance(predictions, np.ndarray) else object)
        columns = list(cells.T) if cells.ndim == 2 else []
        names = pd.RangeIndex(len(columns), name="model")
    if not columns or not np.ndim(columns[0]) or len(columns[0]) < 2:
        raise ValueError(
            "predictions must be a table or a dict with a column for each model, and a row for "
            f"each of at least two objects, got {predictions!r:.60}"
        )
    return names, columns
