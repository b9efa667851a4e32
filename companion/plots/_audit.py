"""The picture of an audit: of fixed models, or of a search."""

from textwrap import wrap
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from companion._model_names import point_name
from companion.overfitting import SelectionAudit
from companion.plots._names import metric_words
from companion.plots._style import GREY, colour, look
from companion.risk import SearchAudit


class _Shown(NamedTuple):
    others: Any  # the other models' figures, best first
    corrected: float | None
    metric: str
    title: str


def draw_audit(audit: SelectionAudit | SearchAudit, *, ax: Axes | None = None) -> Axes:
    """Draw every model's figure in order of rank, over the winner's corrected one and interval.

    Parameters
    ----------
    audit : SelectionAudit or SearchAudit
        From `companion.audit_selection` or `companion.audit_search`. A withheld correction is not
        drawn. Nor are the other candidates of a search that was nested whole, or that chose by
        another score than the audit's metric.
    ax : Axes, optional
        Where to draw; by default, in a new figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from companion.overfitting import audit_selection
    >>> audit = audit_selection([[1, 0], [0, 1], [1, 0]], rng=0)
    >>> draw_audit(audit, ax=Figure().subplots()).get_title("left")
    'Winner: 1'
    """
    if not isinstance(audit, SelectionAudit | SearchAudit):
        raise TypeError(
            "audit must be the result of audit_search or audit_selection, got "
            f"{type(audit).__name__}"
        )
    shown = _of_search(audit) if isinstance(audit, SearchAudit) else _of_selection(audit)
    ax = plt.subplots()[1] if ax is None else ax
    n_models, green = len(shown.others) + 1, colour("kfold")
    if audit.apparent is not None:
        ax.plot(1, audit.apparent, **look("empirical", label="Apparent", ls="", ms=9, zorder=4))
    size, label = np.clip(200 / n_models, 2.5, 5), "Other models" * (n_models > 1)
    ax.plot(range(2, n_models + 1), shown.others, "o", color=GREY, ms=size, label=label)
    if shown.corrected is not None:
        ax.axhline(shown.corrected, color=green, label="Corrected")
    if audit.interval is not None:
        label = f"{100 * audit.level:g}% interval"
        ax.axhspan(*audit.interval, color=green, alpha=0.15, lw=0, label=label)

    margin = 0.5 + 0.03 * n_models
    ax.set(xlabel="Models, by rank", ylabel=shown.metric, xlim=(1 - margin, n_models + margin))
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    _fit_heights(ax, [audit.apparent, shown.corrected, *shown.others, *(audit.interval or ())])
    ax.legend(loc="upper left", ncols=2, columnspacing=1, frameon=True)
    title = wrap(shown.title, 42, max_lines=2, placeholder=" …")
    ax.set_title("\n".join(title), loc="left", parse_math=False)
    return ax


def _of_selection(audit: SelectionAudit) -> _Shown:
    others = np.sort(audit.models["error"].to_numpy())[1:]
    return _Shown(others, audit.corrected, metric_words("error"), f"Winner: {audit.best}")


def _of_search(audit: SearchAudit) -> _Shown:
    others = []
    if audit.models is not None and "apparent" in audit.models:
        ranked = audit.models.drop(index=audit.best_index).sort_values("score", ascending=False)
        others = ranked["apparent"].tolist()
    name = point_name(audit.best) if isinstance(audit.best, dict) else audit.best
    title = "The search's winner" if name is None else f"Winner: {name}"
    return _Shown(others, audit.corrected, metric_words(audit.metric), title)


def _fit_heights(ax: Axes, values: list[float | None]) -> None:
    """Show all the values, and leave room on top for the legend."""
    drawn = [value for value in values if value is not None]
    low, high = min(drawn), max(drawn)
    if low == high:
        low, high = low - 0.01, high + 0.01
    ax.set_ylim(low - 0.05 * (high - low), high + 0.42 * (high - low))
    ticks = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high)
    ax.set_yticks([tick for tick in ticks if low <= tick <= high])
