"""Settings for all tests, and nbval on notebooks written in MyST Markdown."""

from unittest import mock

import jupytext
import matplotlib
from nbval.plugin import IPyNbFile

collect_ignore = ["assignments/earlier"]  # Student notebooks, with their answers left blank.
matplotlib.use("agg")  # On a desktop, each figure would get a window.


class MarkdownNotebook(IPyNbFile):
    def collect(self):
        notebook = jupytext.read(self.path, fmt="md:myst")
        with mock.patch("nbval.plugin.nbformat.read", return_value=notebook):
            return list(super().collect())


def pytest_collect_file(file_path, parent):
    if file_path.suffix == ".md" and "\nkernelspec:" in file_path.read_text("utf-8"):
        return MarkdownNotebook.from_parent(parent, path=file_path)
    return None
