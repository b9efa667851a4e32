"""Marks, sentences and the cutting of slides, on small pages written here."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from tests.book.chapters import CHAPTERS, prose
from tools.slides import _layout
from tools.slides._chapter import read_chapter
from tools.slides._deck import compose
from tools.slides._marks import MarkError, parse
from tools.slides._text import plain, sentences

FORMULA = r'<div class="math">\[x\]</div>'
FIGURE = (
    '<div class="cell"><figure><img src="a.png"/><span class="caption-number">Figure 1.1 </span>'
    '<span class="caption-text">It rises. Ten runs.</span></figure></div>'
)


def slides(*parts):
    html = "".join(part if part[0] == "<" else f"<!--slides {part}-->" for part in parts)
    page = f'<article class="bd-article"><section><h1>Title</h1>{html}</section></article>'
    return compose(read_chapter(page))


def shown(slide):
    return [plain(item.html) for item in slide.items]


@pytest.mark.parametrize(
    "parts",
    [
        ["It is 0.05.", "Is it?", "Yes!", "5 is more."],
        ["He said “no.”", "(So it ends.)", "See Part I.", "A new one."],
        ["<strong>A bold start.</strong>", "<em>This</em> goes on.", "<code>a. B</code> too."],
        ['Let <span class="math">\\(a. B\\)</span>.', '<span class="math">\\(c\\)</span> is'],
        ["Recht et al. [2019] say so, e.g. Here.", "scikit-learn has 1 &lt; 2."],
    ],
)
def test_a_paragraph_is_cut_between_its_sentences_only(parts):
    assert sentences(BeautifulSoup("\n".join(parts), "html.parser")) == parts


@pytest.mark.parametrize(
    "text", ["show 1", "show 0 of 2", "show 3 of 2", "show 2-1 of 2", "slide Title", "skip 2"]
)
def test_a_malformed_mark_is_refused(text):
    with pytest.raises(MarkError, match=f'cannot read "% {text}"'):
        parse(text)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["result", "<p>Words.</p>"], "finds nothing to show"),
        (["show 1 of 1", FORMULA], "counts 1 sentences, but there are 0"),
        (["<p>Words.</p>", "show"], "ends a section"),
        (["slide", "<section><h2>Next</h2></section>"], "ends a section"),
    ],
)
def test_a_mark_that_does_not_suit_its_block_is_refused(parts, message):
    with pytest.raises(MarkError, match=message):
        slides(*parts)


def test_a_formula_brings_the_sentence_that_it_stands_in():
    (slide,) = slides("<p>Aside. So</p>", FORMULA, "<p>where all is well. Aside.</p>")
    assert shown(slide) == ["So", r"\[x\]", "where all is well."]
    assert len(_layout.steps(slide.items)) == 1


def test_a_paragraph_may_span_two_slides_and_is_in_the_notes_of_both():
    marks = ["puzzle", "show 1-2 of 3", "answer", "show 3 of 3"]
    puzzle, answer = slides(*marks, "<p>One. Two? Three.</p>")
    assert (shown(puzzle), shown(answer)) == (["One. Two?"], ["Three."])
    assert puzzle.notes == answer.notes == ["<p>One. Two? Three.</p>"]


def test_points_go_beside_a_figure_unless_they_have_a_heading():
    (figure,) = slides("slide", "show", "<p>Before.</p>", FIGURE, "show", "<p>After.</p>")
    assert (figure.heading, figure.picture.setting) == ("It rises", "Ten runs.")
    assert shown(figure) == ["Before.", "After."]
    apart = slides("slide: Mine", "show", "<p>Before.</p>", FIGURE)
    assert [slide.heading for slide in apart] == ["Mine", "It rises"]


def test_a_question_about_a_figure_shows_it_again():
    check = '<div class="quick-check"><div class="question"><p>And Figure 1.1?</p></div></div>'
    figure, question = slides(FIGURE, check)
    assert question.picture.images == figure.picture.images


@given(st.lists(st.tuples(st.integers(1, 300), st.booleans()), min_size=1, max_size=30))
def test_cutting_keeps_every_item_in_order_and_with_its_own(shapes):
    items = [
        _layout.Item(str(index), letters=letters, is_joined=is_joined)
        for index, (letters, is_joined) in enumerate(shapes)
    ]
    pages = _layout.pages(_layout.Slide("slide", items=items))
    assert [item for page in pages for item in page.items] == items
    assert not any(page.items[0].is_joined for page in pages[1:])


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_every_chapter_marks_its_puzzle_its_answer_and_a_case_by_hand(chapter):
    lines = prose(chapter).partition("\n## Exercises")[0].splitlines()
    # Every comment is read as a mark, since the build would pass over a misspelt one.
    words = [parse(line[1:].strip()).word for line in lines if line.startswith("%")]
    assert words[0] == "puzzle"
    assert {"answer", "by hand"} <= set(words)
