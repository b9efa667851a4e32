"""Error matrices of real families of classifiers on a labelled sample."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from companion.overfitting._matrix import Flags, Floats, Integers, check_cells, distinct_columns
from companion.overfitting._points import check_points, check_two_classes


def threshold_errors(X: ArrayLike, y: ArrayLike) -> Integers:
    """Build the error matrix of all thresholds on one feature.

    Each rule answers the second class above its threshold, and the first class below it. The
    rules that answer the other way round have the matrix ``1 - errors``.

    Parameters
    ----------
    X : array-like of shape (n_objects,) or (n_objects, 1)
        The feature.
    y : array-like of shape (n_objects,)
        Labels of two classes, which are taken in sorted order.

    Returns
    -------
    ndarray of shape (n_objects, n_values + 1)
        The thresholds rise from below the least value to above the greatest. If no value
        repeats, the columns form a chain.

    Examples
    --------
    >>> threshold_errors([1.5, 2.5, 4.0], ["no", "yes", "yes"]).T
    array([[1, 0, 0],
           [0, 0, 0],
           [0, 1, 0],
           [0, 1, 1]])
    """
    points, labels = _check_task(X, y, n_features=1)
    if not labels.any():
        raise ValueError("y must have two classes, to tell which lies above the threshold; got one")
    values, ranks = np.unique(points.ravel(), return_inverse=True)
    check_cells(len(points), values.size + 1, "round the feature, or use fewer objects")
    above = ranks[:, None] >= np.arange(values.size + 1)
    return (above != labels[:, None]).astype(np.int64)


def line_errors(X: ArrayLike, y: ArrayLike) -> Integers:
    """Build the error matrix of all linear classifiers in the plane.

    Parameters
    ----------
    X : array-like of shape (n_objects, 2)
        The points; at most 464 if all differ. They may repeat or lie on one line: coordinates are
        read as the decimals that they print as, and sides are decided exactly.
    y : array-like of shape (n_objects,)
        Labels of two classes.

    Returns
    -------
    ndarray of shape (n_objects, n_algorithms)
        Each distinct error vector once, the two constant classifiers included. There are
        :math:`L (L - 1) + 2` if no three points lie on one line.

    Examples
    --------
    No line separates the diagonals of a square.

    >>> errors = line_errors([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
    >>> errors.shape, int(errors.sum(axis=0).min())
    ((4, 14), 1)
    """
    points, labels = _check_task(X, y, n_features=2)
    places, place = np.unique(points, axis=0, return_inverse=True)
    check_cells(len(points), len(places) * (len(places) - 1) + 2, "use fewer objects")
    answers = _half_planes(places)
    answers = answers[:, distinct_columns(answers)[0]]
    return (answers[place.ravel()] != labels[:, None]).astype(np.int64)


def _check_task(X: ArrayLike, y: ArrayLike, n_features: int) -> tuple[Floats, Flags]:
    points, labels = check_points(X, y)
    if points.shape[1] != n_features:
        wanted = "one feature" if n_features == 1 else "two features"
        raise ValueError(f"X must have {wanted}, got {points.shape[1]}")
    check_two_classes(labels, "these classifiers")
    return points, labels == 1


def _half_planes(places: Floats) -> Flags:
    """Return as columns, with repeats, every subset that a line cuts from sorted, distinct points.

    A separating line can be turned until it touches a point i of the subset and a point j of the
    rest. The subset is then what lies to the left of the line from i to j, or on it up to i.
    """
    exact = np.array([[Fraction(str(value)) for value in row] for row in places.tolist()])
    rounding = 1e-14 * np.abs(places).max(axis=0).prod()
    order = np.arange(len(places))
    subsets = [np.zeros((1, len(places)), bool), np.ones((1, len(places)), bool)]
    for i in order:
        x, y = (places - places[i]).T
        turns = np.outer(x, y) - np.outer(y, x)  # Row j is positive left of the line from i to j.
        doubtful = np.abs(turns) <= rounding
        doubtful[i] = doubtful[:, i] = doubtful[order, order] = False  # These are exactly 0.
        j, other = doubtful.nonzero()
        along, to = exact[j] - exact[i], exact[other] - exact[i]
        turns[j, other] = np.sign(along[:, 0] * to[:, 1] - along[:, 1] * to[:, 0])
        behind = np.outer(order - i, order - i) <= 0
        subsets.append(((turns > 0) | (turns == 0) & behind)[order != i])
    return np.vstack(subsets).T
