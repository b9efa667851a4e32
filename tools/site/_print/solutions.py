"""The solutions, in a part of their own after the last chapter."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx_exercise.nodes import is_exercise_node, is_solution_node, solution_node

from tools.site._print.latex import PrintTransform, latex, page_of, surround
from tools.site._print.structure import part

TITLE = "Solutions to the exercises"


class MoveSolutions(PrintTransform):
    """Move each solution, and let it and its exercise give each other's page."""

    default_priority = 450  # after Sphinx has labelled the start of each page, or it would twice

    def run(self, **kwargs: Any) -> None:
        exercises = {node["label"]: node for node in self.document.findall(is_exercise_node)}
        chapters: dict[str, nodes.section] = {}
        for solution in list(self.document.findall(is_solution_node)):
            name = page_of(solution)
            if name not in chapters:
                chapters[name] = self._chapter(name)
            solution.parent.remove(solution)
            chapters[name] += _unbox(solution, exercises[solution["target_label"]], name)
        if not chapters:
            return
        # The labels in a solution keep the name of the page that it came from.
        moved = [addnodes.start_of_file("", one, docname=name) for name, one in chapters.items()]
        pages = self.document.findall(addnodes.start_of_file)
        *_, last = (page for page in pages if page["docname"] in chapters)
        place = last.parent.index(last) + 1
        last.parent[place:place] = [latex(part(TITLE)), *moved]

    def _chapter(self, name: str) -> nodes.section:
        title = self.env.titles[name].astext()
        number = self.env.toc_secnumbers.get(name, {}).get("")
        heading = f"Chapter {number[0]}: solutions" if number else f"{title}: solutions"
        # By these attributes a theorem finds its page, and so its number.
        return nodes.section("", nodes.title("", heading), docname=name, names=[title.lower()])


def _unbox(solution: solution_node, exercise: nodes.Element, page: str) -> list[nodes.Node]:
    """A heading and plain text, which can break across pages anywhere, unlike code in a box."""
    label, back = f"{page}:{solution['label']}", f"{page_of(exercise)}:{exercise['label']}"
    exercise += latex(rf"\bookpointer{{The solution is on \bookpage{{{label}}}.}}")
    for figure in list(solution.findall(nodes.figure)):
        surround(figure, r"\begin{bookinplace}", r"\end{bookinplace}")
    name = []
    for node in exercise[0].children:
        if isinstance(node, nodes.raw):  # Its difficulty follows.
            break
        name.append(node.deepcopy())
    heading = [latex(rf"\booksolution{{{label}}}{{{back}}}{{"), *name, latex("}")]
    return [nodes.inline("", "", *heading), *solution.children[1:]]
