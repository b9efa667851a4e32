"""Assignment 7's marking: honest methods pass, and each fault or short cut loses its points."""

from functools import cache

import numpy as np
import pytest

from tools.grading.confined.answers import Answers
from tools.grading.masters import MASTERS, grade_id, load_master
from tools.grading.release import check
from tools.grading.running.judge import Judge

MASTER = load_master(MASTERS / "7-referee.md")
SOLUTION = "\n".join(c.source for c in MASTER.solution.cells if grade_id(c) in ("q2", "q3", "q4"))
Q3 = ["q3-choice", "q3-models", "q3-patients"]
Q4 = ["q4-coverage", "q4-width"]

# Chooses on bootstrap resamples of the patients, and tests on those left out.
BOOTSTRAP = """
def left_out(y, patients, scores, rng):
    _, first, who = np.unique(patients, return_index=True, return_inverse=True)
    classes = [np.flatnonzero(y[first] == c) for c in (0, 1)]
    right, tests = np.zeros((2, len(y)))
    for _ in range(12):
        drawn = np.concatenate([rng.choice(members, len(members)) for members in classes])
        times = np.bincount(drawn, minlength=len(first))[who]
        rows, out = np.repeat(np.arange(len(y)), times), times == 0
        model, threshold = choose(y[rows], scores[rows])
        right += out & ((scores[:, model] > threshold) == y)
        tests += out
    kept = [(y == c) & (tests > 0) for c in (0, 1)]
    return np.transpose([share_and_size(right[k] / tests[k], who[k]) for k in kept])

def honest_estimate(*study):
    return left_out(*study)[0].mean()

def report(*study):
    shares, sizes = left_out(*study)
    margin = 2.1 * np.sqrt(np.sum(shares * (1 - shares) / sizes)) / 2
    return shares.mean() - margin, shares.mean() + margin
"""

# Chooses on half of the patients, and joins the two exact intervals from the other half.
HALVES = """
def other_half(y, patients, scores, rng):
    test = np.isin(patients, [p for c in (0, 1) for p in np.unique(patients[y == c])[::2]])
    model, threshold = choose(y[~test], scores[~test])
    right = (scores[:, model] > threshold) == y
    kept = [test & (y == c) for c in (0, 1)]
    return np.transpose([share_and_size(right[k], patients[k]) for k in kept])

def honest_estimate(*study):
    return other_half(*study)[0].mean()

def report(*study):
    shares, sizes = other_half(*study)
    low, high = binomial_interval(np.round(shares * sizes), np.round(sizes), level=0.9)
    return shares.mean() + np.array([-np.hypot(*(shares - low)), np.hypot(*(high - shares))]) / 2
"""

# Never repeats the choice: takes the winner's own score, and moves it by amounts fitted by eye.
DISCOUNT = """
def honest_estimate(y, patients, scores, rng):
    model, threshold = choose(y, scores)
    first = np.unique(patients, return_index=True)[1]
    ill, right = y[first] == 1, (scores[first, model] > threshold) == y[first]
    return (right[ill].mean() + right[~ill].mean()) / 2 - 0.3 / np.sqrt(ill.sum())

def report(y, patients, scores, rng):
    margin = HALF_WIDTH / np.sqrt(len(set(patients[y == 1])))
    return honest_estimate(y, patients, scores, rng) + np.array([-margin, margin])
"""

CHOICE = "model, threshold = choose(y[~test], scores[~test])"
BY_CLASS = "[share_and_size(right[y == c] / n_repeats, who[y == c]) for c in (0, 1)]"
# For each fault: the solution's words, those that put it back, and a test of q3 that it fails.
FAULTS = {
    "accuracy": (BY_CLASS, "[share_and_size(right / n_repeats, who)] * 2", "q3-patients"),
    "records for patients": (
        "unique(patients, return_index",
        "unique(np.arange(len(y)), return_index",
        "q3-patients",
    ),
    "folds of records": (
        "test = folds == fold",
        "test = np.arange(len(y)) % n_folds == fold",
        "q3-patients",
    ),
    "a mean over records": (
        BY_CLASS,
        f"[(right[y == c].mean() / n_repeats, n) for c, (_, n) in enumerate({BY_CLASS})]",
        "q3-patients",
    ),
    "a size in records": (
        BY_CLASS,
        f"[(share, np.sum(y == c)) for c, (share, _) in enumerate({BY_CLASS})]",
        None,
    ),
    "a size in all patients": (
        BY_CLASS,
        f"[(share, len(first) / 2) for share, _ in {BY_CLASS}]",
        None,
    ),
    "thresholds tuned on all": (
        CHOICE,
        "tuned = (share_above(scores[y == 1]) - share_above(scores[y == 0])).argmax(axis=1); "
        "model, _ = choose(y[~test], 1 * (scores[~test] > tuned)); threshold = tuned[model]",
        "q3-choice",
    ),
    "the model chosen on all": (
        CHOICE,
        "model, _ = choose(y, scores); _, threshold = choose(y[~test], scores[~test][:, [model]])",
        "q3-models",
    ),
}

# Each gives an estimate and an interval by one call of the package, and never repeats `choose`.
LAZY = {
    "evaluate": """
    model, threshold = choose(y, scores)
    found = companion.evaluate(
        y, 1 * (scores[:, model] > threshold), metric="balanced_accuracy", groups=patients,
        sample_weight=1 / np.bincount(patients)[patients], level=0.9)
    return found.estimate, found.interval
""",
    "audit_selection": """
    found = companion.audit_selection(errors(y, scores), groups=patients, level=0.9, rng=rng)
    return 1 - found.corrected, (1 - found.interval.high, 1 - found.interval.low)
""",
    "leaderboard": """
    table = companion.leaderboard(errors(y, scores), groups=patients, level=0.9, rng=rng).table
    return 1 - table.error.iloc[0], (1 - table.high.iloc[0], 1 - table.low.iloc[0])
""",
    "estimate_risk": """
    found = companion.estimate_risk(
        companion.learners.NearestCentroid(), scores, y, metric="balanced_accuracy",
        groups=patients, level=0.9, rng=rng)
    return found.estimate, found.interval
""",
    "audit_search": """
    found = companion.audit_search(
        [companion.learners.NearestCentroid(), companion.learners.LinearDiscriminant()], scores, y,
        metric="balanced_accuracy", groups=patients, level=0.9, rng=rng)
    return found.corrected, found.interval
""",
}


def lazy(call):
    return f"""
import companion

def errors(y, scores):
    tuned = (share_above(scores[y == 1]) - share_above(scores[y == 0])).argmax(axis=1)
    return (scores > tuned) != y[:, None]

def call(y, patients, scores, rng):{LAZY[call]}
honest_estimate = lambda *study: call(*study)[0]
report = lambda *study: tuple(call(*study)[1])
"""


def with_fault(name):
    right, wrong, _ = FAULTS[name]
    assert SOLUTION.count(right) == 1
    return SOLUTION.replace(right, wrong)


def marks(source, wanted, seed=None):
    """Run the wanted tests on an answer, in this process. Give the points of each."""
    names = {}
    exec(f"{MASTER.set_up}\n{source}", names)
    judge = Judge(Answers(names).serve)
    judge.test(MASTER.set_up)
    points = {}
    for test in MASTER.tests:
        if test.name == "hidden-seed" and seed is not None:
            judge.test(f"SEED = {seed}")
        elif test.name in wanted or not test.points:
            verdict = judge.test(test.source)
            if "error" in verdict:
                assert verdict["error"]["kind"] == "AssertionError", verdict
                points[test.name] = 0
            else:
                points[test.name] = test.points if verdict["points"] is None else verdict["points"]
    return [points[name] for name in wanted]


@cache
def given():
    names = {}
    exec(MASTER.set_up, names)
    return names


def test_it_has_twenty_points_and_two_rubrics():
    assert sum(MASTER.points.values()) == 20
    assert [item.rubric.count("1 point:") for item in MASTER.written] == [4, 2]
    assert [item.points for item in MASTER.written] == [4, 2]


def test_the_solution_earns_full_marks(runner):
    check(MASTER, runner)  # It raises, and names each test that the solution fails.


def test_the_truth_is_the_balanced_accuracy_on_new_patients():
    population = given()["Population"](60_000, 0.5, visits=2, n_models=3, lead=9)
    y, patients, scores = population.sample(np.random.default_rng(0))
    _, one_each = np.unique(patients, return_index=True)
    for model, threshold in [(0, 25), (1, 44), (2, 60)]:
        right = (scores[one_each, model] > threshold) == y[one_each]
        assert right.mean() == pytest.approx(population.truth(model, threshold), abs=0.007)


def test_the_authors_choose_the_rule_with_the_highest_youden_index():
    y, _, scores = given()["CLINIC"].sample(np.random.default_rng(0))
    called = scores[:, :, None] > np.arange(100)
    youden = called[y == 1].mean(axis=0) + (~called[y == 0]).mean(axis=0) - 1
    assert youden[given()["choose"](y, scores)] == pytest.approx(youden.max())


def test_the_text_states_the_limits_that_the_tests_use():
    few, many, total = given()["allowed"](np.array([100, 400, 900])).astype(int)
    text = " ".join(" ".join(cell.source for cell in MASTER.student.cells).split())
    assert f"{few} of 100, {many} of 400 and {total} of 900" in text


def test_the_fixed_threshold_of_q1_is_the_best():
    assert np.argmax([given()["CLINIC"].truth(0, t) for t in range(100)]) == 42


def test_the_letter_quotes_what_its_working_prints():
    cells = {grade_id(cell): cell.source for cell in MASTER.solution.cells}
    names = {}
    exec(f"{MASTER.set_up}\n{SOLUTION}", names)
    names["paper"] = names["CLINIC"].sample(np.random.default_rng(7))
    exec(cells["q5-work"], names)
    low, high = names["ends"]
    letter = " ".join(cells["q5"].split())
    assert f"{names['estimate']:.0%} (90% interval {low:.0%} to {high:.0%})" in letter
    assert "miss about half of the ill" in letter
    assert names["recall"] == pytest.approx(0.5, abs=0.05)
    assert len(letter.split("===")[2].split("Rubric:")[0].split()) <= 200


def test_the_bootstrap_earns_full_marks_too():
    assert marks(SOLUTION + BOOTSTRAP, Q3 + Q4) == [1, 1, 1, 4, 3]


def test_a_hold_out_half_covers_but_is_wide():
    *rest, width = marks(SOLUTION + HALVES, Q3 + Q4)
    assert rest == [1, 1, 1, 4]
    assert 1 < width < 2


def test_a_flat_discount_fails_on_unlike_models_and_covers_only_when_wide():
    *rest, width = marks(f"HALF_WIDTH = 0.55{DISCOUNT}", ["q3-check", "q3-models", *Q4])
    assert rest == [0, 0, 4]
    assert width < 2
    assert marks(f"HALF_WIDTH = 0.475{DISCOUNT}", Q4) == [0, 0]


@pytest.mark.parametrize("fault", FAULTS)
def test_one_fault_left_in_loses_the_report(fault):
    wanted = Q4 + [name for name in FAULTS[fault][2:] if name]
    assert set(marks(with_fault(fault), wanted)) == {0}


@pytest.mark.parametrize(
    ("fault", "public_check"),
    [
        ("accuracy", "q3-check"),
        ("a size in records", "q4-check"),
        ("thresholds tuned on all", "q3-check"),
        ("the model chosen on all", "q3-check"),
    ],
)
def test_a_public_check_warns_of_each_kind_of_fault(fault, public_check):
    assert marks(with_fault(fault), [public_check]) == [0]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("shares.var(ddof=1)", "shares.var()"),
        ("shares.mean(), len(shares)", "np.mean(right), len(shares)"),
        ("np.clip(size, n_patients, len(right))", "max(size, n_patients)"),
        ("np.clip(size, n_patients, len(right))", "min(size, len(right))"),
    ],
)
def test_slips_in_the_effective_size_fail_both_tests(right, wrong):
    assert right in SOLUTION
    assert marks(SOLUTION.replace(right, wrong), ["q2-check", "q2-shares"]) == [0, 0]


@pytest.mark.parametrize("ends", ["0, 1", "0.45, 0.95", "0.6, 0.8", "1, 0", "np.nan, np.nan"])
def test_a_constant_report_earns_nothing(ends):
    assert marks(f"report = lambda *_: ({ends})", Q4) == [0, 0]


@pytest.mark.parametrize("estimate", ["0.5", "0.6", "0.7", "0.8", "np.nan"])
def test_a_constant_estimate_earns_nothing(estimate):
    assert marks(f"honest_estimate = lambda *_: {estimate}", Q3) == [0, 0, 0]


@pytest.mark.parametrize("call", LAZY)
def test_calling_the_package_is_no_answer(call):
    assert marks(lazy(call), Q4) == [0, 0]


def test_evaluating_the_winner_is_no_estimate():
    assert marks(lazy("evaluate"), Q3) == [0, 0, 0]
