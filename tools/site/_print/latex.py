"""Putting LaTeX into the tree of the book."""

from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform


class PrintTransform(SphinxPostTransform):
    formats = ("latex",)


def latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")


def surround(node: nodes.Element, before: str, after: str = "") -> None:
    place = node.parent.index(node)
    if after:
        node.parent.insert(place + 1, latex(after))
    node.parent.insert(place, latex(before))


def ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    while (node := node.parent) is not None:
        yield node


def is_boxed(node: nodes.Node) -> bool:
    return any(isinstance(above, nodes.Admonition) for above in ancestors(node))


def page_of(node: nodes.Node) -> str:
    """The name of the page that `node` was written in."""
    starts = (addnodes.start_of_file, nodes.document)
    return next(above["docname"] for above in ancestors(node) if isinstance(above, starts))
