"""Tests that run in Firefox as well as in Chromium.

Mark a test, or a module through `pytestmark`, with `in_each_browser`. Outside this folder, import
the fixture `browser` too. `chromium.tab` opens a tab in either browser.
"""

import pytest

from tests.browser import chromium, firefox

ENGINES = {"chromium": chromium, "firefox": firefox}
in_each_browser = pytest.mark.parametrize("browser", ENGINES, indirect=True)


# Playwright holds the thread's event loop, so it must not outlive the module.
@pytest.fixture(scope="module")
def browser(request):
    with ENGINES[getattr(request, "param", "chromium")].launch() as browser:
        yield browser
