"""A page's running text, cut into sentences that keep their formulas and emphasis."""

import re
from html import escape, unescape

from bs4 import Comment, Tag

# While a paragraph is cut, one private character stands for each of its elements.
_ELEMENT, _CLOSING_ELEMENT = "\ue000", "\ue001"
_SMALL_LETTER = r"(?!scikit-learn)[a-z]"
_GAP = re.compile(
    rf"(?:(?<=[.?!{_CLOSING_ELEMENT}])|(?<=[.?!][”’)]))"
    rf"(?<!\bal\.)(?<!\be\.g\.)(?<!\bi\.e\.) (?!{_SMALL_LETTER})"
)
_POINTER = re.compile(
    r' ?\(<span class="std std-numref">Figure [\d.]+</span>\)'
    r'| ?<span class="bibtex-citation"[^>]*>\[.*?\]</span>'
)
_FORMULA_AND_STOP = re.compile(r'\(?<span class="math[^>]*>[^<]*</span>[.,;:?)]+')


def sentences(paragraph: Tag) -> list[str]:
    """Give the HTML of each sentence. No cut falls inside a formula, code or a citation."""
    elements, text = [], ""
    for child in paragraph.children:
        if isinstance(child, Tag):
            elements.append(str(child))
            closes = child.name in ("strong", "em") and child.get_text().endswith((".", "?", "!"))
            text += _CLOSING_ELEMENT if closes else _ELEMENT
        elif not isinstance(child, Comment):
            text += escape(str(child), quote=False)
    waiting = iter(elements)
    return [
        re.sub(f"[{_ELEMENT}{_CLOSING_ELEMENT}]", lambda _: next(waiting), sentence)
        for sentence in _GAP.split(re.sub(r"[ \n]+", " ", text).strip())
        if sentence
    ]


def plain(html: str) -> str:
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def runs_on(sentence: str) -> bool:
    """Tell whether this is the rest of a sentence that a displayed formula interrupted."""
    return bool(re.match(_SMALL_LETTER, sentence))


def leads_in(sentence: str) -> bool:
    """Tell whether this sentence needs the formula, list or table below it."""
    return not re.search(r"[.?!][”’)]?$", plain(sentence))


def for_slide(html: str) -> str:
    """Leave figures and sources in brackets to the notes, and keep a stop with its formula."""
    html = _POINTER.sub("", html)
    return _FORMULA_AND_STOP.sub(r'<span class="whole">\g<0></span>', html)


def heading(text: str) -> str:
    """Convert a mark's heading, in which `$...$` is a formula and all else is text."""
    text = escape(text, quote=False).replace("'", "’")
    return re.sub(r"\$([^$]+)\$", r'<span class="math">\\(\1\\)</span>', text)
