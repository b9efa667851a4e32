"""The check of a labelled sample of points."""

from typing import Any

import numpy as np
import pandas as pd

from companion._columns import check_aligned, check_labels
from companion.overfitting._matrix import Floats, Integers


def check_points(X: Any, y: Any) -> tuple[Floats, Integers]:
    """Return the points as rows, and the labels as their ranks. A flat X is one feature."""
    check_aligned(X=X, y=y)
    cells = np.asarray(X)
    if cells.ndim not in (1, 2) or len(cells) < 2 or not cells.size:
        raise ValueError(
            f"X must have a row for each of at least two objects, got shape {cells.shape}"
        )
    labels = check_labels(y, len(cells), allow_one_class=True)
    if (missing := np.argwhere(pd.isna(cells))).size:
        raise ValueError(
            f"X has a missing value in row {missing[0, 0]} (counting from 0); "
            "fill it in, or drop the row"
        )
    try:
        # By way of text, a float32 0.1 becomes the double 0.1, and equal gaps stay equal.
        points = (cells.astype(str) if cells.dtype == np.float32 else cells).astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"X must hold numbers, so encode other columns first: {error}") from None
    if not (np.abs(points) < 1e150).all():
        raise ValueError(f"X must hold finite numbers below 1e150, got {np.abs(points).max()}")
    return points.reshape(len(points), -1), np.unique(labels, return_inverse=True)[1]


def check_two_classes(labels: Integers, purpose: str) -> None:
    """Refuse labels of more than two classes."""
    if labels.max() > 1:
        raise ValueError(f"y must have at most two classes for {purpose}, got {labels.max() + 1}")
