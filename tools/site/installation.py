"""How a reader of the hosted book gets the package."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from tools.site.repository import Repository

#: Marks the cells of a notebook that are only about installing the package.
INSTALL_TAG = "install"
_INSTALL = """\
from importlib.util import find_spec

if find_spec("companion") is None:  # as on Colab
    %pip install --quiet "{requirement}"\
"""
_NOTE = (
    "*This notebook needs the package `companion`. {how} The numbers in the text are those of "
    "the book, and do not change when you run a cell.*"
)


def installation_cells(repository: Repository | None) -> list[NotebookNode]:
    cells = _cells(repository)
    for cell in cells:
        cell.metadata.tags = [INSTALL_TAG]
    return cells


def _cells(repository: Repository | None) -> list[NotebookNode]:
    if repository is None:
        how = "To install it, run `pip install .` in the folder of the course."
        return [new_markdown_cell(_NOTE.format(how=how))]
    return [
        new_markdown_cell(_NOTE.format(how="The next cell installs it if it is missing.")),
        new_code_cell(_INSTALL.format(requirement=repository.requirement)),
    ]
