"""Cells, pictures and boxes, and where a page may break among them."""

import html
import re
from typing import Any

from docutils import nodes
from sphinx_exercise.nodes import is_solution_node
from sphinx_proof.nodes import proof_node

from tools.site._print.latex import PrintTransform, ancestors, latex, surround

_SLIDER = re.compile(r'class="companion-slider.*?<div>(.*?): <b><output>(.*?)</output>')
_PICTURE_SCALE = 80  # per cent: a figure's 12-point lettering becomes a little less than the text's
_LINES_TOGETHER = 7  # of a listing, before the first place where a page may break
_SHORT_BOX = 1200  # characters, or about a third of a page


class PrintCells(PrintTransform):
    """Leave out folded code, scale the pictures, and say where each slider stands."""

    default_priority = 3  # before MyST-NB drops the outputs that are not for print

    def run(self, **kwargs: Any) -> None:
        for box in list(self.document.findall(nodes.container)):
            if box.get("hide_mode") == "input":
                del box[0]
            if box.get("nb_element") == "mime_bundle" and (image := box.next_node(nodes.image)):
                self._place(image, box)

    def _place(self, image: nodes.image, output: nodes.container) -> None:
        image["scale"] = _PICTURE_SCALE
        surround(image, r"\begin{bookpicture}", r"\end{bookpicture}")
        for markup in list(output.findall(nodes.raw)):
            if slider := _SLIDER.search(markup.astext()):
                name, value = map(html.unescape, slider.groups())
                position = nodes.Text(f"{name}: {value}")
                place = image.parent.index(image) + 1
                image.parent[place:place] = [latex(r"\bookslider{"), position, latex("}")]


class PrintBoxes(PrintTransform):
    """Keep a short box on one page, and likewise the first lines of a listing."""

    default_priority = 30  # once the boxes have their titles

    def run(self, **kwargs: Any) -> None:
        for proof in self.document.findall(proof_node):
            _unbox(proof)
        for box in list(self.document.findall(_has_frame)):
            if not any(map(_has_frame, ancestors(box))):
                is_short = len(box.astext()) < _SHORT_BOX and not box.next_node(_is_tall)
                kind = "bookshortbox" if is_short else "booklongbox"
                surround(box, rf"\begin{{{kind}}}", rf"\end{{{kind}}}")
        for listing in list(self.document.findall(_is_listing)):
            if not any(map(_has_frame, ancestors(listing))):
                lines = min(len(listing.astext().splitlines()), _LINES_TOGETHER)
                surround(listing, rf"\bookneed{{{lines + 1}}}")


def _unbox(proof: proof_node) -> None:
    """A proof's box would have a blank title bar. It is plain text, which a square ends."""
    proof[:] = proof[0].children
    last = proof
    while isinstance(last, proof_node | nodes.section):
        last = last[-1]
    (last if isinstance(last, nodes.paragraph) else proof).append(latex(r"\bookqed"))


def _has_frame(node: nodes.Node) -> bool:
    is_plain = isinstance(node, proof_node) or is_solution_node(node)
    return isinstance(node, nodes.Admonition) and not is_plain


def _is_tall(node: nodes.Node) -> bool:
    return isinstance(node, nodes.image | nodes.table | nodes.literal_block)


def _is_listing(node: nodes.Node) -> bool:
    return isinstance(node, nodes.literal_block | nodes.doctest_block)
