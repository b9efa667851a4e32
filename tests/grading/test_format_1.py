"""What release 0.1.0 wrote opens whole.

`format-1.zip` holds that release's own output: the tiny assignment graded twice, with marks typed
in between, and in `week7` its notebook of Assignment 3, answered. In `solved` are its six
notebooks with the model answers. Its blank ones are in `assignments/earlier`.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from tests.grading.test_assignments import SLIPS, each_assignment, in_process, master_of
from tools.grading import GradingError, release
from tools.grading.cells import Cell, cells_of, released_cells, written_answers
from tools.grading.masters import EARLIER, MASTERS, PLACEHOLDER, load_master
from tools.grading.people.submissions import choose, read_folder
from tools.grading.running.autograde import autograde
from tools.grading.running.kernel import Limits, Runner

__all__ = ["in_process"]

BLANKS = MASTERS / EARLIER / "0.1.0"

TOTALS = {
    "Ann Lee": "7.5",
    "bob_lee": "5.5",
    "Di Nguyen": "",
    "Early Bird": "7",
    "printed": "",
    "Борис": "3",
    "王小明 (4712)": "8",
}


@pytest.fixture
def old(course, tmp_path):
    with ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    return course


def test_every_mark_comment_and_column_is_kept(old):
    before = {row["id"] for row in old.rows().values()}
    assert old.totals() == old.totals() == TOTALS
    rows = old.rows()
    assert {row["id"] for row in rows.values()} == before
    assert (rows["Ann Lee"]["comment"], rows["Ann Lee"]["tutor"]) == ("Très bien, Ann", "Mo")
    assert (rows["Борис"]["q1"], rows["Борис"]["adjustment"]) == ("1", "-1")
    assert {row["recheck"] for row in rows.values()} == {""}
    assert "<p>Early.</p>" in (old.output / "marking.html").read_text("utf-8")


def test_marks_typed_since_its_last_run_are_kept(old, no_kernel):
    old.type_in("lee", ";", q3="2,5")
    assert old.totals()["bob_lee"] == "7,5"


def test_a_copy_of_it_saved_over_a_newer_gradebook_undoes_nothing(old, no_kernel):
    copy = old.gradebook.read_bytes()
    old.grade()
    old.type_in("Ann Lee", q3="1", comment="")
    old.grade()
    old.gradebook.write_bytes(copy)
    row = old.grade()["Ann Lee"]
    assert (row["q3"], row["comment"]) == ("1", "")


@pytest.mark.parametrize("lines", [0, 1, 4])
def test_a_lost_or_cut_one_stops_the_run_as_it_is_the_only_copy(old, capsys, lines):
    old.save(old.table()[:lines])
    assert "there is no other copy" in old.refuses(capsys)


def test_a_partly_sorted_one_stops_the_run(old, capsys):
    headings, *rows = old.table()
    old.save([headings, *(a[:-5] + b[-5:] for a, b in zip(rows[::-1], rows, strict=True))])
    assert "only some columns were sorted" in old.refuses(capsys)


def test_its_answered_notebook_earns_full_marks_from_today_s_master(old, tmp_path):
    old.folder, old.masters = tmp_path / "week7", MASTERS
    old.gradebook = tmp_path / "week7-grades/3-splits/gradebook.csv"
    row = old.grade()["Ann Lee"]
    assert (row["total"], row["unmarked"], row["notes"]) == ("14", "q6 q7", "")
    page = old.gradebook.with_name("marking.html").read_text("utf-8")
    assert "No text was found" not in page


def test_a_resubmission_joins_the_row_that_it_had_misnamed(old, no_kernel):
    for path, was, now in [("王*", "880023", "880099"), ("HW1*", "10-01", "10-02")]:
        (file,) = old.folder.glob(path)
        file.unlink()
        old.hand_in(file.name.replace(was, now), q3="Second thoughts.")
    rows = old.grade()
    assert list(rows) == list(TOTALS)
    assert [
        (rows[name]["q3"], bool(rows[name]["recheck"])) for name in ("bob_lee", "王小明 (4712)")
    ] == [("0.5", True), ("3", True)]


def test_the_rows_that_it_made_of_a_misread_roster_go(old, no_kernel):
    table = old.table()
    missing = next(row for row in table if row[0] == "Di Nguyen")
    old.save([*table, missing])  # As for a name that was on the roster twice.
    assert "Di Nguyen" not in old.grade(*old.roster("Name\nAnn Lee\n"))


def test_a_first_run_that_is_cut_short_carries_on(old, no_kernel, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("tools.grading.results.write_gradebook", interrupt)
        assert old.run() == 130
    assert old.totals() == TOTALS


def blank(name):
    return cells_of(nbformat.read(BLANKS / f"{name}.ipynb", 4))


def solved(name):
    with ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        return cells_of(nbformat.reads(archive.read(f"solved/{name}.ipynb").decode(), 4))


def answered(name, **sources):
    """Its blank notebook with its model answers in code, or else those given by label."""
    code = {c.label: c.source for c in solved(name) if c.label in master_of(name).points}
    code = {cell.label: code.get(cell.label) for cell in blank(name) if cell.kind == "code"}
    sources = code | sources
    return [replace(cell, source=sources.get(cell.label) or cell.source) for cell in blank(name)]


def result_of(cells, name):
    return autograde(cells, master_of(name), Runner([], Limits()), {})


@each_assignment
def test_its_model_answers_earn_full_marks_and_nothing_else_is_the_student_s(name, in_process):
    cells = answered(name)
    result = result_of(cells, name)
    assert all(mark.points == mark.out_of for mark in result.marks)
    assert result.notes == []
    own = [cell.source for cell, given in zip(cells, blank(name), strict=True) if cell != given]
    printed = [cell.source for cell in blank(name)]
    assert [cell.source for cell in result.cells if cell.source not in printed] == own
    assert not any(cell.source.endswith("check()") or not cell.is_code for cell in result.cells)


@pytest.mark.parametrize("name", ["1-intervals", "2-histogram", "3-splits"])
def test_its_partly_wrong_answers_cost_only_their_own_question(name, in_process):
    question, right, wrong = SLIPS[name][-1]
    old = {cell.label: cell.source for cell in solved(name)}[question]
    assert right in old
    result = result_of(answered(name, **{question: old.replace(right, wrong)}), name)
    assert {mark.question for mark in result.marks if mark.points < mark.out_of} == {question}


@each_assignment
@pytest.mark.parametrize("labelled", [True, False])
def test_its_questions_are_never_read_as_answers(name, labelled):
    master = master_of(name)
    first, second = (item.question for item in master.written)
    cells = [cell if labelled else replace(cell, label="") for cell in blank(name)]
    assert written_answers(cells, master) == {first: "", second: ""}

    for place, cell in enumerate(cells):
        if cell.source.startswith(f"### {first}."):
            cells[place] = replace(cell, source=f"{cell.source}\n\nUnder the question.")
        if cell.source.startswith(f"**Answer {second}"):
            cells[place] = replace(cell, source=cell.source.replace(PLACEHOLDER, "$$\nx\n$$"))
    assert written_answers(cells, master) == {first: "Under the question.", second: "$$\nx\n$$"}


def test_its_blank_notebook_beside_an_answered_one_is_no_second_attempt(tmp_path):
    master, home = master_of("3-splits"), tmp_path / "Ann"
    home.mkdir()
    shutil.copy(BLANKS / "3-splits.ipynb", home)
    (sender,) = read_folder(tmp_path, [master])
    assert choose(sender.files, master, True).note == "nothing is filled in"
    with ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        (home / "work.ipynb").write_bytes(archive.read("week7/Ann Lee.ipynb"))
    (sender,) = read_folder(tmp_path, [master])
    assert choose(sender.files, master, True).file.name == "Ann/work.ipynb"


BY_THE_PACKAGE = """
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from companion import estimate_risk, learners
def honest_error(X, y, patients, rng):
    model = make_pipeline(SelectKBest(k=10), learners.NearestNeighbours())
    return estimate_risk(model, X, y, groups=patients, method="holdout", rng=rng).estimate
"""


def test_a_function_that_it_allowed_is_barred_only_in_today_s_notebook(in_process):
    name = "1-intervals"
    result = result_of(answered(name, q5=BY_THE_PACKAGE), name)
    assert result.points()["q5"] == 6
    assert result.notes == ["q5 uses estimate_risk, which this edition of the notebook allowed"]

    today = released_cells(master_of(name))
    result = result_of(
        [replace(c, source=BY_THE_PACKAGE) if c.label == "q5" else c for c in today], name
    )
    assert result.points()["q5"] == 1
    assert result.marks[-1].verdict == "not run, as the answer uses estimate_risk"


def test_its_capstone_still_gets_the_corrected_error_that_it_gave(runner):
    source = """
from companion import datasets, learners
from companion.overfitting import audit_selection, model_errors
X, y = datasets.load("hepatitis")
X = X.select_dtypes("number").fillna(0)
errors = model_errors([learners.Stump(), learners.LinearDiscriminant()], X, y, rng=0)
print("corrected:", audit_selection(errors, rng=0).corrected)
"""
    master = master_of("6-capstone")

    def printed(cells):
        result = autograde([*cells, Cell("code", source, "")], master, runner, {})
        assert not any("tampering" in note for note in result.notes)
        return result.cells[-1].text.split()[-1]

    assert float(printed(blank("6-capstone"))) == pytest.approx(29 / 155)  # as in 0.1.0
    assert printed(released_cells(master)) == "None"


def test_an_instructor_may_reword_a_question_that_is_handed_out(course):
    old = released_cells(course.master)
    kept = course.masters / EARLIER / "monday"
    assert release.main(["--masters", str(course.masters), "--output", str(kept)]) == 0
    text = course.source.read_text("utf-8")
    course.source.write_text(text.replace("Why does doubling", "Does doubling"), "utf-8")
    assert written_answers(old, load_master(course.source)) == {"q3": ""}

    (kept / "1-tiny.ipynb").write_text("[", "utf-8")
    with pytest.raises(GradingError, match="is not a student notebook"):
        load_master(course.source)


def test_a_private_master_knows_the_book_s_own_wordings(tmp_path):
    name = "2-histogram"
    text = (MASTERS / f"{name}.md").read_text("utf-8")
    (tmp_path / f"{name}.md").write_text(text.replace("Head office", "The bank"), "utf-8")
    private = load_master(tmp_path / f"{name}.md")
    for cells in (blank(name), released_cells(master_of(name))):
        assert set(written_answers(cells, private).values()) == {""}
