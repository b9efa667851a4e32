"""Marks typed by hand survive, and names stay text."""

import html
import os

import pytest

from tools.grading.marks.ledger import CHANGED
from tools.grading.records import student_id

pytestmark = pytest.mark.usefixtures("no_kernel")


@pytest.fixture
def graded(course, no_kernel):
    course.hand_in("Ann.ipynb")
    course.hand_in("Борис.ipynb", q1="double = abs")
    course.grade()
    return course


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "2.5"), (";", "2,5"), ("\t", " 2.5E+00 ")])
def test_typed_marks_survive_a_spreadsheet_and_two_more_runs(graded, no_kernel, delimiter, mark):
    comment = '- Good; but "why",\nexactly?'
    graded.type_in("Борис", delimiter, q1="1", q3=mark, adjustment="-1", comment=comment, mail="b@")
    graded.grade()
    row = graded.grade()["Борис"]
    halves = ("2,5", "4,5") if delimiter == ";" else ("2.5", "4.5")
    assert (row["q1"], row["q3"], row["total"], row["mail"]) == ("1", *halves, "b@")
    assert graded.gradebook.read_text("utf-8-sig").startswith(f"student{delimiter}status")
    assert (row["comment"], row["unmarked"], row["recheck"]) == (f"'{comment}", "", "")
    assert "q1 set by hand (automatic: 0)" in row["notes"]
    assert "4.5 of 8" in graded.page("Борис")
    assert len(no_kernel) == 2, "unchanged notebooks are not run again"


def test_clearing_a_typed_mark_restores_the_automatic_one(graded):
    graded.type_in("Ann", q1="0")
    assert graded.grade()["Ann"]["q1"] == "0"
    graded.type_in("Ann", q1="")
    assert graded.grade()["Ann"]["q1"] == "3"


def test_a_resubmission_is_run_and_flagged_until_the_flag_is_cleared(graded):
    graded.type_in("Борис", q3="3")
    graded.hand_in("Борис.ipynb")
    graded.grade()
    row = graded.grade()["Борис"]
    assert (row["q1"], row["q3"], row["recheck"]) == ("3", "3", CHANGED)
    graded.type_in("Борис", recheck="")
    assert graded.grade()["Борис"]["recheck"] == ""


def test_a_late_batch_joins_the_earlier_one(graded, tmp_path):
    (tmp_path / "class.txt").write_text("Cy Young\nDi\n")
    graded.grade("--roster", str(tmp_path / "class.txt"))
    graded.type_in("Ann", q3="1")
    for path in list(graded.folder.iterdir()):
        path.unlink()
    graded.hand_in("young_cy.ipynb")
    rows = graded.grade()
    assert {name: row["total"] for name, row in rows.items()} == {
        "Ann": "6",
        "Di": "",
        "Cy Young": "5",
        "Борис": "2",
    }
    assert "kept from an earlier run" in rows["Ann"]["notes"]


def test_deleting_a_stray_file_and_its_row_forgets_it(graded):
    stray = graded.hand_in("index.html", b"<html>")
    assert graded.grade()["index"]["status"] == "wrong"
    stray.unlink()
    lines = graded.gradebook.read_bytes().splitlines(keepends=True)
    graded.gradebook.write_bytes(b"".join(line for line in lines if b"index" not in line))
    assert list(graded.grade()) == ["Ann", "Борис"]
    assert len(list((graded.output / "feedback").iterdir())) == 2


def test_a_gradebook_alone_keeps_its_typed_marks(graded):
    graded.type_in("Ann", q3="1")
    graded.type_in("On paper", q1="2")
    for path in (graded.output / "records").iterdir():
        path.unlink()
    (graded.output / "ledger.json").unlink()
    rows = graded.grade()
    assert (rows["Ann"]["total"], rows["On paper"]["total"]) == ("6", "2")


def test_an_old_copy_saved_over_the_gradebook_freezes_no_automatic_mark(graded):
    old = graded.gradebook.read_bytes()
    graded.hand_in("Борис.ipynb")
    graded.grade()
    graded.gradebook.write_bytes(old)
    assert graded.grade()["Борис"]["q1"] == "3"


def test_changed_tests_are_run_again(graded, no_kernel):
    graded.source.write_text(graded.source.read_text().replace("987654", "123"))
    graded.grade()
    assert len(no_kernel) == 4


def test_a_notebook_that_broke_a_limit_is_run_again(graded, no_kernel):
    record = graded.output / "records" / f"{student_id('Ann')}.json"
    record.write_text(record.read_text().replace('"incidents": []', '"incidents": [["a", "b"]]'))
    assert graded.grade()["Ann"]["status"] == "graded"
    assert len(no_kernel) == 3


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"q3": "02-May"}, "q3 of Ann is '02-May', not a number"),
        ({"q3": "nan"}, "not a number"),
        ({"q3": "30"}, "outside 0 to 3"),
        ({"q3": "-1"}, "outside 0 to 3"),
        ({"id": student_id("Борис")}, "second row"),
        ({"": "a note"}, "no heading"),
        ({"format": "3"}, "later release"),
        ({"assignment": "2-other"}, "not 1-tiny"),
        ({"id": ""}, "no student's"),
        ({"total": "8"}, "use `adjustment`"),
        ({"format": ""}, "cut short"),
        ({"id": "7"}, "id has been edited"),
    ],
)
def test_a_doubtful_entry_stops_the_run_and_changes_nothing(graded, capsys, typed, message):
    graded.type_in("Ann", **typed)
    error = graded.refuses(capsys)
    assert message in error
    assert "line 3" in error


def test_another_encoding_is_refused_with_the_cure(graded, capsys):
    graded.gradebook.write_bytes(graded.gradebook.read_text("utf-8-sig").encode("cp1251"))
    assert graded.run() == 1
    assert "CSV UTF-8" in capsys.readouterr().err


def test_names_stay_text(course):
    markup = "&lt;Bo & co" if os.name == "nt" else "<b>Bo & co"  # Windows bars "<" from file names.
    names = ["=1+1", "@home", "-x", "007", "1e5", markup, "12345"]
    for name in names:
        course.hand_in(f"{name}/work.ipynb")
    assert set(course.grade()) == {f"'{name}" for name in names[:5]} | set(names[5:])
    assert course.rows()["'=1+1"]["file"] == "'=1+1/work.ipynb"
    assert html.escape(markup) in course.page(markup)
    assert not any(markup in path.read_text("utf-8") for path in course.output.rglob("*.html"))

    course.hand_in("a;=2+2.ipynb")
    assert "a; =2+2" in course.grade()
    assert ";=" not in course.gradebook.read_text("utf-8")

    course.type_in("'007", q3="1")
    course.gradebook.write_bytes(course.gradebook.read_bytes().replace(b"'007", b"7"))
    assert course.grade()["'007"]["q3"] == "1"
