"""One chapter as a reader uses it, in each browser."""

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, reader
from tests.browser.engines import in_each_browser

pytestmark = in_each_browser
CHAPTER = "rules/11-factors"


@pytest.fixture(scope="module")
def page(browser, base):
    """Shared, since typesetting is slow. No test depends on what another has opened."""
    with chromium.tab(browser, base, viewport=reader.PHONE) as page:
        reader.visit(page, CHAPTER)
        yield page


def test_the_slider_changes_the_picture(page):
    reader.check_slider(page.locator(".companion-slider").first)


def test_a_solution_unfolds(page):
    reader.check_solution(page.locator(".admonition.solution").first)


def test_a_quick_check_gives_its_verdict(page):
    check = page.get_by_role("group", name="Quick check").first
    check.locator(".right > summary").click()
    expect(check.locator(".verdict:visible")).to_have_text(["Right."])


def test_a_tap_in_the_drawer_closes_it_and_shows_the_section(page):
    page.locator(".secondary-toggle").click()
    page.locator("dialog[open]").get_by_role("link", name="What to remember").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    heading = page.locator("article").get_by_role("heading", name="What to remember")
    expect(heading).to_be_focused()
    expect(heading).to_be_in_viewport(ratio=1)


@pytest.fixture(scope="module")
def unfolded(browser, base):
    with chromium.tab(browser, base, viewport=reader.PHONE) as page:
        reader.visit(page, CHAPTER)
        reader.unfold(page)
        yield page


def test_the_formulas_are_drawn_and_all_fits_a_phone(unfolded):
    assert (
        unfolded.locator("mjx-container").count() == unfolded.locator("article .math").count() > 0
    )
    assert unfolded.evaluate(reader.script("faults")) == []
    assert unfolded.evaluate(reader.script("width_faults")) == []


@pytest.mark.parametrize("theme", reader.THEMES)
@pytest.mark.parametrize("kind", [".cell_input pre", ".stream pre", ".output.text_html"])
def test_an_edge_is_marked_while_there_is_more_beyond_it(unfolded, kind, theme):
    reader.set_theme(unfolded, theme)
    box = unfolded.locator(f"{kind}[data-more]").first
    box.evaluate("box => box.scrollIntoView({ block: 'center' })")
    place = box.bounding_box()
    edge = {"x": place["x"] + place["width"] - 4, "y": place["y"] + place["height"] / 2 - 8}
    pictures = []
    for offset in (0, 10_000):
        box.evaluate("(box, offset) => { box.scrollLeft = offset }", offset)
        reader.settle(unfolded)
        pictures.append(reader.luminance(unfolded, edge | {"width": 4, "height": 16}))
    assert reader.clearly_changed(*pictures).any(axis=1).mean() > 0.7


def test_a_script_error_and_an_outside_request_fail_a_test(browser, base):
    def misbehave():
        # With this base, the rest of the test's own server counts as outside.
        with chromium.tab(browser, f"{base}_static/") as page:
            page.goto("logo.svg")
            with page.context.expect_event("weberror"):
                page.evaluate("() => { setTimeout(() => { throw new Error('on purpose') }) }")
            page.evaluate("fetch('../index.html').catch(() => {})")

    with pytest.raises(AssertionError, match="outside request") as failure:
        misbehave()
    assert "script error" in str(failure.value)


def test_the_check_notices_each_kind_of_width_fault(phone):
    reader.visit(phone, "reference/glossary")
    faults = phone.evaluate(
        rf"""async () => {{
            const article = document.querySelector("article");
            const add = (html) => article.insertAdjacentHTML("beforeend", html);
            add(`<div style="overflow: auto"><table style="width: 900px"><tr><td>A wide name`);
            add(String.raw`<p style="width: 1px"><span class="math" tabindex=0>\(x\)</span>.</p>`);
            add(String.raw`<p style="width: 9px"><span class="math long">\(x + y\)</span></p>`);
            await MathJax.typesetPromise();
            document.querySelector("mjx-assistive-mml").remove();
            return ({reader.script("width_faults")})();
        }}"""
    )
    assert len({fault.partition(":")[0] for fault in faults}) == 8, faults
