"""What goes into the search's index, and the search on the book's own server."""

import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.site.project import CHAPTER
from tests.site.serve.reader import serving
from tools.site.search._formulas import formula_text
from tools.site.search._passages import Passage, read_passages
from tools.site.search._teachers import mark_teachers


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\delta \ge \varepsilon", "δ ≥ ε"),
        (r"\hat R_\text{loo}", "R\u0302⁅loo⁆"),
        (r"\hat P_{m, N - 1}", "P\u0302⁅m,N−1⁆"),
        (r"e^{-w}", "e⟦−w⟧"),
        (r"\frac{a + b}{2}", "(a + b)/2"),
        (r"\frac12 (3/4)^5", "1/2 (3/4)⟦5⟧"),
        (r"3 \frac{1}{2}", "3 1/2"),
        (r"\frac{1}{2} n", "1/2 n"),
        (r"\sqrt{R (1 - R)}", "√(R(1 − R))"),
        (r"\binom{L}{m}", "(L choose m)"),
        (r"x_1, \dots, x_n", "x⁅1⁆, …, x⁅n⁆"),
        (r"10{,}000", "10,000"),
        (r"(1, 100)", "(1, 100)"),
        (r"\begin{matrix} a & b \end{matrix}", "…"),
        (r"\nosuchcommand", "…"),
        (" + ".join("abcdefghijklmnop"), "…"),
    ],
)
def test_a_formula_becomes_a_line_of_text(tex, text):
    assert formula_text(tex) == text


@pytest.fixture(scope="module")
def passages(built):
    return {passage.title: passage for passage in read_passages(built.site, [CHAPTER])}


def test_a_section_keeps_its_own_words_and_their_numbers(passages):
    bound = passages["The bound"]
    assert bound.url == f"{CHAPTER}.html#the-bound"
    assert bound.text.startswith("You can promise 5.8%, by Theorem 1.2")
    assert "shows the bound" in passages["Wide things"].text
    assert "shows the bound" not in bound.text
    assert bound.code == ["binomial_interval"]
    assert passages["Exercise: Twice n"].text == "What do 100 objects allow?"


def test_code_answers_and_false_claims_are_left_out(built, passages):
    indexed, page = repr(list(passages.values())), built.page().get_text()
    solutions = ["About half as much", "The improper", "limit of beta distributions"]
    for words in [*solutions, "It roughly halves", "Bound: 0.0582", "flush=True", "Show the code"]:
        assert words in page
        assert words not in indexed


def test_a_term_is_taught_where_it_is_defined_and_not_where_it_is_commonest():
    def section(url, text, **more):
        return Passage(url, "", "", "section", text, [], **more)

    term = Passage("glossary.html#fold", "", "", "term", "", ["Fold"], links=["three.html#top"])
    others = [
        section("two.html#early", "A fold.", stressed=["fold"]),
        section("three.html#used", "Fold after fold after fold."),
        section("three.html#defined", "We call them folds.", stressed=["folds"]),
    ]
    mark_teachers([term, *others])
    assert [other.teaches for other in others] == [[], [], ["Fold"]]


def test_the_served_book_can_be_searched(built):
    with (
        serving(built) as server,
        chromium.launch() as browser,
        chromium.tab(browser, server.base) as page,
    ):
        page.goto("book/index.html")
        page.locator(".search-button__button:visible").first.click()
        page.keyboard.type("rule of three")
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{server.base}book/{CHAPTER}.html#the-bound")
