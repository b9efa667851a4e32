import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from nbclient import NotebookClient

from tools.site._markdown import blocks


@pytest.fixture(scope="module")
def text(built):
    return "\n\n".join(c.source for c in built.notebook().cells if c.cell_type == "markdown")


@pytest.mark.parametrize(
    "expected",
    [
        "# 1. A perfect score’s worth",
        "You can promise 5.8%, by Theorem 1.2 and (1.1).",
        "> **Theorem 1.2 (The rule of three)**",
        r"\end{split} \tag{1.1}$$",
        "**Figure 1.1.** The bound falls as $1/n$.",
        "**Exercise 1.1 (Twice $n$) · Warm-up**",
        "> <details>\n> <summary>Proof</summary>\n> \n> A *second* route",
        "> **For experts: why $\\eta$ is split**\n> \n> <details>",
        "[an outside page](<https://example.org/a_b>)",
        "| Size $\\lvert V \\rvert$ | Call |\n| :-- | :-- |",
        "1. One, with\n\n   - a nested item.\n2. Two.",
        "## References\n\n- Anonymous.",
    ],
)
def test_the_text_is_plain_markdown(text, expected):
    assert expected in text


def test_no_markup_of_the_source_and_no_dead_link_is_left(text):
    assert not re.search(r"\{(eval|ref|numref|eq|cite|prf|exercise|solution)|risktalk|\)=", text)
    assert re.findall(r"\]\(<(.*?)>\)", text) == ["https://example.org/a_b"]


def test_a_solution_is_folded_with_its_code_and_output(built):
    (cell,) = (cell for cell in built.notebook().cells if "Halved" in str(cell))
    assert cell.source.startswith("<details>\n<summary>Solution to Exercise 1.1</summary>")
    assert "Halved: 0.0295" in cell.source
    assert cell.source.endswith("</details>")


def test_a_quick_check_shows_its_choices_and_folds_the_answers(text):
    check = BeautifulSoup(MarkdownIt().render(text), "html.parser").select(
        "blockquote:-soup-contains('Quick check 1.1')"
    )[0]
    folded = " ".join(check.details.extract().text.split())
    assert "(b) It is below 5.8%" in check.text
    assert "Right" not in check.text
    assert "(b) Right. That is Theorem 1.2 with $n$ = 50. (c) Wrong." in folded


def test_the_notebook_runs_in_an_empty_folder(built, tmp_path):
    notebook = built.notebook()
    nbformat.validate(notebook)
    assert "companion-slider" not in str(notebook)
    resources = {"metadata": {"path": tmp_path}}
    NotebookClient(notebook, resources=resources, coalesce_streams=True).execute()
    assert "Bound: 0.0582" in str(notebook)
    assert "companion-slider" in str(notebook)


@given(st.text("ab1 *_`\\[]()<>&;#~|!/").map(lambda text: " ".join(f"x {text}".split())))
def test_text_survives_a_markdown_reader(text):
    page = BeautifulSoup("<p></p>", "html.parser")
    page.p.string = text
    (markdown,) = blocks(page)
    assert BeautifulSoup(MarkdownIt().render(markdown), "html.parser").text.strip() == text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r'<span class="math">\(|V| + \|x\|\)</span>', r"$\vert V\vert  + \Vert x\Vert $"),
        ("<code>a | b</code> or c | d", r"`a \| b` or c \| d"),
    ],
)
def test_a_bar_does_not_end_a_column(cell, expected):
    (table,) = blocks(BeautifulSoup(f"<table><tr><td>{cell}</td></tr></table>", "html.parser"))
    assert table.splitlines()[-1].replace(" ", "") == f"|{expected}|".replace(" ", "")
