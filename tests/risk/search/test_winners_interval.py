"""The interval of a search's winner, on cases that are worked by hand."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit

from companion import audit_search, estimate_risk
from companion.risk.search._evidence import _choose_without_pairs
from companion.risk.search._trial import PairTables
from tests.risk.by_hand import (
    BINOMIAL,
    CHANCE,
    CHAOS,
    DEPENDENCE,
    FALL,
    FOLDS,
    REPEATS,
    RING,
    ROWS,
    Dictated,
    Forgetful,
    X,
    Y,
    beta_interval,
    steady,
)


def audit(*tables, turned=0, features=X):
    search = GridSearchCV(Dictated(turned=turned), {"table": tables}, cv=FOLDS)
    return audit_search(search, features, Y, rng=0)


def test_the_winners_own_curve_and_half_of_its_optimism_lower_the_hopeful_end():
    """The first wins with 20%, and its curve falls by 0.1. Each outer fold chooses the second."""
    found = audit(steady(4, 6), steady(6, 5))
    assert (found.apparent, found.corrected) == pytest.approx((0.2, 0.3))
    length = 100 / (1 + 0.6**4 / 4)
    assert found.interval == pytest.approx(beta_interval(0.3 - 0.1 - 0.05, 0.3, length))


def test_a_nested_figure_that_beats_the_winners_own_moves_neither_end():
    """Each outer fold chooses the candidate that makes 6 errors on it, and not 7 or 9."""
    early = np.arange(5) < 3
    first = np.where(np.eye(5), np.where(early, 6, 7), 6 + np.outer(~early, ~early))
    second = np.where(np.eye(5), np.where(early, 9, 6), 6 + np.outer(early, early))
    second -= np.outer(early, ~early)
    found = audit(first, second)
    assert (found.apparent, found.corrected) == pytest.approx((0.32, 0.3))
    # The winner's 20 changes are six of -1 and 14 of 0, with the variance 0.21.
    fall = 0.015 - 1.25 * 2.5 * 0.21e-4 / 0.015
    assert found.interval == pytest.approx(beta_interval(0.3 - fall, 0.3, 100 / (1 + 0.6**4 / 4)))


def test_probes_take_the_place_of_chaos_at_the_cautious_end_alone():
    calm = 1 + CHANCE + (DEPENDENCE + REPEATS) / BINOMIAL
    low, high = beta_interval(0.2 - FALL, 0.2, 100 / (calm + CHAOS / BINOMIAL))
    assert audit(RING, features=X[:, :1]).interval == pytest.approx((low, high), rel=1e-5)
    high = beta_interval(0, 0.26, 100 / calm)[1]
    assert audit(RING, turned=0.02).interval == pytest.approx((low, high), rel=1e-5)


def test_without_a_pair_the_choice_is_made_on_the_remaining_folds():
    scores, totals = np.random.default_rng(0).random((2, 4, 5, 5))
    scores[:, range(5), range(5)] = np.nan
    found = _choose_without_pairs([PairTables(*each) for each in zip(scores, totals, strict=True)])
    for a, b in permutations(range(5), 2):
        others = [fold for fold in range(5) if fold not in (a, b)]
        assert found[a, b] == totals[scores[:, others, a].mean(axis=1).argmax(), a, b]


def test_forwards_one_candidate_gets_the_interval_of_estimate_risk():
    data, cv = (X[:, :1], ROWS % 2), TimeSeriesSplit(4)
    found = audit_search(GridSearchCV(Forgetful(2, 3), {}, cv=cv), *data, rng=0)
    plain = estimate_risk(Forgetful(2, 3), *data, time=ROWS, cv=[*cv.split(ROWS)][1:], rng=0)
    assert plain.parts.fall > 0.1
    assert found.interval == pytest.approx(plain.interval)
