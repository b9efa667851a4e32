"""The marks in a leaderboard's table: the checks that wide and long tables share."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from companion.overfitting._matrix import Flags, check_cells
from companion.overfitting.selection._headings import (
    named,
)

#: Time and memory grow with the number of pairs.
MAX_MODELS = 1000
WORDS = {"true": 1, "false": 0}


class Scoresheet(NamedTuple):
    """The error matrix, its columns' names, and the number of each row's group."""

    errors: Flags
    models: pd.Index
    group_of: NDArray[np.intp]


def label_columns(table: pd.DataFrame, headings: tuple[str, ...]) -> list[Hashable]:
    """Return the columns with these headings, but for any that could be a model's errors."""
    return [
        name
        for name in named(table, headings)
        if (_binary(table[name]).isna() & table[name].notna().to_numpy()).any()
    ]


def _binary(column: pd.Series) -> pd.Series:
    """Return the column as floats, with NaN for whatever is neither 0 nor 1."""
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
    else:
        codes, kinds = pd.factorize(column)
        words = [str(kind).strip().lower() for kind in kinds]
        numbers = pd.to_numeric([WORDS.get(word, word) for word in words], errors="coerce")
        values = np.append(np.asarray(numbers, float), np.nan)[codes]
    return pd.Series(np.where((values == 0) | (values == 1), values, np.nan))


def check_marks(column: pd.Series, name: Hashable) -> NDArray[np.float64]:
    """Return zeros and ones, with NaN for an empty cell."""
    values = _binary(column).to_numpy()
    if np.isnan(values).any():
        odd = column[np.isnan(values) & column.notna().to_numpy()]
        if len(odd := odd[odd.astype(str).str.strip().to_numpy() != ""]):
            raise ValueError(
                f"error_matrix must hold 0 or 1 in the column {name!r}, got "
                f"{first_value(odd)!r:.60}. A wide table has a column for each model, with 1 for "
                "an error. A column of groups must be named in groups; drop any other. A long "
                "table has the columns 'model', 'item' and either 'error' or 'correct'. For "
                "predicted labels, use prediction_errors"
            )
    return values


def check_size(n_items: int, n_models: int) -> None:
    if n_items < 2:
        raise ValueError(f"error_matrix must hold at least 2 items, got {n_items}")
    if not n_models:
        raise ValueError("error_matrix must hold at least one model, got none")
    if n_models > MAX_MODELS:
        raise ValueError(
            f"error_matrix has {n_models:,} models, and a leaderboard takes at most {MAX_MODELS:,}."
            " If its columns are items, transpose it. For the winner alone, use audit_selection"
        )
    check_cells(n_items, n_models, "use fewer items or models")


def check_complete(missing: Flags, models: pd.Index, items: pd.Index) -> None:
    if not missing.any():
        return
    gaps = [
        f"{name!r} lacks {column.sum():,} (the first is {first_value(items[column])!r})"
        for name, column in zip(models.tolist(), missing.T, strict=True)
        if column.any()
    ]
    n_complete = int((~missing.any(axis=1)).sum())
    keep = f", or keep the {n_complete:,} items that all have answered" * (n_complete > 0)
    raise ValueError(
        f"error_matrix must score every model on all {len(items):,} items, but "
        f"{listed(gaps, 20)}. Count a missing answer as an error, or drop those models{keep}"
    )


def first_value(values: pd.Index | pd.Series) -> Any:
    """Return the first value as Python's own type, which prints plainly."""
    return values.take([0]).tolist()[0]


def listed(words: Iterable[str], most: int = 8) -> str:
    words = list(words)
    return ", ".join(words[:most]) + f" and {len(words) - most:,} more" * (len(words) > most)
