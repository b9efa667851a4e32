"""Deque's axe-core, which checks a page against the accessibility guidelines."""

import pytest

from tests.browser.reader import set_theme
from tools.book import BUILD

SOURCE = BUILD / "axe" / "node_modules" / "axe-core" / "axe.min.js"
INSTALL = "npm install --prefix _build/axe axe-core"
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}

# A formula's drawing is hidden from screen readers and holds no text, so axe has nothing to judge
# in it. It is most of a chapter's elements, however, so a blank of its size stands in.
_BLANK_DRAWINGS = """() => {
    const drawings = [...document.querySelectorAll("mjx-math[aria-hidden=true]")];
    drawings.map((drawing) => drawing.getBoundingClientRect()).forEach(({ width, height }, i) => {
        drawings[i].replaceChildren();
        Object.assign(drawings[i].style, { width: `${width}px`, height: `${height}px` });
    });
}"""
_RUN = """async (options) => {
    const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
    return violations.filter((rule) => rule.impact !== "minor").flatMap((rule) =>
        rule.nodes.map((node) => `${rule.id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""


def findings(page):
    """List all that is moderate or worse. The themes differ in colour alone."""
    if not SOURCE.exists():
        pytest.skip(f"this test needs axe-core: run `{INSTALL}`")
    page.add_script_tag(path=SOURCE)
    page.evaluate(_BLANK_DRAWINGS)
    found = []
    for theme, options in [("light", {}), ("dark", COLOUR_RULES)]:
        set_theme(page, theme)
        found += [f"{theme}, {finding}" for finding in page.evaluate(_RUN, options)]
    return found
