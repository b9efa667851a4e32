"""The order of the bibliography's entries."""

from pybtex.database import parse_string

from tools.site._bibliography import _Alphabetical

IN_ORDER = [
    ("{Anonymous}", 2020),
    ("Efron, Bradley", 1983),
    ("Efron, Bradley", 2004),
    ("Efron, Bradley and Tibshirani, Robert", 1997),
    (r"K{\"a}{\"a}ri{\"a}inen, Matti", 2005),
    ("Kohavi, Ron", 1995),
    ("Mann, Zoe", 1947),
    ("Manning, Al", 1940),
    ("{Marques F.}, Paulo", 2025),
    ("Öz, Ali", 2000),
    ("Zhang, Aston", 2023),
]


def test_braces_and_accents_do_not_move_an_entry():
    source = "".join(
        f"@misc{{{number}, author = {{{author}}}, year = {year}}}"
        for number, (author, year) in reversed(list(enumerate(IN_ORDER)))
    )
    entries = _Alphabetical().sort(parse_string(source, "bibtex").entries.values())
    assert [int(entry.key) for entry in entries] == list(range(len(IN_ORDER)))
