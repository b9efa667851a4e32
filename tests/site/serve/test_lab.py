"""Opening notebooks in JupyterLab."""

import socket
import time
from urllib.parse import urlsplit

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tests.browser import chromium
from tests.site.project import CHAPTER
from tests.site.serve.reader import ANSWER, SETUP, Reader, serving, wait_until
from tools.site.installation import INSTALL_TAG

ASSIGNMENT = "_downloads/0a1b/1-intervals.ipynb"


def add_assignment(project):
    """Put into the site what the role `assignment` makes."""
    install = new_code_cell("%pip install it", metadata={"tags": [INSTALL_TAG]})
    notebook = new_notebook(cells=[new_markdown_cell("# An assignment"), install])
    notebook.metadata = project.notebook().metadata
    (project.site / ASSIGNMENT).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, project.site / ASSIGNMENT)
    link = f'<a class="reference download internal" href="{ASSIGNMENT}">1-intervals.ipynb</a>'
    project.edit("_build/html/index.html", "</h1>", f"</h1>{link}")


def open_lab(page, title):
    with page.context.expect_page() as opened:
        page.get_by_role("button", name="Open in JupyterLab").dblclick()
    expect(opened.value.locator(".jp-Notebook h1")).to_contain_text([title])
    expect(opened.value.locator("#jp-main-dock-panel .lm-TabBar-tab")).to_have_count(1)
    return opened.value


def test_one_press_opens_a_copy_and_no_kernel_is_left_behind(browser, project):
    add_assignment(project)
    with (
        serving(project, "--idle", "0.02") as server,
        chromium.tab(browser, server.base) as page,
    ):
        reader = Reader(page, server)
        assert server.token not in page.url
        reader.type(ANSWER, "halved = 'mine'")
        lab = open_lab(page, "A perfect score")
        assert len(page.context.pages) == 2
        assert server.token not in lab.url
        wait_until(server.kernels, page)
        lab.close()
        copy = (server.workspace / f"{CHAPTER}.ipynb").read_text("utf-8")
        assert "halved = 'mine'" in copy
        assert "pip install" not in copy

        page.goto("book/index.html")
        open_lab(page, "An assignment").close()
        assert "pip install" not in (server.workspace / "1-intervals.ipynb").read_text("utf-8")
        wait_until(lambda: not server.kernels(), page)

        reader = Reader(page, server)
        reader.run(SETUP, "6 * 7")
        wait_until(lambda: not server.kernels(), page)  # The page is still open, but idle.
        reader.run(SETUP, "7 * 8")
        reader.expect_output(SETUP, "56")


def test_a_tab_closed_before_its_kernel_answers_is_not_counted(server):
    kernel = f"api/kernels/{server.ask('POST', 'api/kernels').json()['id']}"
    address = urlsplit(server.base)
    with socket.create_connection((address.hostname, address.port)) as tab:
        tab.sendall(
            f"GET /{kernel}/channels?token={server.token}&session_id=1 HTTP/1.1\r\n"
            f"Host: {address.netloc}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        time.sleep(0.1)
    time.sleep(1)
    connections = server.ask("GET", kernel).json()["connections"]
    assert connections == 0  # With more or fewer, the kernel would never end.


def test_an_existing_copy_is_never_overwritten(server):
    add_assignment(server.project)
    for original, name in [(ASSIGNMENT, "1-intervals.ipynb"), (f"{CHAPTER}.ipynb",) * 2]:
        assert name in server.ask("POST", f"copy/{original}").json()["address"]
        (server.workspace / name).write_text("my work")
        assert server.ask("POST", f"copy/{original}").ok
        assert (server.workspace / name).read_text() == "my work"
