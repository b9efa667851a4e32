"""What the results of `compare_models` and `compare_predictions` have in common."""

from companion._results import Interval, figure, interval_phrase, interval_row
from companion.risk.metrics._base import Metric


class TwoModels:
    """The verdict on the first model's metric less the second's, and its wording."""

    first_estimate: float
    second_estimate: float
    difference: float
    interval: Interval | None
    interval_note: str
    level: float
    _metric: Metric

    @property
    def better(self) -> str | None:
        """``"first"`` or ``"second"`` if the interval leaves out 0, and otherwise None."""
        if self.interval is None or self.interval.low <= 0 <= self.interval.high:
            return None
        return "first" if (self.interval.low > 0) == self._metric.higher_is_better else "second"

    def _in_words(self, test: str = "") -> str:
        """Give the two values and their difference. That of two percentages is in points."""
        show = self._metric.show
        gap = show(self.difference).replace("%", " percentage points")
        ends = interval_phrase(self.interval, self.level, show=lambda end: show(end).rstrip("%"))
        return (
            f"{self._metric.words} was {show(self.first_estimate)} for the first model and "
            f"{show(self.second_estimate)} for the second. The first less the second is {gap} "
            f"({ends}{test})."
        )

    def _rows(self) -> dict[str, str]:
        return {
            "first model": figure(self.first_estimate),
            "second model": figure(self.second_estimate),
            "difference": f"{figure(self.difference)}, the first less the second",
            **interval_row(self.interval, self.level, self.interval_note),
        }

    @property
    def _verdict(self) -> str:
        if self.better is None:
            return "these data do not say which is better, nor that the two are equal"
        return f"the {self.better} is better"
