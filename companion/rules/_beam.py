"""Beam search for informative conjunctions, several searches side by side."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

#: The check for repeats takes time and memory as the square of the width.
MAX_BEAM_WIDTH = 200


class Level(NamedTuple):
    """The conjunctions of one length. The first axis of each array is the search."""

    #: The term indices of those kept, best first, and their scores; -inf marks an empty place.
    terms: Array
    scores: Array
    #: For all that were tried: the score (-inf if illegal), and the weight covered in the class
    #: and outside it.
    tried: Array
    own: Array
    other: Array


def beam_search(
    cover: Array,
    feature_of: Array,
    weights: Array,
    criterion: Callable[[Array, Array], Array],
    *,
    width: int,
    max_terms: int,
    min_score: float = 0.0,
) -> Iterator[Level]:
    """Grow conjunctions a term at a time, and yield the `width` best of each length.

    `cover` is terms by objects, as floats. `weights` is 2 by searches by objects: each object's
    weight as a member of the class sought, and as a member of the others. Only conjunctions that
    are among the `width` best of all lengths so far are extended, by terms on unused features. A
    single term needs a positive score; an extension must beat both its parent and `min_score`.
    """
    n_searches, n_objects = weights.shape[1:]
    n_terms = len(cover)
    # These hold a row per parent, search after search: `take` is far quicker than an index pair.
    covered, terms = weights, np.empty((n_searches, 0), dtype=np.intp)
    unused = np.ones((n_searches, n_terms), dtype=bool)
    legal, bar, listed = unused[:, None], np.zeros((n_searches, 1)), np.empty((n_searches, 0))
    for length in range(1, max_terms + 1):
        sums = (covered.reshape(-1, n_objects) @ cover.T).reshape(2, *legal.shape)
        own, other = sums[0], sums[1]
        tried = np.where(legal, criterion(own, other), -np.inf)
        offers = np.where(tried > bar[:, :, None], tried, -np.inf)
        places, scores = _best(offers.reshape(n_searches, -1), width)
        parent, added = np.divmod(places.ravel(), n_terms)
        terms = np.concatenate([terms.take(parent, axis=0), added[:, None]], axis=1)
        kept = terms.reshape(n_searches, width, length)
        yield Level(kept, scores, tried, own, other)

        if length == max_terms:
            return
        alive = scores > 0
        if length > 1:
            listed = np.sort(np.concatenate([listed, scores], axis=1))[:, -width:]
            alive &= scores >= listed[:, :1]
        else:
            listed = scores
        if not np.count_nonzero(alive):
            return
        covered = covered.take(parent, axis=1)
        covered *= cover.take(added, axis=0)
        bar = np.maximum(scores, min_score)
        unused = unused.take(parent, axis=0) & (feature_of.take(added)[:, None] != feature_of)
        legal = unused.reshape(n_searches, width, n_terms) & alive[:, :, None]
        _forbid_repeats(legal, kept)


def ranked_rules(levels: list[Level], count: int) -> list[list[tuple[int, ...]]]:
    """Give each search's `count` best conjunctions, best first and, on a tie, shortest first."""
    width = levels[0].scores.shape[1]
    scores = np.concatenate([level.scores for level in levels], axis=1)
    orders = (-scores).argsort(axis=1, kind="stable")[:, :count].tolist()
    by_search = zip(*[level.terms.tolist() for level in levels], strict=True)
    return [
        [tuple(sorted(terms[place // width][place % width])) for place in order if row[place] > 0]
        for terms, order, row in zip(by_search, orders, scores.tolist(), strict=True)
    ]


def _best(scores: Array, count: int) -> tuple[Array, Array]:
    """Take the largest entries out of each row, and give their flat places and their values.

    The first of equals wins; argpartition's ties differ between processors.
    """
    flat, starts = scores.ravel(), np.arange(0, scores.size, scores.shape[1])
    places, values = np.empty((len(scores), count), dtype=np.intp), np.empty((len(scores), count))
    if count < len(scores):  # Loop over the ranks or over the rows, whichever are fewer.
        for rank in range(count):
            places[:, rank] = place = scores.argmax(axis=1) + starts
            values[:, rank] = flat[place]
            flat[place] = -np.inf
        return places, values
    places[:], values[:] = starts[:, None], -np.inf
    for search, row in enumerate(scores):
        (offered,) = (row > -np.inf).nonzero()
        if len(offered) > count:
            offered = offered[row[offered] >= np.partition(row[offered], -count)[-count]]
        best = offered[(-row[offered]).argsort(kind="stable")[:count]]
        places[search, : len(best)] += best
        values[search, : len(best)] = row[best]
    return places, values


def _forbid_repeats(legal: Array, terms: Array) -> None:
    """Two parents that differ in one term share a child: leave it to the better parent."""
    worse, better = _pairs_of_places(terms.shape[1])
    theirs = terms.take(better, axis=1)
    # lacks[s, i, t]: in pair i, the worse parent lacks term t of the better one.
    lacks = np.logical_and.reduce(terms.take(worse, axis=1).transpose(2, 0, 1)[..., None] != theirs)
    if terms.shape[2] > 1:
        lacks &= np.add.reduce(lacks, axis=2, keepdims=True) == 1
    search, pair, _ = lacks.nonzero()
    legal[search, worse[pair], theirs[lacks]] = False


@lru_cache(maxsize=4)
def _pairs_of_places(width: int) -> tuple[Array, Array]:
    return np.tril_indices(width, -1)
