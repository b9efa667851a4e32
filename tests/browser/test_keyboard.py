"""The book with no mouse."""

import pytest
from playwright.sync_api import expect

from tests.browser import reader
from tests.browser.engines import in_each_browser

pytestmark = in_each_browser
TAB_STOP = reader.script("tab_stop")
MAX_STOPS = 500
MARGIN = 8  # pixels around a control in which its ring may lie
MIN_RING = 1.5  # pixels; the ring is 3 wide, so it fails if half is clipped


def tab_stops(page):
    """Press Tab from the focus to the end of the page. Each stop must be seen, and do something."""
    # Past the last stop Firefox would give the focus to its toolbar, so the walk gets an end.
    end = page.evaluate_handle(
        """() => (document.querySelector("dialog[open]") ?? document.body).appendChild(
            Object.assign(document.createElement("button"), { id: "end-of-walk" }))"""
    )
    for _ in range(MAX_STOPS):
        page.keyboard.press("Tab")
        stop = page.evaluate(TAB_STOP)
        if "end-of-walk" in stop["html"]:
            end.evaluate("end => end.remove()")
            return
        assert stop["part"], f"an invisible stop: {stop['html']}"
        assert stop["acts"], f"a dead stop: {stop['html']}"
        yield stop
    pytest.fail(f"Tab is trapped near {stop['html']}")


def ring_width(page, control):
    """Count the pixels that the focus clearly changes, per pixel of the control's perimeter."""
    control.evaluate("control => { control.scrollIntoView({ block: 'center' }); control.focus() }")
    part = page.evaluate(TAB_STOP)["part"]
    left, top = max(part["left"] - MARGIN, 0), max(part["top"] - MARGIN, 0)
    right = min(part["right"] + MARGIN, page.viewport_size["width"])
    bottom = min(part["bottom"] + MARGIN, page.viewport_size["height"])
    clip = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    perimeter = 2 * (part["right"] - part["left"] + part["bottom"] - part["top"])

    focused = reader.luminance(page, clip)
    control.evaluate("control => HTMLElement.prototype.blur.call(control)")
    return reader.clearly_changed(focused, reader.luminance(page, clip)).sum() / perimeter


def rings_of_new_kinds(page, known=()):
    """Walk the page, and measure the ring of one control of each kind, in each theme."""
    page.add_style_tag(content=".tooltip { display: none }")  # or it would pass for a ring
    controls, rings = {}, {}
    for stop in tab_stops(page):
        if stop["kind"] not in {*controls, *known}:
            controls[stop["kind"]] = page.evaluate_handle("document.activeElement")
    for theme in reader.THEMES:
        reader.set_theme(page, theme)
        for kind, control in controls.items():
            rings.setdefault(kind, {})[theme] = ring_width(page, control)
    return rings


def faint(rings):
    return {kind: widths for kind, widths in rings.items() if min(widths.values()) < MIN_RING}


def test_the_focus_shows_on_every_kind_of_control(desktop):
    rings = {}
    for name, size in reader.WALKS:
        desktop.set_viewport_size(size)
        reader.visit(desktop, name)
        reader.unfold(desktop)
        rings |= rings_of_new_kinds(desktop, rings)
    assert faint(rings) == {}
    # A script makes these stops, so the pages' sources cannot show that they were met.
    for kind in ("copybtn", "toggle-button", "pre", "text_html", "scrollable"):
        assert any(kind in seen.split()[-1] for seen in rings), kind


@pytest.mark.parametrize("drawer", ["primary", "secondary"])
def test_a_drawer_shows_the_focus_and_gives_it_back(phone, drawer):
    reader.visit(phone, "reference/running")
    phone.keyboard.press("Tab")
    button = phone.locator(f".{drawer}-toggle")
    button.press("Enter")
    expect(phone.locator("dialog[open]")).to_be_visible()
    phone.keyboard.press("Escape")
    expect(button).to_be_focused()
    reader.settle(phone)
    phone.keyboard.press("Enter")
    rings = rings_of_new_kinds(phone)
    assert rings
    assert faint(rings) == {}


def test_enter_goes_through_the_colour_modes(desktop):
    reader.visit(desktop, "reference/running")
    desktop.keyboard.press("Tab")
    desktop.locator(".theme-switch-button").focus()
    for mode in ("dark", "light", "auto"):
        desktop.keyboard.press("Enter")
        expect(desktop.locator("html")).to_have_attribute("data-mode", mode)


def test_a_folded_chapter_is_a_short_walk_and_its_folds_obey_enter_and_space(desktop):
    is_open = """() => {
        const fold = document.activeElement.closest("details, .dropdown");
        return fold && (fold.open ?? !fold.matches(".toggle-hidden"));
    }"""
    reader.visit(desktop, "estimators/02-holdout")
    desktop.keyboard.press("Tab")
    expect(desktop.get_by_role("link", name="Skip to main content")).to_be_focused()
    desktop.keyboard.press("Enter")
    kinds, folds = [], []
    for stop in tab_stops(desktop):
        if stop["kind"] not in kinds and desktop.evaluate(is_open) is not None:
            folds.append(stop["kind"])
            for key, expected in [(key, to) for key in ("Enter", "Space") for to in (True, False)]:
                desktop.keyboard.press(key)
                assert desktop.evaluate(is_open) == expected, f"{key} on {stop['html']}"
        kinds.append(stop["kind"])
    presses_to_slider = next(i for i, kind in enumerate(kinds, 1) if kind.endswith("input"))
    assert presses_to_slider < 60
    assert not [kind for kind in kinds if "math" in kind]
    for kind in ("solution", "hide", "choice"):
        assert any(kind in fold for fold in folds), kind


def test_a_formula_that_scrolls_is_a_stop_and_obeys_the_arrows(phone):
    reader.visit(phone, "reference/glossary")
    phone.evaluate(
        r"""async () => {
            const tex = "x + ".repeat(30) + "y";
            document.querySelector("article").insertAdjacentHTML("afterbegin",
                `<div class="math">\\[${tex}\\]</div>
                 <p><span class="math">\\(${tex}\\)</span></p>`);
            await MathJax.typesetPromise();
        }"""
    )
    reader.settle(phone)
    phone.locator("article").evaluate("box => { box.tabIndex = -1; box.focus() }")
    for selector in ("article > div.math > mjx-container", "article > p > span.math"):
        formula = phone.locator(selector)
        phone.keyboard.press("Tab")
        expect(formula).to_be_focused()
        assert ring_width(phone, formula) >= MIN_RING
        formula.press("ArrowRight")
        expect(formula).not_to_have_js_property("scrollLeft", 0)
