"""Quick checks in the page, where a choice unfolds its verdict, and in the PDF."""

from collections.abc import Callable
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.writers.html5 import HTML5Translator

from tools.site._print.latex import latex
from tools.site.quick_check import (
    KIND,
    QuickCheck,
    choice,
    claim,
    explanation,
    question,
    quick_check,
)


def _open_check(html: HTML5Translator, node: quick_check) -> None:
    group = {"role": "group", "aria-label": "Quick check"}
    html.body.append(html.starttag(node, "div", CLASS="admonition quick-check", **group))


def _open_question(html: HTML5Translator, node: question) -> None:
    html.body.append('<div class="question">')


def _open_choice(html: HTML5Translator, node: choice) -> None:
    """A browser works `details` by mouse, keyboard and screen reader, with no script."""
    html.body.append(f'<details class="choice {"right" if node["correct"] else "wrong"}">')


def _open_claim(html: HTML5Translator, node: claim) -> None:
    label = node.parent.label
    html.body.append(f'<summary><span class="letter">{label}</span> <span class="claim">')


def _open_explanation(html: HTML5Translator, node: explanation) -> None:
    html.body.append(f'<div class="explanation"><p class="verdict">{node.parent.verdict}</p>')


_HTML = {
    question: (_open_question, "</div>"),
    choice: (_open_choice, "</details>"),
    claim: (_open_claim, "</span></summary>"),
    explanation: (_open_explanation, "</div>"),
}


def _closer(markup: str) -> Callable[[HTML5Translator, nodes.Element], None]:
    return lambda html, node: html.body.append(f"{markup}\n")


class PrintQuickChecks(SphinxPostTransform):
    """Paper does not fold, so the answers go to the end of the chapter."""

    default_priority = 4
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        answered = set()
        for check in list(self.document.findall(quick_check)):
            page = check
            while not isinstance(page.parent, addnodes.start_of_file | nodes.document):
                page = page.parent
            if check["docname"] not in answered:
                answered.add(check["docname"])
                page += nodes.rubric("", "Answers to the quick checks")

            name, anchor = self._name(check), f"answer:{check['docname']}:{check['ids'][0]}"
            _, asked, *choices = check.children
            claims = [[nodes.paragraph("", "", *one[0].children)] for one in choices]
            pointer = latex(rf"\bookpointer{{The answer is on \bookpage{{{anchor}}}.}}")
            title = nodes.title("", name)
            check.replace_self(
                nodes.admonition("", title, *asked.children, _lettered(claims), pointer)
            )
            label = latex(rf"\booklabel{{}}{{{anchor}}}")
            page += latex(r"\bookneed{4}\smallskip ")
            page += nodes.paragraph("", "", nodes.strong("", name), label)
            page += _lettered([_answer(one) for one in choices])

    def _name(self, check: quick_check) -> str:
        number = self.env.toc_fignumbers[check["docname"]][KIND][check["ids"][0]]
        return self.config.numfig_format[KIND] % ".".join(map(str, number))


def _lettered(items: list[list[nodes.Node]]) -> nodes.enumerated_list:
    entries = [nodes.list_item("", *item) for item in items]
    return nodes.enumerated_list("", *entries, enumtype="loweralpha", prefix="(", suffix=")")


def _answer(one: choice) -> list[nodes.Node]:
    reasons = list(one[1].children)
    if not isinstance(reasons[0], nodes.paragraph):
        reasons.insert(0, nodes.paragraph())
    style = nodes.strong if one["correct"] else nodes.emphasis
    reasons[0][:0] = [style("", one.verdict), nodes.Text(" ")]
    return reasons


def setup(app: Sphinx) -> None:
    app.add_directive(KIND, QuickCheck)
    app.add_enumerable_node(quick_check, KIND, html=(_open_check, _closer("</div>")))
    for node, (opener, closing) in _HTML.items():
        app.add_node(node, html=(opener, _closer(closing)))
    app.add_post_transform(PrintQuickChecks)
