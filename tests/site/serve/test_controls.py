"""The workbook's controls, by keyboard and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.site.serve.reader import ANSWER, BOUND, SETUP, Reader


def test_there_is_one_set_of_controls_and_tab_passes_through_an_editor(reader):
    run = reader.cell(SETUP).get_by_role("button", name="Run cell 1")
    expect(run).to_have_count(1)
    run.focus()
    for _ in range(2):
        reader.page.keyboard.press("Shift+Tab")
        expect(reader.page.get_by_role("textbox", name="Cell 1", exact=True)).to_be_focused()
        reader.page.keyboard.press("Tab")
        expect(run).to_be_focused()

    reader.type(SETUP, "x")
    reader.page.keyboard.press("Tab")
    reader.page.keyboard.type("y")
    assert (
        reader.cell(SETUP).locator(".CodeMirror").evaluate("e => e.CodeMirror.getValue()")
        == "x   y"
    )
    reader.page.keyboard.press("Escape")
    expect(run).to_be_focused()


def test_a_name_is_completed_from_a_list_beside_the_cursor(reader):
    reader.type(SETUP, "n_test = n_train = 50")
    reader.type(BOUND, "'😀'; n_t")
    reader.page.keyboard.press("Control+Space")
    choices = reader.page.locator(".CodeMirror-hints")
    expect(choices.locator("li")).to_have_text(["n_test", "n_train"])
    expect(choices).to_have_css("position", "absolute")
    expect(choices).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    reader.page.keyboard.press("Enter")
    reader.expect_code(BOUND, "'😀'; n_test")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_each_control_fits_has_its_own_name_and_shows_its_focus(browser, server, scheme):
    phone = {"viewport": {"width": 360, "height": 740}, "color_scheme": scheme}
    with chromium.tab(browser, server.base, reduced_motion="reduce", **phone) as page:
        reader = Reader(page, server)
        reader.type(ANSWER, "halved = 1")
        reader.type(BOUND, "bound = 1")
        reader.expect_saved(BOUND)
        page.reload()
        expect(reader.message).to_contain_text("Your work is back")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        buttons = page.locator(":is(.run-bar, .live-controls, .live-mark) button:visible")
        names = buttons.evaluate_all("all => all.map(b => b.ariaLabel ?? b.textContent)")
        assert len(set(names)) == len(names) > 15

        page.keyboard.press("Tab")
        for name in ["Reset", "Check", "Restore your", "Refresh the output of cell 2", "Stop"]:
            control = page.get_by_role("button", name=name)
            control.evaluate("b => b.scrollIntoView({block: 'center', behavior: 'instant'})")
            box = control.bounding_box()
            assert 0 <= box["x"] <= 360 - box["width"]
            assert box["height"] >= 24
            around = {key: value + (-5 if key in "xy" else 10) for key, value in box.items()}
            before = page.screenshot(clip=around)
            control.focus()
            assert page.screenshot(clip=around) != before, name
            control.blur()
