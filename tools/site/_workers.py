"""Run the pages that need it side by side, while the build reads those that do not.

A worker only leaves records. The build replays them, and itself runs a page that has none, so
every failure is reported in the one usual way. Sphinx's own parallel reading needs `fork`, which
Windows lacks.
"""

import os
import signal
import tempfile
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from myst_nb.core.execute import ExecutionError
from myst_nb.core.read import is_myst_markdown_notebook
from nbclient.exceptions import DeadKernelError
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import docutils_namespace, patch_docutils

from tools.site._records import Record

MAX_WORKERS = 4
#: A worker takes as long to start as the build takes to read this many pages.
PAGES_WORTH_A_WORKER = 10
_patches = ExitStack()  # open for as long as the worker lives
_worker: Sphinx


def _start_worker(book: Path, scratch: str, settings: dict[str, Any]) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback.
    _patches.enter_context(patch_docutils())
    _patches.enter_context(docutils_namespace())
    output = Path(scratch, str(os.getpid()))
    _worker = Sphinx(book, None, output / "out", output / "read", "dummy", settings, None, None)
    _worker.env.find_files(_worker.config, _worker.builder)
    _worker.emit("env-get-outdated", _worker.env, set(), set(), set())  # loads the contents


def _runs_well(page: str) -> bool:
    try:
        _worker.builder.read_doc(page)
    except (ExecutionError, DeadKernelError):
        return False
    return True


class _RunAhead:
    """Starts the pages that must run, and waits for them once the build has read all the rest."""

    def __init__(self) -> None:
        self._runs: dict[str, Future[bool]] = {}
        self._resources = ExitStack()

    def start(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        book = Path(app.srcdir)
        due = [page for page in pages if _must_run(book, page)]
        cores = os.cpu_count() or 1
        if not due or cores == 1 or (len(due) == 1 and len(pages) < PAGES_WORTH_A_WORKER):
            return
        settings = {**app.config.overrides, "extensions": app.config.extensions, "is_worker": True}
        scratch = self._resources.enter_context(tempfile.TemporaryDirectory())
        workers, arguments = min(len(due), cores, MAX_WORKERS), (book, scratch, settings)
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, arguments)
        self._resources.callback(pool.shutdown, cancel_futures=True)
        self._runs = {page: pool.submit(_runs_well, page) for page in due}
        pages.sort(key=due.__contains__)

    def wait(self, app: Sphinx, page: str, source: list[str]) -> None:
        if page in self._runs:
            with self._resources:
                for run in as_completed(self._runs.values()):
                    if not run.result():
                        break
            self._runs = {}

    def stop(self, *_: Any) -> None:
        self._resources.close()


def _must_run(book: Path, page: str) -> bool:
    source = (book / f"{page}.md").read_text("utf-8")
    return is_myst_markdown_notebook(source) and Record.of(book, page).load() is None


def setup(app: Sphinx) -> None:
    app.add_config_value("is_worker", False, "")
    ahead = _RunAhead()
    app.connect("env-before-read-docs", ahead.start)
    app.connect("source-read", ahead.wait)
    app.connect("build-finished", ahead.stop, priority=0)  # if an earlier page failed
