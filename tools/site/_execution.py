"""Running a page's cells, or replaying its last good run if none of its inputs has changed."""

import hashlib
import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import myst_nb.core.execute
import nbformat
from jupyter_client.manager import AsyncKernelManager
from myst_nb.core.execute import NotebookClientBase
from myst_nb.core.execute.inline import ModifiedNotebookClient, NotebookClientInline
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from tools.fingerprint import fingerprint

#: What a run may depend on, besides its own page.
_INPUTS = ("companion", "requirements.txt", "tools/site/_execution.py")
_logger = logging.getLogger(__name__)


class _EncryptedKernel(AsyncKernelManager):
    """An unencrypted kernel prints a warning as it starts, and MyST-NB has no setting for it."""

    transport_encryption = "auto"


class _Run(NotebookClientInline):
    """A run in a kernel, which is recorded if it ends well and writes nothing to stderr."""

    def __init__(self, *arguments: Any, name: str, record: Path, key: str, strict: bool) -> None:
        super().__init__(*arguments)
        self._name, self._record, self._key, self._strict = name, record, key, strict
        self._values: list[list[NotebookNode]] = []
        self._is_quiet = True

    def start_client(self) -> None:
        print(f"Running {self._name}", flush=True)
        # Listing the fonts may be slow, and a kernel that did it would say so in the page.
        import matplotlib.font_manager  # noqa: F401

        super().start_client()

    def code_cell_outputs(self, cell_index: int) -> tuple[int | None, list[NotebookNode]]:
        count, outputs = super().code_cell_outputs(cell_index)
        for cell in self.notebook.cells[: cell_index + 1]:
            self._report_messages(cell.get("outputs", []))
        return count, outputs

    def eval_variable(self, name: str) -> list[NotebookNode]:
        outputs = super().eval_variable(name)
        self._report_messages(outputs)
        self._values.append(outputs)
        return outputs

    def finalise_client(self) -> None:
        # MyST-NB runs cells only as far as the last that it shows, and would miss a later check.
        if self.notebook.cells:
            self.code_cell_outputs(len(self.notebook.cells) - 1)
        super().finalise_client()
        failed = any(output.output_type == "error" for value in self._values for output in value)
        if self._is_quiet and not failed:
            run = {"key": self._key, "notebook": self.notebook, "values": self._values}
            self._record.parent.mkdir(parents=True, exist_ok=True)
            draft = self._record.with_suffix(".part")  # so that Ctrl-C leaves no half of a record
            draft.write_text(json.dumps(run), "utf-8")
            draft.replace(self._record)

    def _report_messages(self, outputs: list[NotebookNode]) -> None:
        """Move what was written to stderr from the page to the terminal."""
        for output in [output for output in outputs if output.get("name") == "stderr"]:
            outputs.remove(output)
            self._is_quiet = False
            message = f"A cell of {self._name} wrote to stderr:\n{output.text.rstrip()}"
            if self._strict:
                _logger.warning(message)
            else:
                print(message, flush=True)


class _Replay(NotebookClientBase):
    """The outputs and the values of `{eval}` from a recorded run."""

    def __init__(self, *arguments: Any, run: NotebookNode) -> None:
        super().__init__(*arguments)
        self.notebook.update(run.notebook)
        self._values = iter(run["values"])

    def eval_variable(self, name: str) -> list[NotebookNode]:
        return next(self._values)


def _use_records(app: Sphinx) -> None:
    root = Path(app.srcdir).parent
    # A page may read a data file that lies beside it.
    data = [
        path.relative_to(root).as_posix()
        for path in Path(app.srcdir).rglob("*")
        if path.is_file()
        and path.suffix not in (".md", ".bib", ".yml")
        and "_static" not in path.relative_to(root).parts
    ]
    inputs = sys.version + fingerprint(root, [*_INPUTS, *sorted(data)])

    def choose_client(notebook: NotebookNode, path: Path, *rest: Any) -> NotebookClientBase:
        name = app.env.docname
        record = root / "_build" / "runs" / f"{name}.json"
        key = hashlib.sha256(inputs.encode() + path.read_bytes()).hexdigest()
        if record.exists() and (run := json.loads(record.read_text("utf-8")))["key"] == key:
            return _Replay(notebook, path, *rest, run=nbformat.from_dict(run))
        strict = app.config.strict_stderr
        return _Run(notebook, path, *rest, name=name, record=record, key=key, strict=strict)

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
