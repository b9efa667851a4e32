"""The picture of a leaderboard."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from companion._checks import check_count
from companion.overfitting import Leaderboard
from companion.plots._names import fit_name
from companion.plots._style import GREY, STRIPE, colour

#: A longer name loses its middle.
NAME_WIDTH = 26


def draw_leaderboard(board: Leaderboard, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """Draw the leading models: each one's error with its interval, and the ranks that it may have.

    Parameters
    ----------
    board : Leaderboard
        From `companion.overfitting.leaderboard`.
    top : int, default 20
        How many models to show. The intervals still allow for all of them.
    ax : Axes, optional
        A subplot, which is cut into the two panels. By default, a new figure of the right height.

    Returns
    -------
    Axes
        The left panel. Save the picture with ``ax.figure.savefig("board.pdf")``.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from companion import leaderboard
    >>> board = leaderboard({"old": [1, 1, 0], "new": [1, 0, 0]}, rng=0)
    >>> ax = draw_leaderboard(board, ax=Figure().subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['new', 'old']
    """
    if not isinstance(board, Leaderboard):
        raise TypeError(f"board must be the result of leaderboard, got {type(board).__name__}")
    shown = board.table.sort_values("error", kind="stable").head(check_count("top", top, 1))
    if ax is None:
        ax = plt.subplots(figsize=(5, 1.45 + 0.2 * len(shown)), layout="constrained")[1]
    if (place := ax.get_subplotspec()) is None:
        raise ValueError("ax must be a subplot, as from plt.subplots, so that it can be cut in two")
    panels = place.subgridspec(1, 2, width_ratios=[3, 2], wspace=0.06)
    ax.set_subplotspec(panels[0])
    ranks = ax.figure.add_subplot(panels[1])

    rows, blue = np.arange(len(shown)), colour("holdout")
    is_open = shown["best_rank"].to_numpy() == 1
    colours = [blue if each else GREY for each in is_open]
    faces = [blue if each else "white" for each in is_open]
    ax.hlines(rows, shown["low"], shown["high"], colors=colours, linewidth=1.3)
    ax.scatter(shown["error"], rows, s=24, c=faces, edgecolors=colours, zorder=3, clip_on=False)
    spans = shown["worst_rank"] - shown["best_rank"] + 1
    ranks.barh(rows, spans, 0.55, shown["best_rank"] - 0.5, color=faces, edgecolor=colours, lw=0.9)

    ax.set_yticks(rows, [fit_name(name, NAME_WIDTH) for name in shown.index], parse_math=False)
    ends = zip(shown["best_rank"], shown["worst_rank"], strict=True)
    ranks.set_yticks(rows, [f"{best}" + f"–{worst}" * (worst > best) for best, worst in ends])
    ranks.yaxis.tick_right()
    last = int(shown["worst_rank"].max())
    ranks.set_xlim(0.5 - 0.02 * last, 0.5 + 1.02 * last)
    ticks = MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]).tick_values(0, last)
    ranks.set_xticks([1, *(tick for tick in ticks if max(1, last / 5) < tick <= last)])
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}")
    ax.set_xlabel("Error rate, %", fontsize=10)
    ranks.set_xlabel(f"Rank of {len(board.table):,}", fontsize=10)
    for panel in (ax, ranks):
        panel.set_ylim(len(shown) - 0.5, -0.5)
        panel.tick_params(labelsize=9.5)
        panel.tick_params(axis="y", length=0)
        panel.spines[["left", "right", "top"]].set_visible(False)
        for row in rows[::2]:
            panel.axhspan(row - 0.5, row + 0.5, color=STRIPE, lw=0, zorder=0)
    _add_key(ranks, board, blue)
    return ax


def _add_key(ax: Axes, board: Leaderboard, blue: str) -> None:
    """Say above the panels what the colours mean, and what the intervals rest on."""
    n_open = len(board.may_be_best)
    kinds = [("May be best", n_open, blue, blue), ("Beaten", len(board.table) - n_open, GREY, "w")]
    marks = [
        Line2D([], [], color=edge, mfc=face, marker="o", ms=5, lw=1.3, label=f"{words} ({count:,})")
        for words, count, edge, face in kinds
        if count
    ]
    groups = f" in {board.n_groups:,} groups" * (board.n_groups < board.n_objects)
    title = f"Joint {100 * board.level:g}% intervals, {board.n_objects:,} objects{groups}"
    ax.set_title(title, loc="right", fontsize=9.5, pad=22)
    key = ax.legend(
        handles=marks,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        fontsize=9.5,
        frameon=False,
        borderpad=0,
        columnspacing=1,
    )
    key.set_in_layout(False)  # It is wider than its panel. The title makes room for it.
