"""Read the errors of fixed models on one test set, from a wide table or a long one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from companion._columns import check_aligned, check_column, row_count
from companion._error_matrix import check_error_matrix
from companion._frames import named_table
from companion.overfitting.selection._headings import (
    GROUP,
    ITEM,
    MODEL,
    RIGHT,
    UNSIGNED,
    WRONG,
    heading,
    named,
)
from companion.overfitting.selection._long_table import read_long
from companion.overfitting.selection._marks import Scoresheet, label_columns, listed
from companion.overfitting.selection._wide_table import read_wide


def read_scoresheet(error_matrix: Any, groups: Any) -> Scoresheet:
    """Accept what `leaderboard` documents, or raise with the cause and the cure."""
    table = _as_table(error_matrix)
    if len(twice := table.columns[table.columns.duplicated()].unique()):
        raise ValueError(
            f"error_matrix has several columns called {listed(map(repr, twice))}. Rename them"
        )
    table = _without_padding(table)
    _check_fixed(table)
    check_aligned(error_matrix=table, groups=groups)
    table, groups = _take_groups(table, groups)
    return (read_long if _is_long(table) else read_wide)(table, groups)


def _is_long(table: pd.DataFrame) -> bool:
    """Say whether the rows name models."""
    if any(heading(level) in MODEL for level in table.index.names):
        return True
    return bool(label_columns(table, MODEL)) or all(
        named(table, headings) for headings in (MODEL, ITEM, WRONG + RIGHT + UNSIGNED)
    )


def _as_table(error_matrix: Any) -> pd.DataFrame:
    if isinstance(error_matrix, pd.Series) and error_matrix.index.nlevels > 1:
        return error_matrix.to_frame("error" if error_matrix.name is None else error_matrix.name)
    if (table := named_table(error_matrix)) is not None:
        return table
    if isinstance(error_matrix, Mapping):
        if any(np.isscalar(each) for each in error_matrix.values()):
            raise ValueError(
                "error_matrix must hold each model's error on each item. Totals are not enough, "
                "since they do not say which errors the models share"
            )
        lengths = {name: np.size(column) for name, column in error_matrix.items()}
        longest = max(lengths.values(), default=0)
        is_labelled = all(isinstance(each, pd.Series | Mapping) for each in error_matrix.values())
        if not is_labelled and (short := [name for name in lengths if lengths[name] < longest]):
            raise ValueError(
                f"error_matrix has fewer than {longest:,} items for {listed(map(repr, short))}. "
                "Score every model on every item"
            )
        return pd.DataFrame(dict(error_matrix))
    if isinstance(error_matrix, list) and error_matrix and isinstance(error_matrix[0], Mapping):
        return pd.DataFrame(error_matrix)
    if type(error_matrix) is np.ndarray and error_matrix.ndim == 2:
        return pd.DataFrame(error_matrix)
    if not hasattr(error_matrix, "shape") and row_count(error_matrix) is None:
        raise TypeError(
            f"error_matrix must be a table in memory, got {type(error_matrix).__name__}. Read a "
            "file with pandas.read_csv, and collect a lazy frame"
        )
    return pd.DataFrame(check_error_matrix(error_matrix))


def _without_padding(table: pd.DataFrame) -> pd.DataFrame:
    """Leave out the columns with no heading and no value, which a trailing comma makes."""
    unnamed = [name for name in table.columns if str(name).startswith("Unnamed: ") or name == ""]
    empty = [name for name in unnamed if table[name].isna().all()]
    return table.drop(columns=empty) if empty else table


def _check_fixed(table: pd.DataFrame) -> None:
    """Refuse what `model_errors` marks as the work of several fits."""
    if "fold" in table.index.names:
        folds = table.index.get_level_values("fold")
        if folds.nunique() > 1 or (folds == -1).any():
            raise ValueError(
                "error_matrix comes from cross-validation (its index has several folds), but a "
                "leaderboard needs fixed models on one test set. To compare learning methods, use "
                "compare_models"
            )


def _take_groups(table: pd.DataFrame, groups: Any) -> tuple[pd.DataFrame, Any]:
    """Return the table without its column of groups, and the group of each of its rows."""
    found = (named if _is_long(table) else label_columns)(table, GROUP)
    if groups is None:
        found += [level for level in table.index.names if heading(level) in GROUP]
        if len(found) > 1:
            raise ValueError(f"error_matrix has the columns {found}. Name one in groups")
        if not found:
            return table, None
        groups = found[0]
    if isinstance(groups, str):
        if groups in table.columns:
            groups = table[groups]
        elif groups in table.index.names:
            groups = table.index.get_level_values(groups)
        else:
            raise ValueError(
                f"groups names the column {groups!r}, but error_matrix has only "
                f"{listed(map(repr, table.columns))}"
            )
    values = check_column("groups", groups, len(table), "error_matrix")
    # Groups that are given by value may be in the table too.
    own = [name for name in table.columns if name in [*found, getattr(groups, "name", None)]]
    if not _is_long(table):
        table = table.drop(columns=[name for name in own if np.array_equal(table[name], values)])
    return table, values
