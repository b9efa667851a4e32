"""A long table: a row for each answer, which names its model and its item."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from companion._columns import check_column, number_groups
from companion.overfitting.selection._headings import (
    ITEM,
    MODEL,
    POSITION,
    RIGHT,
    UNSIGNED,
    WRONG,
    heading,
    named,
)
from companion.overfitting.selection._marks import (
    Scoresheet,
    check_complete,
    check_marks,
    check_size,
    first_value,
    label_columns,
    listed,
)


def read_long(table: pd.DataFrame, groups: Any) -> Scoresheet:
    """Read the table, given the group of each of its rows or None."""
    check_size(len(table), 1)
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(levels) if levels else table
    model, outcome = _the_column(table, MODEL, "model"), _outcome_column(table)
    item = _item_column(table, [model, outcome], groups)
    model_of, models = pd.factorize(check_column(repr(model), table[model], len(table)))
    item_of, items = pd.factorize(check_column(repr(item), table[item], len(table)))
    group_of = number_groups(groups, len(table), "error_matrix")
    if groups is not None and pd.Index(item_of * len(models) + model_of).has_duplicates:
        # Items may be numbered afresh in each group.
        item_of, items = pd.MultiIndex.from_arrays([groups, items[item_of]]).factorize()
    items, models = pd.Index(items), pd.Index(models, name="model")
    _check_no_repeats(model_of, models, item_of, items)
    check_size(len(items), len(models))
    values = check_marks(table[outcome], outcome)
    shape = len(items), len(models)
    errors, missing = np.zeros(shape, dtype=bool), np.ones(shape, dtype=bool)
    errors[item_of, model_of] = values == (heading(outcome) in WRONG)
    missing[item_of, model_of] = np.isnan(values)
    if len(models) > 1 and len(items) == len(table):
        raise ValueError(
            f"error_matrix has a different {item!r} in every row, so no two models share an item. "
            "Call the column that says which object was tested 'item'"
        )
    check_complete(missing, models, items)
    if groups is None:
        return Scoresheet(errors, models, np.arange(len(items)))
    return Scoresheet(errors, models, _group_of_each_item(group_of, item_of, items))


def _check_no_repeats(
    model_of: NDArray[np.intp], models: pd.Index, item_of: NDArray[np.intp], items: pd.Index
) -> None:
    """Refuse two answers of one model to one item."""
    if (twice := pd.Index(item_of * len(models) + model_of).duplicated()).any():
        row = twice.argmax()
        model, item = first_value(models[[model_of[row]]]), first_value(items[[item_of[row]]])
        raise ValueError(
            f"error_matrix has several rows for the model {model!r} and the item {item!r}. Drop "
            "the copies. If they are repeated trials, give each trial its own item, and pass the "
            "question as groups. If they are different prompts or settings, put those in the "
            "model's name. If each task numbers its own items, put the task in the item's name"
        )


def _group_of_each_item(
    group_of: NDArray[np.intp], item_of: NDArray[np.intp], items: pd.Index
) -> NDArray[np.intp]:
    """Turn the groups of the table's rows into those of its items."""
    group_of_item = np.empty(len(items), dtype=np.intp)
    group_of_item[item_of] = group_of
    if (torn := group_of_item[item_of] != group_of).any():
        raise ValueError(
            f"groups puts the item {first_value(items[item_of[torn]])!r} in several groups. An "
            "item must have the same group for every model"
        )
    return group_of_item


def _outcome_column(table: pd.DataFrame) -> Hashable:
    """Find the column of marks, and never guess whether 1 is good or bad."""
    unsigned = [
        name for name in named(table, UNSIGNED) if name not in label_columns(table, UNSIGNED)
    ]
    # Beside a score of 0 or 1, a column "error" may record only that the program crashed.
    if unsigned and not named(table, RIGHT):
        wrong = named(table, WRONG)
        raise ValueError(
            f"error_matrix does not say whether 1 in its column {unsigned[0]!r} is good or bad. "
            "Call it either 'error' or 'correct'"
            + (
                f" and drop {wrong[0]!r}, or drop it if {wrong[0]!r} holds the marks"
                if wrong
                else ""
            )
        )
    return _the_column(table, WRONG + RIGHT, "error")


def _item_column(table: pd.DataFrame, taken: list[Hashable], groups: Any) -> Hashable:
    """Find the column of items by its heading or, failing that, as the only one left."""
    if not named(table, ITEM):
        left = [name for name in table.columns if name not in taken]
        left = [name for name in left if not np.array_equal(table[name], groups)] or left
        left = [name for name in left if heading(name) not in POSITION] or left
        if len(left) == 1:
            return left[0]
    return _the_column(table, ITEM, "item")


def _the_column(table: pd.DataFrame, headings: tuple[str, ...], usual: str) -> Hashable:
    """Return the one column of a long table that has one of these headings."""
    found = named(table, headings)
    if usual != "error" and found.count(usual) == 1:
        return usual
    if usual != "error" and len(found) > 1 and _are_synonyms(table[found]):
        return found[0]
    if len(found) > 1:
        raise ValueError(
            f"error_matrix is a long table, and any of {found} could be its column of {usual}s. "
            "Keep one of them, or rename the others"
        )
    if not found:
        raise ValueError(
            "error_matrix names models in its rows, so it needs the columns 'model', 'item' and "
            f"either 'error' or 'correct', but has {listed(map(repr, table.columns))}. Rename "
            "them. If each row is a model and each column an item, transpose the table"
        )
    return found[0]


def _are_synonyms(columns: pd.DataFrame) -> bool:
    """Say whether the columns sort the rows alike, as a question's number and its text do."""
    first, *others = (pd.factorize(column.astype(str))[0] for _, column in columns.items())
    return all(np.array_equal(first, other) for other in others)
