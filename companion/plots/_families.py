"""Pictures of a family of algorithms: its error matrix, and its splitting-connectivity graph."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array

from companion._checks import check_count
from companion._error_matrix import check_error_matrix
from companion.overfitting import ConnectivityGraph
from companion.plots._style import GREY, PALETTE

_SWEEPS = 20


def draw_error_matrix(error_matrix: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """Draw an error matrix: a row per object, a column per algorithm, and errors in colour.

    Parameters
    ----------
    error_matrix : array-like of shape (n_objects, n_algorithms)
        Zeros and ones. Rows and columns are numbered from 1.
    ax : Axes, optional
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> draw_error_matrix([[0, 1], [1, 1]], ax=Figure().subplots()).get_xlabel()
    'Algorithm'
    """
    errors = check_error_matrix(error_matrix)
    ax = plt.subplots()[1] if ax is None else ax
    n_objects, n_algorithms = errors.shape
    shades = LinearSegmentedColormap.from_list("errors", ["#F2F2F2", PALETTE[0]])
    extent = (0.5, n_algorithms + 0.5, n_objects + 0.5, 0.5)
    ax.imshow(errors, shades, vmin=0, vmax=1, aspect="auto", extent=extent)
    ax.set(xlabel="Algorithm", ylabel="Object")
    ax.spines[:].set_visible(False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return ax


def draw_connectivity_graph(
    graph: ConnectivityGraph, *, n_layers: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a splitting-connectivity graph, with the best algorithms at the bottom.

    Parameters
    ----------
    graph : ConnectivityGraph
        From `companion.overfitting.connectivity_graph`.
    n_layers : int, optional
        Draw only so many error counts, from the least. A few hundred vertices stay legible.
    ax : Axes, optional
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from companion.overfitting import connectivity_graph
    >>> graph = connectivity_graph([[0, 1], [1, 1]])
    >>> draw_connectivity_graph(graph, ax=Figure().subplots()).get_ylabel()
    'Errors $m$'
    """
    if not isinstance(graph, ConnectivityGraph):
        raise TypeError(
            f"graph must be the result of connectivity_graph, got {type(graph).__name__}"
        )
    heights = graph.n_errors
    if n_layers is not None:
        heights = heights[heights < int(heights[0]) + check_count("n_layers", n_layers, 1)]
    edges = graph.edges[graph.edges[:, 1] < heights.size]
    points = np.column_stack([_places(heights, edges), heights])
    ax = plt.subplots()[1] if ax is None else ax
    ax.add_collection(LineCollection(list(points[edges]), colors=GREY, linewidths=0.7))
    size = np.clip(400 / np.bincount(heights).max(), 4, 36)
    ax.scatter(points[:, 0], heights, s=size, color=PALETTE[0], zorder=3)
    ax.set(xticks=[], ylabel="Errors $m$")
    ax.spines["bottom"].set_visible(False)
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    return ax


def _places(heights: NDArray[np.int64], edges: NDArray[np.int64]) -> NDArray[np.float64]:
    """Order each layer by the mean place of its vertices' neighbours, so that few edges cross."""
    links = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(heights.size,) * 2)
    links = (links + links.T).tocsr()
    bounds = np.flatnonzero(np.diff(heights, prepend=-1, append=-1))
    layers = [(slice(a, b), links[a:b]) for a, b in pairwise(bounds)]
    degrees, places = np.maximum(links.sum(axis=1), 1), np.zeros(heights.size)
    for sweep in range(_SWEEPS):
        for layer, neighbours in layers[:: -1 if sweep % 2 else 1]:
            ranks = (neighbours @ places / degrees[layer]).argsort(kind="stable").argsort()
            places[layer] = ranks - ranks.mean()
    return places
