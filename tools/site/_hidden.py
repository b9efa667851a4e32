"""Hidden cells, which check a page's claims: the build runs them, and no reader sees them."""

from nbformat import NotebookNode


def is_hidden(cell: NotebookNode) -> bool:
    return not {"remove-cell", "remove_cell"}.isdisjoint(cell.metadata.get("tags", []))
