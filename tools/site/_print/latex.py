"""Putting LaTeX into the tree of the book."""

from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import solution_node
from sphinx_proof.nodes import proof_node


class PrintTransform(SphinxPostTransform):
    formats = ("latex",)


def latex(text: str) -> nodes.raw:
    return nodes.raw("", text, format="latex")


def surround(node: nodes.Element, before: str, after: str = "") -> None:
    start = end = node.parent.index(node)
    while start and isinstance(node.parent[start - 1], nodes.target):  # A label stays with it.
        start -= 1
    for place, text in [(end + 1, after), (start, before)]:
        # Outside an inline node it would end the paragraph, and leave a blank line over a formula.
        node.parent.insert(place, nodes.inline("", "", latex(text)))


def ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    while (node := node.parent) is not None:
        yield node


def is_box(node: nodes.Node) -> bool:
    """Whether the PDF draws a frame round `node`."""
    is_plain = isinstance(node, proof_node | solution_node | addnodes.desc)
    return isinstance(node, nodes.Admonition) and not is_plain


def is_boxed(node: nodes.Node) -> bool:
    return any(map(is_box, ancestors(node)))


def page_of(node: nodes.Node) -> str:
    """The name of the page that `node` was written in."""
    starts = (addnodes.start_of_file, nodes.document)
    return next(above["docname"] for above in ancestors(node) if isinstance(above, starts))
