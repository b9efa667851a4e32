"""A check of sampled coverage whose two ways of being wrong are both known to be rare."""

import numpy as np
from scipy.stats import binom

#: The fewest samples, in hundreds, that `assert_covers` accepts.
N_SAMPLES = 400


def assert_covers(covered):
    """Pass a coverage of 95% under all but one seed in 10,000, and fail 88% nine times in ten.

    `covered` has a flag for each independent sample.
    """
    (n_samples,) = np.shape(covered)
    most_misses = binom.isf(1e-4, n_samples, 0.05)
    assert binom.sf(most_misses, n_samples, 0.12) > 0.9, f"{n_samples} samples are too few"
    n_misses = n_samples - np.count_nonzero(covered)
    assert n_misses <= most_misses, f"{n_misses} of {n_samples} intervals missed"
