"""Running a page's cells, or replaying its last good run if none of its inputs has changed."""

import os
import warnings
from pathlib import Path
from typing import Any

import myst_nb.core.execute
from jupyter_client.manager import AsyncKernelManager
from myst_nb.core.execute import NotebookClientBase
from myst_nb.core.execute.inline import ModifiedNotebookClient, NotebookClientInline
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from tools.site._records import Record

_logger = logging.getLogger(__name__)


class _EncryptedKernel(AsyncKernelManager):
    """An unencrypted kernel prints a warning as it starts, and MyST-NB has no setting for it."""

    transport_encryption = "auto"


class _Run(NotebookClientInline):
    """A run in a kernel, which is recorded if it ends well."""

    def __init__(self, *arguments: Any, app: Sphinx, record: Record) -> None:
        super().__init__(*arguments)
        self._app, self._record = app, record
        self._values: list[list[NotebookNode]] = []
        self._messages: list[str] = []

    def start_client(self) -> None:
        print(f"Running {self._app.env.docname}", flush=True)
        # Listing the fonts may be slow, and a kernel that did it would say so in the page.
        import matplotlib.font_manager  # noqa: F401

        super().start_client()

    def code_cell_outputs(self, cell_index: int) -> tuple[int | None, list[NotebookNode]]:
        count, outputs = super().code_cell_outputs(cell_index)
        for cell in self.notebook.cells[: cell_index + 1]:
            self._take_messages(cell.get("outputs", []))
        return count, outputs

    def eval_variable(self, name: str) -> list[NotebookNode]:
        outputs = super().eval_variable(name)
        self._take_messages(outputs)
        self._values.append(outputs)
        return outputs

    def finalise_client(self) -> None:
        # MyST-NB runs cells only as far as the last that it shows, and would miss a later check.
        if self.notebook.cells:
            self.code_cell_outputs(len(self.notebook.cells) - 1)
        super().finalise_client()
        failed = any(output.output_type == "error" for value in self._values for output in value)
        # A worker's messages wait in the record, for the build to report them.
        if not failed and (self._app.config.is_worker or not self._messages):
            self._record.save(notebook=self.notebook, values=self._values, messages=self._messages)

    def _take_messages(self, outputs: list[NotebookNode]) -> None:
        """Move what was written to stderr from the page to the terminal."""
        for output in [output for output in outputs if output.get("name") == "stderr"]:
            outputs.remove(output)
            self._messages.append(output.text)
            if not self._app.config.is_worker:
                _report(self._app, output.text)


class _Replay(NotebookClientBase):
    """The outputs and the values of `{eval}` from a recorded run."""

    def __init__(self, *arguments: Any, run: NotebookNode) -> None:
        super().__init__(*arguments)
        self.notebook.update(run.notebook)
        self._values = iter(run["values"])

    def eval_variable(self, name: str) -> list[NotebookNode]:
        return next(self._values)


def _report(app: Sphinx, text: str) -> None:
    message = f"A cell of {app.env.docname} wrote to stderr:\n{text.rstrip()}"
    if app.config.strict_stderr:
        _logger.warning(message)
    else:
        print(message, flush=True)


def _use_records(app: Sphinx) -> None:
    def choose_client(*arguments: Any) -> NotebookClientBase:
        record = Record.of(Path(app.srcdir), app.env.docname)
        run = record.load()
        if run is None:
            return _Run(*arguments, app=app, record=record)
        for text in run.messages:
            _report(app, text)
        if run.messages:  # Their cause may have passed by the next build.
            record.path.unlink()
        return _Replay(*arguments, run=run)

    myst_nb.core.execute.NotebookClientInline = choose_client


def setup(app: Sphinx) -> None:
    os.environ["TQDM_DISABLE"] = "1"  # Kernels inherit it, so no progress bar reaches a page.
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # The chapters' matrices are too small for more.
    # On Windows ZeroMQ says that it adds a thread to the event loop, which does no harm.
    warnings.filterwarnings("ignore", "Proactor event loop does not implement", RuntimeWarning)
    ModifiedNotebookClient.kernel_manager_class = _EncryptedKernel
    # A kernel may send one line in pieces. MyST-NB's own merging would end each with a line break.
    ModifiedNotebookClient.coalesce_streams = True
    app.add_config_value("strict_stderr", False, "")
    app.connect("builder-inited", _use_records)
