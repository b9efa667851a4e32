"""Numbers that agree with the site's, and references that a reader of paper can follow."""

import re
from typing import Any
from urllib.parse import urlsplit

from docutils import nodes
from sphinx import addnodes
from sphinx_exercise.nodes import is_exercise_node

from tools.site._print.latex import PrintTransform, latex, page_of, surround

#: For each kind of node, its counter in Sphinx and in LaTeX.
_COUNTERS = {
    nodes.figure: ("figure", "figure"),
    nodes.table: ("table", "table"),
    nodes.math_block: ("displaymath", "equation"),
}
_HAS_NUMBER = re.compile(r"(^|(Chapter|Part|Section|Exercise|Figure)s? )(\d|[IVX]+\b)")


class PrintReferences(PrintTransform):
    default_priority = 31  # once the references are resolved

    def run(self, **kwargs: Any) -> None:
        for kind, (in_sphinx, in_latex) in _COUNTERS.items():
            for node in list(self.document.findall(kind)):
                # LaTeX would count in the order of the PDF, where the solutions have moved.
                if number := self._number(node, in_sphinx):
                    surround(node, rf"\begingroup\def\the{in_latex}{{{number}}}", r"\endgroup ")
        for exercise in list(self.document.findall(is_exercise_node)):
            # sphinx-exercise labels an exercise only for references from its own page.
            number, label = self._number(exercise, "exercise"), exercise["label"]
            surround(exercise, rf"\booklabel{{{number}}}{{{page_of(exercise)}:{label}}}")
        for link in list(self.document.findall(nodes.reference)):
            if isinstance(link, addnodes.number_reference) and "title" in link:
                link["title"] = link["title"].replace(" ", "\N{NO-BREAK SPACE}")
            elif link.get("internal") and link.next_node(_is_named_place):
                _add_page(link)
            elif _is_site_file(link):
                link.parent.replace(link, link.children)

    def _number(self, node: nodes.Element, counter: str) -> str:
        numbers = self.env.toc_fignumbers.get(page_of(node), {}).get(counter, {})
        return ".".join(map(str, numbers.get(node["ids"][0], ()))) if node["ids"] else ""


def _is_named_place(node: nodes.Node) -> bool:
    return isinstance(node, nodes.inline) and bool({"std-ref", "doc"} & set(node["classes"]))


def _is_site_file(link: nodes.reference) -> bool:
    """Whether it leads to a file beside the page, which a PDF cannot reach."""
    address = link.get("refuri", "#")
    return not (address.startswith(("%", "#")) or urlsplit(address).scheme)


def _add_page(link: nodes.reference) -> None:
    """A reader can find "Chapter 3" as it stands, but needs the page of "the glossary"."""
    if _HAS_NUMBER.search(link.astext()):
        for text in list(link.findall(nodes.Text)):
            text.parent.replace(text, nodes.Text(re.sub(r"\s(?=\d)", "\N{NO-BREAK SPACE}", text)))
        return
    address = link.get("refuri") or f"%{page_of(link)}#{link['refid']}"
    page, _, anchor = address.removeprefix("%").partition("#")
    pointer = rf"\bookpage{{{page}:{anchor or ':doc'}}}"
    place = link.parent.index(link) + 1
    in_brackets = any(node.astext().startswith(")") for node in link.parent[place : place + 1])
    link.parent.insert(place, latex(f", {pointer}" if in_brackets else f" ({pointer})"))
