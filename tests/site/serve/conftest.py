import pytest

from tests.browser import chromium, engines
from tests.site.serve.reader import Reader, serving

browser = engines.browser


@pytest.fixture
def server(project):
    """A server for one test alone: a closed tab's last save, and its kernel, outlive the tab."""
    with serving(project) as server:
        yield server


@pytest.fixture
def reader(browser, server):
    with chromium.tab(browser, server.base) as page:
        yield Reader(page, server)
