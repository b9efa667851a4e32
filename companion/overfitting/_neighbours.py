"""Complete cross-validation of nearest neighbours: the mean over all splits, visiting none."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from companion._checks import check_count
from companion._progress import progress
from companion.overfitting._counting import Binomials
from companion.overfitting._matrix import Floats, Integers
from companion.overfitting._points import check_points, check_two_classes

#: The time grows as the square of the number of objects.
MAX_OBJECTS = 100_000
#: Squared distances within this many units of the last place, about 1e-11 of their size, are tied.
_TIE_ULPS = 2**16
_BLOCK_CELLS = 2**16


class _Shells(NamedTuple):
    """Groups of neighbours at one distance from an object. Wrong ones have another label."""

    n_nearer: Integers
    n_wrong_nearer: Integers
    size: Integers
    n_wrong: Integers


def compactness_profile(X: ArrayLike, y: ArrayLike) -> Floats:
    """Give, for each rank j, the share of objects whose j-th neighbour has another label.

    Parameters
    ----------
    X : array-like of shape (n_objects, n_features) or (n_objects,)
        At most 100,000 points. Distances are Euclidean, so scale the features first. Equally
        distant neighbours are averaged over their orders: the order of the rows does not matter.
    y : array-like of shape (n_objects,)
        Labels of any number of classes.

    Returns
    -------
    ndarray of shape (n_objects - 1,)
        Its first element is the leave-one-out error of the nearest neighbour.

    Examples
    --------
    >>> compactness_profile([0, 1, 3, 7], ["a", "a", "b", "b"])
    array([0.25, 1.  , 0.75])
    """
    points, labels = _check(X, y)
    return _profile(points, labels, len(points) - 1)


def complete_cross_validation(
    X: ArrayLike, y: ArrayLike, *, n_train: int, n_neighbours: int = 1
) -> float:
    r"""Give the hidden error rate of a vote of nearest neighbours, averaged over all splits.

    For one neighbour it is a weighted sum of the `compactness_profile` :math:`\kappa`:

    .. math:: \sum_{j=1}^{k} \kappa_j \binom{L - 1 - j}{\ell - 1} \Big/ \binom{L - 1}{\ell}.

    It estimates the expected risk after training on `n_train` objects. It has no noise from the
    choice of splits, but still varies from sample to sample.

    Parameters
    ----------
    X, y : array-like
        As in `compactness_profile`.
    n_train : int
        :math:`\ell`. With ``n_objects - 1``, the result is leave-one-out.
    n_neighbours : int, default 1
        The size of the vote: odd, at most `n_train` and at most 99. More than 1 needs two classes.

    Examples
    --------
    >>> x, y = [0, 1, 3, 7, 12, 20, 30, 43], [0, 0, 0, 1, 0, 1, 1, 1]
    >>> round(complete_cross_validation(x, y, n_train=5, n_neighbours=3) * 56, 9)
    19.0
    """
    points, labels = _check(X, y)
    n_others = len(points) - 1
    n_train = check_count("n_train", n_train, 1, n_others)
    n_votes = check_count("n_neighbours", n_neighbours, 1, min(n_train, 99))
    if n_votes % 2 == 0:
        raise ValueError(f"n_neighbours must be odd, so that no vote is tied, got {n_votes}")
    if n_votes > 1:
        check_two_classes(labels, "n_neighbours above 1")

    # The chance that the last voter is the j-th neighbour. Deeper ranks, which cannot move the
    # result by 1e-20 between them, are left out.
    log_choose, ranks = Binomials(n_others), np.arange(1, n_others + 1)
    ways = log_choose(ranks - 1, n_votes - 1) + log_choose(n_others - ranks, n_train - n_votes)
    chances = np.exp(ways - log_choose(n_others, n_train))
    depth = int(np.count_nonzero(chances[::-1].cumsum() > 1e-20))
    if n_votes == 1:
        return min(float(_profile(points, labels, depth) @ chances[:depth]), 1.0)
    total = 0.0
    for shells in _shells(points, labels, depth):
        total += _lost_votes(shells, n_others, n_train, n_votes, log_choose)
    return min(total / len(points), 1.0)


def _check(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Integers]:
    points, labels = check_points(X, y)
    if len(points) > MAX_OBJECTS:
        raise ValueError(
            f"X may have at most {MAX_OBJECTS:,} rows, as all pairs are compared, got "
            f"{len(points):,}; use estimate_risk instead"
        )
    return points, labels


def _shells(points: Floats, labels: Integers, depth: int) -> Iterator[_Shells]:
    """Yield, for blocks of objects, the shells that hold their nearest `depth` neighbours."""
    size = max(1, _BLOCK_CELLS // len(points))
    starts = range(0, len(points), size)
    for start in progress(starts, total=len(starts), unit="block"):
        block = slice(start, start + size)
        # Non-negative floats sort as their bits do. With the last bit marking a wrong label, a
        # plain sort does the work of the much slower argsort.
        keys = cdist(points[block], points, "sqeuclidean").view(np.int64)
        keys &= ~1
        keys |= labels[block, None] != labels
        np.fill_diagonal(keys[:, start:], -1)
        keys.sort(axis=1)
        keys = keys[:, 1:]
        width = np.count_nonzero(keys <= keys[:, [depth - 1]] + _TIE_ULPS, axis=1).max()
        keys = keys[:, :width]
        opens = np.ones(keys.shape, bool)
        opens[:, 1:] = np.diff(keys, axis=1) > _TIE_ULPS
        edges = np.append(np.flatnonzero(opens), opens.size)
        n_nearer, wrong_before = edges[:-1] % width, np.append(0, keys & 1).cumsum()
        wrong_at_edges = wrong_before[edges]
        n_wrong_nearer = wrong_at_edges[:-1] - wrong_before[edges[:-1] - n_nearer]
        yield _Shells(n_nearer, n_wrong_nearer, np.diff(edges), np.diff(wrong_at_edges))


def _profile(points: Floats, labels: Integers, depth: int) -> Floats:
    total = np.zeros(depth)
    for shells in _shells(points, labels, depth):
        wrong = np.repeat(shells.n_wrong / shells.size, shells.size)
        n_objects = np.count_nonzero(shells.n_nearer == 0)
        total += wrong.reshape(n_objects, -1)[:, :depth].sum(axis=0)
    return total / len(points)


def _lost_votes(
    shells: _Shells, n_others: int, n_train: int, n_votes: int, log_choose: Binomials
) -> float:
    """Sum over shells the chance that the last voter is in the shell, and the vote is lost.

    Given how many voters are nearer, they are a uniform draw from the nearer objects, and the
    other voters are a uniform draw from the shell.
    """
    dimensions = (n_others + 1,) * 2
    codes = [np.ravel_multi_index(pair, dimensions) for pair in (shells[:2], shells[2:])]
    names = np.unique(codes[1], return_inverse=True)[1] * np.prod(dimensions) + codes[0]
    _, first, copies = np.unique(names, return_index=True, return_counts=True)

    def drawn(pool: Integers, marked: Integers, n_drawn: int, counts: Integers) -> Floats:
        """Return the hypergeometric chances of `counts`; 0 if the pool is too small."""
        ways = log_choose(marked, counts) + log_choose(pool - marked, n_drawn - counts)
        return np.exp(ways - log_choose(np.maximum(pool, n_drawn), n_drawn))

    total = 0.0
    for n_inner in range(n_votes):
        n_outer, everyone = n_votes - n_inner, np.array(n_others)
        fits = shells.size[first] >= n_outer  # Without ties, only n_outer = 1 is possible.
        nearer, wrong_nearer, size, wrong = (field[first[fits], None] for field in shells)
        reached = drawn(everyone, nearer, n_train, np.array(n_inner))
        short = drawn(n_others - nearer, size, n_train - n_inner, np.arange(n_outer))
        last_voter_here = reached[:, 0] * np.maximum(1 - short.sum(axis=1), 0)
        inner = drawn(nearer, wrong_nearer, n_inner, np.arange(n_inner + 1))
        outer = drawn(size, wrong, n_outer, np.arange(n_outer + 1))
        majority = np.add.outer(np.arange(n_inner + 1), np.arange(n_outer + 1)) > n_votes // 2
        total += copies[fits] @ (last_voter_here * (inner @ majority * outer).sum(axis=1))
    return float(total)
