"""Find the answers that hand their work to a function which their question bars.

The code is read, not watched. That catches a short cut, but not a student who hides one.
"""

import ast

from nbformat import NotebookNode

from tools.grading.masters import Master, answered_question, barred_names
from tools.grading.running.sources import bound_names, global_names, parse

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


def barred_uses(
    sources: list[str], master: Master, edition: NotebookNode
) -> tuple[dict[str, str], list[str]]:
    """Return the barred name that each answer uses, if it does, and notes for the instructor.

    A bar holds only if the student's edition of the notebook has it too.
    """
    code = ast.Module([statement for source in sources for statement in parse(source).body], [])
    told = barred_names(edition)
    uses, notes = {}, []
    for question, barred in barred_names(master.student).items():
        stubs = [c.source for c in master.student.cells if answered_question(c) == question]
        used = barred & _borrowed(code, bound_names(stubs))
        if against := used & told.get(question, set()):
            uses[question] = name = min(against)
            notes.append(f"{question} uses {name}, which it bars: its hidden tests were not run")
        elif used:
            notes.append(f"{question} uses {min(used)}, which this edition of the notebook allowed")
    return uses, notes


def _borrowed(code: ast.Module, answers: set[str]) -> set[str]:
    """Return the names that these answers use, at any remove, and the notebook does not define."""
    needs: dict[str, set[str]] = {}
    attributes: dict[str, set[str]] = {}
    for statement in code.body:
        if isinstance(statement, DEFINITIONS):
            try:
                source = ast.unparse(statement)
            except (ValueError, RecursionError):
                continue
            for name in bound_names([source]):
                needs[name] = global_names(source)
                attributes[name] = _attributes_and_imports(statement)
        else:
            for node in ast.walk(statement):
                if isinstance(node, ast.alias):
                    needs[node.asname or node.name] = {node.name}
                    attributes.pop(node.asname or node.name, None)

    reached, waiting = set(), set(answers)
    while waiting:
        reached.add(name := waiting.pop())
        waiting |= needs.get(name, set()) - reached
    own_functions = {node.name for node in ast.walk(code) if isinstance(node, ast.FunctionDef)}
    indirect = {found for name in reached for found in attributes.get(name, ())}
    return (reached - attributes.keys()) | (indirect - own_functions)


def _attributes_and_imports(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    imports = {node.name for node in nodes if isinstance(node, ast.alias)}
    return imports | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
