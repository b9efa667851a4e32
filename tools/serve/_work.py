"""The requests that read or write the reader's work. Each needs the token."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
from jupyter_server.base.handlers import APIHandler
from jupyter_server.utils import url_escape
from nbformat import NotebookNode
from tornado import web

from tools.serve._site import file_in, inside
from tools.serve.work import store
from tools.serve.work.cells import Place, places_in
from tools.serve.work.notebook import as_bytes, is_installation, with_work
from tools.site.repository import NOTEBOOK_FOLDER


class _Handler(APIHandler):
    def initialize(self, site: Path, workspace: Path) -> None:
        self.site, self.workspace = site, workspace

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, store.WorkError):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        _, error, _ = details.get("exc_info", [None] * 3)
        if isinstance(error, store.WorkError):
            self.set_status(409)
            self.finish({"message": str(error)})
        else:
            super().write_error(status_code, **details)

    def work_file(self, page: str) -> Path:
        return inside(self.workspace, f"{page}{store.SUFFIX}")

    def notebook(self, page: str) -> NotebookNode:
        original = file_in(self.site / NOTEBOOK_FOLDER, f"{page}.ipynb")
        places = places_in(file_in(self.site, f"{page}.html"))
        return with_work(original, places, store.read(self.work_file(page)))


class Sync(_Handler):
    """Take a page's changes, and tell it what belongs in each of its cells.

    The page describes the cells itself, as the book may have been rebuilt since it was loaded.
    """

    @web.authenticated
    def post(self, page: str) -> None:
        request: Any = self.get_json_body()
        try:
            places = [Place(**place) for place in request.get("places", [])]
            changes = [
                (
                    list(map(str, c["replaces"])),
                    store.Entry.parse(c["entry"]) if c["entry"] else None,
                )
                for c in request["changes"]
            ]
        except (AttributeError, KeyError, TypeError) as error:
            raise web.HTTPError(400, "This is not a list of changes.") from error
        path = self.work_file(page)
        is_new, work = not path.exists(), store.read(path)
        before = asdict(work)
        for replaces, entry in changes:
            work.change(replaces, entry)
        placed, left_over = work.arrange(places)
        if asdict(work) != before:
            store.write(path, work)
        self.finish(
            {
                "isNew": is_new,
                "placed": {index: asdict(entry) for index, entry in placed.items()},
                "leftOver": list(map(asdict, left_over)),
            }
        )


class Download(_Handler):
    """A page's notebook, with the work in it."""

    @web.authenticated
    def get(self, page: str) -> None:
        self.set_header("Cache-Control", "no-store")
        self.finish(as_bytes(self.notebook(page)))


class Copy(_Handler):
    """Make the reader's copy of a notebook if there is none, and give its address in JupyterLab."""

    @web.authenticated
    def post(self, path: str) -> None:
        is_assignment = path.startswith("_downloads/")
        name = f"{Path(path).name if is_assignment else path}.ipynb"
        copy = inside(self.workspace, name)
        if not copy.exists():
            if is_assignment:
                notebook = nbformat.read(file_in(self.site, f"{path}.ipynb"), as_version=4)
            else:
                notebook = self.notebook(path)
            notebook.cells = [cell for cell in notebook.cells if not is_installation(cell)]
            _create(copy, as_bytes(notebook))
        # In a workspace of its own, emptied first, JupyterLab reopens no earlier notebook.
        space = url_escape(name.removesuffix(".ipynb").replace("/", "-"))
        self.finish({"address": f"/lab/workspaces/{space}/tree/{url_escape(name)}?reset"})


def _create(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise store.WorkError(f"Cannot write {path}: {error.strerror}.") from None
