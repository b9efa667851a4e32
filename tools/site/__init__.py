"""The Sphinx extension that adds the book's own features to the site and the PDF."""

from docutils import nodes
from myst_nb.core.execute import ExecutionError
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from tools.site import (
    _api_links,
    _bibliography,
    _difficulty,
    _downloads,
    _execution,
    _fold_titles,
    _folds,
    _numbers,
    _print,
    _proofs,
    _quick_check_layout,
    _workers,
    answer,
    installation,
    search,
)

NUMBERED_LEVELS = 2


class PageError(SphinxError):
    category = "A cell failed"


def _limit_numbering(app: Sphinx, doctree: nodes.document) -> None:
    for contents in doctree.findall(addnodes.toctree):
        contents["numbered"] = min(contents["numbered"], NUMBERED_LEVELS)


def _explain_failure(app: Sphinx, error: Exception | None) -> None:
    """Show the page and the cell's traceback, which Sphinx would report as a bug of its own."""
    if isinstance(error, ExecutionError):
        raise PageError(f"{error}\n{error.__cause__}") from error


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", _limit_numbering, priority=400)  # before the contents are collected
    app.connect("build-finished", _explain_failure)
    app.add_domain(_numbers.LoadTargetsOnce, override=True)
    _execution.setup(app)
    _workers.setup(app)
    answer.setup(app)
    installation.setup(app)
    _downloads.setup(app)
    _quick_check_layout.setup(app)
    _bibliography.setup(app)
    search.setup(app)
    app.add_post_transform(_api_links.LinkNames)
    app.add_post_transform(_difficulty.ShowDifficulty)
    app.add_post_transform(_proofs.TitleFoldedProofs)
    app.add_post_transform(_fold_titles.UnlinkFoldTitles)
    app.add_post_transform(_folds.PrintFolds)
    _print.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
