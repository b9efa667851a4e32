"""What a check says of each kind of answer."""

import pytest

from tools.serve.kernel.checks import judge

ONE, TWO = (0.0317, 0.001), ([0.0317, 0.4213], [0.001, 0.001])


@pytest.mark.parametrize(
    ("code", "expression", "wanted", "verdict", "words"),
    [
        ("x = 0.032", "x", ONE, "right", "is right"),
        ("from fractions import Fraction; x = Fraction(4, 125)", "x", ONE, "right", "is right"),
        ("import pandas; x = pandas.Series([0.032, 0.421])", "x", TWO, "right", "is right"),
        ("import numpy; x = [numpy.array(0.032), 0.421]", "x", TWO, "right", "is right"),
        ("x = ...", "x", ONE, "open", "still “...”"),
        ("x = ...", "x.mean()", ONE, "open", "x is still “...”"),
        ("x = [0.032, ...]", "x", TWO, "open", "still “...”"),
        ("", "x", ONE, "open", "x is not defined"),
        ("def f(n): ...", "[f(n) for n in (1, 2)]", TWO, "open", "gives None"),
        ("def f(n): ...", "f(1)[0]", ONE, "open", "gives None"),
        ("def f(n): return ...", "f(1) / 2", ONE, "open", "still “...”"),
        ("def f(n): raise NotImplementedError", "f(1)", ONE, "open", "not answered"),
        ("def f(n): return m", "f(1)", ONE, "wrong", "NameError: name 'm'"),
        ("def f(n): return [].sort()[0]", "f(1)", ONE, "wrong", "TypeError"),
        ("x = '0.032'", "x", ONE, "wrong", "type str, and should be a single number"),
        ("x = 1j", "x", ONE, "wrong", "type complex"),
        ("x = (i for i in [1])", "x", TWO, "wrong", "type generator"),
        ("x = [0.032]", "x", ONE, "wrong", "a list of 1 number, and should be a single number"),
        ("x = 0.032", "x", TWO, "wrong", "should be a list of 2 numbers"),
        ("x = [[1], [2]]", "x", TWO, "wrong", "an array of shape (2, 1)"),
        ("x = 0.04", "x", ONE, "wrong", "gives 0.04, which is too high"),
        ("x = 10**400", "x", ONE, "wrong", "too large"),
        ("x = -float('inf')", "x", ONE, "wrong", "too low"),
        ("x = float('nan')", "x", ONE, "wrong", "NaN"),
        ("x = [0.032, 0.4]", "x", TWO, "wrong", "the value at [1] is too low"),
        ("x = [0.5, 0.4]", "x", TWO, "wrong", "[0] is too high, and the value at [1] is too low"),
        ("x = 3.2", "x", ONE, "wrong", "looks like a percentage"),
        ("x = [3.2, 42.1]", "x", TWO, "wrong", "looks like a percentage"),
        ("x = 0.42", "x", (42, 1), "wrong", "looks like a fraction"),
        ("x = 0.05", "x", (0, 0.001), "wrong", "too high"),
        ("x = False", "x", (1, 0), "wrong", "gives False, which is not right"),
    ],
)
def test_the_verdict_names_the_fault_and_not_the_answer(code, expression, wanted, verdict, words):
    names = {}
    exec(code, names)
    found = judge(names, expression, *wanted)
    assert found["verdict"] == verdict
    assert words in found["words"]
    assert "317" not in found["words"]
    assert "4213" not in found["words"]
