"""One look for each estimator and bound, in every chapter."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from companion._checks import check_choice

#: Colours for curves that are no estimator. Each has 3:1 contrast on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#3B1F8F", "#6B4C00")
_BLUE, _ORANGE, _GREEN, _PINK, _INDIGO, _BROWN = PALETTE
#: For what is in the background, and for every other row of a list.
GREY, STRIPE = "#767676", "#F3F3F3"
_HOLLOW = {"markerfacecolor": "white"}

_LOOKS: dict[str, dict[str, Any]] = {
    "truth": {"color": "black", "linestyle": "--", "zorder": 5, "label": "Truth"},
    "target": {"color": GREY, "linestyle": ":", "label": "Target"},
    "empirical": {"color": _ORANGE, "marker": "v", "label": "Empirical risk"},
    "holdout": {"color": _BLUE, "marker": "o", "label": "Hold-out"},
    "kfold": {"color": _GREEN, "marker": "s", "label": "K-fold"},
    "loo": {"color": _GREEN, "marker": "s", "label": "Leave-one-out", **_HOLLOW},
    "subsamples": {"color": _GREEN, "marker": "p", "label": "Subsamples"},
    "bootstrap": {"color": _PINK, "marker": "D", "label": "Bootstrap", **_HOLLOW},
    "combined": {"color": _PINK, "marker": "D", "label": "Combined bootstrap"},
    ".632": {"color": _PINK, "marker": "d", "label": ".632"},
    ".632+": {"color": "#882255", "marker": "X", "label": ".632+"},
    "optimised": {"color": _INDIGO, "marker": "*", "label": "Optimised"},
    "vc": {"color": _BROWN, "marker": "^", "label": "VC bound"},
    "combinatorial": {"color": _INDIGO, "marker": "P", "label": "Combinatorial bound"},
}

_STYLE: dict[Any, Any] = {
    "figure.figsize": (5, 3.4),
    "figure.dpi": 170,
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "savefig.facecolor": "white",
    "font.size": 12,
    "axes.titlesize": 12,
    "axes.titlelocation": "left",
    "axes.facecolor": "white",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
    "legend.fontsize": 11,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5.5,
    "errorbar.capsize": 2,
}


def use_style() -> None:
    """Make Matplotlib draw as the book does: 5 inches wide, 12-point text, on opaque white.

    Examples
    --------
    >>> import matplotlib as mpl
    >>> with mpl.rc_context():
    ...     use_style()
    ...     mpl.rcParams["font.size"]
    12.0
    """
    mpl.rcParams.update(_STYLE)


def look(name: str, **changes: Any) -> dict[str, Any]:
    """Give the colour, marker and label of an estimator, as keywords for ``plot``.

    Parameters
    ----------
    name : str
        A method of `estimate_risk`, or ``"optimised"``, ``"vc"``, ``"combinatorial"``,
        ``"truth"`` (black and dashed) or ``"target"`` (grey and dotted).
    **changes
        Keywords to add or replace.

    Examples
    --------
    >>> look("holdout", label="Test set")
    {'color': '#0072B2', 'marker': 'o', 'label': 'Test set'}
    """
    return _LOOKS[check_choice("name", name, _LOOKS)] | changes


def colour(name: str) -> str:
    """Give the colour alone of a `look`, for bars and bands.

    Examples
    --------
    >>> colour("empirical")
    '#D55E00'
    """
    return look(name)["color"]


def label_curve(
    line: Line2D,
    text: str | None = None,
    *,
    at: int = -1,
    offset: tuple[float, float] = (6, 0),
) -> Annotation:
    """Write a curve's name beside it, in its colour, in place of a legend.

    Parameters
    ----------
    line : Line2D
        The curve, as ``plot`` returns it.
    text : str, optional
        The name; by default the curve's label.
    at : int, default -1
        The index of the point to write at.
    offset : pair of floats, default (6, 0)
        The shift in points. The text extends away from the point.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> (line,) = Figure().subplots().plot([1, 2], [3, 4], **look("loo"))
    >>> label_curve(line).get_text()
    'Leave-one-out'
    """
    if not isinstance(line.axes, Axes):
        raise ValueError("line must be drawn on axes before it is labelled")
    right, up = offset
    x, y = np.asarray(line.get_xydata())[at]
    return line.axes.annotate(
        str(line.get_label()) if text is None else text,
        (x, y),
        xytext=offset,
        textcoords="offset points",
        color=line.get_color(),
        fontsize=11,
        ha="left" if right > 0 else "right" if right < 0 else "center",
        va="bottom" if up > 0 else "top" if up < 0 else "center",
    )
