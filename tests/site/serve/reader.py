"""The sample book's server as a process, and its chapter as a reader uses it."""

import json
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import nbformat
import psutil
import requests
from playwright.sync_api import expect

from tests.site.project import CHAPTER

SETUP, BOUND, TABLE, FIGURE, SLIDER, ANSWER, SOLUTION, PROOF, LAST_SOLUTION = range(9)


class Server:
    def __init__(self, project, process):
        first_line = process.stdout.readline()
        assert first_line.startswith("Open http://127.0.0.1:")  # A fresh site is not rebuilt.
        url = urlsplit(first_line.split()[1])
        self.project, self.process = project, process
        self.url, self.port, self.base = url.geturl(), url.port, f"http://{url.netloc}/"
        self.token = url.query.removeprefix("token=")
        self.workspace = project.root / "my-notebooks"
        self.work_file = self.workspace / f"{CHAPTER}.work.json"

    def ask(self, method, path, token=..., headers=(), **options):
        token = self.token if token is ... else token
        headers = dict(headers) | ({"Authorization": f"token {token}"} if token else {})
        with requests.Session() as client:
            client.trust_env = False  # no proxy
            return client.request(
                method, self.base + path, headers=headers, allow_redirects=False, **options
            )

    def saved(self):
        if not self.work_file.exists():
            return []
        return [entry["text"] for entry in json.loads(self.work_file.read_bytes())["entries"]]

    def kernels(self):
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            try:
                found += [child] * ("ipykernel_launcher" in child.cmdline())
            except psutil.Error:
                continue
        return found

    def stop(self):
        """Stop it as Ctrl-C does, but with no signal, since Windows cannot send one."""
        if self.process.poll() is None:
            self.ask("POST", "api/shutdown")
        assert self.process.wait(60) == 0


@contextmanager
def serving(project, *options, port=0, **environment):
    with project.start("serve", "--port", str(port), *options, **environment) as process:
        try:
            server = Server(project, process)
            yield server
            server.stop()
        finally:
            process.terminate()


def wait_until(condition, page=None):
    """A browser's requests go through only while Playwright is waiting, so pass an open page."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100) if page else time.sleep(0.1)


class Reader:
    def __init__(self, page, server=None):
        self.page = page
        self.message, self.warning = page.locator(".live-message"), page.locator(".live-warning")
        self.left_overs = page.locator(".live-left-over > pre")
        if server:
            page.goto(f"{server.base}book/{CHAPTER}.html?token={server.token}")
            expect(page.locator(".live-lab")).to_be_visible()

    def press(self, name, cell=None):
        within = self.page.locator(".live-panel, .run-bar") if cell is None else self.cell(cell)
        within.get_by_role("button", name=name).click()

    def cell(self, index):
        return self.page.locator("div.cell").nth(index)

    def output(self, index):
        return self.cell(index).locator(".cell_output")

    def expect_output(self, index, text):
        expect(self.output(index)).to_have_text(text, use_inner_text=True)

    def expect_code(self, index, code):
        expect(self.cell(index).locator(".CodeMirror-code")).to_contain_text(code)

    def expect_saved(self, index):
        expect(self.cell(index).locator(".live-saving")).to_have_text("Saved")

    def unfold(self, index):
        self.page.locator(".solution").nth(int(index > SOLUTION)).locator(
            ".admonition-title"
        ).click()

    def type(self, index, code):
        self.cell(index).locator(".CodeMirror").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)
        self.expect_code(index, code.splitlines()[-1])

    def run(self, index, code=None, *, button="Run", until="Done"):
        if code:
            self.type(index, code)
        self.message.evaluate("message => message.textContent = ''")
        self.press(button, index)
        expect(self.message).to_contain_text(until)

    def download(self):
        with self.page.expect_download() as download:
            self.press("Download with my work")
        assert download.value.suggested_filename == "01-sample.ipynb"
        notebook = nbformat.read(download.value.path(), as_version=4)
        nbformat.validate(notebook)
        return notebook
