"""The file of the reader's work, and the cell that each piece of it goes back to."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.serve.work import store
from tools.serve.work.cells import describe
from tools.serve.work.placing import find
from tools.serve.work.store import Entry, Work, WorkError

BOUND = "Find the bound that a perfect score on 100 objects allows."
PRIOR = "Which prior gives the same limit?"


def chapter(sources):
    return describe([{"kind": "chapter", "name": "cell {}", "book": book} for book in sources])


def answers(**questions):
    cell = {"kind": "answer", "name": "an answer", "book": "# Your answer"}
    return describe([cell | {"exercise": k, "question": v} for k, v in questions.items()])


@pytest.mark.parametrize(
    ("old", "index", "new", "expected"),
    [
        ("abc", 1, "xabc", 2),  # inserted
        ("abc", 1, "bc", 0),
        ("abc", 1, "ac", None),  # removed
        ("abc", 0, "cba", 2),  # reordered
        ("abc", 1, "aBc", None),  # edited
        ("aaaa", 2, "aaaa", 2),  # twins
        ("aaaa", 2, "aaaaa", None),
        ("xayaz", 3, "wxayaz", 4),
        ("xayaz", 3, "xayz", None),  # Its twin is not it.
        ("xay", 1, "axay", 2),
        ("xay", 1, "xaay", None),
    ],
)
def test_an_edit_follows_its_cell(old, index, new, expected):
    assert find(chapter(old)[index], chapter(new)) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"renamed": BOUND, "two": PRIOR}, 0),
        ({"one": PRIOR, "two": BOUND}, 1),  # The labels have changed places.
        ({"two": PRIOR, "one": BOUND.replace("Find", "Compute")}, 1),
        ({"one": "Prove the union bound.", "two": PRIOR}, None),  # The label has been reused.
        ({"two": PRIOR}, None),
    ],
)
def test_an_answer_follows_its_question(new, expected):
    assert find(answers(one=BOUND, two=PRIOR)[0], answers(**new)) == expected


@given(st.text("abc", min_size=1, max_size=6), st.text("abcd", max_size=6))
def test_no_change_of_a_chapter_loses_work_or_puts_it_over_other_code(old, new):
    entries = [Entry(str(i), i, f"edit {i}", place) for i, place in enumerate(chapter(old))]
    placed, left_over = Work(entries.copy()).arrange(chapter(new))
    assert sorted([*placed.values(), *left_over], key=lambda entry: entry.time) == entries
    assert all(new[index] == entry.place.book for index, entry in placed.items())


@given(st.lists(st.integers(0, 2)), st.permutations(range(3)))
def test_changes_may_arrive_twice_and_in_any_order(repeats, order):
    places, work = chapter("a"), Work()
    for n in [*order, *repeats]:
        work.change([str(k) for k in range(n)], Entry(str(n), n, f"version {n}", places[0]))
    assert [entry.text for entry in work.entries] == ["version 2"]


def test_a_version_that_lost_its_cell_does_not_come_back_after_a_restore():
    places = chapter("a")
    old, new = Entry("old", 1, "x", places[0]), Entry("new", 2, "y", places[0])
    work = Work([new, old])
    assert work.arrange(places) == ({0: new}, [old])
    work.change(["new"], None)
    assert work.arrange(places) == ({}, [old])


def test_any_text_comes_back_as_it_was(tmp_path):
    work = Work([Entry("a", 1, 'δ 😀 \ud83d \x00 \r\n \\ "', chapter("a")[0])], ["b"])
    store.write(tmp_path / "work.json", work)
    assert store.read(tmp_path / "work.json") == work


def test_format_1_opens(tmp_path):
    place = {"kind": "chapter", "name": "cell 1", "book": "a", "exercise": "", "question": ""}
    place |= {"has_twin": False, "neighbours": "", "position": ""}
    entry = {"id": "a", "time": 1, "text": "mine", "place": place, "is_aside": False}
    path = tmp_path / "work.json"
    path.write_text(json.dumps({"format": 1, "entries": [entry], "replaced": []}), "utf-8-sig")
    assert store.read(path).arrange(chapter("xa"))[0][1].text == "mine"


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00\xff", b"[]", b'{"format": "1"}', b'{"format": 1, "entries": [1]}']
)
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "work.json").write_bytes(content)
    with pytest.raises(WorkError, match=r"work\.json is damaged"):
        store.read(tmp_path / "work.json")


def test_a_write_that_fails_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    path, work = tmp_path / "work.json", Work(replaced=["a"])
    store.write(path, work)
    monkeypatch.setattr(store.os, "fsync", fail)
    with pytest.raises(WorkError, match="No space left"):
        store.write(path, Work())
    assert store.read(path) == work
    assert list(tmp_path.iterdir()) == [path]
