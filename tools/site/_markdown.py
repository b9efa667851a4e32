"""A built page as plain Markdown, with its code cells picked out.

The page is the source because it alone has every number, label and citation resolved.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from textwrap import indent

from bs4 import Comment, PageElement, Tag

_BLOCK_TAGS = {"aside", "blockquote", "details", "div", "dl", "figure", "hr", "ol", "p", "pre"}
_BLOCK_TAGS |= {"dd", "dt", "figcaption", "section", "table", "ul", *(f"h{n}" for n in range(1, 7))}
_EMPHASIS = {"em": "*", "i": "*", "cite": "*", "strong": "**", "b": "**"}
# An underscore inside a word, and a bracket that opens no link, mean nothing to Markdown.
_SPECIAL = re.compile(r"[\\*`|~]|(?<!\w)_|_(?!\w)|\](?=[(:])|<(?=[a-zA-Z/!])|&(?=#?\w+;)")


@dataclass(frozen=True)
class Code:
    """The place of the page's next code cell."""


@dataclass(frozen=True)
class Answer:
    """The place for the reader's answer to an exercise."""

    exercise: str
    starter: str
    hint: str


@dataclass(frozen=True)
class Solution:
    title: str
    blocks: "list[Block]"


Block = str | Code | Answer | Solution


def blocks(parent: Tag) -> Iterator[Block]:
    """Give the content of `parent` in order; a string is one block of Markdown."""
    run: list[PageElement] = []
    for child in [*parent.children, None]:
        if child is not None and not (isinstance(child, Tag) and child.name in _BLOCK_TAGS):
            run.append(child)
            continue
        if text := "".join(map(_inline, run)).strip():
            yield text
        run = []
        if child is not None:
            yield from _block(child)


def line(tag: Tag) -> str:
    """Give the content of `tag` as one line."""
    return " ".join("".join(map(_inline, tag.children)).split())


def fence(text: str, language: str = "") -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{ticks}{language}\n{text.rstrip()}\n{ticks}"


def quote(text: str) -> str:
    return indent(text, "> ", lambda _: True)


def fold(summary: str, texts: list[str]) -> str:
    return "\n\n".join([f"<details>\n<summary>{escape(summary)}</summary>", *texts, "</details>"])


def _block(tag: Tag) -> Iterator[Block]:
    classes = tag.get_attribute_list("class")
    if "cell" in classes:
        yield Code()
        yield from (line(caption) for caption in tag.select("figcaption"))
    elif "answer" in classes:
        _, *texts = map(str, blocks(tag.select(".hint")[0]))
        yield Answer(str(tag["data-exercise"]), str(tag["data-starter"]), fold("Hint", texts))
    elif "math" in classes:
        yield _display_math(tag)
    elif "quick-check" in classes:
        yield _quick_check(tag)
    elif "admonition" in classes or tag.name == "blockquote":
        yield from _box(tag)
    elif re.fullmatch(r"h\d", tag.name):
        yield f"{'#' * int(tag.name[1])} {line(tag)}"
    elif tag.name == "pre":
        lexer = tag.find_parent(class_=re.compile("^highlight-"))
        language = lexer["class"][0].removeprefix("highlight-") if lexer else ""
        yield fence(tag.get_text(), language)
    elif tag.name in ("ul", "ol"):
        yield _list(tag)
    elif tag.name == "table":
        yield from _table(tag)
    elif tag.name == "dt":
        yield f"**{line(tag)}**"
    elif tag.name == "hr":
        yield "---"
    else:
        yield from blocks(tag)


def _box(tag: Tag) -> Iterator[Block]:
    """Convert a theorem, proof, exercise, solution, note or quotation."""
    classes = tag.get_attribute_list("class")
    heading = tag.find(class_="admonition-title", recursive=False)
    content = list(blocks(tag))
    if heading and "solution" in classes:
        # The exercise's name, in brackets, may hold formulas, which a summary cannot show.
        yield Solution(heading.get_text().partition("(")[0].strip(), content[1:])
        return
    if heading:
        content[0] = f"**{line(heading)}**"
    texts = [block for block in content if isinstance(block, str)]
    is_proof = "proof" in classes and not heading
    if is_proof or "exercise" in classes or len(texts) < len(content):
        yield from content
    elif heading and "dropdown" in classes:
        if heading.find(class_="math"):  # which a summary cannot show
            yield quote(f"{texts[0]}\n\n{fold('Show', texts[1:])}")
        else:
            yield quote(fold(heading.get_text().strip(), texts[1:]))
    else:
        yield quote("\n\n".join(texts))


def _quick_check(tag: Tag) -> str:
    """List the choices, and fold the answers below them."""
    title, question, *choices = tag.find_all(True, recursive=False)
    texts, answers = [f"**{line(title)}**", *map(str, blocks(question))], []
    for choice in choices:
        letter, claim, explanation = (
            choice.select(f".{part}")[0] for part in ("letter", "claim", "explanation")
        )
        verdict, *reasons = map(str, blocks(explanation))
        texts.append(f"**{line(letter)}** {line(claim)}")
        answers += [f"**{line(letter)} {verdict}**", *reasons]
    return quote("\n\n".join([*texts, fold("Answer", answers)]))


def _display_math(tag: Tag) -> str:
    number = tag.find(class_="eqno")
    # One line, since Jupyter would read the "> " of a quotation as part of the formula.
    tex = " ".join("".join(tag.find_all(string=True, recursive=False)).split())
    tex = tex.removeprefix(r"\[").removesuffix(r"\]").strip()
    label = rf" \tag{{{number.get_text().strip('()')}}}" if number else ""
    return f"$${tex}{label}$$"


def _list(tag: Tag) -> str:
    items = []
    for number, item in enumerate(
        tag.find_all("li", recursive=False), int(str(tag.get("start", "1")))
    ):
        marker = f"{number}. " if tag.name == "ol" else "- "
        text = "\n\n".join(map(str, blocks(item)))
        items.append(marker + indent(text, " " * len(marker)).lstrip())
    return "\n".join(items)


def _table(tag: Tag) -> Iterator[str]:
    if tag.caption:
        yield line(tag.caption)
    rows = [[line(cell) for cell in row.select("th, td")] for row in tag.select("tr")]
    if not tag.thead:
        rows.insert(0, [""] * len(rows[0]))
    rows.insert(1, [":--"] * len(rows[0]))
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inline(node: PageElement) -> str:
    if isinstance(node, Comment):
        return ""
    if not isinstance(node, Tag):
        text = _SPECIAL.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(node)))
        return text.replace("$", r"\\$")  # Markdown takes one backslash, and MathJax the other.
    classes, text = node.get_attribute_list("class"), " ".join(node.get_text().split())
    in_table = node.find_parent("table")  # There a bare bar would end the column.
    if "math" in classes:
        tex = text.replace(r"\|", r"\Vert ").replace("|", r"\vert ") if in_table else text
        return f"${tex[2:-2].strip()}$"
    if node.name == "code":
        text = text.replace("|", r"\|") if in_table else text
        return f"`` {text} ``" if "`" in text else f"`{text}`"
    inner = "".join(map(_inline, node.children))
    if node.name == "a" and node.has_attr("href"):
        return f"[{inner}](<{node['href']}>)"
    if node.name == "img":
        return f"![{node.get('alt', '')}](<{node['src']}>)"
    if node.name in ("sub", "sup"):
        return f"<{node.name}>{inner}</{node.name}>"
    if node.name == "br":
        return "<br>"
    if "difficulty" in classes:
        return f"· {text}"
    if "caption-number" in classes and node.find_parent(["figcaption", "caption"]):
        return f"**{text}.** "
    if (mark := _EMPHASIS.get(node.name)) and text:
        return f"{mark}{inner.strip()}{mark}"
    return inner
