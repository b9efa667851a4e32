from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from companion.rules._beam import beam_search, ranked_rules
from companion.rules._boosting import boost

seeds = st.integers(0, 10**6)


def criterion(own, other):
    return np.sqrt(own) - np.sqrt(other)


def problem(seed, n_searches=3):
    rng = np.random.default_rng(seed)
    cover = rng.random((10, 200)) < 0.6
    member = rng.random((n_searches, 200)) < 0.5
    return cover, np.arange(10) // 2, np.array([member, ~member]) * rng.random((n_searches, 200))


def plain_search(cover, feature_of, weights, width, max_terms):
    """One list of sets of terms, with no arrays of candidates."""

    def score(rule):
        return criterion(*weights[:, cover[list(rule)].all(axis=0)].sum(axis=1)) if rule else 0

    listed, parents, n_tried = [], [frozenset()], 0
    for length in range(1, max_terms + 1):
        children = {}
        for parent in parents:
            for term in range(len(cover)):
                if feature_of[term] not in feature_of[list(parent)]:
                    children.setdefault(parent | {term}, score(parent))
        n_tried += len(children)
        listed += [child for child, bar in children.items() if score(child) > bar]
        listed = sorted(listed, key=score, reverse=True)[:width]
        parents = [rule for rule in listed if len(rule) == length]
    return [tuple(sorted(rule)) for rule in listed], n_tried


@given(seeds, st.integers(1, 12), st.integers(1, 6))
def test_searches_side_by_side_equal_plain_searches(seed, width, max_terms):
    cover, feature_of, weights = problem(seed)
    levels = list(
        beam_search(cover * 1.0, feature_of, weights, criterion, width=width, max_terms=max_terms)
    )
    for search, found in enumerate(ranked_rules(levels, width)):
        expected, n_tried = plain_search(cover, feature_of, weights[:, search], width, max_terms)
        assert found == expected
        assert sum(np.isfinite(level.tried[search]).sum() for level in levels) == n_tried


def test_a_planted_conjunction_is_the_best_of_all():
    cover, feature_of, _ = problem(0)
    member = cover[[1, 4, 9]].all(axis=0)
    weights = np.array([[member], [~member]], dtype=float)
    every = [rule for size in (1, 2, 3) for rule in combinations(range(10), size)]
    best = max(every, key=lambda rule: criterion(*weights[:, 0] @ cover[list(rule)].all(axis=0)))

    def shifted(own, other):  # The class is rare, so single terms would score below 0.
        return criterion(own, other) + 20

    levels = beam_search(cover * 1.0, feature_of, weights, shifted, width=3, max_terms=3)
    assert ranked_rules(list(levels), 1) == [[best]] == [[(1, 4, 9)]]


@given(seeds, st.integers(2, 4), st.sampled_from([0.1, 1.0]))
def test_more_searches_never_raise_the_exponential_loss(seed, n_classes, learning_rate):
    cover, feature_of, _ = problem(seed)
    labels = np.random.default_rng(seed).permutation(200) % n_classes
    settings = {"max_terms": 2, "beam_width": 2, "row_share": 0.5, "term_share": 1.0}
    losses = [200 * (n_classes - 1)]
    for n_searches in (8, 16, 24):
        rng = np.random.default_rng(0)
        votes = boost(
            cover,
            feature_of,
            labels,
            rng,
            n_searches=n_searches,
            learning_rate=learning_rate,
            **settings,
        )
        totals = np.zeros((n_classes, 200))
        for (c, rule), vote in votes.items():
            assert vote.weight > 0
            totals[c] += vote.weight * cover[list(rule)].all(axis=0)
        losses.append(np.exp(totals - totals[labels, np.arange(200)]).sum() - 200)
    assert np.all(np.diff(losses) <= 1e-9)
    assert losses[-1] < losses[0]


def test_an_extension_must_beat_its_parent_and_the_least_score():
    member = np.arange(8) < 4
    weights = np.array([[member], [~member]], dtype=float)
    # Terms 0 and 1 are copies. Term 2 raises their score from 1 to 2, and term 3 changes nothing.
    cover = np.array([np.arange(8) < 5] * 2 + [np.arange(8) != 4, np.ones(8)], dtype=float)

    def found(min_score):
        options = {"width": 9, "max_terms": 2, "min_score": min_score}
        levels = beam_search(cover, np.arange(4), weights, criterion, **options)
        return ranked_rules(list(levels), 9)[0]

    assert found(0) == [(0, 2), (1, 2), (0,), (1,), (2,)]
    assert found(2) == [(0,), (1,), (2,)]
