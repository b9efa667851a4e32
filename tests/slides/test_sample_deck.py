"""The deck of the sample book, with a few marks added, as `slides` writes it."""

import shutil

import pytest

from tests.site.project import CHAPTER, Project

SOURCE = f"book/{CHAPTER}.md"
MARKS = {
    "A classifier labels $n": "% puzzle: Is <b>50</b> --> $n$ enough?\n% show 1 of 3\n% A remark.",
    "```{code-cell} ipython3\nbound =": "% answer\n% result",
    "You can promise": "% show",
    "$$\ne^x": "% skip",
    "| Size": "% by hand: Two steps",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("slides"))
    for block, marks in MARKS.items():
        project.edit(SOURCE, block, f"{marks}\n{block}")
    project.build_log = project.run("book", expect=0)
    return project


@pytest.fixture(scope="module")
def deck(built):
    return built.page("slides/01-sample")


def words(tag):
    return " ".join(tag.get_text().split())


def notes(frame):
    return words(frame.find_next_sibling("aside"))


def test_the_book_carries_the_deck_and_all_that_it_asks_for(built, deck):
    addresses = [tag.get("src") or tag["href"] for tag in deck.select("[src], [href]")]
    files = [address for address in addresses if not address.startswith(("data:", "?"))]
    assert len(files) > 7
    assert [file for file in files if not (built.site / "slides" / file).is_file()] == []


def test_the_command_writes_the_decks_again_without_building(built):
    deck = built.site / "slides" / "01-sample.html"
    before = deck.read_bytes()
    shutil.rmtree(deck.parent)
    said = built.run("slides", expect=0)
    assert deck.as_uri() in said
    assert "Building" not in said
    assert deck.read_bytes() == before


def test_the_reader_sees_no_mark(built):
    notebook = "".join(cell.source for cell in built.notebook().cells)
    for text in (built.page().get_text(), notebook):
        assert "Two steps" not in text
        assert "enough?" not in text
    assert "A remark" not in str(built.page())


def test_the_slides_follow_the_chapter(deck):
    assert [frame["class"][1] for frame in deck.select(".frame")] == [
        *("title", "puzzle", "answer", "statement", "statement", "proof", "proof", "proof"),
        *("check", "check", "check", "by-hand", "slide", "slide", "summary"),
    ]


def test_the_puzzle_holds_its_answer_back(deck):
    puzzle, answer = deck.select(".puzzle, .answer")
    assert words(puzzle.select_one(".body")).endswith("gets every one right.")
    assert "A star * and a <b tag stay text." in notes(puzzle)
    assert "0.058" not in words(puzzle.parent)
    assert words(answer.pre) == "Bound: 0.0582"
    assert words(answer.select_one(".fragment")).startswith("You can promise 5.8%")


def test_a_heading_stays_text(deck):
    assert words(deck.select_one(".puzzle h2")) == r"Puzzle Is <b>50</b> --> \(n\) enough?"


def test_a_proof_lies_below_its_theorem_in_steps(deck):
    theorem, *proofs = deck.select("section > section > .frame")
    assert words(theorem.h2) == "Theorem 1.2 The rule of three"
    assert "(1.1)" in words(theorem)
    assert {words(proof.h2) for proof in proofs} == {"Proof Theorem 1.2"}
    (step,) = proofs[1].select(".step")  # A formula comes with the words that lead to it.
    assert words(step).startswith(r"A second route is to take logarithms: \[ n \ln")


def test_the_right_verdict_comes_last_and_the_speaker_knows_it(deck):
    for check in deck.select(".check"):
        verdicts = sorted(check.select(".fragment"), key=lambda one: one["data-fragment-index"])
        assert [words(one.p) for one in verdicts] == ["Wrong."] * (len(verdicts) - 1) + ["Right."]
        assert "Right." in notes(check)


def test_a_figure_stands_under_its_finding_with_its_prose_in_the_notes(deck):
    figure, slider = deck.select(".frame:has(.picture)")
    assert words(figure.h2) == r"The bound falls as \(1/n\)"
    assert "Figure 1.1 shows the bound." in notes(figure)
    assert len(slider.select(".companion-slider:has(input) img")) == 3


def test_what_is_skipped_or_folded_is_only_in_the_notes(deck):
    shown = " ".join(map(words, deck.select(".frame")))
    for text in ("5040", "A two-sided interval spends"):
        assert text not in shown
        assert text in words(deck)


def test_exercises_and_hidden_cells_stay_out(deck):
    for text in ("What do 100 objects allow", "Halved", "secret"):
        assert text not in str(deck)


def test_a_stale_mark_stops_the_build_and_names_its_place(built, tmp_path):
    shutil.copytree(built.root, tmp_path / "copy", ignore=shutil.ignore_patterns("html"))
    project = Project(tmp_path / "copy")
    project.edit(SOURCE, "stay text.", "stay text. One more.")
    said = project.run("slides", expect=1)
    assert f'In {SOURCE}, above the paragraph "A classifier labels' in said
    assert "counts 3 sentences, but there are 4" in said
    assert "Traceback" not in said
