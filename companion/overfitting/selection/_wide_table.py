"""A wide table: a row for each item, and a column of errors for each model."""

from typing import Any

import numpy as np
import pandas as pd

from companion._columns import number_groups
from companion.overfitting.selection._headings import (
    ITEM,
    POSITION,
    check_holds_errors,
    heading,
)
from companion.overfitting.selection._marks import (
    Scoresheet,
    check_complete,
    check_marks,
    check_size,
    first_value,
    label_columns,
)


def read_wide(table: pd.DataFrame, groups: Any) -> Scoresheet:
    """Read the table, given the group of each of its rows or None."""
    if groups is None:
        _check_no_repeats(table)
    for name in label_columns(table, POSITION) + label_columns(table, ITEM):
        table = table.set_index(name)
    check_holds_errors(table)
    check_size(*table.shape)
    errors, missing = np.empty(table.shape, dtype=bool), np.empty(table.shape, dtype=bool)
    if all(dtype == np.bool_ for dtype in table.dtypes):
        errors[:], missing[:] = table.to_numpy(), False
    else:
        for place, (name, column) in enumerate(table.items()):
            marks = check_marks(column, name)
            errors[:, place], missing[:, place] = marks == 1, np.isnan(marks)
    check_complete(missing, table.columns, table.index)
    return Scoresheet(errors, table.columns, number_groups(groups, len(table), "error_matrix"))


def _check_no_repeats(table: pd.DataFrame) -> None:
    """Refuse an item that has several rows, as those would count as independent."""
    # An index called "row" holds positions, which a draw with replacement repeats.
    levels = [level for level in table.index.names if heading(level) in ITEM and level != "row"]
    items = {level: table.index.get_level_values(level) for level in levels}
    items |= {name: pd.Index(table[name]) for name in label_columns(table, ITEM)}
    for name, values in items.items():
        if values.has_duplicates:
            item = first_value(values[values.duplicated()])
            raise ValueError(
                f"error_matrix has the item {item!r} in several rows. If they are repeated trials, "
                f"pass groups={name!r}. If they are different items, number them afresh. If this "
                "is a long table, call its columns 'model', 'item' and either 'error' or 'correct'"
            )
