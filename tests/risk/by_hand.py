"""A classifier whose errors are dictated, so that its interval can be worked out on paper."""

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import PredefinedSplit

#: Five folds of 20 rows, each with ten of either class. Both features are the row's number.
ROWS = np.arange(100)
X, Y, FOLDS = np.column_stack([ROWS, ROWS]), ROWS // 5 % 2, PredefinedSplit(ROWS % 5)

#: Each fold has 4 errors. Losing a neighbouring fold adds 2 + 3, and losing another adds 2 - 3.
RING = np.array([np.roll([4, 9, 3, 3, 9], fold) for fold in range(5)])

# What `RING` shows, as rates. Each of its 20 changes is 0.03 from their mean.
COVARIANCE = 0.018  # 20 × 0.03²
DEPENDENCE = 0.0162  # less a tenth, as there are ten pairs
CUT_NOISE = 0.00225  # 5 × 0.03² / 2
REPEATS = 0.0018  # the four fifths of it that five repeats would remove
FALL = 0.071875  # 2 errors in 20 rows, less the noise: 0.1 - 1.25 × 0.00225 / 0.1
CHANCE = 0.0064  # (0.2 / 0.5)⁴ / 4
BINOMIAL = 0.00161773356  # 20.5 × 80.5 / 101² / 100
CHAOS = 0.02235173  # 20 × (0.00225 - (0.5 + 2 / 10) × BINOMIAL)


def steady(on_folds, on_pairs):
    """Give a table in which it does not matter which second fold is lost."""
    return np.where(np.eye(5), on_folds, on_pairs)


class Dictated(ClassifierMixin, BaseEstimator):
    """Makes ``table[a, b]`` errors on fold a if it lacks folds a and b, else ``table[a, a]``.

    Made-up objects get the answer 0, but the final model gives 1 to the share `turned` of them.
    """

    def __init__(self, table=None, turned=0):
        self.table, self.turned = table, turned

    def fit(self, X, y):
        lacked = np.setdiff1d(range(5), X[:, 0] % 5)
        self.n_wrong_ = np.diagonal(self.table).copy()
        self.n_wrong_[lacked] = self.table[lacked, lacked[::-1]]
        self.is_final_, self.classes_ = len(set(X[:, 0])) == 100, np.arange(2)
        return self

    def predict(self, X):
        if (X[:, :1] != X).any():
            return (np.arange(len(X)) < len(X) * self.turned * self.is_final_).astype(int)
        place, fold = np.divmod(X[:, 0], 5)
        return place % 2 ^ (place < self.n_wrong_[fold])


class Forgetful(ClassifierMixin, BaseEstimator):
    """Errs on so many rows in five: one count if it has seen row 0, and another if not."""

    def __init__(self, with_start=1, without=2):
        self.with_start, self.without = with_start, without

    def fit(self, X, y):
        self.n_wrong_, self.classes_ = self.without if X.min() else self.with_start, np.arange(2)
        return self

    def predict(self, X):
        return X[:, 0] % 2 ^ (X[:, 0] % 5 < self.n_wrong_)


def beta_interval(low_rate, high_rate, length):
    """Give the 95% limits of a test on `length` rows, each for its own error rate."""
    fewer, more = low_rate * length, high_rate * length
    low = stats.beta.ppf(0.025, fewer, length - fewer + 1) if fewer else 0
    return np.array([low, stats.beta.isf(0.025, more + 1, length - more)])
