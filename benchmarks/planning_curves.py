"""Learning curves on tasks whose truth is known: the settings, and one study of each."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from benchmarks.coverage_settings import (
    CANCER,
    CENTROID,
    DIGITS,
    HISTOGRAM,
    LDA,
    NN1,
    NN5,
    STUMP,
    TREE,
    VOTE,
    WAVE,
    ShiftedGroups,
    cells,
)
from companion import learning_curve
from companion.datasets import GaussianTask as Gauss
from companion.datasets import GroupedTask as Groups
from companion.datasets import WaveTask
from companion.planning._bands import Bands
from companion.planning._curve import DEFAULT_SIZES
from companion.planning._windows import N_WINDOWS, shuffled_rings, windows

Floats = NDArray[np.float64]


class Setting(NamedTuple):
    name: str
    model: Any
    task: Any
    n_rows: int
    n_samples: int = 600
    sizes: tuple[float, ...] = DEFAULT_SIZES
    n_repeats: int = 5


#: The hardest of the 37 settings on which the weights were chosen, and a stable one.
CALIBRATION = [
    Setting("Discriminant, 10 features", LDA, Gauss(10, 2), 300),
    Setting("Majority vote, prior 0.58", VOTE, Gauss(1, 0, 0.58), 150),
    Setting("Stump on noise", STUMP, Gauss(3, 0), 40),
    Setting("Histogram of 10 cells on noise", HISTOGRAM, cells(10, 0.5), 150),
    Setting("Histogram of 30 cells, noise 0.2", HISTOGRAM, cells(30, 0.2), 200),
    Setting("Histogram of 16 cells, noise 0.15", HISTOGRAM, cells(16, 0.15), 200),
    Setting("Histogram of 24 cells, no noise", HISTOGRAM, cells(24, 0), 200),
    Setting("Discriminant, 12 features: a peak", LDA, Gauss(12, 4), 30),
    Setting("Stump, 12 equal groups", STUMP, Groups(Gauss(2, 1.5), 10, 1), 120),
]

#: The weights were not fitted to these. All but the last three had been scored before the gain's
#: upper end was fixed, so only those three are a blind test of it.
HELD_OUT = [
    Setting("Discriminant, 3 features", LDA, Gauss(3, 2.5), 60),
    Setting("Centroid, 20 rows", CENTROID, Gauss(3, 2), 20),
    Setting("Centroid, 150 features", CENTROID, Gauss(150, 3), 200, 400),
    Setting("Centroid, prior 0.03", CENTROID, Gauss(4, 3, 0.03), 300),
    Setting("Centroid on breast cancer", CENTROID, CANCER, 100, 400),
    Setting("Centroid on digits, 10 classes", CENTROID, DIGITS, 150, 300),
    Setting("5-NN on three waves", NN5, WaveTask(3), 120, 400),
    Setting("Stump on noise, 6 features", STUMP, Gauss(6, 0), 80),
    Setting("Histogram of 12 cells, noise 0.4", HISTOGRAM, cells(12, 0.4), 300),
    Setting("Histogram of 50 cells, no noise", HISTOGRAM, cells(50, 0), 140),
    Setting("Tree on a wave, gain alone", TREE, WAVE, 100, 200, (0.5, 0.9), 2),
    Setting("Histogram on noise, 2 repeats", HISTOGRAM, cells(8, 0.5), 200, n_repeats=2),
    Setting("Centroid, from 1% of the rows", CENTROID, Gauss(5, 2), 2000, 300, (0.01, 0.5, 0.9)),
    Setting("Discriminant, 25 shifted groups", LDA, ShiftedGroups(Gauss(5, 2), 8, 0.2), 200),
    Setting("Discriminant, 10 groups", LDA, Groups(Gauss(2, 2), 12, 0.5), 120),
    Setting("1-NN, 40 unequal groups", NN1, Groups(WAVE, 3, 0.9, 1.5), 120, 400),
    Setting("Histogram of 10 cells, noise 0.2", HISTOGRAM, cells(10, 0.2), 150),
    Setting("Histogram of 25 cells, noise 0.1", HISTOGRAM, cells(25, 0.1), 400),
    Setting("Histogram of 40 cells, noise 0.25", HISTOGRAM, cells(40, 0.25), 1000),
]

N_TRUTHS = 600


def draw(setting: Setting, rng: np.random.Generator) -> tuple[Any, Any, NDArray[np.intp]]:
    """Return a sample of two classes or more, with the number of each row's unit."""
    while True:
        X, y, *groups = setting.task.sample(setting.n_rows, rng=rng)
        if len(set(y)) > 1:
            return X, y, groups[0] if groups else np.arange(len(y))


def counts(setting: Setting, n_units: int) -> list[int]:
    return [round(100 * share) * n_units // 100 for share in setting.sizes]


def with_gain(setting: Setting, errors: Any) -> Floats:
    return np.append(errors, errors[setting.sizes.index(0.5)] - errors[-1])


def public_curve(setting: Setting, X: Any, y: Any, unit_of: Any, seed: int) -> Floats:
    """Return the estimate and its two ends: a row for each size, and one for the gain."""
    options: dict[str, Any] = {"sizes": setting.sizes, "n_repeats": setting.n_repeats}
    curve = learning_curve(setting.model, X, y, groups=unit_of, rng=seed, **options)
    return np.vstack([curve.table[["error", "low", "high"]], [curve.gain, *curve.gain_interval]])


def quick_curve(setting: Setting, X: Any, y: Any, unit_of: Any, seed: int) -> Floats:
    """Return the same, fitting all windows of a size at once. A test ties the two together."""
    rng, unit_rows = np.random.default_rng(seed), np.bincount(unit_of)
    rng.integers(2**63)  # The models' seed.
    rings = shuffled_rings(len(unit_rows), setting.n_repeats, rng)
    bands = Bands(unit_rows, rings, 1 - np.bincount(y).max() / len(y), 0.95)
    points = []
    for size in counts(setting, len(unit_rows)):
        trained = np.vstack([windows(ring, size) for ring in rings])[:, unit_of]
        wrong = (setting.model.predict_resampled(X, y, trained) != y) & ~trained
        errors = np.add.reduceat(wrong.astype(int), unit_rows.cumsum() - unit_rows, axis=1)
        points.append(bands.point(size, errors.reshape(len(rings), N_WINDOWS, -1)))
    half, most = points[setting.sizes.index(0.5)], points[-1]
    rows = [[point.rate, *bands.error_interval(point)] for point in points]
    return np.array([*rows, [half.rate - most.rate, *bands.gain_interval(half, most)]])


def true_curve(setting: Setting, rng: np.random.Generator) -> Floats:
    """Average the exact risks of models fitted to fresh samples of each size."""
    risks, model = [], clone(setting.model)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    for _ in range(N_TRUTHS):
        X, y, unit_of = draw(setting, rng)
        parts = (unit_of < size for size in counts(setting, unit_of.max() + 1))
        risks.append([setting.task.risk(model.fit(X[rows], y[rows])) for rows in parts])
    return with_gain(setting, np.mean(risks, axis=0))


class Study(NamedTuple):
    """Each has an entry for each size, and a last one for the gain."""

    truth: Floats
    coverage: Floats
    width: Floats
    spread: Floats  # the range of the central 95% of the estimates
    helped: float  # how often the gain's interval was above 0


def study(setting: Setting) -> Study:
    rng = np.random.default_rng(list(setting.name.encode()))
    truth = true_curve(setting, rng)
    curve = quick_curve if hasattr(setting.model, "predict_resampled") else public_curve
    curves = [curve(setting, *draw(setting, rng), seed) for seed in range(setting.n_samples)]
    estimate, low, high = np.moveaxis(np.array(curves), 2, 0)
    return Study(
        truth,
        ((low <= truth) & (truth <= high)).mean(axis=0),
        (high - low).mean(axis=0),
        np.ptp(np.quantile(estimate, [0.025, 0.975], axis=0), axis=0),
        float(np.mean(low[:, -1] > 0)),
    )
