"""Telling an answer in words from one in code."""

import ast
import re
import warnings

_MAGIC = re.compile(r"^(\s*)%+[a-z].*", re.MULTILINE)


def why_not_python(text: str) -> str | None:
    """Give the syntax error of the text, if it has one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(_MAGIC.sub(r"\1pass", text))
    except SyntaxError as error:
        return f"{error.msg}, in line {error.lineno or 1}"
    except (ValueError, RecursionError, MemoryError) as error:
        return str(error)
    return None
