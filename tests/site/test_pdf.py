import re
import shutil
import subprocess

import pytest
from matplotlib.image import imsave

from tests.site.project import Project
from tools import pdf

#: A second chapter, with what is hard to print. It has no cells, so it costs no kernel.
HARD_CHAPTER = r"""
# Hard cases

See {numref}`ex-sample`, {numref}`fig-moved`, {eq}`eq-moved`, {prf:ref}`thm-moved`
and {ref}`how to run it <running>`.

## A section

```{admonition} A folded table
:class: dropdown
| Symbol | Meaning | Name |
|---|---|---|
ROWS
```

```{eval-rst}
Open `the slides <slides/02.html>`_.
```

(sec-rows)=
## A labelled section that starts with a table

| Symbol | Meaning | Name |
|---|---|---|
ROWS

```{exercise} The first's turn
:label: ex-first
Find it.
```

````{solution} ex-first
By {cite:t}`risktalk` and {eq}`eq-sample`,

$$
a = b.
$$ (eq-moved)

```{prf:theorem} Moved
:label: thm-moved
It is so.
```

```{figure} /_static/square.png
:name: fig-moved
A moved figure.
```
````

$$
c = d.
$$ (eq-stays)

```{figure} /_static/square.png
:name: fig-stays
A figure that stays, as {eq}`eq-stays` does.
```
""".replace("ROWS", 14 * f"| $x$ | {'A long meaning. ' * 20} | `compare_predictions` |\n")


@pytest.fixture(scope="module")
def printed(built, tmp_path_factory):
    if not (shutil.which("latexmk") and shutil.which("xelatex")):
        pytest.skip("no TeX")
    project = Project(tmp_path_factory.mktemp("printed") / "copy")
    shutil.copytree(built.root, project.root, ignore=shutil.ignore_patterns("mathjax"))
    book = project.root / "book"
    (book / "part" / "02-hard.md").write_text(HARD_CHAPTER, "utf-8")
    imsave(book / "_static" / "square.png", [[0, 1] * 20] * 40)
    project.edit("book/_toc.yml", "01-sample\n", "01-sample\n      - file: part/02-hard\n")
    project.build_log = project.run("pdf", expect=0)  # so nothing overflows or leads nowhere
    return project


@pytest.fixture(scope="module")
def pages(printed):
    """The text of each page, by its printed number."""
    if not shutil.which("pdftotext"):
        pytest.skip("no pdftotext")
    command = ["pdftotext", "-layout", "-enc", "UTF-8", printed.root / "_build" / "book.pdf", "-"]
    texts = subprocess.check_output(command, encoding="utf-8").split("\f")
    first = next(place for place, text in enumerate(texts) if "PREFACE" in text)
    return {number: " ".join(text.split()) for number, text in enumerate(texts[first:], 1)}


def written(project, suffix):
    return (project.root / "_build" / "latex" / f"book.{suffix}").read_text("utf-8")


def page_with(pages, text):
    (number,) = (number for number, page in pages.items() if text in page)
    return number


def test_without_tex_the_message_says_what_to_install(built, tmp_path):
    log = built.run("pdf", expect=1, PATH=str(tmp_path))
    assert "latexmk and xelatex cannot be found" in log
    assert "texlive-xetex" in log


def test_the_pdf_has_the_numbers_of_the_site_and_no_folded_code(printed):
    assert "Running" not in printed.build_log  # It takes the outputs of the site.
    assert (printed.root / "_build" / "book.pdf").read_bytes().startswith(b"%PDF")
    contents = written(printed, "toc")
    assert r"\numberline {1}A perfect score" in contents
    assert contents.count("Bibliography") == 1
    tex = written(printed, "tex")
    assert "Theorem 1.2 (The rule of three)" in tex
    assert tex.count(r"\sphinxincludegraphics") == 4  # three figures, and one frame of the slider
    assert "subplots" not in tex
    assert "secret" not in tex  # the hidden cells
    assert r") \hfill{}Warm\sphinxhyphen{}up" in tex
    assert "Proof. A third route" in tex
    assert "So it is wider." in tex
    chapter, answers = tex.split("Answers to the quick checks")
    assert "{Quick check 1.3}" in chapter
    assert "It roughly halves." in chapter
    assert "Right." not in chapter
    assert answers.count("Right.") == 3


def test_the_solutions_are_a_part_between_the_chapters_and_the_reference(printed):
    entries = re.findall(
        r"\\contentsline \{(?:part|chapter)\}\{(.*?)\}\{\d", written(printed, "toc")
    )
    assert entries[3:8] == [
        r"\numberline {2}Hard cases",
        "Solutions to the exercises",
        "Chapter 1: solutions",
        "Chapter 2: solutions",
        "Reference",
    ]


def test_an_exercise_keeps_its_hint_and_it_and_its_solution_give_each_others_page(pages):
    asked = page_with(pages, "Which prior gives the same bound?")
    solved = page_with(pages, "The improper Beta")
    assert solved > page_with(pages, "Find it.")
    assert f"limit of beta distributions. The solution is on page {solved}." in pages[asked]
    assert re.search(rf"Exercise 1\.2 .* The exercise is on page {asked}\. The impr", pages[solved])
    assert page_with(pages, "Halved: 0.0295") == page_with(pages, "About half as much.")


def test_what_moves_with_a_solution_keeps_the_number_that_it_has_on_the_site(printed, pages):
    site = " ".join(printed.page("part/02-hard").get_text().split())
    for text in (site, " ".join(pages.values())):
        assert "See Exercise 1.1, Figure 2.1, (2.1), Theorem 2.1 and how to run it" in text
        assert re.search(r"Figure 2\.2:? A figure that stays, as \(2\.2\) does", text)
    solution = pages[page_with(pages, "Figure 2.1: A moved figure")]
    assert re.search(r"By Anonymous .* and \(1\.1\), .* \(2\.1\) Theorem 2\.1 \(Moved\)", solution)


def test_a_link_without_a_number_gives_its_page(pages):
    target = page_with(pages, "Nothing here is executed")
    assert page_with(pages, f"how to run it (page {target})")


def test_a_link_to_a_file_of_the_site_is_plain_text(printed):
    assert "Open the slides." in written(printed, "tex")


def test_a_slider_says_where_it_stands(pages):
    assert page_with(pages, "Slider at Level: 0.9 ")


def test_a_tall_table_folded_or_not_goes_on_to_the_next_page_with_its_names_whole(pages):
    rows = [page.count("compare_predictions") for page in pages.values()]
    assert sum(rows) == 28
    assert max(rows) < 14


def test_a_formula_that_runs_off_the_page_is_reported_with_its_page(
    printed, pages, tmp_path, monkeypatch
):
    latex = shutil.copytree(printed.root / "_build" / "latex", tmp_path / "latex")
    tex = written(printed, "tex").replace("c = d.", "c" + " + d" * 50)
    (latex / "book.tex").write_text(tex, "utf-8")
    monkeypatch.setattr(pdf, "LATEX", latex)
    monkeypatch.setattr(pdf, "PDF", tmp_path / "book.pdf")
    (fault,) = pdf.typeset()
    assert fault.startswith(f"Near page {page_with(pages, 'Find it.')}, a line is too wide by ")


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("Overfull \\hbox (40.2pt too wide) detected at line 9", "a line is too wide by 40 points"),
        (
            "Overfull \\vbox (99.5pt too high) has occurred while \\output is active []",
            "something is too tall by 100 points",
        ),
        (
            "LaTeX Warning: Hyper reference `a:b' on page 8 undefined on input line 5.",
            "a reference to a:b leads nowhere",
        ),
        (
            "Missing character: There is no ☃ (U+2603) in font [FreeSerif.otf]!",
            "the font lacks the character ☃",
        ),
    ],
)
def test_a_fault_in_the_log_is_reported_once_with_its_page(line, fault):
    assert pdf.find_faults(f"[6] [7\n\n]\n{line}\n{line}\n[8]") == [f"Near page 8, {fault}."]


def test_a_slight_overflow_is_no_fault():
    assert not pdf.find_faults("Overfull \\hbox (1.5pt too wide) in paragraph at lines 4--4")
