"""A rival that measures no dependence, and guesses it from the training error.

It is the yardstick for the targets on width. It takes the estimate from five passes of ten folds,
and spans it with its mirror image in one pass of 50 folds.
"""

from typing import Any

import numpy as np

from companion import Interval
from companion._proportions import clopper_pearson, kish_number
from companion.risk import CrossValidation
from companion.risk.metrics._paired import bonett_price


def interval(model: Any, result: Any, X: Any, y: Any, groups: Any, rng: Any) -> Interval:
    rate, size = result.estimate, kish_number(np.bincount(groups))
    mirrored = np.clip(2 * _fine_losses(model, X, y, groups, rng).mean() - rate, 0, 1)
    optimism = max(1 - np.mean(result.model.predict(X) != y) / rate, 0) if rate else 0
    length = size / min(1.25 + rate + 2 * optimism**2, 3)
    lower, higher = (clopper_pearson(r * length, length, 0.95) for r in sorted([rate, mirrored]))
    return Interval(0.0 if optimism == 1 and lower.low < 1 / size else lower.low, higher.high)


def difference(models: Any, result: Any, X: Any, y: Any, groups: Any, rng: Any) -> Interval:
    seed, length = rng.integers(2**63), kish_number(np.bincount(groups)) / 2
    first, second = (_fine_losses(model, X, y, groups, seed) for model in models)
    mirrored = np.clip(2 * np.mean(first - second) - result.difference, -1, 1)
    ends = [
        *bonett_price(result.difference, result.discordance, length, 0.95),
        *bonett_price(mirrored, max(np.mean(first != second), abs(mirrored)), length, 0.95),
    ]
    return Interval(min(ends), max(ends))


def _fine_losses(model: Any, X: Any, y: Any, groups: Any, rng: Any) -> Any:
    n_folds = min(50, len(np.unique(groups)))
    folds = CrossValidation(X, y, groups=groups, n_folds=n_folds, rng=rng)
    return folds.predict(model).wrong.astype(int)
