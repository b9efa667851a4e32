"""The check of predictions that were made elsewhere."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from companion._checks import check_level
from companion._columns import check_aligned, check_answers, check_column, check_labels, row_count
from companion._results import counted
from companion.risk import _wording
from companion.risk._evidence import Evidence
from companion.risk._predictions import check_scores
from companion.risk._row_dependence import dependence
from companion.risk._sample import check_one_design
from companion.risk._score_table import score_table
from companion.risk._time import Timeline, check_time
from companion.risk.metrics._base import Metric
from companion.risk.metrics._choice import check_metric, is_label
from companion.risk.metrics._outcomes import Floats, Integers, Outcomes, class_numbers

FOR_SCORES = "Scores suit the metrics 'roc_auc', 'brier' and 'log_loss'"


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Labelled test rows, and the metric by which models are judged on them."""

    y: NDArray[Any]
    metric: Metric
    groups: NDArray[Any] | None
    unit_of: Integers
    timeline: Timeline | None
    weight: Floats | None
    level: float

    @cached_property
    def tested(self) -> Integers:
        """The rows that count: all but those of weight 0."""
        return np.arange(len(self.y)) if self.weight is None else np.flatnonzero(self.weight)

    def outcomes(self, predicted: Any, scores: Any, names: tuple[str, str]) -> Outcomes:
        """Check one model's labels and scores, which the arguments with these names hold."""
        classes, n_rows = self.metric.classes, len(self.y)
        if predicted is not None:
            predicted = class_numbers(self._answers(names[0], predicted), classes)
        if scores is not None:
            scores = score_table(names[1], scores, n_rows, self.metric)
        truth, rows = class_numbers(self.y, classes), np.arange(n_rows)
        tests = Outcomes(len(classes), np.zeros_like(rows), rows, truth, predicted, scores)
        if self.weight is None:
            return tests
        weight = self.weight[self.tested]
        scaled = None if weight.min() == weight.max() else weight / weight.mean()
        return replace(tests.take(self.tested), weight=scaled)

    def _answers(self, name: str, predicted: Any) -> NDArray[Any]:
        try:
            return check_answers(name, predicted, self.y, self.metric.classes)
        except ValueError as error:
            cells = np.asarray(predicted, dtype=object).flat
            if any(isinstance(each, float) and 0 < abs(each) % 1 < 1 for each in cells):
                raise ValueError(
                    f"{name} must hold labels, but seems to hold scores. {FOR_SCORES}. To turn "
                    "them into labels, choose a threshold on other rows"
                ) from error
            raise

    def evidence(self, *models: Outcomes) -> list[Evidence]:
        rows, weights = dependence(self.unit_of, self.timeline, *models), models[0].class_weights
        shares = weights / weights.sum()
        return [Evidence(each, self.metric.classes, shares, self.level, rows) for each in models]

    @property
    def assumption(self) -> str:
        n_units = int(np.count_nonzero(np.bincount(self.unit_of[self.tested])))
        unit = "row" if n_units == len(self.tested) else "group"
        text = counted(n_units, f"independent {unit}")
        text += ", from the same source as new objects"
        if self.timeline is not None:
            text = _wording.in_time(self.timeline)
        if self.weight is not None and np.ptp(self.weight[self.tested]):
            text += ". A weight says how much a row counts, and not how often it was seen"
        return text + ". No test row helped to fit or choose a model, or its threshold"


def check_held_out(
    y: Any,
    given: dict[str, Any],
    *,
    metric: Any,
    pos_label: Any,
    classes: Iterable[Any],
    groups: Any,
    time: Any,
    sample_weight: Any,
    level: float,
) -> HeldOut:
    """Check all that does not depend on the model. Of what is `given`, only the order of rows."""
    check_aligned(y=y, **given, groups=groups, time=time, sample_weight=sample_weight)
    if not (n_rows := row_count(y)):
        raise ValueError(f"y must hold the label of each test row, got {y!r:.60}")
    labels = check_labels(y, n_rows, allow_one_class=True)
    check_one_design(groups, time)
    unit_of = np.arange(n_rows)
    if groups is not None:
        groups = check_column("groups", groups, n_rows, "y")
        unit_of = pd.factorize(groups)[0]
    return HeldOut(
        labels,
        check_metric(metric, _all_classes(labels, classes, pos_label), pos_label),
        groups,
        unit_of,
        check_time(time, None, n_rows, "y"),
        _check_weights(sample_weight, n_rows),
        check_level(level),
    )


def _all_classes(labels: NDArray[Any], extra: Any, pos_label: Any) -> list[Any]:
    """Add the classes that the test rows lack. One class alone is completed where that is clear."""
    if isinstance(extra, str) or not isinstance(extra, Iterable):
        extra = [] if extra is None else [extra]
    if not all(map(is_label, extra := list(extra))):
        raise ValueError(f"classes must list labels, got {extra!r:.80}")
    known = list(dict.fromkeys([*pd.unique(labels).tolist(), *extra]))
    if len(known) == 1:
        (only,) = known
        if is_label(pos_label) and pos_label != only:
            known.append(pos_label)
        elif only in (0, 1):
            known.append(type(only)(1 - only))
    try:
        return sorted(each.item() if isinstance(each, np.generic) else each for each in known)
    except TypeError:
        raise TypeError(f"classes and pos_label must be coded as y is, got {known!r:.80}") from None


def _check_weights(weights: Any, n_rows: int) -> Floats | None:
    """Scale the weights so that the greatest is 1."""
    if weights is None:
        return None
    column = check_scores(
        "sample_weight", check_column("sample_weight", weights, n_rows, "y"), n_rows
    )
    if (bad := (column < 0) | np.isinf(column)).any():
        raise ValueError(
            f"sample_weight must be finite and at least 0, but row {bad.argmax()} has "
            f"{column[bad][0]}"
        )
    if not column.any():
        raise ValueError("sample_weight is 0 in every row, so nothing is tested")
    return column.astype(float) / column.max()
