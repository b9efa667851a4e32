"""What can be told of a cell's code without running it."""

import ast
import re
import symtable

from IPython.core.inputtransformer2 import TransformerManager


def parse(source: str) -> ast.Module:
    """Parse a cell. One that is not Python has no statements."""
    try:
        return ast.parse(TransformerManager().transform_cell(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def definitions(source: str) -> str:
    """Keep the statements of a cell that only define things, for a cell that cannot run whole."""
    kept = []
    try:
        for statement in parse(source).body:
            if isinstance(statement, ast.Import | ast.ImportFrom):  # It may be `google.colab`.
                kept.append(f"try: {ast.unparse(statement)}\nexcept ImportError: pass")
            elif isinstance(statement, ast.FunctionDef | ast.ClassDef) or _is_constant(statement):
                kept.append(ast.unparse(statement))
    except (ValueError, RecursionError):
        return ""
    return "\n".join(kept)


def _is_constant(statement: ast.stmt) -> bool:
    costly = ast.Call | ast.Mult | ast.Pow
    is_cheap = not any(isinstance(node, costly) for node in ast.walk(statement))
    return isinstance(statement, ast.Assign) and is_cheap


def without_fence(text: str) -> str:
    return re.sub(r"^ *(```|~~~).*$", "", text, flags=re.M)


def bound_names(sources: list[str]) -> set[str]:
    """Return the global names that these cells set or delete."""
    symbols = [symbol for table in _tables(sources) for symbol in table.get_symbols()]
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}


def relied_on(sources: list[str]) -> set[str]:
    """Return the names of these cells' functions, and the global names that those read."""
    names = set()
    scopes = [scope for table in _tables(sources) for scope in table.get_children()]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        names |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        names.add(scope.get_name())
    return names


def global_names(source: str) -> set[str]:
    """Return the global names that a cell reads, at any depth."""
    names = set()
    scopes = _tables([source])
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        symbols = [symbol for symbol in scope.get_symbols() if symbol.is_referenced()]
        names |= {symbol.get_name() for symbol in symbols if symbol.is_global()}
    return names


def _tables(sources: list[str]) -> list[symtable.SymbolTable]:
    tables = []
    for source in sources:
        try:
            tables.append(symtable.symtable(ast.unparse(parse(source)), "cell", "exec"))
        except (SyntaxError, ValueError, RecursionError):
            continue
    return tables
