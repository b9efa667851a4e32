"""Which slide each block of a chapter goes to, and which slide's notes."""

import re
from dataclasses import replace

from tools.slides import _items, _layout, _text
from tools.slides._chapter import Block, Chapter, numbered
from tools.slides._layout import Item, Picture, Slide
from tools.slides._marks import OPENERS, Mark

_DISPLAYS = ("formula", "table", "list", "quotation")
_SUMMARY = "What to remember"
_AIMS = "<strong>You need</strong>"


def compose(chapter: Chapter) -> list[Slide]:
    """Give the slides that follow the title."""
    deck = _Deck(chapter)
    edge: list[Block | None] = [None]
    row = [*edge, *chapter.blocks, *edge]
    for before, block, after in zip(row[:-2], chapter.blocks, row[2:], strict=True):
        deck.add(block, _with_implied_marks(before, block, after))
    deck.end_section()
    slides = [page for slide in deck.slides for page in _layout.pages(slide)]
    return [
        replace(slide, below=[page for proof in slide.below for page in _layout.pages(proof)])
        for slide in slides
    ]


def _with_implied_marks(before: Block | None, block: Block, after: Block | None) -> list[Mark]:
    """Show a display unless it is skipped, and with it the whole sentence that it stands in."""

    def is_shown(other: Block | None) -> bool:
        return other is not None and other.kind in _DISPLAYS and not other.has("skip")

    marks, total = list(block.marks), len(block.sentences)
    if is_shown(block) and not block.has("show"):
        marks.append(Mark("show"))
    if block.kind != "paragraph" or not total or block.has("skip") or Mark("show") in marks:
        return marks
    picked = {index for mark in marks for point in mark.points for index in point}
    if is_shown(before) and _text.runs_on(block.sentences[0]) and 0 not in picked:
        marks.insert(0, Mark("show", points=(range(1),), total=total))
        picked.add(0)
    if is_shown(after) and _text.leads_in(block.sentences[-1]) and total - 1 not in picked:
        marks.append(Mark("show", points=(range(total - 1, total),), total=total))
    return marks


class _Deck:
    """The slides so far. A slide joins them when it gets its first item or its picture."""

    def __init__(self, chapter: Chapter) -> None:
        self.slides: list[Slide] = []
        self._chapter = chapter
        self._topic = self._section = chapter.title
        self._statement = self._last_paragraph = ""
        self._figures: dict[str, Picture] = {}
        self._open = self._blank()

    def add(self, block: Block, marks: list[Mark]) -> None:
        if block.kind == "heading":
            self._start_section(block)
            return
        note = _items.note(block)
        if block.kind == "paragraph" and block.tag.decode_contents().startswith(_AIMS):
            self._add_aims(block)
        elif block.kind == "paragraph" and self._topic == _SUMMARY and not marks:
            marks = [Mark("show")]
        for mark in marks:
            self._obey(mark, block, note)
        if not block.has("skip"):
            self._add_unasked(block)
        if block.kind != "statement" or block.has("skip"):  # or its slide has it whole
            self._note(self._open, note)
        if block.kind == "paragraph":
            self._last_paragraph = note
        if self._open.kind in ("check", "aims"):  # Nothing else belongs on these.
            self._begin(self._blank())

    def end_section(self) -> None:
        """Leave the last prose of a section with that section's last slide."""
        if self.slides and self._is_empty():
            self.slides[-1].notes += self._open.notes
            self._open.notes = []

    def _obey(self, mark: Mark, block: Block, note: str) -> None:
        if mark.word in OPENERS:
            kind = mark.word.replace(" ", "-")
            slide = Slide(kind, _text.heading(mark.heading), OPENERS[mark.word], self._section)
            slide.is_stepped = mark.word in ("answer", "by hand")
            self._begin(slide)
        elif mark.word != "skip":
            if mark.word == "result":
                items = _items.results(block)
            else:
                items = _items.selected(block, mark) if mark.points else _items.whole(block)
            if not items:
                raise block.fault(f'"% {mark.word}" finds nothing to show.')
            if block.kind == "box":
                self._begin(replace(self._blank(), heading=_items.title(block)[1]))
            self._show(items, block)
            self._note(self._open, note)

    def _add_unasked(self, block: Block) -> None:
        """Add what needs no mark."""
        number, name = _items.title(block) if block.kind in ("statement", "check") else ("", "")
        if block.kind == "statement":
            self._statement = number
            self._begin(Slide("statement", name or self._topic, number, self._section))
            self._show(_items.whole(block), block)
        elif block.kind == "check":
            self._begin(Slide("check", "", number, self._section))
            self._show([_items.check(block)], block)
            question = block.tag.find_all(class_="question")[0].get_text()
            if figure := re.search(r"Figure \d+\.\d+", question):  # The room must see it again.
                self._open.picture = self._figures.get(figure[0])
        elif block.kind == "proof" and self.slides:
            heading, items = self._statement or self._topic, _items.whole(block)
            proof = Slide("proof", heading, "Proof", self._section, items, is_stepped=True)
            proof.notes.append(_items.note(block))
            self.slides[-1].below.append(proof)
        elif block.kind in ("cell", "other"):
            for number, finding, picture in _items.pictures(block):
                self._add_picture(number, finding, picture)

    def _add_picture(self, number: str, finding: str, picture: Picture) -> None:
        slide = self._open
        has_room = not slide.picture and not any(item.is_wide for item in slide.items)
        # Points with a heading of their own keep it, and the finding heads the next slide.
        if not has_room or slide.kind == "statement" or (finding and slide.heading and slide.items):
            self._begin(self._blank())
        slide = self._enter()
        slide.picture, slide.heading = picture, finding.removesuffix(".") or slide.heading
        slide.fallback = slide.fallback or self._topic
        if number:
            self._figures[number] = replace(picture, setting="")
            slide.footer += f" · {number}"
            # The paragraph that sends the reader to a figure is what the speaker says of it.
            if re.search(rf"{re.escape(number)}\b", self._last_paragraph):
                self._note(slide, self._last_paragraph)

    def _add_aims(self, block: Block) -> None:
        self._begin(Slide("aims", "In this lecture", footer=self._section))
        aims = re.split(r" (?=<strong>You )", " ".join(block.sentences))
        self._show([_layout.text(aim, style="text") for aim in aims], block)
        headings = [one.tag for one in self._chapter.blocks if one.tag.name == "h2"]
        titles = [title for _, title in map(numbered, headings) if title != _SUMMARY]
        contents = "".join(f"<li>{title}</li>" for title in titles)
        self._show([Item(f'<ol class="contents">{contents}</ol>', is_wide=True)], block)

    def _start_section(self, block: Block) -> None:
        self.end_section()
        number, self._topic = numbered(block.tag)
        if block.tag.name == "h2":
            self._section = f"{number} {self._topic}".strip()
        self._begin(self._blank())

    def _show(self, items: list[Item], block: Block) -> None:
        if self._open.picture and any(item.is_wide for item in items):
            self._begin(self._blank())
        slide = self._enter()
        slide.items += items
        slide.fallback = slide.fallback or self._bold_opening(block, items) or self._topic

    @staticmethod
    def _bold_opening(block: Block, shown: list[Item]) -> str:
        """Give the sentence in bold that opens a paragraph, unless the slide shows it anyway."""
        first = block.sentences[0] if block.kind == "paragraph" else ""
        bold = re.fullmatch(r"<strong>((?:(?!<strong>).)*?)\.?</strong>", first)
        return bold[1] if bold and "<strong>" not in shown[0].html[:30] else ""

    def _blank(self) -> Slide:
        is_summary = self._topic == _SUMMARY
        return Slide(
            "summary" if is_summary else "slide", footer=self._section, is_stepped=is_summary
        )

    def _is_empty(self) -> bool:
        return not (self._open.items or self._open.picture)

    def _begin(self, slide: Slide) -> None:
        if self._is_empty():
            slide.notes = self._open.notes
        self._open = slide

    def _enter(self) -> Slide:
        if self._is_empty():
            self.slides.append(self._open)
        return self._open

    @staticmethod
    def _note(slide: Slide, note: str) -> None:
        if note and note not in slide.notes:
            slide.notes.append(note)
