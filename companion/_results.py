"""What results have in common: the interval, and how they print."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from html import escape
from numbers import Integral
from textwrap import fill
from typing import NamedTuple

import numpy as np


class Interval(NamedTuple):
    """The two ends of an interval.

    Attributes
    ----------
    low : float
        The lower end.
    high : float
        The upper end.

    Examples
    --------
    >>> print(Interval(low=0.1, high=0.25))
    [0.100, 0.250]
    >>> f"{Interval(0.1, 0.25):.0%}"
    '[10%, 25%]'
    """

    low: float
    high: float

    def __format__(self, spec: str) -> str:
        if np.ndim(self.low):
            pairs = zip(np.ravel(self.low), np.ravel(self.high), strict=True)
            return ", ".join(format(Interval(*ends), spec) for ends in pairs)
        if not spec and not all(isinstance(end, Integral) for end in self):
            return f"[{figure(self.low)}, {figure(self.high)}]"
        return f"[{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)


#: The grounds of a calibrated interval, as a card gives them.
CALIBRATED = (
    "calibrated: in simulations it holds the truth about as often as stated, but there is no proof"
)


def kind_in_words(kind: str) -> str:
    """Name an `interval_kind` for a table. "empirical" would suggest the training error."""
    return "calibrated" if kind == "empirical" else kind


def interval_row(interval: Interval | None, level: float, note: str) -> dict[str, str]:
    """Word the row of a card that gives an interval and its grounds, or why there is none."""
    if interval is None:
        return {"interval": f"none: {note}"}
    return {f"{100 * level:g}% interval": f"{interval}, {note}"}


def interval_phrase(
    interval: Interval | None,
    level: float,
    kind: str | None = "empirical",
    show: Callable[[float], str] | None = None,
) -> str:
    """Word an interval for the brackets of a sentence in a report."""
    if interval is None:
        return "no interval"
    ends = " to ".join(map(show or percent, interval))
    grounds = "calibrated by simulation" if kind == "empirical" else kind
    return f"{100 * level:g}% confidence interval {ends}, {grounds}"


def counted(count: int, noun: str) -> str:
    """Print a count with its noun, in the singular or the plural."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def fits_made(n_fits: int, n_one_class: int) -> str:
    """Word the cost of a result, for the row "work" of its card."""
    return counted(n_fits, "fit") + f", of which {n_one_class:,} saw one class only" * bool(
        n_one_class
    )


def percent(share: float) -> str:
    """Print a share in per cent, to one decimal or two significant digits."""
    return f"{share:.1%}" if not 0 < abs(share) < 0.01 else f"{100 * share:#.2g}%"


def figure(value: float, digits: int = 3) -> str:
    """Print a number to so many significant digits, or to the unit if it is too large for them."""
    is_large = 10 ** (digits - 1) - 0.05 <= abs(value) < 1e12
    return f"{value:.0f}" if is_large else f"{value:#.{digits}g}"


def in_points(gap: float) -> str:
    """Print the difference of two shares as a number of percentage points."""
    return percent(gap).removesuffix("%")


class Result(ABC):
    """Prints as a card. Subclasses are `@dataclass(frozen=True, repr=False)`."""

    @abstractmethod
    def _summary(self) -> tuple[str, dict[str, str]]:
        """Return a title, and the text of each row by its label. A text may have several lines."""

    def __repr__(self) -> str:
        title, rows = self._summary()
        indent = max(map(len, rows)) + 4
        lines = [title]
        for label, text in rows.items():
            margin = f"  {label}".ljust(indent)
            for line in text.split("\n"):
                lines.append(fill(line, 80, initial_indent=margin, subsequent_indent=" " * indent))
                margin = " " * indent
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        title, rows = self._summary()
        left = 'style="text-align: left; vertical-align: top"'
        cells = {label: escape(text).replace("\n", "<br>") for label, text in rows.items()}
        body = "".join(
            f'<tr><th scope="row" {left}>{escape(label)}</th><td {left}>{text}</td></tr>'
            for label, text in cells.items()
        )
        # The two classes stop MathJax from reading a label such as "$5 to $10" as a formula.
        return (
            '<table class="companion-result tex2jax_ignore mathjax_ignore">'
            f'<thead><tr><th colspan="2" {left}>{escape(title)}</th></tr></thead>'
            f"<tbody>{body}</tbody></table>"
        )
