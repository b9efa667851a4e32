"""A built page as a row of blocks, each with its marks.

The page is the source because it alone has every number, label and figure resolved.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from bs4 import BeautifulSoup, Comment, Tag

from tools.slides._marks import Mark, MarkError, from_comment
from tools.slides._text import plain, sentences

# The first that fits an element's name or one of its classes.
_KINDS = {
    **{"h2": "heading", "h3": "heading", "h4": "heading", "p": "paragraph"},
    **{"ul": "list", "ol": "list", "dl": "list", "blockquote": "quotation"},
    **{"math": "formula", "cell": "cell"},
    **{"table": "table", "pst-scrollable-table-container": "table"},
    **{"quick-check": "check", "proof": "proof", "admonition": "box"},
}
# Folded code and uncoloured tokens are most of a page's elements, and parsing is most of the cost.
_FOLDED_CODE = re.compile(r'<details class="admonition hide above-input">.*?</details>', re.DOTALL)
_PLAIN_TOKEN = re.compile(r'<span class="(?:[nopw]|m[if]|n[bn])">([^<]*)</span>')


@dataclass
class Block:
    kind: str
    tag: Tag
    marks: list[Mark] = field(default_factory=list)

    @cached_property
    def passages(self) -> list[list[str]]:
        """The sentences of the paragraph, or of each item of the list."""
        if self.kind == "paragraph":
            return [sentences(self.tag)]
        items = self.tag.find_all(["li", "dd"], recursive=False) if self.kind == "list" else []
        passages = [[one for p in item.find_all("p") for one in sentences(p)] for item in items]
        for passage, term in zip(passages, self.tag.find_all("dt", recursive=False), strict=False):
            passage[0] = f"<strong>{term.decode_contents()}.</strong> {passage[0]}"
        return passages

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for passage in self.passages for sentence in passage]

    def has(self, word: str) -> bool:
        return any(mark.word == word for mark in self.marks)

    def fault(self, message: str) -> MarkError:
        return MarkError(f'above the {self.kind} "{plain(str(self.tag))[:50]}…", {message}')


@dataclass(frozen=True)
class Chapter:
    number: str
    title: str
    blocks: list[Block]


def read_chapter(page: str) -> Chapter:
    """Read the HTML of a page as far as its exercises."""
    start = page.index('<article class="bd-article"')
    text = page[start : page.index("</article>", start)].partition('<section id="exercises"')[0]
    article = BeautifulSoup(_PLAIN_TOKEN.sub(r"\1", _FOLDED_CODE.sub("", text)), "html.parser")
    for tag in article.find_all(["a", "nav", "script", "style"]):
        if tag.name == "a" and "headerlink" not in tag.get_attribute_list("class"):
            tag.unwrap()  # A stray click must not take the lecturer out of the deck.
        else:
            tag.extract()
    top = article.find_all("h1")[0]
    number, title = numbered(top)
    assert top.parent
    lecture = takewhile(
        lambda block: block.kind != "heading" or numbered(block.tag)[1] != "Exercises",
        blocks(top.parent),
    )
    return Chapter(number, title, list(lecture))


def numbered(heading: Tag) -> tuple[str, str]:
    """Give a heading's number, if it has one, and the HTML of its words."""
    html = heading.decode_contents()
    found = re.match(r'<span class="section-number">([\d.]*\d)\.? *</span>', html)
    return (found[1], html[found.end() :]) if found else ("", html)


def blocks(parent: Tag) -> Iterator[Block]:
    marks: list[Mark] = []
    for child in parent.children:
        if isinstance(child, Comment) and (mark := from_comment(child)):
            marks.append(mark)
        elif not isinstance(child, Tag) or child.name in ("h1", "span"):
            continue
        elif child.name == "section":
            if marks:
                break
            yield from blocks(child)
        elif "admonition-title" not in child.get_attribute_list("class"):
            yield Block(_kind(child), child, marks)
            marks = []
    if marks:
        raise MarkError(f'"% {marks[0].word}" ends a section. Put it just above its block.')


def _kind(tag: Tag) -> str:
    names = {tag.name, *tag.get_attribute_list("class")}
    kind = next((kind for name, kind in _KINDS.items() if name in names), "other")
    # Theorems and definitions have the class of a proof too, but only they have a number.
    is_numbered = kind == "proof" and tag.select_one(":scope > .admonition-title .caption-number")
    return "statement" if is_numbered else kind
