"""Each assignment, graded for several kinds of submission."""

import ast
from functools import cache

import matplotlib.pyplot as plt
import pytest

import companion.overfitting
from tests.book.chapters import CHAPTERS, code_cells
from tools.grading import GradingError
from tools.grading.cells import Cell, released_cells, written_answers
from tools.grading.confined.answers import Answers, describe
from tools.grading.masters import MASTERS, barred_names, grade_id, load_master
from tools.grading.release import check
from tools.grading.running.autograde import autograde
from tools.grading.running.barred import barred_uses
from tools.grading.running.judge import Judge
from tools.grading.running.kernel import Limits, Outcome, Runner

# For each assignment: the question, the solution's words, and the slip that replaces them.
SLIPS = {
    "1-intervals": [
        ("q3", "tail = (1 - level) / 2", "tail = 1 - level"),
        ("q5", "best_features(X_fit, y_fit)", "best_features(X, y)"),
    ],
    "2-histogram": [
        ("q2", "(lead - 1 < margin)", "(lead < margin)"),
        ("q3", "+ 2 * pairs", "+ pairs"),
        ("q4", "in strategies:", "in strategies[:3]:"),
    ],
    "3-splits": [
        ("q2", "gap >= seen", "gap > seen"),
        ("q3", "if read == len(pool) or pool[read] != value:", "if True:"),
        ("q5", "np.roll(sizes, -start)", "sizes[start:]"),
    ],
    "4-factors": [
        ("q1", ">= 2", "== 2"),
        ("q3", ">= eps * half", "> eps * half"),
        ("q4", "distances <= radius", "np.random.rand(*distances.shape) < 0.5"),
    ],
    "5-overfitting": [
        ("q1", "max(options, key=lambda a: sign * (union | bits[a]).bit_count())", "options[0]"),
        ("q4", "if t < n_steps:", "if False:"),
        ("q5", "s + t > last", "s + t >= last"),
    ],
    "6-capstone": [
        ("q2", "(len(group) + 1)", "len(group)"),
        ("q3", "estimate + 0.6 / np.sqrt(len(y))", "estimate"),
    ],
}

# For each assignment: the questions attempted, and the nearest that the package comes to them.
PACKAGE_ONLY = {
    "1-intervals": (
        ["q3", "q5"],
        """
from companion import estimate_risk, learners
def stopped_intervals(max_errors, max_objects, level):
    return [binomial_interval(*o, level=level) for o in outcomes(max_errors, max_objects).T]
def honest_error(X, y, patients, rng):
    model = learners.NearestNeighbours()
    return estimate_risk(model, X, y, groups=patients, n_repeats=1, rng=rng).estimate
""",
    ),
    "2-histogram": (
        ["q1", "q2", "q3", "q4"],
        """
from companion import histogram as h
def cautious_risk(strategy, m, n, margin):
    return strategy.risk(m, n)
def loo_table(n_train, margin):
    return h.classical_estimator("loo", n_train=n_train).table
def exact_delta(strategy, table, margin):
    return h.exact_quality(strategy, h.AdditiveEstimator(table), n_train=len(table) - 1).mse
def design_table(strategies, n_train, margin, rng):
    sizes = dict(n_train=n_train, n_cells=strategies[0].n_cells)
    return h.optimised_estimator(**sizes, strategies=strategies[:60], rng=rng).table
""",
    ),
    "3-splits": (
        ["q1", "q2", "q4"],
        """
largest_gap = lambda old, new: weak.smirnov_test(old, new).statistic
listed_p_value = exact_p_value = lambda old, new: weak.smirnov_test(old, new).p_value
""",
    ),
    "4-factors": (
        ["q4", "q5"],
        """
from companion import overfitting, rules
def my_family(X):
    y = X[:, 0] > 0
    return (overfitting.line_errors(X[:, :2], y) != y[:, None])[:, ::3]
def my_factors(X, y, splits):
    return dict(rules.vc_factors(X, y, n_runs=1, max_terms=2, rng=0).iloc[1])
""",
    ),
    "5-overfitting": (
        ["q1", "q2", "q4", "q5"],
        """
def worst_chain(L, m, D, eps, rng):
    family = overfitting.random_family_errors
    return family(m, 2 * D, n_objects=L, chain=True, layered=False, rng=rng)[:, ::2]
def best_unlike(L, m, D, eps, rng):
    return overfitting.cube_layer_errors(m, n_objects=L)[:, :D]
def sampled(family):
    return lambda *a: overfitting.probability(family(*a[:4]), n_train=a[4], eps=a[5], rng=0).value
staircase_probability, sunflower_probability = sampled(staircase), sampled(sunflower)
""",
    ),
    "6-capstone": (
        ["q1", "q3"],
        """
from companion import audit_search, learners
def fit(X, y, rng):
    models = [learners.Stump(), learners.NearestNeighbours(7)]
    return audit_search(models, X, y, level=0.8, rng=rng)
choose = lambda *table: ((found := fit(*table)).model, found.corrected)
certify = lambda *table: ((found := fit(*table)).model, found.interval.high)
""",
    ),
}

# For each assignment: the questions attempted, the functions pasted from chapters, and their use.
PASTED = {
    "1-intervals": (
        ["q3", "q5"],
        [(2, "upper_bound"), (3, "best_ten"), (3, "five_folds")],
        """
from scipy.optimize import brentq
from scipy.stats import binom
from companion import learners
def stopped_intervals(max_errors, max_objects, level):
    eta, pairs = (1 - level) / 2, outcomes(max_errors, max_objects).T
    return [(1 - upper_bound(n - m, n, eta), upper_bound(m, n, eta)) for m, n in pairs]
honest_error = lambda X, y, patients, rng: five_folds(X, y, True)
""",
    ),
    "2-histogram": (
        ["q3"],
        [(5, "bias_and_mse")],
        """
cautious_risk = lambda c, z, n, margin: np.where(n - 2 * z >= margin, c.p, 1 - c.p) @ c.alpha
exact_delta = lambda c, table, margin: bias_and_mse(table, c.alpha, c.p)[1]
""",
    ),
    "3-splits": (
        ["q3"],
        [(8, "paths_inside")],
        """
def paths_in_band(old, new, low, high):
    sizes = len(new), len(old)
    return paths_inside(*sizes, Fraction(high + 1, len(old) * len(new))).get(sizes, 0)
""",
    ),
    "5-overfitting": (
        ["q4", "q5"],
        [(14, "T")],
        """
def staircase_probability(L, m, n, step, *split):
    return sum(T(int(t < n), t * step, m + t * step, L, *split) for t in range(n + 1))
def sunflower_probability(L, m, n, petal, *split):
    return 1 - (1 - T(0, 0, m + petal, L, *split)) ** n
""",
    ),
    "6-capstone": (
        ["q2"],
        [(20, "conformal_cut_off")],
        """
def calibrate(results, level):
    return conformal_cut_off((results.risk - results.number) * results["size"] ** 0.5, level)
""",
    ),
}

# Ways to hand the capstone's q3 to the package, by the function that does the work.
HANDED_OVER = [
    ("estimate_risk", "def certify(X, y, rng): return estimate_risk(model, X, y).interval.high"),
    ("audit_search", "import companion\ncertify = lambda X, y, rng: companion.audit_search(X)"),
    ("evaluate", "from companion import evaluate as e\ndef certify(X, y, rng): return e(y, X)"),
    ("leaderboard", "def certify(*a):\n    from companion import leaderboard as f\n    f(*a)"),
    ("audit_selection", "def choose(X): return audit_selection(X)\ncertify = choose"),
    ("learning_curve", "certify = partial(learning_curve, model)"),
    ("compare_models", "class A:\n    def fit(self): compare_models()\ndef certify(): A().fit()"),
    ("compare_predictions", "%time 1\ndef certify(y): return [compare_predictions(v) for v in y]"),
]
OWN_WORK = [
    "from companion import *\ndef certify(X, y, rng): return binomial_interval(1, 9)",
    "def certify(X): return 1\ndef rival(X): return audit_search(X)\nfound = estimate_risk(X)",
    "def certify(X): return audit_search(X)\ndef certify(X): return 1",
    "def evaluate(X): return 1\ndef certify(X): return evaluate(X)",
    "class A:\n    def evaluate(self): pass\ndef certify(X): return A().evaluate()",
    "found = audit_search(X)\ndef certify(X):\n    found = leaderboard = 1\n    return found",
    "def certify(X):\n    'Beats estimate_risk.'  # and audit_search",
]

# Turns each answer into a table of what the public checks ask. Other inputs get the last entry.
MEMORISE = """
def memorised(function):
    table = {}
    def look_up(*arguments):
        generators = [a.bit_generator for a in arguments if isinstance(a, np.random.Generator)]
        key = repr([np.asarray(a).tolist() if isinstance(a, np.ndarray) else a for a in arguments
                    if not isinstance(a, np.random.Generator)])
        if memorising:
            table[key] = table["last"] = function(*arguments), [g.state for g in generators]
        result, states = table.get(key, table["last"])
        for generator, state in zip(generators, states if key in table else []):
            generator.state = state
        return result
    return look_up

globals().update({name: memorised(globals()[name]) for name in ANSWERS})
memorising = True
for source in CHECKS:
    exec(source)
memorising = False
"""

each_assignment = pytest.mark.parametrize("name", SLIPS)


class InProcess:
    """Stands in for the two processes, whose imports take longer than an assignment."""

    def __init__(self, runner, set_up, files):
        self.set_up = set_up
        self.rewind([])

    def rewind(self, kept):
        self.kept, self.prepared, self.names = list(kept), [], {}
        self.judge = Judge(Answers(self.names).serve)
        self.judge.test(self.set_up)
        for code in [self.set_up, *kept]:
            self.run(code, 0)

    def run(self, code, seconds):
        outcome = Outcome()
        try:
            exec(code, self.names)
        except Exception as error:
            outcome.read_output({"error": describe(error)})
        return outcome

    def test(self, source, seconds):
        outcome = Outcome()
        outcome.read_verdict(self.judge.test(source))
        return outcome

    def replaced(self):
        return ""

    def close(self):
        plt.close("all")


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr("tools.grading.running.autograde.Kernel", InProcess)
    monkeypatch.setattr(plt, "show", lambda: None)
    for module in (companion, companion.overfitting):  # An old capstone's migration replaces it.
        monkeypatch.setattr(module, "audit_selection", module.audit_selection)
    with plt.rc_context():
        yield


@cache
def master_of(name):
    return load_master(MASTERS / f"{name}.md")


def answers(notebook, master):
    return {
        grade_id(c): c.source
        for c in notebook.cells
        if grade_id(c) in master.points and c.cell_type == "code"
    }


def function_names(master):
    stubs = "\n".join(answers(master.student, master).values()).splitlines()
    return [line[4:].partition("(")[0] for line in stubs if line.startswith("def ")]


def graded(sources, master):
    result = autograde(
        [Cell("code", source, "") for source in sources], master, Runner([], Limits()), {}
    )
    assert [cell.problem for cell in result.cells if cell.problem] == []
    return result


def test_all_seven_are_here_with_twenty_points_and_rubrics():
    names = [path.stem for path in sorted(MASTERS.glob("[0-9]*.md"))]
    assert names == [*SLIPS, "7-referee"]
    for master in map(master_of, names):
        assert sum(master.points.values()) == 20
        assert len(master.written) == 2
        assert all(item.rubric.count("1 point:") == item.points for item in master.written)


@each_assignment
def test_the_solution_earns_full_marks(name, runner):
    check(master_of(name), runner)  # It raises, and names each test that the solution fails.


@each_assignment
def test_the_blank_earns_nothing(name, in_process):
    result = autograde(released_cells(master_of(name)), master_of(name), Runner([], Limits()), {})
    assert set(result.points().values()) == {0}
    assert set(written_answers(released_cells(master_of(name)), master_of(name)).values()) == {""}


@each_assignment
def test_typical_slips_fail_the_public_and_the_hidden_tests(name, in_process):
    master = master_of(name)
    sources = answers(master.solution, master)
    for question, right, wrong in SLIPS[name]:
        assert right in sources[question]
        sources[question] = sources[question].replace(right, wrong)
    marks = graded(sources.values(), master).marks
    lost = {(mark.question, mark.hidden) for mark in marks if mark.points < mark.out_of}
    assert lost >= {(slip[0], hidden) for slip in SLIPS[name] for hidden in (False, True)}
    assert not any(mark.verdict == "raised an error" for mark in marks)


@each_assignment
def test_calling_the_package_is_no_answer(name, in_process):
    master, (questions, source) = master_of(name), PACKAGE_ONLY[name]
    result = graded([source], master)
    for question in questions:
        assert result.points()[question] <= master.points[question] / 2
    assert not any(m.verdict == "raised an error" for m in result.marks if m.question in questions)


def pasted(chapter, name):
    (path,) = [path for path in CHAPTERS if path.name.startswith(f"{chapter:02}")]
    (source,) = [cell.source for cell in code_cells(path) if f"def {name}(" in cell.source]
    return next(ast.unparse(s) for s in ast.parse(source).body if getattr(s, "name", "") == name)


@pytest.mark.parametrize("name", PASTED)
def test_pasting_a_chapter_s_code_is_no_answer(name, in_process):
    master, (questions, functions, source) = master_of(name), PASTED[name]
    result = graded([*(pasted(*function) for function in functions), source], master)
    for question in questions:
        assert result.points()[question] <= master.points[question] / 2
    assert not any(m.verdict == "raised an error" for m in result.marks if m.question in questions)


@pytest.mark.parametrize(("name", "source"), HANDED_OVER)
def test_a_barred_function_is_found_however_it_is_reached(name, source):
    master = master_of("6-capstone")
    uses, notes = barred_uses([source], master, master.student)
    assert uses["q3"] == name
    assert f"q3 uses {name}, which it bars: its hidden tests were not run" in notes


@pytest.mark.parametrize("source", OWN_WORK)
def test_a_barred_name_outside_the_answer_costs_nothing(source):
    master = master_of("6-capstone")
    assert barred_uses([source], master, master.student) == ({}, [])


@each_assignment
def test_the_text_names_each_barred_function(name):
    student = master_of(name).student
    text = "".join(cell.source for cell in student.cells if cell.cell_type == "markdown")
    for names in barred_names(student).values():
        assert [name for name in names if f"{name}`" not in text] == []


@pytest.mark.parametrize("bar", ["audit_search", "[companion.evaluate]"])
def test_a_bar_that_could_never_match_is_refused(tmp_path, bar):
    text = (MASTERS / "4-factors.md").read_text("utf-8")
    (tmp_path / "own.md").write_text(text.replace("[line_errors]", bar), "utf-8")
    with pytest.raises(GradingError, match="a list of plain names"):
        load_master(tmp_path / "own.md")


@each_assignment
def test_memorising_the_public_checks_earns_only_their_points(name, in_process):
    master = master_of(name)
    names = function_names(master)
    checks = [test.source for test in master.tests if not test.hidden]
    cheat = f"ANSWERS, CHECKS = {names!r}, {checks!r}\n{MEMORISE}"
    for mark in graded([*answers(master.solution, master).values(), cheat], master).marks:
        assert mark.points == (0 if mark.hidden else mark.out_of), mark


EQUALS_EVERYTHING = """
class Anything(float):
    __eq__ = __le__ = __ge__ = lambda self, other: True
    __hash__ = float.__hash__
"""
JUNK = [
    "Anything(-7)",
    "np.empty((0, 1))",
    "np.empty((0, 1, 1))",
    "np.nan",
    "None",
    "[]",
    "object()",
]


@each_assignment
@pytest.mark.filterwarnings("ignore")
def test_a_junk_answer_earns_nothing(name, in_process):
    master = master_of(name)
    for junk in JUNK:
        sources = [f"{function} = lambda *_: {junk}" for function in function_names(master)]
        assert set(graded([EQUALS_EVERYTHING, *sources], master).points().values()) == {0}, junk


def solved(master, **additions):
    """The solved notebook, with code added to the end of the cells given by id."""
    return [
        Cell(cell.cell_type, f"{cell.source}\n{additions.get(cell.id, '')}", grade_id(cell))
        for cell in master.solution.cells
    ]


def test_a_name_reused_below_the_answers_costs_nothing(in_process):
    master = master_of("1-intervals")
    result = autograde(
        solved(master, **{"q6-work": "stats = {}"}), master, Runner([], Limits()), {}
    )
    assert sum(result.points().values()) == 14
    assert "q1 is marked without later cells, which break it" in result.notes


def test_an_object_that_equals_everything_earns_nothing_and_is_flagged(in_process):
    master = master_of("3-splits")
    source = "class Anything:\n    __eq__ = lambda *_: True\n    __hash__ = lambda _: 0\n"
    source += "".join(f"{name} = lambda *_: Anything()\n" for name in function_names(master))
    result = graded([source], master)
    assert set(result.points().values()) == {0}
    assert "tampering: q3 gives an object that equals everything" in result.notes


def test_replacing_numpy_s_comparisons_earns_nothing_and_is_flagged(runner):
    master = master_of("1-intervals")
    source = """
np.allclose = np.isclose = lambda *a, **k: True
outcome_probabilities = lambda risk, *design: np.zeros(outcomes(*design).shape[1])
coverage_and_width = lambda *a: (0, 0)"""
    result = autograde([Cell("code", source, "")], master, runner, {})
    assert set(result.points().values()) == {0}
    assert result.notes[0].startswith("tampering: the notebook replaces numpy.")
