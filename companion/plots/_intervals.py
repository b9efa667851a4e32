"""Estimates and their intervals, side by side."""

from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from companion._results import kind_in_words
from companion.overfitting import SelectionAudit
from companion.plots._names import fit_name, metric_words, named_results
from companion.plots._style import GREY, PALETTE, STRIPE, look
from companion.risk import (
    Evaluation,
    ModelComparison,
    PredictionComparison,
    RiskEstimate,
    SearchAudit,
)

MOST_ROWS, NAME_WIDTH = 200, 20
_ESTIMATES, _AUDITS = (Evaluation, RiskEstimate), (SearchAudit, SelectionAudit)
_DIFFERENCES = (ModelComparison, PredictionComparison)
_MAKERS = (
    "evaluate, estimate_risk, audit_search, audit_selection, compare_models or compare_predictions"
)
#: The mark of each kind of interval, and of an estimate that has none.
_MARKS: dict[str | None, dict[str, Any]] = {
    "exact": {"color": PALETTE[0], "marker": "o", "label": "Exact"},
    "calibrated": {"color": PALETTE[2], "marker": "s", "label": "Calibrated"},
    "approximate": {"color": PALETTE[1], "marker": "D", "label": "Approximate"},
    None: {"color": GREY, "marker": "x", "linestyle": "", "label": "No interval"},
}


class _Row(NamedTuple):
    name: Any
    estimate: float | None
    interval: tuple[float, float] | None
    kind: str | None


def draw_intervals(results: Any, *, ax: Axes | None = None) -> Axes:
    """Draw estimates with their intervals, one under another, marked by the kind of interval.

    Parameters
    ----------
    results : result, dict of results, or DataFrame
        At most 200 rows, from one of these.

        - Results of `evaluate`, `estimate_risk`, `audit_search` and `audit_selection`, by name. An
          audit shows its corrected figure.
        - Results of `compare_models` and `compare_predictions`, by name. Each shows its difference,
          against a line at 0.
        - A table from a result's ``metrics()`` or ``by_class()``, or from `compare_estimators`, or
          some of its rows.
    ax : Axes, optional
        Where to draw; by default, in a new figure of the right height.

    Returns
    -------
    Axes
        The rows are at the heights 0, 1, 2 and so on, from the top.

    Notes
    -----
    Two models may differ although their intervals overlap. To find out, draw their difference.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from companion import evaluate
    >>> y = [0, 0, 1, 1]
    >>> results = {"old": evaluate(y, [0, 1, 0, 1]), "new": evaluate(y, [0, 0, 0, 1])}
    >>> draw_intervals(results, ax=Figure().subplots()).get_xlabel()
    'Error rate, with 95% interval'
    """
    read = _read_table if isinstance(results, pd.DataFrame) else _read_results
    rows, label, are_differences = read(results)
    names = [fit_name(row.name, NAME_WIDTH, 2) for row in rows]
    if ax is None:
        height = 0.4 if any("\n" in name for name in names) else 0.28
        size = (5, 1.15 + 0.2 * label.count("\n") + height * len(rows))
        ax = plt.subplots(figsize=size, layout="constrained")[1]

    for place, row in enumerate(rows):
        mark = _MARKS[row.kind]
        if row.interval is not None:
            ax.hlines(place, *row.interval, color=mark["color"], linewidth=1.8)
        if row.estimate is not None:
            ax.plot(row.estimate, place, **mark, markersize=5)
        if place % 2 == 0:
            ax.axhspan(place - 0.5, place + 0.5, color=STRIPE, lw=0, zorder=0)
    if are_differences:
        ax.axvline(0, **look("target", label="No difference"))

    ax.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.set_yticks(range(len(rows)), names, parse_math=False)
    figures = ax.secondary_yaxis("right")
    figures.set_yticks(range(len(rows)), [_figure(row.estimate) for row in rows])
    for axes in (ax, figures):
        axes.tick_params(axis="y", length=0, labelsize=10)
        axes.spines[["left", "right", "top"]].set_visible(False)
    _add_key(ax, {row.kind for row in rows if row.estimate is not None})
    return ax


def _figure(estimate: float | None) -> str:
    if estimate is None:
        return "undefined"
    return (f"{estimate:,.0f}" if abs(estimate) >= 100 else f"{estimate:#.3g}").replace("-", "−")


def _add_key(ax: Axes, kinds: set[str | None]) -> None:
    marks = [Line2D([], [], **mark, ms=5) for kind, mark in _MARKS.items() if kind in kinds]
    if not marks:
        return
    ax.set_title(" ", loc="right", fontsize=14)  # Makes room for the key, which may be wider.
    ax.legend(
        handles=marks,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(marks),
        fontsize=9.5,
        frameon=False,
        borderpad=0,
        columnspacing=0.8,
        handlelength=1.4,
        handletextpad=0.4,
    ).set_in_layout(False)


def _read_results(results: Any) -> tuple[list[_Row], str, bool]:
    """Give the rows, the label of the axis, and whether they are differences."""
    named = named_results(results, (*_ESTIMATES, *_AUDITS, *_DIFFERENCES), _MAKERS, MOST_ROWS)
    sorts = {isinstance(result, _DIFFERENCES) for _, result in named}
    if len(sorts) > 1:
        raise ValueError("results mixes estimates with differences: draw them in two pictures")
    metrics = [metric_words(getattr(result, "metric", "error")) for _, result in named]
    levels = [f"{100 * result.level:g}%" for _, result in named]
    one_metric, one_level = len(set(metrics)) == 1, len(set(levels)) == 1

    rows = []
    for (name, result), metric, level in zip(named, metrics, levels, strict=True):
        # What the rows do not share cannot go on the axis, so it goes into their names.
        own = [metric] * (not one_metric and metric.lower() != str(name).lower())
        own += [level] * (not one_level)
        shown = f"{name} ({', '.join(own)})" if own else "" if name is None else name
        kind = getattr(result, "interval_kind", "calibrated") if result.interval else None
        rows.append(_Row(shown, _estimate(result), result.interval, kind and kind_in_words(kind)))
    interval = f"with {levels[0]} interval" if one_level else "with interval"
    if sorts == {True}:
        what = f"{metrics[0]}: first less second" if one_metric else "First less second"
        return rows, f"{what},\n{interval}", True
    what = metrics[0] if one_metric else "Estimate"
    return rows, f"{what}, {interval}", False


def _estimate(result: Any) -> float:
    if isinstance(result, _DIFFERENCES):
        return result.difference
    if not isinstance(result, _AUDITS):
        return result.estimate
    if result.corrected is None:
        raise ValueError(
            "an audit of cross-validated errors has no corrected error to draw: use audit_search"
        )
    return result.corrected


def _read_table(table: pd.DataFrame) -> tuple[list[_Row], str, bool]:
    columns = set(table.columns)
    value = "estimate" if "estimate" in columns else "error"
    if {value, "low", "high", "kind"} <= columns:
        ends = zip(table["low"], table["high"], strict=True)
        intervals = [None if pd.isna(low) or pd.isna(high) else (low, high) for low, high in ends]
        kinds = table["kind"]
    elif {value, "interval", "interval_kind"} <= columns:
        intervals, kinds = table["interval"].tolist(), table["interval_kind"]
    else:
        raise ValueError(
            "a table must have the columns estimate, low, high and kind, as that of metrics() has, "
            f"or come from by_class() or compare_estimators, got {list(table.columns)!r:.100}"
        )
    if not 1 <= len(table) <= MOST_ROWS:
        raise ValueError(f"a table must have from 1 to {MOST_ROWS} rows, got {len(table)}")

    rows = []
    for name, estimate, interval, kind in zip(
        table.index, table[value], intervals, kinds, strict=True
    ):
        if interval is not None and (
            not isinstance(kind, str) or kind_in_words(kind) not in _MARKS
        ):
            raise ValueError(
                "the kind of an interval must be 'exact', 'calibrated' or 'approximate', got "
                f"{kind!r:.60} in row {name!r:.60}"
            )
        shown = metric_words(str(name)) if table.index.name == "metric" else name
        figure = None if pd.isna(estimate) else float(estimate)
        rows.append(
            _Row(shown, figure, interval, None if interval is None else kind_in_words(kind))
        )
    return rows, f"{metric_words(value)}, with interval", False
