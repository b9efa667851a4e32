"""The teaching plans agree with the chapters."""

import re

import pytest

from tests.book.chapters import CHAPTERS, prose, sections
from tools import ROOT

PLANS = (ROOT / "book" / "teaching" / "plans.md").read_text("utf-8")
IN_ORDER = sorted(CHAPTERS, key=lambda path: path.name)
TEXTS = {int(path.name[:2]): prose(path) for path in IN_ORDER}
CHAPTER_OF = {
    label: number
    for number, text in TEXTS.items()
    for label in re.findall(r"^\(((?:ch|sec)-.+)\)=$", text, re.M)
}
# For each assignment, the chapters that must come before it. The seventh explains 16 and 19.
ASSIGNMENTS = {
    1: {1, 2, 3, 4},
    2: {5, 6, 7},
    3: {8, 9},
    4: {10, 11},
    5: {12, 13, 14},
    6: {15, 16},
    7: {4, 15, 17, 18},
}
# In the short course, Chapter 1 gives the union bound, which is all that 19 takes from 9.
BRIDGES = {"bridge a": [8], "bridge b": [12, 13, 9]}


def part(heading):
    return re.search(rf"^#+ {re.escape(heading)}.*?(?=^#|\Z)", PLANS, re.M | re.S)[0]


def rows(text):
    return [line.strip("|").split("|") for line in re.findall(r"^\| \d.*", text, re.M)]


def linked(text):
    return [CHAPTER_OF[label] for label in re.findall(r"[<`]((?:ch|sec)-[\w-]+)", text)]


def needs(number):
    return set(linked(re.search(r"\*\*You need\*\*(.*?)\*\*You", TEXTS[number], re.S)[1]))


@pytest.mark.parametrize("chapter", IN_ORDER, ids=lambda path: path.stem)
def test_a_lecture_s_notes_follow_its_chapter(chapter):
    number = int(chapter.name[:2])
    title = re.search(r"^# (.+)", TEXTS[number], re.M)[1]
    notes = part(f"Lecture {number}. {title}\n")
    assert f'href="../slides/{chapter.stem}.html"' in notes
    assert set(linked(notes.partition("<p>")[0])) >= needs(number) | {number}

    titles = dict(re.findall(r"^\((sec-.+)\)=\n## (.+)", TEXTS[number], re.M))
    timed = [re.sub(r"\{ref\}`(.+)`", lambda m: titles[m[1]], row[1]) for row in rows(notes)]
    taught = sections(chapter)[: sections(chapter).index("Exercises")]
    assert [title.strip() for title in timed] == ["The puzzle", *taught]
    assert sum(int(row[0]) for row in rows(notes)) == 60


@pytest.mark.parametrize(
    ("plan", "n_chapters", "assignments"),
    [
        ("Fourteen weeks", 20, "1234567"),
        ("With one lecture a week", 14, "1367"),
        ("Six weeks", 14, "167"),
    ],
)
def test_a_plan_teaches_nothing_before_what_it_needs(plan, n_chapters, assignments):
    taught, handed_out = set(), ""
    for _, lectures, work in rows(part(plan)):
        for lecture in lectures.partition(":")[0].split(","):
            for number in BRIDGES.get(lecture.strip().lower()) or linked(lecture):
                assert needs(number) <= taught, number
                taught.add(number)
        for assignment in re.findall(r"(\d)\S* set", work):
            assert ASSIGNMENTS[int(assignment)] <= taught
            handed_out += assignment
    assert (len(taught), handed_out) == (n_chapters, assignments)


def test_a_section_that_is_cited_by_number_has_one():
    """Sphinx prints the bare label of a subsection, with no warning."""
    numbered = re.findall(r"^\((sec-.+)\)=\n## ", "\n".join(TEXTS.values()), re.M)
    assert set(re.findall(r"\{numref\}`(sec-.+?)`", PLANS)) <= set(numbered)
