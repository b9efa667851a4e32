"""What belongs to the libraries, and not to the cells. No checkpoint copies it."""

import ast
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

_CONSTANTS = (type(None), type(...), int, float, complex, str, bytes, tuple, frozenset)
_MUTATORS = {"append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}
_SETTINGS = {"rcParams", "options", "environ", "path"}  # which `settings` puts back
_HARMLESS_MAGICS = {"time", "timeit", "prun", "who", "whos", "pinfo", "pinfo2", "pwd", "ls"}
_MAGIC = re.compile(r"run_(?:line|cell)_magic\('(\w+)'")


class Library:
    """The modules, and the objects that they hold by name."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.objects: dict[int, Any] = {}
        self._n_modules = 0

    def refresh(self) -> None:
        """Take in what has been imported since the last call."""
        if len(sys.modules) == self._n_modules:
            return
        self._n_modules = len(sys.modules)
        spaces = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        self.objects = {
            id(value): value
            for space in spaces
            if space is not self.names
            for value in list(space.values())
            if type(value) not in _CONSTANTS
        }
        self.objects[id(self.names)] = self.names

    def may_be_changed_by(self, code: str) -> bool:
        """Tell whether code that has just run patches a library, as `np.pi = 3` does."""
        if not _HARMLESS_MAGICS.issuperset(_MAGIC.findall(code)):
            return True
        try:
            tree = ast.parse(code)
        except (SyntaxError, ValueError):
            return False  # So it did not run.
        self.refresh()
        imported = {
            (node.asname or node.name).partition(".")[0]
            for node in ast.walk(tree)
            if isinstance(node, ast.alias)
        }
        for root, *attributes in filter(None, map(_dotted, self._changed_objects(tree))):
            value = self.names.get(root)
            is_ours = isinstance(value, ModuleType) or id(value) in self.objects
            if (is_ours or root in imported) and _SETTINGS.isdisjoint([root, *attributes]):
                return True
        return False

    def _changed_objects(self, tree: ast.AST) -> Iterator[ast.expr]:
        for node in ast.walk(tree):
            match node:
                case ast.Attribute(ctx=ast.Store() | ast.Del()):
                    yield node.value
                case ast.Subscript(ctx=ast.Store() | ast.Del()):
                    yield node.value
                case ast.Call(func=ast.Name(id="setattr" | "delattr"), args=[target, *_]):
                    yield target
                case ast.Call(func=ast.Attribute(value=target, attr=name)) if name in _MUTATORS:
                    # `np.append` is a function, and changes nothing.
                    if not isinstance(self.names.get(ast.unparse(target)), ModuleType):
                        yield target


def _dotted(node: ast.expr) -> list[str]:
    """Give the names in `a.b[0].c`, or none if it does not start from a name."""
    match node:
        case ast.Name():
            return [node.id]
        case ast.Attribute():
            return (start := _dotted(node.value)) and [*start, node.attr]
        case ast.Subscript():
            return _dotted(node.value)
    return []
