"""Tables that fit the page.

LaTeX shares a table's width by the length of each column's text, which crushes a column of short
entries, and it lets a tall table run off the page. Here each column first gets room for its
longest word, as in a browser. Widths are estimates, in ems; `tools.pdf` reports any overflow.
"""

import re
from typing import Any

import numpy as np
from docutils import nodes
from sphinx import addnodes

from tools.site._print.latex import PrintTransform, is_boxed, surround

_LINE = 450  # points, across A4 within its margins
_BOX_MARGINS = 20
#: The sizes to try in turn: the type and the space between columns, in points.
_SIZES = [(10, 12), (9, 8), (8, 5), (7, 4), (6, 4)]
_PROSE = 9  # ems: a column of sentences is hard to read if narrower
UNBROKEN_LINES = 12  # A taller table may break across pages.


class FitTables(PrintTransform):
    default_priority = 32

    def run(self, **kwargs: Any) -> None:
        for table in list(self.document.findall(nodes.table)):
            for paragraph in list(table.findall(nodes.paragraph)):
                if not paragraph.children:  # It would add a blank line to its row.
                    paragraph.parent.remove(paragraph)
            _fit(table)


def _fit(table: nodes.table) -> None:
    cells = [[_words(cell) for cell in row] for row in table.findall(nodes.row)]
    lengths = np.array([[sum(words) + 0.25 * len(words) for words in row] for row in cells])
    natural = lengths.max(axis=0)
    least = np.array([[max(words, default=1) for words in row] for row in cells]).max(axis=0)
    least = np.maximum(least, np.minimum(lengths[1:].max(axis=0, initial=0) / 3, _PROSE))
    natural = np.maximum(natural, least)

    line = _LINE - _BOX_MARGINS * is_boxed(table)
    for em, gap in _SIZES:
        room = (line - gap * len(least)) / em
        if least.sum() <= room:
            break
    if natural.sum() <= room:
        widths = natural
    elif least.sum() >= room:
        widths = least * room / least.sum()
    else:
        widths = _share(room, least, natural)
    if natural.sum() <= 0.8 * room:  # It fits whatever the error of the estimates.
        columns = "l" * len(widths)
    else:
        columns = "".join(f"P{{{width:.2f}em}}" for width in widths)
    if np.ceil(lengths / widths).max(axis=1).sum() > UNBROKEN_LINES and not is_boxed(table):
        table["classes"].append("longtable")
        # LaTeX would start it with one row at the foot of a page, or leave its heading there.
        if isinstance(above := table.previous_sibling(), nodes.title | nodes.rubric):
            surround(above, r"\bookneed{13}")
        else:
            surround(table, r"\bookneed{8}")
    surround(table, rf"\begin{{booktable}}{{{em}pt}}{{{gap / 2}pt}}", r"\end{booktable}")
    table.parent.insert(table.parent.index(table), addnodes.tabular_col_spec(spec=columns))


def _share(room: float, least: np.ndarray, natural: np.ndarray) -> np.ndarray:
    """Widen the columns from `least`, favouring the long ones, but none beyond its need."""
    widths = least
    for scale in np.geomspace(0.1, 100, 1000):
        wider = np.clip(scale * np.sqrt(natural), least, natural)
        if wider.sum() > room:
            break
        widths = wider
    return widths


def _words(cell: nodes.entry) -> list[float]:
    """The width of each piece of a cell that a line should not break."""
    words = [0.0]
    for text in cell.findall(nodes.Text):
        if isinstance(text.parent, nodes.math):
            words[-1] += _formula_width(text)
            continue
        is_code = isinstance(text.parent, nodes.literal)
        for letter in " (page 000)" if isinstance(text.parent, nodes.raw) else text:
            if letter in " \n":
                words.append(0.0)
            else:
                words[-1] += 0.5 if is_code else _letter_width(letter)
                if letter == "/" or (is_code and letter in ".,"):
                    words.append(0.0)
    return [word for word in words if word]


def _letter_width(letter: str) -> float:
    if letter in "ijlft.,:;()[]'’-r":
        return 0.33
    return 0.8 if letter in "mw%" or letter.isupper() else 0.52


def _formula_width(tex: str) -> float:
    unseen = r"\\(math\w+|text\w*|operatorname|hat|bar|tilde|left|right|[dt]?frac)|[{}_^ ]"
    symbols = re.sub(r"\\[a-zA-Z]+", "x", re.sub(unseen, "", tex))
    return 0.55 * len(symbols) + 0.7 * len(re.findall(r"[=<>+-]|\\(?:in|le|ge|ne)\b", tex))
