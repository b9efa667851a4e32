"""Run the pages that need it side by side, before the build reads them one by one.

A worker only leaves records. The build replays them, and itself runs a page that has none, so
every failure is reported in the one usual way. Sphinx's own parallel reading needs `fork`, which
Windows lacks.
"""

import os
import signal
import tempfile
from concurrent.futures import ProcessPoolExecutor, as_completed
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


def _run_ahead(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    book = Path(app.srcdir)
    due = [
        page
        for page in pages
        if is_myst_markdown_notebook((book / f"{page}.md").read_text("utf-8"))
        and Record.of(book, page).load() is None
    ]
    workers = min(len(due), os.cpu_count() or 1, MAX_WORKERS)
    if workers < 2:
        return
    settings = {**app.config.overrides, "extensions": app.config.extensions, "is_worker": True}
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (book, scratch, settings)
        pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, arguments)
        try:
            for run in as_completed([pool.submit(_runs_well, page) for page in due]):
                if not run.result():
                    break
        finally:
            pool.shutdown(cancel_futures=True)


def setup(app: Sphinx) -> None:
    app.add_config_value("is_worker", False, "")
    app.connect("env-before-read-docs", _run_ahead)
