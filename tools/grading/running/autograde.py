"""Run one notebook against its master's tests.

The student's cells run from the top, each public check in its place. The hidden tests come last.
No output is kept from then on, as the student's process has seen hidden inputs.
"""

import math
from contextlib import closing
from typing import Any

from tools.grading.cells import (
    Cell,
    edition_of,
    migrations,
    positions,
    questions_by_place,
    squeeze,
    wordings,
)
from tools.grading.masters import Master, Test, answered_question
from tools.grading.records import Mark, Result, Shown
from tools.grading.running.barred import barred_uses
from tools.grading.running.kernel import TIMEOUT, Kernel, Outcome, Runner
from tools.grading.running.notes import explain
from tools.grading.running.sources import bound_names, definitions, relied_on, without_fence

# All the cells that a student has added share this many times the limit of one cell.
ADDED_CELLS_FACTOR = 3
# After a timeout, the later cells, or that question's other tests, get this share of the limit.
SECOND_CHANCE = 0.25
# The public checks are light, and often call an earlier answer again: they then get this share.
CHECK_CHANCE = 0.5


def autograde(cells: list[Cell], master: Master, runner: Runner, files: dict[str, bytes]) -> Result:
    set_up = "\n".join([*migrations(cells, master), master.set_up])
    with closing(Kernel(runner, set_up, files)) as kernel:
        return _Grading(master, kernel, runner.limits.seconds).grade(cells)


class _Grading:
    def __init__(self, master: Master, kernel: Kernel, seconds: float) -> None:
        self.master, self.kernel, self.seconds = master, kernel, seconds
        self.result = Result()
        self.outcomes: dict[Test, Outcome] = {}
        self.slow: set[str] = set()
        self.barred: dict[str, str] = {}
        self.allowance = ADDED_CELLS_FACTOR * seconds
        # For each question, the cells that had run when its check passed, or its answer was given.
        self.history: dict[str, list[str]] = {}

    def grade(self, cells: list[Cell]) -> Result:
        self._run_cells(cells)
        own_code = [shown.source for shown in self.result.cells if shown.is_code]
        self.barred, notes = barred_uses(own_code, self.master, edition_of(cells, self.master))
        self.result.notes += notes
        for test in self.master.tests:
            if not test.hidden and self._wants_another_try(test):
                self.outcomes[test] = self._test(test)
        if replaced := self.kernel.replaced():
            self.result.notes.append(f"tampering: the notebook replaces {replaced}")
        for test in self.master.tests:
            if test.hidden:
                self.outcomes[test] = self._test(test)
        for question in [name for name in self.history if self._may_be_spoilt(name)]:
            self._grade_as_it_was(question)
        for test in self.master.tests:
            self.result.leaderboard |= _leaderboard_entries(test, self.outcomes[test])
            if test.points:
                self.result.marks.append(_mark(test, self.outcomes[test]))
        self.result.notes += explain(self.result, self.outcomes)
        return self.result

    def _run_cells(self, cells: list[Cell]) -> None:
        released = self.master.student.cells
        checks = {squeeze(test.source): test for test in self.master.tests}
        forms = [[squeeze(cell.source) for cell in cells] for cells in wordings(self.master)]
        checks |= {form: checks[own] for own, *others in forms if own in checks for form in others}
        written = questions_by_place(self.master)
        defined = bound_names([cell.source for cell in cells if cell.kind == "code"])
        last = -1
        for number, (cell, place) in enumerate(
            zip(cells, positions(cells, self.master), strict=True), 1
        ):
            last = last if place is None else place
            given = "" if place is None else released[place].source
            name = "" if place is None else answered_question(released[place])
            shown = Shown(number, cell.source, cell.kind == "code", question=written.get(last, ""))
            if name and not shown.is_code:
                self._take_as_code(shown, bound_names([given]) - defined)
            if shown.is_code and shown.source.strip() and squeeze(shown.source) not in checks:
                self._run_cell(shown, is_added=place is None)
            printed = [] if place is None else forms[place]
            is_own = squeeze(cell.source) not in ("", *printed, *checks)
            if is_own or shown.problem or shown.text or shown.images:
                self.result.cells.append(shown)
            if name and shown.is_code and not self._checks(name):
                self.history.setdefault(name, list(self.kernel.kept))
            if (check := checks.get(squeeze(given))) and check not in self.outcomes:
                self.outcomes[check] = self._test(check)
                if check.points and not self._lost(check):
                    self.history[check.question] = list(self.kernel.kept)

    def _take_as_code(self, shown: Shown, undefined: set[str]) -> None:
        """Run an answer cell that has been turned into text, unless other cells give its answer."""
        if not undefined:
            return
        code = without_fence(shown.source)
        if undefined & bound_names([code]):
            shown.source, shown.is_code = code, True
        done = "it was run as code" if shown.is_code else "it cannot be run"
        self.result.notes.append(f"the answer in cell {shown.number} is text, not code: {done}")

    def _run_cell(self, shown: Shown, is_added: bool) -> None:
        skipped = is_added and self.allowance <= 0
        code = definitions(shown.source) if skipped else shown.source
        outcome = self.kernel.run(code, (SECOND_CHANCE if self._timed_out() else 1) * self.seconds)
        if is_added:
            self.allowance -= self.seconds if outcome.incident else outcome.seconds
        if outcome.incident:
            self.result.incidents.append([outcome.incident, f"cell {shown.number}"])
        else:
            self.kernel.kept.append(code)
        shown.text, shown.images = outcome.text, outcome.images
        shown.problem = outcome.incident or outcome.error
        if shown.problem:  # A bad line should not cost the good functions that share its cell.
            self.kernel.run(definitions(code), self.seconds)
            self.kernel.kept.append(definitions(code))
        if skipped:
            shown.problem = "the time for added cells was used up, so only the definitions were run"

    def _test(self, test: Test) -> Outcome:
        if test.hidden and test.points and test.question in self.barred:
            return Outcome(incident=f"not run, as the answer uses {self.barred[test.question]}")
        share = CHECK_CHANCE if self._timed_out() and not test.hidden else 1
        share = SECOND_CHANCE if test.question in self.slow else share
        outcome = self.kernel.test(test.source, share * self.seconds)
        if outcome.incident:
            self.result.incidents.append([outcome.incident, f"a test of {test.question}"])
        if outcome.incident == TIMEOUT:
            self.slow.add(test.question)
        elif not test.hidden and not outcome.error:
            self.slow.discard(test.question)
        if not test.points:  # It prepares the inputs of later tests.
            self.kernel.prepared.append(test.source)
        return outcome

    def _wants_another_try(self, check: Test) -> bool:
        """Say whether to run a check at the end, where a later definition may mend the answer."""
        return check not in self.outcomes or not check.points or self._lost(check)

    def _may_be_spoilt(self, question: str) -> bool:
        """Say whether the cells below a question may be what cost it its hidden points."""
        lost = [test for test in self._tests(question) if test.hidden and self._lost(test)]
        above = self.history[question]
        below = self.kernel.kept[len(above) :]
        if not lost or not below:
            return False
        if bound_names(below) & relied_on(above):
            return True
        if any(self.outcomes[test].kind not in ("", "AssertionError") for test in lost):
            return not any(self.outcomes[test].incident for test in lost)
        return any(
            _points(check, self._test(check)) < check.points for check in self._checks(question)
        )

    def _grade_as_it_was(self, question: str) -> None:
        """Test a question again, without the cells below it, and keep the better result."""
        self.kernel.rewind(self.history[question])
        wanted = [test for test in self._tests(question) if test.hidden]
        earlier = self.master.tests[: self.master.tests.index(wanted[-1]) + 1]
        again = {test: self._test(test) for test in earlier if test in wanted or not test.points}
        gain = sum(
            _points(test, again[test]) - _points(test, self.outcomes[test]) for test in wanted
        )
        if gain > 0:
            self.outcomes |= {test: again[test] for test in wanted}
            self.result.notes.append(f"{question} is marked without later cells, which break it")

    def _tests(self, question: str) -> list[Test]:
        return [test for test in self.master.tests if test.question == question and test.points]

    def _checks(self, question: str) -> list[Test]:
        return [test for test in self._tests(question) if not test.hidden]

    def _lost(self, test: Test) -> bool:
        return _points(test, self.outcomes[test]) < test.points

    def _timed_out(self) -> bool:
        return any(what == TIMEOUT for what, _ in self.result.incidents)


def _points(test: Test, outcome: Outcome) -> float:
    if outcome.incident or outcome.error:
        return 0.0
    points = test.points if outcome.points is None else outcome.points
    return round(min(points, test.points), 2) if points > 0 else 0.0


def _mark(test: Test, outcome: Outcome) -> Mark:
    points = _points(test, outcome)
    if outcome.incident or outcome.error:
        # The student's code chooses an error's type and words, and may put hidden inputs in them.
        verdict = "failed" if outcome.kind == "AssertionError" else "raised an error"
        verdict = outcome.incident or (verdict if test.hidden else outcome.error)
    else:
        verdict = "passed" if points == test.points else "partly met" if points else "failed"
    return Mark(test.question, test.title, test.hidden, points, test.points, verdict)


def _leaderboard_entries(test: Test, outcome: Outcome) -> dict[str, Any]:
    """Take what the test left in `leaderboard`; from a hidden test, only numbers."""
    return {
        name: value
        for name, value in ({} if outcome.incident else outcome.leaderboard).items()
        if not test.hidden or (isinstance(value, int | float) and math.isfinite(value))
    }
