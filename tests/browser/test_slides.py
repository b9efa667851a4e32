"""Every deck of the built book, on a screen of 1280 by 720."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.book.chapters import CHAPTERS
from tests.browser import chromium

SCREEN = {"width": 1280, "height": 720}
LEAST_TYPE = 22
FAULTS = Path(__file__).with_name("slide_faults.js").read_text("utf-8")
EXAMPLE = "02-holdout"
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def screen(browser, base):
    """One tab for all, so that MathJax is compiled once."""
    with chromium.tab(browser, base, viewport=SCREEN) as page:
        yield page


def open_deck(page, address):
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector(".reveal.ready", state="attached")


def go_to(page, selector):
    """Show the first slide that has this, and give it."""
    page.evaluate(
        """(selector) => {
            const { h, v } = Reveal.getIndices(document.querySelector(selector).closest("section"));
            Reveal.slide(h, v ?? 0, -1);
        }""",
        selector,
    )
    return page.locator("section.present:not(.stack)")


def words(tag):
    return re.sub(r"\s+|#", "", tag.get_text())


@each_chapter
def test_every_slide_is_whole_and_legible(screen, chapter):
    open_deck(screen, f"slides/{chapter.stem}.html")
    assert screen.evaluate(FAULTS, LEAST_TYPE) == []


@each_chapter
def test_the_deck_is_the_chapter_in_an_hour(site, chapter):
    def read(path):
        return BeautifulSoup(path.read_text("utf-8"), "html.parser")

    page = read(site / chapter.parent.name / f"{chapter.stem}.html").article
    for section in page.select("#exercises, #further-reading"):
        section.extract()
    deck = read(site / "slides" / f"{chapter.stem}.html")
    assert 30 <= len(deck.select(".frame:not(.proof)")) <= 45
    for part in (".puzzle", ".answer", ".by-hand .fragment", ".aims", "input", ".summary"):
        assert deck.select_one(part), part
    assert len(deck.select(".check")) == len(page.select(".quick-check"))
    pictures = {image["src"] for image in page.find_all("img")}
    assert {image["src"] for image in deck.select(".picture img")} == pictures
    stated = "".join(map(words, deck.select(".statement .body")))
    for statement in page.select("section > .proof > section"):  # unless folded for experts
        assert words(statement.extract()) in stated
    notes = "".join(map(words, deck.find_all(class_="notes")))
    assert [one for one in page.select("section > p") if words(one) not in notes] == []


def test_the_instructors_page_links_to_every_deck(site):
    page = (site / "teaching" / "instructors.html").read_text("utf-8")
    assert [path.stem for path in CHAPTERS if f"../slides/{path.stem}.html" not in page] == []


def test_the_check_notices_each_kind_of_fault(screen):
    open_deck(screen, f"slides/{EXAMPLE}.html")
    screen.evaluate(
        r"""async () => {
            const words = document.querySelector(".puzzle .words");
            const add = (html) => words.insertAdjacentHTML("beforeend", html);
            add(String.raw`<p class="math">\(x^1^2\)</p>`);
            await MathJax.typesetPromise([words.lastChild]);
            add(String.raw`<p style="height: 700px; font-size: 21px">\(a\) <img src="data:,"></p>`);
        }"""
    )
    assert {fault.partition(":")[0] for fault in screen.evaluate(FAULTS, LEAST_TYPE)} == {
        *("overflow", "small type", "broken image", "small image"),
        *("formula with an error", "left as TeX"),
    }


def test_a_lecturer_can_work_the_deck(screen):
    open_deck(screen, f"slides/{EXAMPLE}.html")
    steps = go_to(screen, ".by-hand").locator(".step:visible")
    expect(steps).to_have_count(1)
    screen.keyboard.press("Space")
    expect(steps).to_have_count(2)

    slide = go_to(screen, ".statement")
    screen.keyboard.press("ArrowDown")
    expect(slide.locator("h2")).to_contain_text("Proof")

    verdicts = go_to(screen, ".check").locator(".verdict:visible")
    expect(verdicts).to_have_count(0)
    slide.locator(".choice.right").click()
    expect(verdicts).to_have_text(["Right."])
    slide.locator(".choice.wrong").first.click()
    expect(verdicts).to_have_text(["Wrong."])

    picture = go_to(screen, ".control").locator("img:visible")
    before = picture.get_attribute("data-value")
    slide.get_by_role("slider").click(position={"x": 2, "y": 18})
    expect(picture).not_to_have_attribute("data-value", before)
    expect(slide.locator("output")).to_have_text(picture.get_attribute("data-value"))
    expect(slide.get_by_role("slider")).not_to_be_focused()
    screen.keyboard.press("PageDown")  # which is what a remote control sends
    expect(slide.locator(".control")).to_have_count(0)


@pytest.mark.parametrize("place", ["host", "disk"])
def test_the_speakers_view_shows_the_notes_and_leads_the_room(browser, base, site, place):
    root = base if place == "host" else f"{site.as_uri()}/"
    with chromium.tab(browser, root, viewport=SCREEN) as page:
        open_deck(page, f"slides/{EXAMPLE}.html")
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        speaker = opened.value
        expect(speaker.frame_locator("#current-slide iframe").locator(".title h1")).to_be_visible()
        speaker.keyboard.press("ArrowRight")
        expect(page.locator(".present .puzzle")).to_be_visible()
        notes = speaker.locator(".speaker-controls-notes .value")
        expect(notes).to_contain_text("Guess first.")
        go_to(page, ".statement")
        expect(notes.locator(".math svg").first).to_be_visible()
        expect(notes).not_to_contain_text("\\(")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs `pdftotext` on the PATH")
def test_a_deck_prints_a_page_for_each_slide_with_nothing_cut(screen, tmp_path):
    def letters(text):
        return re.sub("[^a-z]", "", text)

    open_deck(screen, f"slides/{EXAMPLE}.html?print-pdf")
    screen.wait_for_selector(".pdf-page")
    screen.pdf(path=tmp_path / "deck.pdf", prefer_css_page_size=True)
    command = ["pdftotext", "-raw", "-enc", "UTF-8", tmp_path / "deck.pdf", "-"]
    pages = subprocess.check_output(command, encoding="utf-8").split("\f")[:-1]
    frames = BeautifulSoup(screen.content(), "html.parser").select(".frame")
    assert len(pages) == len(frames) > 30
    for page, frame in zip(pages, frames, strict=True):
        for unprinted in frame.select(".math, .keys, .explanation.wrong"):
            unprinted.extract()
        lines = [line for text in frame.stripped_strings for line in text.splitlines()]
        assert [line for line in lines if letters(line) not in letters(page)] == []
