from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from companion.overfitting import audit_selection
from companion.overfitting.selection import _reselection
from tests.chance import assert_covers

matrices = arrays(bool, st.tuples(st.integers(2, 25), st.integers(1, 6)))
quick = settings(max_examples=40, deadline=None, derandomize=True)


def coins(n_objects, n_models, risk=0.5, seed=0):
    return np.random.default_rng(seed).random((n_objects, n_models)) < risk


def figures(audit):
    return audit.apparent, audit.corrected, audit.interval, audit.effective_models


def leave_one_out(errors, groups):
    wrong = 0
    for group in set(groups):
        hidden = np.array(groups) == group
        counts = errors[~hidden].sum(axis=0).tolist()
        wrong += errors[hidden, counts.index(min(counts))].sum()
    return wrong / len(errors)


@quick
@given(matrices, st.integers(2, 10))
def test_with_ten_units_or_fewer_each_is_left_out_in_turn(errors, n_groups):
    groups = [row % n_groups for row in range(len(errors))]
    audit = audit_selection(errors, groups=groups, rng=0)
    assert audit.corrected == pytest.approx(leave_one_out(errors, groups))
    assert audit.seed_error == 0


def test_correction_is_unbiased_for_the_winner_on_fewer_rows():
    risks = np.array([0.6, 0.25])

    def mean(figure, n_objects):
        tables = (np.reshape(c, (n_objects, 2)) for c in product([0, 1], repeat=2 * n_objects))
        return sum(np.where(e, risks, 1 - risks).prod() * figure(e) for e in tables)

    corrected = mean(lambda errors: audit_selection(errors, rng=0).corrected, 4)
    assert corrected == pytest.approx(mean(lambda errors: risks[errors.sum(axis=0).argmin()], 3))


def test_correction_agrees_with_a_plain_loop_over_tenths():
    errors, rng = coins(60, 15), np.random.default_rng(1)
    parts = (np.split(rng.permutation(errors), [54]) for _ in range(4000))
    rates = [hidden[:, seen.sum(axis=0).argmin()].mean() for seen, hidden in parts]
    audits = [audit_selection(errors, rng=seed) for seed in range(30)]
    corrected = [audit.corrected for audit in audits]
    assert np.mean(corrected) == pytest.approx(np.mean(rates), abs=4 * stats.sem(rates))
    assert audits[0].seed_error == pytest.approx(np.std(corrected), rel=0.5)


@pytest.mark.parametrize("size", [1, 3])
def test_bootstrap_agrees_with_every_resample(size, monkeypatch):
    errors = np.array([[1, 0, 1], [0, 1, 1], [0, 1, 0], [1, 0, 0]])
    wrong, tests, wins = 0, 0, np.zeros(3)
    for rows in product(range(4), repeat=4):
        chosen = errors[list(rows)].sum(axis=0).argmin()
        left_out = np.delete(errors[:, chosen], rows)
        wrong, tests = wrong + left_out.sum(), tests + left_out.size
        wins[chosen] += 1 / 4**4
    monkeypatch.setattr(_reselection, "N_RESAMPLES", 100_000)
    pool = _reselection.UnitErrors.of(errors.repeat(size, axis=0), np.arange(4).repeat(size))
    excess, shares = _reselection.bootstrap_choice(pool, 0, np.random.default_rng(0))
    assert 0.5 + excess == pytest.approx(wrong / tests, abs=0.01)
    assert shares == pytest.approx(wins, abs=0.01)


@pytest.mark.parametrize("n_models", [1, 2, 3])
def test_effective_number_inverts_the_mean_of_the_least(n_models):
    least = sum(
        stats.binom.pmf(counts, 5, 0.3).prod() * min(counts) / 5
        for counts in product(range(6), repeat=n_models)
    )
    found = _reselection.independent_equivalent(least, risk=0.3, n_train=5, at_most=50)
    assert found == pytest.approx(n_models)


@pytest.mark.parametrize("group_size", [1, 4])
def test_effective_number_counts_independent_models_and_not_hopeless_ones(group_size):
    groups = np.arange(200).repeat(group_size)
    risks = [0.2] * 20 + [0.8] * 100
    found = [
        audit_selection(coins(200, 120, risks, seed)[groups], groups=groups, rng=0).effective_models
        for seed in range(30)
    ]
    assert 13 < np.median(found) < 32


@pytest.mark.parametrize("n_errors", [0, 9, 30])
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_copies_of_one_model_get_the_exact_interval(n_errors, level):
    audit = audit_selection(np.tile(np.arange(30)[:, None] < n_errors, 7), level=level)
    assert audit.apparent == audit.corrected == n_errors / 30
    assert audit.interval == pytest.approx(stats.binomtest(n_errors, 30).proportion_ci(level))
    assert (audit.best, audit.effective_models, audit.n_distinct) == (0, 1, 1)
    assert "the first of 7 tied" in repr(audit)


@quick
@given(matrices)
def test_figures_are_ordered_and_copies_change_nothing(errors):
    audit = audit_selection(errors, rng=0)
    assert audit.best == errors.sum(axis=0).argmin()
    assert 0 <= audit.interval.low <= audit.apparent <= audit.corrected <= audit.interval.high <= 1
    assert 1 <= audit.effective_models <= audit.n_distinct
    assert audit.models["wins"].sum() == pytest.approx(1)
    assert figures(audit_selection(np.tile(errors, 3), rng=0)) == figures(audit)


@pytest.mark.parametrize("risks", [[0.5] * 50, [0.1] * 50, [0.5] * 49 + [0.3]])
def test_bias_and_coverage(risks):
    audits = [audit_selection(coins(50, 50, risks, seed), rng=seed + 1) for seed in range(400)]
    truths = np.array([risks[audit.best] for audit in audits])
    low, high = np.transpose([audit.interval for audit in audits])
    assert np.mean([audit.apparent for audit in audits] - truths) < -0.06
    assert abs(np.mean([audit.corrected for audit in audits] - truths)) < 0.03
    assert_covers((low <= truths) & (truths <= high))
    spread = np.std([audit.corrected for audit in audits])
    stated = np.sqrt(np.mean([audit.standard_error**2 for audit in audits]))
    assert 0.75 < stated / spread < 1.15  # The spread of 400 figures is known to about 4%.


def test_one_model_has_the_standard_error_of_a_ratio_between_groups():
    """Groups of 1, 2, 3 and 4 rows have 1, 2, 0 and 1 errors, where 0.4 a row is expected."""
    groups = np.arange(4).repeat([1, 2, 3, 4])
    audit = audit_selection(np.c_[[1, 1, 1, 0, 0, 0, 1, 0, 0, 0]], groups=groups)
    assert audit.standard_error == pytest.approx(np.linalg.norm([0.6, 1.2, -1.2, -0.6]) / 10)


def test_repeating_rows_within_groups_adds_no_confidence():
    errors, rows = coins(40, 10), np.tile(np.arange(40), 3)
    once = audit_selection(errors, rng=0)
    thrice = audit_selection(errors[rows], groups=[f"patient {row}" for row in rows], rng=0)
    assert np.hstack(figures(thrice)) == pytest.approx(np.hstack(figures(once)))
    assert "120 rows in 40 independent groups" in repr(thrice)


def test_cross_validation_halves_the_length():
    audit = audit_selection(np.arange(40)[:, None] < 10, cross_validated=True)
    assert audit.interval == pytest.approx(stats.binomtest(5, 20).proportion_ci())


def test_folds_and_groups_are_read_from_the_index():
    errors, groups = coins(40, 5), np.arange(40) // 2
    table = pd.DataFrame(errors).assign(fold=groups % 4, group=groups).set_index(["fold", "group"])
    told = audit_selection(errors, groups=groups, cross_validated=True, rng=0)
    assert figures(audit_selection(table, rng=0)) == figures(told)
    overruled = audit_selection(table, groups=range(40), cross_validated=False, rng=0)
    assert figures(overruled) == figures(audit_selection(errors, rng=0))


def test_the_size_of_a_block_changes_nothing(monkeypatch):
    errors = coins(30, 8)
    whole = figures(audit_selection(errors, rng=0))
    monkeypatch.setattr(_reselection, "BLOCK_CELLS", 1)
    assert figures(audit_selection(errors, rng=0)) == whole


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        sparse.csr_array,
        lambda errors: errors.astype(np.float32),
        lambda errors: pd.DataFrame(errors, index=[7] * 30).astype("boolean"),
    ],
)
def test_containers_give_one_answer(convert):
    errors = coins(30, 4)
    assert figures(audit_selection(convert(errors), rng=0)) == figures(
        audit_selection(errors, rng=0)
    )


def test_labels_are_kept_and_stay_text():
    audit = audit_selection(pd.DataFrame({"a": [1, 1, 0], "<b>": [1, 0, 0]}))
    assert (audit.best, audit.best_index, list(audit.models.index)) == ("<b>", 1, ["a", "<b>"])
    assert "&lt;b&gt;" in audit._repr_html_()
    assert audit_selection(pd.DataFrame({10: [1, 1], 0.5: [0, 1]})).best == 0.5


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"error_matrix": [[0.2, 1], [0, 1]]}, ValueError, "must be binary, got 0.2"),
        ({"error_matrix": [[None, 1], [0, 1]]}, ValueError, "missing"),
        ({"groups": [1, 2]}, ValueError, "error_matrix has 3, groups has 2"),
        ({"groups": [1, 1, 1]}, ValueError, "at least 2 groups"),
        ({"groups": [1, None, 2]}, ValueError, "groups is missing"),
        ({"groups": "patient"}, TypeError, "one value per row of error_matrix"),
        ({"cross_validated": "no"}, TypeError, "True or False"),
        ({"error_matrix": GridSearchCV(SVC(), {})}, TypeError, r"call audit_search\(search, X"),
        ({"level": 95}, ValueError, "level"),
        ({"rng": -1}, ValueError, "rng"),
    ],
)
def test_bad_input_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        audit_selection(**{"error_matrix": coins(3, 2)} | options)


def test_the_upper_end_comes_from_the_bootstrap(monkeypatch):
    """A lead of two errors survives the loss of any one row, but not every resample."""
    errors = np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0, 0]])
    left_out = np.concatenate(
        [
            np.delete(errors[:, errors[list(rows)].sum(axis=0).argmin()], rows)
            for rows in product(range(5), repeat=5)
        ]
    )
    monkeypatch.setattr(_reselection, "N_RESAMPLES", 20_000)
    audit, n_errors = audit_selection(errors, rng=0), 5 * left_out.mean()
    assert audit.corrected == audit.apparent < left_out.mean() - 0.05
    high = stats.beta.isf(0.025, n_errors + 1, 5 - n_errors)
    assert audit.interval.high == pytest.approx(high, abs=0.01)


def test_the_upper_end_is_never_below_that_of_the_corrected_error():
    """Whichever row is left out, the model that errs on it is chosen."""
    audit = audit_selection(np.column_stack([np.arange(10) < 5, np.arange(10) >= 5]), rng=0)
    assert (audit.apparent, audit.corrected, audit.interval.high) == (0.5, 1, 1)


def test_unequal_groups_count_as_kishs_number():
    groups = np.arange(36).repeat([1] * 24 + [4] * 12)  # 72² / 216 = 24
    audit = audit_selection(groups[:, None] < 24, groups=groups)
    assert audit.interval == pytest.approx(stats.binomtest(8, 24).proportion_ci())


def test_a_correction_from_cross_validated_errors_is_never_printed():
    errors = coins(50, 20)
    audit, fixed = (audit_selection(errors, cross_validated=told, rng=0) for told in (True, False))
    card, page, sentence = repr(audit), audit._repr_html_(), audit.sentence()
    assert all("audit_search" in text for text in (card, page))
    assert f"{fixed.corrected:.3f}" in repr(fixed)
    assert f"{fixed.corrected:.3f}" not in card + page
    assert f"{fixed.corrected:.1%}" not in sentence
    assert audit.standard_error is None
    assert audit.corrected is None


def test_the_card_of_a_near_tie_says_why_the_correction_is_large():
    rows = np.arange(100)
    tie = audit_selection(np.column_stack([rows < 20, rows >= 80]), rng=0)
    assert tie.corrected > 0.24 > tie.models["error"].max()
    card = " ".join(repr(tie).split())
    assert (
        f"standard error of about {tie.standard_error:.2g}. It is above the error of every" in card
    )
    assert tie.standard_error > 10 * tie.seed_error
    assert "near tie" not in repr(audit_selection(np.column_stack([rows < 5, rows >= 50]), rng=0))
