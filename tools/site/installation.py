"""How a reader of the hosted book gets the package: its wheel, and the lines that install it."""

from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri

from tools.site.repository import Repository
from tools.wheel import WHEEL, build_wheel

#: The wheel's place in the site.
WHEEL_PATH = f"package/{WHEEL}"
#: Marks the cells of a notebook that are only about installing the package.
INSTALL_TAG = "install"
_CELL = """\
# Installs the package `companion` if it is missing, as on Colab.{how}
from importlib.util import find_spec

if find_spec("companion") is None:
    %pip install --quiet "{wheel}"\
"""
_FETCH_FIRST = """
# First download the file named below from the book's page "Running the code",
# and put it in this notebook's folder. On Colab, upload it."""
_NOTE = "*The numbers in the text are those of the book, and do not change when you run a cell.*"


def wheel_address(config: Config) -> str | None:
    """Give the wheel's full address, if the build knows where the site will be."""
    repository = Repository.parse(config.repository_url)
    site = config.html_baseurl or (repository and repository.site)
    return f"{site.rstrip('/')}/{WHEEL_PATH}" if site else None


def install_cell(address: str | None) -> NotebookNode:
    source = _CELL.format(how="" if address else _FETCH_FIRST, wheel=address or WHEEL)
    return new_code_cell(source, id=INSTALL_TAG, metadata={"tags": [INSTALL_TAG]})


def installation_cells(address: str | None) -> list[NotebookNode]:
    return [new_markdown_cell(_NOTE), install_cell(address)]


class InstallLine(SphinxDirective):
    """The directive `install-line`: the command that installs the package from this site."""

    def run(self) -> list[nodes.Node]:
        address = wheel_address(self.config)
        command = f"pip install {address or WHEEL}"
        line = nodes.literal_block(command, command, language="sh")
        if address:
            return [nodes.paragraph("", "To install the package, run"), line]
        link = relative_uri(f"{self.env.docname}.html", WHEEL_PATH)
        online = [nodes.reference("", "the package's file", refuri=link)]
        printed = [nodes.Text("the package's file from this page of the online book")]
        versions = [
            addnodes.only("", _sentence(file), expr=tags)
            for tags, file in [("html", online), ("not html", printed)]
        ]
        return [*versions, line]


def _sentence(file: list[nodes.Node]) -> nodes.paragraph:
    ending = nodes.Text(". Then, in the folder that holds it, run")
    return nodes.paragraph("", "To install the package, download ", *file, ending)


def _write_wheel(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.name == "html":
        build_wheel(Path(app.outdir, WHEEL_PATH).parent)


def setup(app: Sphinx) -> None:
    app.add_directive("install-line", InstallLine)
    app.connect("build-finished", _write_wheel)
