"""Judging an answer by its exercise's checks, in words that do not give the answer away."""

import ast
import numbers
import reprlib
import traceback
from typing import Any

import numpy as np

_FILE = "<check>"
_NOT_YET = "is not answered yet"


def judge(names: dict[str, Any], expression: str, expected: Any, within: Any) -> dict[str, str]:
    """Give the `verdict`, right, wrong or open, and the `words` that follow the expression."""
    verdict, words = _judge(names, expression, np.asarray(expected), np.asarray(within))
    return {"expression": expression, "verdict": verdict, "words": f"{words}."}


def _judge(
    names: dict[str, Any], expression: str, expected: np.ndarray, within: np.ndarray
) -> tuple[str, str]:
    try:
        value = eval(compile(expression, _FILE, "eval"), names)
    except Exception as error:
        if reason := _missing_part(error, expression, names):
            return "open", f"{_NOT_YET}: {reason}"
        return "wrong", f"raised {type(error).__name__}: {str(error)[:300].rstrip('.')}"
    try:
        items = np.asarray(value, dtype=object)
    except ValueError:
        return "wrong", f"has parts of unequal length, and should be {_describe(expected.shape)}"
    if any(item is ... for item in items.flat):
        return "open", f"{_NOT_YET}: it is still “...”"
    if any(item is None for item in items.flat):
        return "open", f"{_NOT_YET}: it gives None, as a function does that returns nothing"
    for item in items.flat:
        if not _is_number(item):
            wanted = _describe(expected.shape)
            return "wrong", f"gives a value of type {type(item).__name__}, and should be {wanted}"
    if items.shape != expected.shape:
        return "wrong", f"is {_describe(items.shape)}, and should be {_describe(expected.shape)}"
    return _compare(items, expected, within)


def _missing_part(error: Exception, expression: str, names: dict[str, Any]) -> str | None:
    """Tell an answer that is not there yet from one that is there and fails."""
    if isinstance(error, NotImplementedError):
        return "it raises NotImplementedError"
    used = [node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)]
    if isinstance(error, NameError) and error.name in used:
        return f"{error.name} is not defined"
    for name in used:
        if names.get(name) is ...:
            return f"{name} is still “...”"
    in_the_answer = any(
        frame.f_globals is names and frame.f_code.co_filename != _FILE
        for frame, _ in traceback.walk_tb(error.__traceback__)
    )
    if "ellipsis" in str(error):
        return "a part of it is still “...”"
    if "NoneType" in str(error) and not in_the_answer:
        return "a part of it gives None, as a function does that returns nothing"
    return None


def _is_number(item: Any) -> bool:
    if isinstance(item, np.ndarray) and not item.ndim:
        item = item.item()
    return isinstance(item, numbers.Number | np.bool_) and not isinstance(item, complex)


def _describe(shape: tuple[int, ...]) -> str:
    if len(shape) == 1:
        return f"a list of {shape[0]} number{'s' * (shape[0] != 1)}"
    return f"an array of shape {shape}" if shape else "a single number"


def _compare(items: np.ndarray, expected: np.ndarray, within: np.ndarray) -> tuple[str, str]:
    try:
        found = items.astype(float)
    except OverflowError:
        return "wrong", "is far too large"

    def is_right(values: np.ndarray) -> bool:
        return bool(np.all(abs(values - expected) <= within))

    if is_right(found):
        return "right", "is right"
    if np.isnan(found).any():
        return "wrong", "gives NaN, which is not a number"
    if all(isinstance(item, bool | np.bool_) for item in items.flat):
        return "wrong", f"gives {reprlib.repr(items.tolist())}, which is not right"
    gives = f"gives {_show(found)}"
    if not is_right(np.zeros_like(found)):  # or anything small enough would seem right
        if np.all(abs(expected) <= 1) and is_right(found / 100):
            return "wrong", f"{gives}, which looks like a percentage. Give a fraction: 0.5 for 50%"
        if np.all(abs(expected) <= 100) and np.any(abs(expected) > 1) and is_right(found * 100):
            return "wrong", f"{gives}, which looks like a fraction. Give a percentage: 50 for 50%"
    high, low = found > expected + within, found < expected - within
    if not found.ndim:
        return "wrong", f"{gives}, which is too {'high' if high else 'low'}"
    faults = [_which(wrong, side) for wrong, side in [(high, "high"), (low, "low")] if wrong.any()]
    return "wrong", f"{gives}: {', and '.join(faults)}"


def _show(found: np.ndarray) -> str:
    text = np.array2string(found, separator=", ", threshold=8, formatter={"all": "{:.6g}".format})
    return " ".join(text.split())


def _which(wrong: np.ndarray, side: str) -> str:
    if wrong.all():
        return f"every value is too {side}"
    if wrong.sum() > 1:
        return f"{wrong.sum()} of the {wrong.size} values are too {side}"
    return f"the value at {np.argwhere(wrong)[0].tolist()} is too {side}"
