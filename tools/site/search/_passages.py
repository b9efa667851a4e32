"""Cut the built pages into passages: sections, exercises, and the entries of the back matter."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urljoin

from bs4 import Tag

from tools.site._articles import read_article
from tools.site.search._formulas import OMITTED, formula_text

GLOSSARY = "reference/glossary"
# Classes of controls and code.
_UNREAD = {"headerlink", "run-bar", "toctree-wrapper", "caption-number", "difficulty", "rubric"}
_UNREAD |= {"highlight", "hide", "companion-slider", "label", "backrefs"}
# What gives an answer away, and quick checks, most of whose claims are false.
_SPOILERS = {"solution", "answer", "quick-check"}
_BLOCKS = ["p", "li", "dd", "summary"]
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_CALLED = re.compile(r"\b(\w+_\w+|[A-Z]\w*[A-Z]\w*)\(")
_KINDS = {"guide": "recipe", "reference": "aside", "teaching": "aside", "index": "aside"}
_CLOSING_SECTIONS = ("What to remember", "Further reading")


@dataclass
class Passage:
    """What one hit stands for.

    Attributes
    ----------
    url, title, place, text
        Where the hit leads, and what it shows.
    kind
        "term", "recipe", "section", "api", "exercise" or "aside". The ranking weighs each.
    names
        What it is called. A query that is one of these asks for it.
    teaches
        The glossary's terms that it introduces.
    code
        The functions and classes that its code calls, which are found but never shown.
    stressed
        Its phrases in italics or bold, as a term is where it is defined.
    links
        For a term, the pages or sections that the glossary points to.
    """

    url: str
    title: str
    place: str
    kind: str
    text: str
    names: list[str]
    teaches: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    stressed: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


def read_passages(site: Path, pages: Iterable[str]) -> list[Passage]:
    passages = []
    for page in pages:
        passages += page_passages(page, read_article(site / f"{page}.html"))
    return passages


def page_passages(page: str, article: Tag) -> list[Passage]:
    """Take `article` apart, from the inside out, so that each word is in one passage."""
    for spoiler in _with_class(article, _SPOILERS):
        spoiler.extract()
    calls = {id(section): _calls(section) for section in article.find_all("section")}
    _make_plain(article)
    url, chapter = f"{page}.html", _text(article.h1) if article.h1 else ""
    passages = [
        *(_terms(url, article) if page == GLOSSARY else []),
        *_api_entries(url, article),
        *_exercises(url, chapter, article),
        *_works(url, article),
    ]
    kind = _KINDS.get(page.partition("/")[0], "section")
    sections: list[Passage] = []
    for section in reversed(article.find_all("section")):
        if heading := section.find(_HEADINGS, recursive=False):
            anchor = "" if heading.name == "h1" else f"#{section['id']}"
            place = _place(heading, chapter)
            if passage := _section(url + anchor, place, kind, section, heading):
                passage.code = calls[id(section)]
                sections.insert(0, passage)
    return sections + passages


def _with_class(parent: Tag, classes: set[str]) -> list[Tag]:
    tags = parent.find_all(True)
    return [tag for tag in tags if not classes.isdisjoint(tag.get_attribute_list("class"))]


def _make_plain(article: Tag) -> None:
    """Leave only sentences."""
    outputs = article.find_all("div", class_="output")  # A span of that class is a number in prose.
    for unread in [*_with_class(article, _UNREAD), *outputs, *article(["script", "style"])]:
        unread.extract()
    for quotation in article.find_all("blockquote"):
        computed = quotation.find(class_="output")
        if computed and _text(computed) == _text(quotation):  # an output, set as a quotation
            quotation.extract()
    for formula in _with_class(article, {"math"}):
        inline = formula.name == "span"
        formula.replace_with(formula_text(formula.get_text()[2:-2]) if inline else f" {OMITTED} ")
    for title in _with_class(article, {"admonition-title"}):
        title.string = re.sub(r"^\((.*)\)$", r"\1", _text(title))
    for table in article.find_all("table"):
        table.string = _table_text(table)
    for block in reversed(article.find_all(_BLOCKS)):
        text = block.get_text().rstrip()
        if text and not text.endswith(tuple(".?!:;,…")) and not _runs_on(block):
            last = next(part for part in reversed(list(block.strings)) if part.strip())
            last.replace_with(f"{last.rstrip()}.")


def _table_text(table: Tag) -> str:
    """Make a sentence of each row; of a table of figures, keep just the names of the rows."""
    rows = [[_text(cell) for cell in row.find_all(["th", "td"])] for row in table.find_all("tr")]
    cells = [cell for row in rows[1:] for cell in row[1:]]
    if sum(not re.search(r"[^\W\d]", cell) for cell in cells) > len(cells) / 2:
        rows = [list(dict.fromkeys(row[0] for row in rows[1:]))]
    lines = [_text(table.caption)] if table.caption else []
    lines += [" · ".join(filter(None, row)) for row in rows]
    return "".join(f" {line.removesuffix('.')}. " for line in lines)


def _runs_on(block: Tag) -> bool:
    """Say whether a displayed formula goes on with this block's sentence."""
    following = (part.get_text().strip() for part in block.next_siblings)
    return next(filter(None, following), "") == OMITTED


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _calls(section: Tag) -> list[str]:
    own = (code for code in section.find_all("pre") if code.find_parent("section") is section)
    return sorted({name for code in own for name in _CALLED.findall(code.get_text())})


def _place(heading: Tag, chapter: str) -> str:
    number, _, title = chapter.partition(". ")
    if not number.isdigit():
        return "" if heading.name == "h1" else chapter
    return f"Chapter {number}" if heading.name == "h1" else f"Chapter {number} · {title}"


def _section(url: str, place: str, kind: str, section: Tag, heading: Tag) -> Passage | None:
    title = re.sub(r"^[\d.]+\. ", "", _text(heading.extract()))
    stressed = [_text(phrase) for phrase in section.find_all(["em", "strong"])]
    # A section with no words of its own shows the headings below it.
    text = _text(section) or str(section.get("data-holds", "")).strip()
    if parent := section.find_parent("section"):
        stop = "" if title.endswith("?") else "."
        parent["data-holds"] = f"{title}{stop} {parent.get('data-holds', '')}"
    section.extract()
    if not text:
        return None
    kind = "aside" if title in _CLOSING_SECTIONS else kind
    names = [title] if kind == "aside" else [title, *re.split(r"[:?] |,? and |, ", title)]
    return Passage(url, title, place, kind, text, list(dict.fromkeys(names)), stressed=stressed)


def _terms(url: str, article: Tag) -> Iterator[Passage]:
    for term in article.find_all("dt", id=True):
        meaning = term.find_next_sibling("dd")
        assert meaning
        english, _, russian = _text(term.extract()).partition(" · ")
        synonyms = [] if ", or " in english else english.split(", ")
        names = [english, *synonyms, russian]
        yield Passage(
            f"{url}#{term['id']}",
            english,
            f"Glossary · {russian}" if russian else "Glossary",
            "term",
            _text(meaning.extract()),
            list(dict.fromkeys(filter(None, names))),
            links=[urljoin(url, str(link["href"])) for link in meaning.select("a[href]")],
        )


def _api_entries(url: str, article: Tag) -> Iterator[Passage]:
    for entry in reversed(article.find_all("dl", class_="py")):
        if not (entry.dt and entry.dt.get("id") and entry.dd):
            continue
        name = str(entry.dt["id"])
        module, title = re.split(r"\.(?=[A-Z]|\w+$)", name, maxsplit=1)
        for label in entry.dd.find_all("dt"):
            label.string = f" {_text(label).rstrip(':')}: "
        parts = name.split(".")
        names = [".".join(parts[start:]) for start in range(len(parts))]
        text = _text(entry.dd)
        entry.extract()
        yield Passage(f"{url}#{name}", title, f"Reference · {module}", "api", text, names)


def _exercises(url: str, chapter: str, article: Tag) -> Iterator[Passage]:
    for exercise in _with_class(article, {"exercise"}):
        heading = exercise.extract().select(".admonition-title")[0].extract()
        title = _text(heading).removesuffix(".")
        place = _place(heading, chapter)
        yield Passage(
            f"{url}#{exercise['id']}", f"Exercise: {title}", place, "exercise", _text(exercise), []
        )


def _works(url: str, article: Tag) -> Iterator[Passage]:
    for work in _with_class(article, {"citation"}):
        text = _text(work.extract())
        authors = re.split(r"(?<=\w\w)\. ", text, maxsplit=1)[0]
        yield Passage(f"{url}#{work['id']}", authors, "Bibliography", "aside", text, [])
