from fractions import Fraction
from itertools import combinations, product
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from companion import leaderboard
from companion.overfitting.selection import _leaderboard, _pairs
from companion.overfitting.selection._totals import Totals
from tests.chance import N_SAMPLES, assert_covers


def similar(risks, n_objects, seed, shared=0.6):
    rng = np.random.default_rng(seed)
    own, common = rng.random((n_objects, len(risks))), rng.random((n_objects, 1))
    return np.where(rng.random(own.shape) < shared, common, own) < risks


def by_holm(errors):
    """The pairs (better, worse) of McNemar's test with Holm's correction, in exact fractions."""
    tests = []
    for i, j in combinations(range(errors.shape[1]), 2):
        b, c = (int(np.sum(errors[:, x] > errors[:, y])) for x, y in [(i, j), (j, i)])
        p = Fraction(2 * sum(comb(b + c, k) for k in range(min(b, c) + 1)), 2 ** (b + c))
        tests.append((p, (i, j) if b < c else (j, i)))
    found = []
    for p, pair in sorted(tests):
        if p * (len(tests) - len(found)) > Fraction(1, 20):
            break
        found.append(pair)
    return found


def by_plain_steps(errors, sums, failure):
    """Step down one pair at a time, given the models' signed sums under each flip."""
    pairs, totals = {}, errors.sum(axis=0)
    for i, j in combinations(range(errors.shape[1]), 2):
        if root := np.sum(errors[:, i] != errors[:, j]) ** 0.5:
            pairs[i, j] = abs(totals[i] - totals[j]) / root, abs(sums[i] - sums[j]) / root
    found = set()
    for pair in sorted(pairs, key=lambda pair: -pairs[pair][0]):
        largest = np.max([flipped for _, flipped in pairs.values()], axis=0)
        if (1 + np.sum(largest >= pairs.pop(pair)[0] - 1e-6)) / (1 + largest.size) > failure:
            break
        found.add(pair)
    return found


def by_step_down(errors, failure):
    totals = Totals.of(errors, np.arange(len(errors)))
    pairs = _pairs.Pairs.of(totals)
    none = np.zeros(pairs.leads.size, dtype=bool)
    parted = pairs.take(_pairs.step_down(totals, pairs, none, failure, np.random.default_rng(0)))
    return set(zip(parted.first, parted.second, strict=True))


def holds(board, risks):
    inside = (board.table["low"] <= risks) & (risks <= board.table["high"])
    return inside.all() and not (board.beats.to_numpy() & (risks[:, None] >= risks)).any()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(2, 150), st.lists(st.floats(0, 1), min_size=1, max_size=9), st.integers(0, 99))
def test_the_statements_agree_with_one_another_and_include_holms(n_objects, risks, seed):
    errors = similar(risks, n_objects, seed)
    board = leaderboard(errors, rng=seed)
    beats, (error, low, high, best, worst) = board.beats.to_numpy(), board.table.to_numpy().T
    assert list(board.table) == ["error", "low", "high", "best_rank", "worst_rank"]
    assert np.array_equal(error, errors.mean(axis=0))
    assert ((low >= 0) & (low <= error) & (error <= high) & (high <= 1)).all()
    assert (error[:, None] < error)[beats].all()
    assert beats[beats @ beats].all()
    assert beats[high[:, None] < low].all()
    assert (best <= stats.rankdata(error, "min")).all()
    assert (worst >= stats.rankdata(error, "max")).all()
    assert set(board.may_be_best) == set(np.flatnonzero(~beats.any(axis=0)))
    assert board.n_parted == beats.sum() == (best - 1).sum() == (len(risks) - worst).sum()
    holm = by_holm(errors)
    assert board.n_parted_by_holm == len(holm)
    assert all(beats[pair] for pair in holm)


@pytest.mark.parametrize(("n_models", "level"), [(1, 0.95), (4, 1 - 0.01 / 4)])
def test_the_intervals_are_scipys_exact_ones(n_models, level):
    errors = similar([0.3, 0, 1, 0.1][:n_models], 80, 0)
    expected = [stats.binomtest(m, 80).proportion_ci(level) for m in errors.sum(axis=0)]
    assert np.allclose(leaderboard(errors).table[["low", "high"]], expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_flips_agree_with_all_the_signs_enumerated(seed):
    errors = similar([0.05, 0.2, 0.5, 0.8, 0.95], 13, seed)
    sums = (np.array(list(product([-1, 1], repeat=13))) @ errors).T
    surely, at_most = (by_plain_steps(errors, sums, failure) for failure in (0.025, 0.06))
    assert surely
    assert surely <= by_step_down(errors, 0.04) <= at_most


def test_stepping_by_blocks_equals_stepping_by_pairs():
    errors = similar(np.linspace(0.1, 0.6, 24), 200, 0)
    sums = _pairs._flipped_sums(errors.astype(np.float32), 2000, np.random.default_rng(0))
    expected = by_plain_steps(errors, sums.astype(float), 0.04)
    assert 64 < len(expected) < 276 - 64
    assert by_step_down(errors, 0.04) == expected


def test_independent_models_meet_tukeys_threshold():
    errors = np.random.default_rng(0).random((3000, 12)) < 0.5
    sums = _pairs._flipped_sums(errors.astype(np.float32), 4000, np.random.default_rng(1))
    largest = _pairs._largest(sums, _pairs.Pairs.of(Totals.of(errors, np.arange(3000))), 0)
    tukey = stats.studentized_range.ppf(0.95, 12, np.inf) / 2**0.5
    assert np.quantile(largest, 0.95) == pytest.approx(tukey, abs=0.08)


def test_copies_cost_holm_its_verdict_but_not_us():
    pair = np.array([[0, 1]] * 20 + [[1, 0]] * 5 + [[0, 0]] * 75)
    board = leaderboard(pair.repeat(20, axis=1), rng=0)
    assert (board.n_parted, board.n_parted_by_holm) == (400, 0)
    assert board.may_be_best == list(range(20))
    assert board.table.loc[39, ["best_rank", "worst_rank"]].tolist() == [21, 40]


def test_a_chain_of_verdicts_is_followed_to_its_end():
    steps = np.eye(6, k=1, dtype=bool)
    assert np.array_equal(_pairs.with_consequences(steps), np.triu(np.ones((6, 6), bool), 1))


def test_the_statements_hold_together_for_ties():
    risks = np.repeat([0.2, 0.4], 6)
    held = [holds(leaderboard(similar(risks, 100, seed), rng=seed), risks) for seed in range(1000)]
    assert_covers(held)


def test_groups_protect_against_a_model_that_fails_them_whole():
    rng, groups, risks = np.random.default_rng(0), np.arange(600) // 10, np.full(2, 0.05)
    told, untold = [], []
    for _ in range(N_SAMPLES):
        errors = np.column_stack([rng.random(60)[groups], rng.random(600)]) < 0.05
        told.append(holds(leaderboard(errors, groups=groups, rng=rng), risks))
        untold.append(holds(leaderboard(errors, rng=rng), risks))
    assert_covers(told)
    assert np.mean(untold) < 0.8


def lumpy_and_even():
    """In 200 groups of ten, one model makes 5 errors in 40 of them, and another 2 in each."""
    groups, place = np.divmod(np.arange(2000), 10)
    return np.column_stack([(groups < 40) & (place < 5), place < 2]), groups


def test_the_intervals_of_groups_by_hand():
    """The first's residuals are 4 and -1. Their squares sum to 800 and their cubes to 2,400.

    So a lump is 3 errors, which adds 2 to the variance for each error missed. Two unseen groups
    add 2 × 10 × 9.
    """
    errors, groups = lumpy_and_even()
    table, z = leaderboard(errors, groups=groups, rng=0).table, stats.norm.isf(0.0025)
    for model, (rate, variance) in enumerate([(0.1, 800 / 0.995 + 180), (0.2, 180)]):
        margin = optimize.brentq(lambda w, v: w**2 - z**2 * (v + w), 0, 1000, args=(variance,))
        length = min(rate * (1 - rate) * (2000 * z / margin) ** 2, 2000)
        wrong, right = rate * length, (1 - rate) * length
        ends = stats.beta.ppf([0.0025, 0.9975], [wrong, wrong + 1], [right + 1, right])
        assert table.loc[model, ["low", "high"]].tolist() == pytest.approx(ends)


def test_lumps_of_right_answers_count_as_lumps_of_errors_do():
    errors, groups = lumpy_and_even()
    one, other = (leaderboard(each, groups=groups, rng=0).table for each in (errors, ~errors))
    assert np.allclose(one[["low", "high"]], 1 - other[["high", "low"]])


def test_lumps_that_both_models_share_do_not_weaken_a_lead():
    errors, groups = lumpy_and_even()
    errors[:, 1] = errors[:, 0] | (np.arange(2000) % 10 == 9)
    scores = Totals.of(errors, groups).scores(np.array([200]), np.array([200]), 0.04)
    assert scores == pytest.approx([200**0.5])


def test_a_lead_between_groups_by_hand():
    totals = Totals.of(*lumpy_and_even())
    pairs = _pairs.Pairs.of(totals)
    assert (pairs.leads.item(), pairs.variances.item()) == (-200, 40 * 3**2 + 160 * 2**2)
    scores = totals.scores(np.array([-200, 36, 35]), np.full(3, 1000), 0.04)
    # Luck in missing whole groups explains 9 ln 50 = 35.2 errors.
    assert scores == pytest.approx([200 / 1400**0.5, 36 / 1072**0.5, 0])


@pytest.mark.parametrize(
    ("leads", "parted"),
    [([7, 6, 7], [True] * 3), ([7, 6, 6], [True, False, False]), ([6, 6, 6], [False] * 3)],
)
def test_holms_steps_by_hand(leads, parted):
    """Six wins and no losses have p = 1/32, and seven 1/64. The steps are 1/60, 1/40 and 1/20."""
    pairs = _pairs.Pairs(None, None, np.array(leads), np.array(leads))
    assert _pairs.holm(pairs, 0.05).tolist() == parted


def test_intervals_that_do_not_meet_part_a_pair_without_the_flips(monkeypatch):
    monkeypatch.setattr(_leaderboard, "step_down", lambda totals, pairs, parted, *_: parted)
    errors, groups = lumpy_and_even()
    assert leaderboard(errors, groups=groups).beats.loc[0, 1]


def test_repeating_each_row_in_its_group_adds_no_certainty():
    errors = similar([0.1, 0.2, 0.3, 0.7], 100, 0)
    once = leaderboard(errors, rng=0)
    again = leaderboard(errors.repeat(7, axis=0), groups=np.arange(700) // 7, rng=0)
    assert np.allclose(again.table[["low", "high"]], once.table[["low", "high"]])
    assert 3 <= again.n_parted <= once.n_parted
    assert (again.n_objects, again.n_groups, again.n_parted_by_holm) == (700, 100, None)
    pd.testing.assert_frame_equal(leaderboard(errors, groups=range(100), rng=0).table, once.table)


def test_many_harmless_groups_cost_little():
    errors = similar(np.linspace(0.1, 0.4, 10), 4000, 0)
    plain, grouped = (leaderboard(errors, groups=g, rng=0) for g in (None, np.arange(4000) // 4))
    widths = [(board.table["high"] - board.table["low"]).mean() for board in (plain, grouped)]
    assert widths[0] <= widths[1] < 1.1 * widths[0]
    assert grouped.n_parted >= plain.n_parted - 2


def test_the_order_of_rows_and_columns_changes_no_verdict():
    errors = pd.DataFrame(similar(np.linspace(0.1, 0.4, 40), 300, 0))
    shuffled = errors.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    found = leaderboard(shuffled, rng=0).beats.sort_index().sort_index(axis=1)
    assert np.array_equal(found, leaderboard(errors, rng=0).beats)


def test_the_card_and_the_sentence_say_what_was_assumed():
    errors = pd.DataFrame(np.zeros((40, 7)), columns=["<b>", *"bcdefg"])
    board = leaderboard(errors, groups=np.arange(40) // 2, level=0.9)
    card = " ".join(repr(board).split())
    for words in ["40 objects in 20 independent groups", "90% for all", "2 more", "0 of 21"]:
        assert words in card
    assert "Holm" not in card
    assert "&lt;b&gt;" in board._repr_html_()
    assert "tied with 6 others. Any of 7 models may be the best" in board.sentence()
    assert "The difference is not shown to be real" in leaderboard(np.eye(2)).sentence()
    assert leaderboard({"a": [0] * 30}).sentence() == (
        "On 30 independent objects, a had an error rate of 0.0% (interval 0.0% to 11.6%), "
        "with 95% confidence."
    )


@pytest.mark.parametrize("options", [{"level": 95}, {"level": 0.9999}, {"rng": -1}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        leaderboard([[0, 1], [1, 1]], **options)


def test_the_card_says_what_gap_the_groups_hide():
    def board(n_groups, n_failed):
        groups = np.arange(1000) % n_groups
        return leaderboard({"a": groups < 0, "b": groups < n_failed}, groups=groups, rng=0)

    assert "below about 9.4 percentage points" in repr(board(40, 3))  # ln(50) * 24 of 1,000
    assert (board(40, 3).n_parted, board(40, 20).n_parted) == (0, 1)
    assert "no gap is likely" in repr(board(4, 2))
    assert "these groups" not in repr(board(1000, 3))
