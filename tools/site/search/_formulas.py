"""A formula as a line of text, for an excerpt."""

import re
from xml.etree import ElementTree

from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml

OMITTED = "…"
# The page turns these brackets, which the book never prints, into sub- and superscripts.
_SCRIPTS = {"sub": ["⁅⁆"], "sup": ["⟦⟧"], "subsup": ["⁅⁆", "⟦⟧"]}
_SCRIPTS |= {"under": ["⁅⁆"], "underover": ["⁅⁆", "⟦⟧"]}
_ACCENTS = {
    "ˆ": "\u0302",
    "^": "\u0302",
    "ˉ": "\u0304",
    "_": "\u0304",
    "˜": "\u0303",
    "~": "\u0303",
}
_SPACED = set("=<>≤≥≈≠∈⊂⊆→∼±×+−")
_LONGEST = 48


def formula_text(tex: str) -> str:
    """Write TeX in Unicode. What is too long or too tall for a line becomes an ellipsis."""
    # Docutils knows no \dots, and would read the two digits of \frac12 as one number.
    tex = re.sub(r"(\\[dt]?frac)\s*(\d)(\d)?", r"\1{\2}\3 ", tex).replace(r"\dots", r"\ldots")
    tex = tex.replace("{,}", r"\text{,}")  # between thousands
    try:
        markup = tex2mathml(tex).replace("&ApplyFunction;", "")
        text = " ".join(_text(ElementTree.fromstring(markup)).split())
    except (MathError, ElementTree.ParseError, ValueError):
        return OMITTED
    return text if len(text) <= _LONGEST else OMITTED


def _text(node: ElementTree.Element) -> str:
    kind, parts = node.tag.partition("}m")[2], [_text(child) for child in node]
    if kind in ("i", "n", "text"):
        word = node.text or ""
        return f" {word} " if kind == "i" and len(word) > 1 else word
    if kind == "o":
        return f" {node.text} " if node.text in _SPACED else (node.text or "").replace(",", ", ")
    if kind == "space":
        return " "
    if kind == "frac" and node.get("linethickness") == "0":
        return f"{parts[0]} choose {parts[1]}"
    if kind == "frac":
        return f" {'/'.join(map(_grouped, parts))} "
    if kind == "sqrt":
        return "√" + _grouped("".join(parts))
    if kind in ("over", "sup", "subsup", "underover") and parts[-1] in _ACCENTS:
        base, *below, accent = parts
        return base + _ACCENTS[accent] + "".join(_script(script, "⁅⁆") for script in below)
    if kind in _SCRIPTS:
        base, *scripts = parts
        return base.rstrip() + "".join(map(_script, scripts, _SCRIPTS[kind]))
    if kind in ("ath", "row", "style", "padded"):
        text = re.sub(r"(^|[(\[=<>≤≥≈,])(\s*)([−±]) ", r"\1\2\3", "".join(parts).lstrip())
        return re.sub(r"(?<=[^\W\d]) (?=\()| (?=\))|(?<=\() ", "", text)
    raise ValueError(f"m{kind} does not fit on a line")


def _script(text: str, brackets: str) -> str:
    """Keep a script within one word, since an excerpt may end at any space."""
    return brackets[0] + "".join(text.split()) + brackets[1]


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\w.]+", text := text.strip()) else f"({text})"
