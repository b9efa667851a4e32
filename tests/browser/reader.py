"""What the tests do with a page, in either browser."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1300, "height": 800}
THEMES = ("light", "dark")
# Between them these hold every kind of control.
WALKS = [
    ("estimators/02-holdout", DESKTOP),
    ("rules/11-factors", PHONE),
    ("reference/api/planning", PHONE),
]
_STILL = """*, ::before, ::after {
    transition: none !important; animation: none !important; scroll-behavior: auto !important
}"""


def script(name):
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")


def visit(page, name):
    """Open a page of the book, with no animation, and wait for its formulas."""
    page.goto(f"{name}.html")
    page.add_style_tag(content=_STILL)
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    settle(page)


def settle(page):
    """Wait until the page's scripts have answered the last change, and it is drawn."""
    page.evaluate(
        """async () => {
            await document.fonts.ready;
            for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        }"""
    )


def unfold(page):
    page.evaluate(
        """() => {
            for (const box of document.querySelectorAll(".toggle-hidden")) {
                box.classList.remove("toggle-hidden");
            }
            for (const box of document.querySelectorAll("details")) box.open = true;
        }"""
    )
    settle(page)


def set_theme(page, theme):
    page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)


def luminance(page, clip):
    """Photograph a part of the window, and give each pixel's relative luminance, as in WCAG."""
    picture = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
    colour = np.asarray(picture) / 255
    linear = np.where(colour <= 0.04045, colour / 12.92, ((colour + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def clearly_changed(before, after):
    """Mark the pixels whose two luminances have a contrast of at least 3 to 1."""
    return np.maximum(before, after) + 0.05 >= 3 * (np.minimum(before, after) + 0.05)


def check_slider(slider):
    def showing():
        picture = slider.locator("img:visible")
        expect(picture).to_have_count(1)
        expect(slider.locator("output")).to_have_text(picture.get_attribute("data-value"))
        return picture.get_attribute("src")

    slider.get_by_role("slider").press("Home")
    first = showing()
    slider.get_by_role("slider").press("End")
    assert showing() != first


def check_solution(solution):
    answer = solution.locator("section > *").first
    expect(answer).to_be_hidden()
    solution.locator(".admonition-title").first.click()
    expect(answer).to_be_visible()
