from dataclasses import FrozenInstanceError
from fractions import Fraction
from functools import cache
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, multinomial

from companion import (
    binomial_interval,
    sample_size_for_gap,
    sample_size_for_limit,
    sample_size_for_width,
)

MOST = 220
SIZES = np.arange(MOST + 1)
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
powers = st.sampled_from([0.05, 0.3, 0.8, 0.9, 0.99])
prevalences = st.sampled_from([1, 1, 0.999, 0.9, 0.5, 0.2])


@cache
def intervals(level, side):
    """The ends for every size and count of errors; with no objects, the whole range."""
    low, high = np.zeros((MOST + 1, MOST + 1)), np.ones((MOST + 1, MOST + 1))
    n, m = (each[1:] for each in np.tril_indices(MOST + 1))
    low[n, m], high[n, m] = binomial_interval(m, n, level=level, side=side)
    return low, high


def pmf(p):
    return binom.pmf(SIZES, SIZES[:, None], p)


def agree(plan, chances, share):
    """Check a plan against the power of every size, as far as the enumeration reaches."""
    powers = pmf(share) @ chances
    assert plan.power_at(SIZES[1:]) == pytest.approx(powers[1:], abs=1e-11)
    enough = powers >= plan.target_power - 1e-12
    assert enough[plan.n_test :].all()
    assert not enough[: plan.n_first].any()
    if plan.n_first <= MOST:
        assert enough[plan.n_first]
    if plan.n_test <= MOST:
        assert not enough[plan.n_test - 1]
        assert plan.power == pytest.approx(powers[plan.n_test])


@quick
@given(
    st.floats(0.1, 0.95),
    st.floats(0, 0.6),
    powers,
    prevalences,
    st.sampled_from([(0.95, "upper"), (0.8, "two-sided")]),
)
def test_a_limit_agrees_with_trying_every_interval(limit, ratio, power, prevalence, kind):
    risk, (level, side) = round(limit * ratio, 4), kind
    plan = sample_size_for_limit(
        limit, risk=risk, power=power, level=level, side=side, prevalence=prevalence
    )
    passes = intervals(level, side)[1] <= limit
    agree(plan, (pmf(risk) * passes).sum(axis=1), prevalence)
    if prevalence == 1 and plan.n_test <= MOST:
        assert plan.max_errors == passes[plan.n_test].sum() - 1


@quick
@given(
    st.floats(0.12, 0.95),
    st.sampled_from([None, 0, 0.02, 0.2, 0.5, 0.9, 1]),
    powers,
    prevalences,
    st.sampled_from([0.8, 0.95]),
)
def test_a_width_agrees_with_trying_every_interval(width, risk, power, prevalence, level):
    plan = sample_size_for_width(width, risk=risk, power=power, level=level, prevalence=prevalence)
    low, high = intervals(level, "two-sided")
    passes = high - low <= width
    if risk is None:
        chances = (passes | (SIZES[:, None] < SIZES)).all(axis=1)
    else:
        chances = (pmf(risk) * passes).sum(axis=1)
    agree(plan, chances, prevalence)


@quick
@given(st.floats(0.2, 1), st.floats(0.4, 1), powers, prevalences)
def test_a_gap_agrees_with_the_sign_test_in_integers(discordance, ratio, power, prevalence):
    gap = discordance * ratio
    plan = sample_size_for_gap(gap, discordance=discordance, power=power, prevalence=prevalence)
    agree(plan, (pmf((1 - ratio) / 2) * significant()).sum(axis=1), discordance * prevalence)


@cache
def significant():
    table = np.zeros((MOST + 1, MOST + 1), dtype=bool)
    for n in range(MOST + 1):
        tails = np.cumsum(np.array([comb(n, m) for m in range(n + 1)], dtype=object))
        table[n, : n + 1] = [Fraction(2 * tail, 2**n) <= Fraction(1, 20) for tail in tails]
    return table


def test_a_gap_in_one_class_agrees_with_every_table_of_counts():
    n, better, worse = 16, 0.8 * 0.1, 0.8 * 0.7
    power = sum(
        multinomial.pmf([b, c, n - b - c], n, [better, worse, 1 - better - worse])
        for b in range(n + 1)
        for c in range(b + 1, n + 1 - b)
        if binomtest(b, b + c).pvalue <= 0.05
    )
    plan = sample_size_for_gap(0.6, discordance=0.8, prevalence=0.8)
    assert plan.power_at(n) == pytest.approx(power)


def test_the_saw_tooth_in_the_manual_of_gsdesign():
    # nBinomial1Sample(p0=0.05, p1=0.2, alpha=0.025) counts successes, so the rates are mirrored.
    plan = sample_size_for_limit(0.95, risk=0.8, side="two-sided")
    assert (plan.n_first, plan.n_test, plan.max_errors) == (33, 39, 39 - 6)
    published = [0.5793257, 0.8178743, 0.7003512, 0.7996256, 0.8199868]
    assert plan.power_at([25, 33, 34, 38, 39]) == pytest.approx(published, abs=1e-7)


def test_mcnemar_in_the_manual_of_pwrss():
    # power.exact.mcnemar(prob10=0.2, prob01=0.1)
    plan = sample_size_for_gap(0.1, discordance=0.3)
    assert (plan.n_test, round(plan.power, 3), round(plan.power_at(100), 3)) == (249, 0.801, 0.373)


@pytest.mark.parametrize("limit", [0.05, 1e-3, 1e-6])
def test_a_perfect_model_needs_the_size_at_which_no_errors_are_enough(limit):
    plan = sample_size_for_limit(limit, risk=0)
    assert plan.n_test == np.ceil(np.log(0.05) / np.log1p(-limit))
    assert (plan.power, plan.max_errors) == (1, 0)


def test_a_bound_that_equals_the_limit_shows_it():
    """Two right answers have the chance 1/4 at a risk of 1/2."""
    assert sample_size_for_limit(0.5, risk=0, level=0.75).n_test == 2


def test_a_large_plan_agrees_with_a_scan():
    sizes = np.arange(1, 40_000)
    enough = binom.cdf(binom.ppf(0.05, sizes, 0.01) - 1, sizes, 0.008) >= 0.8
    plan = sample_size_for_limit(0.01, risk=0.008)
    assert (plan.n_first, plan.n_test) == (sizes[enough].min(), sizes[~enough].max() + 1)


def test_teeth_that_survive_a_random_count_are_found():
    plan = sample_size_for_limit(0.01, risk=0.003, power=0.76, prevalence=0.7)
    sizes, counts = np.arange(1, 2200), np.arange(2200)
    chances = binom.cdf(binom.ppf(0.05, counts[1:], 0.01) - 1, counts[1:], 0.003)
    enough = np.array([binom.pmf(counts[1 : n + 1], n, 0.7) @ chances[:n] for n in sizes]) >= 0.76
    assert (plan.n_first, plan.n_test) == (sizes[enough].min(), sizes[~enough].max() + 1)
    assert plan.n_first < plan.n_test


def test_the_cards_say_what_is_promised():
    plan = sample_size_for_limit(0.05, risk=0.03)
    card = " ".join(repr(plan).split())
    assert "no more than 25 of 694 wrong" in card
    assert "exactly 601 would do, but 693 would not" in card
    with pytest.raises(FrozenInstanceError):
        plan.n_test = 1
    assert sample_size_for_width(0.1).sentence().startswith("Whatever the risk, a test on 402")
    in_class = sample_size_for_gap(0.05, discordance=0.1, prevalence=0.2)
    assert "the class makes up 20% of objects" in in_class.sentence()
    assert "about 337 in the class" in in_class._repr_html_()
    assert in_class.max_errors is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample_size_for_limit(0.9, risk=0.95), "risk must be below limit.*one less"),
        (lambda: sample_size_for_limit(5, risk=0.01), "limit must be a number from 0 to 1"),
        (lambda: sample_size_for_limit(1, risk=0.01), "limit must be a share below 1"),
        (lambda: sample_size_for_limit(0.1, risk=np.nan), "risk must be"),
        (lambda: sample_size_for_limit(0.1, risk=0, side="lower"), "side must be"),
        (lambda: sample_size_for_limit(0.1, risk=0, power=1), "power must be from"),
        (lambda: sample_size_for_limit(0.1, risk=0, level=95), "level must"),
        (lambda: sample_size_for_limit(0.1, risk=0, prevalence=0), "prevalence must be above 0"),
        (lambda: sample_size_for_limit(0.1, risk=0.09999), "more than 10,000,000"),
        (lambda: sample_size_for_limit(1e-300, risk=0), "more than 10,000,000"),
        (lambda: sample_size_for_width(0), "width must be above 0"),
        (lambda: sample_size_for_width(1e-9, risk=0.1), "more than 10,000,000"),
        (lambda: sample_size_for_width(0.1, prevalence=1e-9), "collect the class by itself"),
        (lambda: sample_size_for_gap(0.2, discordance=0.1), "discordance must be at least gap"),
        (lambda: sample_size_for_gap(1e-6, discordance=0.5), "more than 10,000,000"),
        (lambda: sample_size_for_width(0.1).power_at([10, 0]), "n_test must be"),
        (lambda: sample_size_for_width(0.1).power_at(10**400), "n_test must be"),
    ],
)
def test_a_refusal_gives_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
