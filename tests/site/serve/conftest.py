import shutil

import pytest

from tests.browser import chromium, engines
from tests.site.project import Project
from tests.site.serve.reader import Reader, serving

browser = engines.browser


@pytest.fixture(scope="session")
def shared_server(built, tmp_path_factory):
    root = tmp_path_factory.mktemp("served") / "copy"
    shutil.copytree(built.root, root, ignore=shutil.ignore_patterns("mathjax"))
    with serving(Project(root)) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """A running server, whose reader has done no work yet."""
    shutil.rmtree(shared_server.work_file.parent, ignore_errors=True)
    return shared_server


@pytest.fixture
def reader(browser, server):
    with chromium.tab(browser, server.base) as page:
        yield Reader(page, server)
