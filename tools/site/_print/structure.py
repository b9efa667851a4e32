"""The preface, the parts and the chapters."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.util import texescape
from sphinxcontrib.bibtex.nodes import bibliography

from tools.site._print.latex import PrintTransform, latex

UNNUMBERED = r"\setcounter{secnumdepth}{-2}"
_NUMBERED = r"\setcounter{secnumdepth}{1}"
_ON_PAPER = (
    "The book is also a website, where you can move the sliders and run the code. Here each slider "
    "stands at one position, which is named under its picture. Folded text is printed in place. "
    "Folded code, most of which draws the figures, is left out: you will find it on the site and "
    "in each chapter’s notebook. The answers to the quick checks end each chapter. The solutions "
    "to the exercises follow the last chapter, and each exercise says on which page."
)


def part(title: str) -> str:
    return rf"{UNNUMBERED}\part{{{texescape.escape(title)}}}"


class ArrangePages(PrintTransform):
    """Give the PDF the parts and the chapter numbers of the site."""

    default_priority = 3

    def run(self, **kwargs: Any) -> None:
        self._make_preface()
        for page in list(self.document.findall(addnodes.start_of_file)):
            for child in page.children:  # Sphinx leaves them pointing to the page's own document.
                child.parent = page
            if page.next_node(bibliography):  # LaTeX prints the entries at the very end.
                page.parent.remove(page)
                self.document[-1].append(page)
            self._open(page)

    def _make_preface(self) -> None:
        """Keep the front page in one piece; LaTeX would make a chapter of each section."""
        front = next(self.document.findall(nodes.section))
        title, *rest = front.children
        parts = [node for node in rest if node.next_node(addnodes.start_of_file)]
        text = [node for node in rest if node not in parts]
        note = nodes.section("", nodes.title("", "In print"), nodes.paragraph("", _ON_PAPER))
        front[:] = [title, nodes.section("", nodes.title("", "Preface"), *text, note), *parts]

    def _open(self, page: addnodes.start_of_file) -> None:
        name = page["docname"]
        opening = _NUMBERED if name in self.env.toc_secnumbers else UNNUMBERED
        for tree in self.config.external_site_map.root.subtrees:
            if tree.caption and tree.files()[0] == name:
                opening = part(tree.caption) + opening
        page.insert(0, latex(opening))
        # A theorem finds its number through the section that is named as the page's title, which
        # a curly apostrophe in the title would hide.
        next(page.findall(nodes.section))["names"].append(self.env.titles[name].astext().lower())
