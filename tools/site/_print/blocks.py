"""Cells, pictures and boxes, and where a page may break among them."""

import html
import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx_proof.nodes import proof_node

from tools.site._print.latex import PrintTransform, ancestors, is_box, is_boxed, latex, surround
from tools.site._print.tables import UNBROKEN_LINES

_SLIDER = re.compile(r'class="companion-slider.*?<div>(.*?): <b><output>(.*?)</output>')
_PICTURE_SCALE = 80  # per cent: a figure's 12-point lettering becomes a little less than the text's
_FIRST_LINES = 6  # of a listing, before the first place where a page may break
_SHORT_CELL = 14  # lines of code and output, with their frames
_SHORT_BOX = 1200  # characters, or about a third of a page
_FORMULA = 200  # characters that fill as much of a page as a displayed formula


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
    """Keep a short box or cell on one page, and likewise the start of a long one."""

    default_priority = 30  # once the boxes have their titles

    def run(self, **kwargs: Any) -> None:
        for proof in self.document.findall(proof_node):
            _unbox(proof)
        for note in list(self.document.findall(nodes.admonition)):
            if len(list(note.findall(nodes.row))) > UNBROKEN_LINES:  # In a box it could not break.
                title, *text = note.children
                note.replace_self([nodes.rubric("", "", *title.children), *text])
        for box in list(self.document.findall(is_box)):
            if not is_boxed(box):
                kind = "bookshortbox" if _is_short(box) else "booklongbox"
                surround(box, rf"\begin{{{kind}}}", rf"\end{{{kind}}}")
        for listing in list(self.document.findall(_is_listing)):
            if not is_boxed(listing):
                surround(listing, rf"\bookneed{{{_lines_together(listing)}}}")
        for entry in list(self.document.findall(addnodes.desc)):
            if isinstance(entry.parent, addnodes.desc_content):  # a method
                surround(entry, r"\bookneed{5}\medskip ")
            else:
                surround(entry, r"\begin{bookentry}", r"\end{bookentry}")


def _unbox(proof: proof_node) -> None:
    """A proof's box would have a blank title bar. It is plain text, which a square ends."""
    proof[:] = proof[0].children
    last = proof
    while isinstance(last, proof_node | nodes.section):
        last = last[-1]
    if isinstance(last, nodes.math_block):
        surround(last, r"\begingroup\postdisplaypenalty=10000 ", r"\endgroup ")
    end = last if isinstance(last, nodes.paragraph) else proof
    end += nodes.inline("", "", latex(r"\bookqed "))


def _is_short(box: nodes.Element) -> bool:
    if box.next_node(lambda node: isinstance(node, nodes.image | nodes.table) or _is_listing(node)):
        return False
    return len(box.astext()) + _FORMULA * len(list(box.findall(nodes.math_block))) < _SHORT_BOX


def _lines_together(listing: nodes.Element) -> int:
    """The lines of the text that must fit where a listing starts."""
    for cell in ancestors(listing):
        if cell.get("nb_element") == "cell_code" and cell.next_node(_is_listing) is listing:
            whole = sum(one.astext().count("\n") + 2 for one in cell.findall(_is_listing))
            if whole <= _SHORT_CELL:
                return whole
    return min(len(listing.astext().splitlines()), _FIRST_LINES) + 1


def _is_listing(node: nodes.Node) -> bool:
    return isinstance(node, nodes.literal_block | nodes.doctest_block)
