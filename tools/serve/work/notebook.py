"""A page's notebook, with the reader's work in it."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_raw_cell

from tools.serve.work.cells import Place
from tools.serve.work.prose import why_not_python
from tools.serve.work.store import Entry, Work
from tools.site.answer import EMPTY_STARTER
from tools.site.installation import INSTALL_TAG

_LEFT_OVER = (
    "## Work that has no cell\n\n"
    "The book has changed since you wrote this, or you wrote another version in another tab."
)


def is_installation(cell: NotebookNode) -> bool:
    return INSTALL_TAG in cell.metadata.get("tags", [])


def with_work(original: Path, places: list[Place], work: Work) -> NotebookNode:
    """Whatever should not run goes into a raw cell, which Jupyter shows as it was typed."""
    notebook = nbformat.read(original, as_version=4)
    placed, left_over = work.arrange(places)
    cells = notebook.cells
    code = iter([cell for cell in cells if cell.cell_type == "code" and not is_installation(cell)])
    is_outdated, position = False, 0
    for index, place in enumerate(places):
        entry = placed.get(index)
        if place.kind == "solution":  # which the notebook has as folded text
            if entry:
                cells.insert(_after(place.book, cells, position), _quoted(entry, "Your version of"))
            continue
        cell = next(code)
        position = cells.index(cell)
        if entry and place.book == EMPTY_STARTER and why_not_python(entry.text):
            cells[position] = new_raw_cell(entry.text)
        elif entry:
            cell.source = entry.text
            cell.metadata.pop("jupyter", None)  # Unfold it.
            is_outdated |= place.kind == "chapter"
        if is_outdated:
            cell.outputs, cell.execution_count = [], None
    if left_over:
        cells.append(new_markdown_cell(_LEFT_OVER))
        cells += [_quoted(entry, "It was") for entry in left_over]
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    return nbformat.writes(notebook).encode("utf-8", "backslashreplace")


def _after(code: str, cells: list[NotebookNode], start: int) -> int:
    """Give the position after the next text that quotes the code, and any raw cells below it."""
    has_passed = False
    for position, cell in enumerate(cells[start:], start):
        if has_passed and cell.cell_type != "raw":
            return position
        has_passed |= cell.cell_type == "markdown" and f"python\n{code}\n```" in cell.source
    return len(cells)


def _quoted(entry: Entry, opening: str) -> NotebookNode:
    return new_raw_cell(f"[{opening} {entry.place.name}]\n\n{entry.text}")
