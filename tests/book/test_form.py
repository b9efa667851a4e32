"""The full form, asked of every chapter, and of the sample."""

import ast
import re
import symtable

import pytest

from tests.book.chapters import CHAPTERS, SAMPLE, code_cells, prose, sections
from tools.site._difficulty import DIFFICULTIES

QUICK_CHECK = re.compile(r"^ *[`:]{3,}\{quick-check\}", re.MULTILINE)

pytestmark = pytest.mark.parametrize(
    "chapter",
    [SAMPLE, *CHAPTERS],
    ids=lambda path: path.stem,
)


def test_it_has_three_to_five_quick_checks(chapter):
    assert 3 <= len(QUICK_CHECK.findall(prose(chapter))) <= 5


def test_each_exercise_has_one_difficulty_and_the_first_is_a_warm_up(chapter):
    marks = []
    for title, options in re.findall(r"\{exercise(?:-start)?\}(.*)\n((?::.*\n)*)", prose(chapter)):
        classes = " ".join(re.findall(r":class:(.*)", options)).split()
        words = [word for word in classes if word in DIFFICULTIES]
        assert len(words) == 1, f"{title.strip()!r} needs as its class one of {DIFFICULTIES}"
        marks += words
    assert marks[:1] == ["warm-up"]


def test_it_ends_with_further_reading_that_names_a_source(chapter):
    assert sections(chapter)[-3:] == ["What to remember", "Exercises", "Further reading"]
    assert re.search(r"\{cite|https://", prose(chapter).partition("\n## Further reading")[2])


def test_an_assert_is_in_view_only_where_it_is_the_lesson(chapter):
    for cell in code_cells(chapter):
        if any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(cell.source))):
            assert "lesson" in cell.metadata.get("tags", []), (
                f"move the assert to a `remove-cell`, or tag this cell `lesson`:\n{cell.source}"
            )


def test_each_exercise_has_a_place_for_its_answer(chapter):
    order = re.findall(r"^[`:]{3,}\{(exercise|answer|solution)(?:-start)?\}", prose(chapter), re.M)
    assert order == ["exercise", "answer", "solution"] * order.count("exercise")


def test_starting_code_overwrites_no_name_of_the_chapter(chapter):
    def bound(code):
        table = symtable.symtable(code, "cell", "exec")
        return {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}

    text = chapter.read_text("utf-8").partition("\n## Exercises")[0]
    taken = set().union(
        *(bound(cell.source) for cell in code_cells(chapter) if cell.source in text)
    )
    starters = re.findall(r"\{answer\}\n```python\n(.*?)```", prose(chapter), re.DOTALL)
    assert starters
    assert not taken & set().union(*map(bound, starters))
