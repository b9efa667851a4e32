"""The directive `answer`: an exercise's hint, its starting code, and the checks of an attempt.

It stands between an exercise and its solution. What a check expects is never typed: its expression
is evaluated where the solution ends. In the page the directive becomes

    <div class="answer" data-exercise="LABEL" data-starter="CODE" data-checks="JSON">
      <details class="hint">...</details>
    </div>

Each check is `{"expression": ..., "expected": ..., "within": ...}`. The expected value is a number
or nested lists of numbers, and `within`, the largest absolute difference allowed, has its shape.
"""

import ast
import json
import re
from typing import Any

import numpy as np
from docutils import nodes
from myst_nb.core.variables import RetrievalError
from myst_nb.ext.eval import retrieve_eval_data
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.directive import SolutionEndDirective
from sphinx_exercise.nodes import is_exercise_node

EMPTY_STARTER = "# Your answer"
_TOLERANCE = re.compile(r"exactly|within (?P<size>\d[\d.e-]*)(?P<percent>%?)")
_AS_JSON = "__import__('json').dumps(__import__('numpy').asarray(({}), dtype=float).tolist())"
_ROUNDING = 1e-9  # "Exactly" allows for the order of floating-point operations.
_WAITING = "answer_waiting_for_its_solution"
_logger = logging.getLogger(__name__)


class answer(nodes.General, nodes.Element):
    """Its children are the hint. Its attributes are `exercise`, `starter` and `checks`."""


class Answer(SphinxDirective):
    """A block of code and a list of checks, if the answer is computed; then a hint."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        body = self.parse_content_to_nodes()
        node = answer(starter=EMPTY_STARTER, checks=[])
        if body and isinstance(body[0], nodes.literal_block):
            node["starter"] = body.pop(0).astext().rstrip()
            if body and isinstance(body[0], nodes.bullet_list):
                node["checks"] = list(map(self._check, body.pop(0)))
        if not body:
            raise self.error("This answer has no hint. Write one after the code and the checks.")
        node += body
        self.set_source_info(node)
        self.env.temp_data[_WAITING] = node
        return [node]

    def _check(self, item: nodes.Element) -> dict[str, Any]:
        code, *rest = item[0].children
        tolerance = _TOLERANCE.fullmatch("".join(part.astext() for part in rest).strip())
        if not (isinstance(code, nodes.literal) and tolerance):
            raise self.error(
                f"Cannot read the check {item.astext()!r}. Write an expression in backticks, and "
                "then 'exactly', 'within 0.01' or 'within 5%'."
            )
        size = float(tolerance["size"] or 0)
        absolute, relative = (0, size / 100) if tolerance["percent"] else (size, 0)
        return {"expression": code.astext(), "absolute": absolute, "relative": relative}


class SolutionEnd(SolutionEndDirective):
    """Evaluate the checks of the answer above, now that the solution's cells have run."""

    def run(self) -> list[nodes.Node]:
        if node := self.env.temp_data.pop(_WAITING, None):
            node["checks"] = [self._evaluate(**check) for check in node["checks"]]
        return super().run()

    def _evaluate(self, expression: str, absolute: float, relative: float) -> dict[str, Any]:
        try:
            *_, output = retrieve_eval_data(self.state.document, _AS_JSON.format(expression))
        except RetrievalError as error:
            raise self.error(f"The check `{expression}` fails on the solution: {error}") from None
        expected = np.array(json.loads(ast.literal_eval(output.data["text/plain"])))
        if not (expected.size and np.isfinite(expected).all()):
            raise self.error(f"The check `{expression}` must give numbers, and gives {expected}.")
        within = absolute + (relative + _ROUNDING) * abs(expected) + _ROUNDING**2
        return {"expression": expression, "expected": expected.tolist(), "within": within.tolist()}


class NameExercises(SphinxTransform):
    """Tie each answer to the exercise above it."""

    default_priority = 20  # after sphinx-exercise has gathered its gated directives

    def apply(self, **kwargs: Any) -> None:
        for node in self.document.findall(answer):
            above = node.previous_sibling()
            if not is_exercise_node(above):
                _logger.warning("An answer must come right after its exercise.", location=node)
            elif any("expected" not in check for check in node["checks"]):
                _logger.warning("An answer with checks needs a solution with cells.", location=node)
            else:
                node["exercise"] = above["label"]


class PrintHints(SphinxPostTransform):
    """On paper the hint ends the exercise."""

    default_priority = 2
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        for node in list(self.document.findall(answer)):
            node[0][:0] = [nodes.emphasis("", "Hint."), nodes.Text(" ")]
            node.previous_sibling().extend(node.children)
            node.parent.remove(node)


def _open(html: HTML5Translator, node: answer) -> None:
    data = {
        "data-exercise": node.get("exercise", ""),
        "data-starter": node["starter"],
        "data-checks": json.dumps(node["checks"]),
    }
    # Docutils would turn the line breaks of an attribute into spaces.
    attributes = " ".join(f'{name}="{html.encode(value)}"' for name, value in data.items())
    html.body.append(f'<div class="answer" {attributes}>')
    html.body.append('<details class="hint"><summary>Hint</summary>')


def _close(html: HTML5Translator, node: answer) -> None:
    html.body.append("</details></div>\n")


def setup(app: Sphinx) -> None:
    app.add_directive("answer", Answer)
    app.add_directive("solution-end", SolutionEnd, override=True)
    app.add_node(answer, html=(_open, _close))
    app.add_transform(NameExercises)
    app.add_post_transform(PrintHints)
