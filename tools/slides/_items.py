"""What each kind of block puts on a slide."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from bs4 import Tag

from tools.slides import _layout
from tools.slides._chapter import Block, blocks
from tools.slides._layout import Item, Picture
from tools.slides._marks import Mark
from tools.slides._text import for_slide, sentences


def whole(block: Block, *, style: str = "point") -> list[Item]:
    """Give all of a block. That of a cell is its code, unless folded, and then its results."""
    match block.kind:
        case "paragraph":
            return [_layout.text(" ".join(block.sentences), style=style)]
        case "list":
            first = int(str(block.tag.get("start", "1")))
            return [
                _layout.text(" ".join(item), number=number if block.tag.name == "ol" else None)
                for number, item in enumerate(block.passages, first)
            ]
        case "formula":
            return [_layout.formula(block.tag)]
        case "table":
            return [_layout.table(block.tag)]
        case "cell":
            code = block.tag.select(":scope > .cell_input pre")
            return [*(_layout.listing(one, "code") for one in code), *results(block)]
        case "quotation":
            return [
                item
                for one in blocks(block.tag.div or block.tag)
                for item in whole(one, style="quote")
            ]
        case "statement" | "proof" | "box":
            return list(_by_sentence(block, "stated" if block.kind == "statement" else "point"))
    return [_layout.listing(one, "code") for one in block.tag.find_all("pre")]


def selected(block: Block, mark: Mark) -> list[Item]:
    """Give the sentences that a mark picks."""
    if mark.total != len(block.sentences):
        raise block.fault(
            f"a mark counts {mark.total} sentences, but there are {len(block.sentences)}. "
            "Check which sentences it should show, and correct its numbers."
        )
    starts = accumulate(map(len, block.passages), initial=0)
    numbers = {start: n for n, start in enumerate(starts, 1)} if block.tag.name == "ol" else {}
    return [
        _layout.text(" ".join(block.sentences[i] for i in point), number=numbers.get(point.start))
        for point in mark.points
    ]


def results(cell: Block) -> list[Item]:
    """Give what a cell printed, and its tables."""
    items = [
        _layout.table(tag) if tag.name == "table" else _layout.listing(tag, "result")
        for output in cell.tag.find_all(class_="cell_output")
        for tag in output.find_all(["pre", "table"])
    ]
    return [replace(item, is_result=True) for item in items]


def pictures(cell: Block) -> Iterator[tuple[str, str, Picture]]:
    """Give the number, the finding and the picture of each figure or slider in a block."""
    for tag in cell.tag.select(".companion-slider, img:not(.companion-slider img)"):
        number, caption = "", [""]
        if (figure := tag.find_parent("figure")) and (words := figure.find(class_="caption-text")):
            number, caption = _text_of(figure, "caption-number"), sentences(words)
        images = "".join(map(str, tag.find_all("img") or [tag]))
        control = tag.div.decode_contents() if tag.div else ""
        yield number, caption[0], Picture(images, control, for_slide(" ".join(caption[1:])))


def _by_sentence(box: Block, style: str) -> Iterator[Item]:
    for part in blocks(box.tag):
        if part.kind != "paragraph":
            yield from whole(part)
            continue
        words = [sentence for sentence in part.sentences if sentence != "Proof."]
        if words[1:] and re.fullmatch(r"<(em|strong)>.*</\1>", words[0]):  # the name of a stage
            words[:2] = [" ".join(words[:2])]
        if words[1:] and len(words[-1].split()) <= 2:  # "Then", before a formula
            words[-2:] = [" ".join(words[-2:])]
        yield from (_layout.text(sentence, style=style) for sentence in words)


def check(block: Block) -> Item:
    """Give a question and its choices. The verdicts come one by one, and the right one last."""
    choices = block.tag.find_all(class_="choice")
    order = sorted(range(len(choices)), key=lambda index: "right" in choices[index]["class"])
    html = ""
    for index, choice in enumerate(choices):
        side = "right" if "right" in choice["class"] else "wrong"
        claim, reasons = _inside(choice, "claim"), _inside(choice, "explanation")
        html += (
            f'<button class="choice {side}"><b>{_text_of(choice, "letter")}</b>'
            f"<span>{claim}</span></button>"
            f'<div class="fragment explanation {side}" data-fragment-index="{order.index(index)}">'
            f"{reasons}</div>"
        )
    question = _inside(block.tag, "question")
    return Item(f'<div class="question">{question}</div><div class="choices">{html}</div>')


def title(box: Block) -> tuple[str, str]:
    """Give the number of a theorem or a quick check, and the name of a theorem or a box."""
    heading = box.tag.find(class_="admonition-title")
    if not heading:
        return "", ""
    if not (number := heading.find(class_="caption-number")):
        return "", heading.decode_contents()
    name = heading.decode_contents().replace(str(number), "").strip()
    return number.get_text().strip(), name.removeprefix("(").removesuffix(")")


def note(block: Block) -> str:
    """Give a block as the speaker reads it."""
    if block.kind == "cell":
        return "".join(item.html for item in results(block))
    if block.kind == "check":
        return "".join(
            f"<div><b>{_text_of(choice, 'letter')}</b> {_inside(choice, 'explanation')}</div>"
            for choice in block.tag.find_all(class_="choice")
        )
    # To reveal.js, any section is a slide.
    return str(block.tag).replace("<section", "<div").replace("</section>", "</div>")


def _inside(parent: Tag, name: str) -> str:
    return for_slide(parent.find_all(class_=name)[0].decode_contents())


def _text_of(parent: Tag, name: str) -> str:
    return parent.find_all(class_=name)[0].get_text().strip()
