"""What a slide holds, and where one that holds too much is cut.

Heights here are estimates, in pixels of a slide of 1280 by 720. The browser has the last word:
`deck.js` makes a full slide's type a little smaller, down to a fixed limit.
"""

import math
import re
from dataclasses import dataclass, field, replace

from bs4 import Tag

from tools.slides._text import for_slide, plain, runs_on

_ROOM = 580
_LINE, _GAP = 37, 18
_LETTERS_ACROSS, _LETTERS_BESIDE_PICTURE = 86, 36


@dataclass(frozen=True)
class Item:
    """A point, formula, table or cell."""

    html: str
    #: Text has letters, which wrap. Anything else has a height.
    letters: int = 0
    height: int = 0
    is_wide: bool = False
    #: It finishes the item before, so the two appear together and are never parted.
    is_joined: bool = False
    #: It is what a cell gives, which the room may first guess.
    is_result: bool = False


@dataclass(frozen=True)
class Picture:
    images: str
    #: The slider's label and handle.
    control: str = ""
    setting: str = ""


@dataclass
class Slide:
    kind: str
    heading: str = ""
    label: str = ""
    footer: str = ""
    items: list[Item] = field(default_factory=list)
    picture: Picture | None = None
    notes: list[str] = field(default_factory=list)
    #: The heading, if neither a mark nor a figure gives one.
    fallback: str = ""
    #: Its items come one at a time.
    is_stepped: bool = False
    is_continued: bool = False
    #: The proof, which lies below the slide and can be passed over.
    below: "list[Slide]" = field(default_factory=list)


def text(html: str, *, style: str = "point", number: int | None = None) -> Item:
    is_joined = runs_on(html) and style != "quote"
    style = "run-on" if is_joined and style == "point" else style
    counter = f' data-number="{number}."' if number else ""
    tag = f'<p class="{style}"{counter}>{for_slide(html)}</p>'
    return Item(tag, letters=_letters(html), is_joined=is_joined)


def formula(tag: Tag) -> Item:
    rows = tag.get_text().split(r"\\")
    tall = sum(bool(re.search(r"\\(d?frac|sum|prod|binom|int)", row)) for row in rows)
    return Item(str(tag), height=42 * len(rows) + 42 * tall, is_joined=True)


def table(tag: Tag, *, is_joined: bool = False) -> Item:
    lines = [math.ceil((_letters(str(row)) + 1) / _LETTERS_ACROSS) for row in tag.find_all("tr")]
    height = 30 * sum(lines) + 10 * len(lines)
    return Item(f"<div>{tag}</div>", height=height, is_wide=True, is_joined=is_joined)


def listing(tag: Tag, style: str) -> Item:
    lines = len(tag.get_text().strip().splitlines())
    html = f'<pre class="{style}">{tag.decode_contents().rstrip()}</pre>'
    return Item(html, height=28 * lines + 20, is_wide=True)


def steps(items: list[Item]) -> list[list[Item]]:
    """Gather the items that belong together."""
    groups: list[list[Item]] = []
    for item in items:
        if item.is_joined and groups:
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def first_held(slide: Slide) -> int:
    """Count the steps that are seen when the slide comes up."""
    groups = steps(slide.items)
    if slide.is_stepped:
        return 0 if slide.picture else 1
    return next((i for i, group in enumerate(groups) if i and group[0].is_result), len(groups))


def pages(slide: Slide) -> list[Slide]:
    """Cut a slide into the fewest that hold it, and fill them evenly."""
    groups = steps(slide.items)
    across = _LETTERS_BESIDE_PICTURE if slide.picture else _LETTERS_ACROSS
    heights = [sum(_height(item, across) for item in group) for group in groups]
    # Nobody has chosen what these hold, so they are cut sooner.
    room = _ROOM - 70 if slide.kind in ("proof", "summary") else _ROOM
    if slide.picture:
        room -= math.ceil(_letters(slide.picture.setting) / across) * 28
        room -= 90 if slide.picture.control else 0
    fewest = len(_starts(heights, room))
    if fewest == 1:
        return [slide]
    starts = next(
        found
        for even in range(room % 10, room + 1, 10)
        if len(found := _starts(heights, even)) == fewest
    )
    parts = [
        replace(slide, items=[item for group in groups[start:end] for item in group], below=[])
        for start, end in zip(starts, [*starts[1:], len(groups)], strict=True)
    ]
    for part in parts[1:]:
        part.is_continued = True
    parts[-1].below = slide.below
    return parts


def _starts(heights: list[int], room: int) -> list[int]:
    starts, used = [0], 0
    for index, height in enumerate(heights):
        if used and used + height > room:
            starts.append(index)
            used = 0
        used += height
    return starts


def _height(item: Item, across: int) -> int:
    return item.height + math.ceil(item.letters / across) * _LINE + _GAP


def _letters(html: str) -> int:
    """Count the letters that are seen: a command of TeX is about one."""
    return len(re.sub(r"\\[()]|[{}^_]", "", re.sub(r"\\[a-zA-Z]+", "x", plain(html))))
