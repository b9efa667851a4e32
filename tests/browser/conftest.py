"""The real site, served under a path prefix as a host would."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.browser import chromium, engines
from tests.browser.reader import DESKTOP, PHONE
from tools.book import SITE, build_if_stale

PREFIX = "/some/prefix/"
browser = engines.browser


class PrefixHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.removeprefix(PREFIX))

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site():
    chromium.require_chromium()
    assert build_if_stale() == 0
    return SITE


@pytest.fixture(scope="module")
def base(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PrefixHandler, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}{PREFIX}"
        server.shutdown()


@pytest.fixture
def phone(browser, base):
    with chromium.tab(browser, base, viewport=PHONE) as page:
        yield page


@pytest.fixture
def desktop(browser, base):
    with chromium.tab(browser, base, viewport=DESKTOP) as page:
        yield page
