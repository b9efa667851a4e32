"""The comments by which a chapter says what its slides show. CONTRIBUTING.md lists them."""

import re
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform

#: The marks that start a slide, and the label that each puts before its heading.
OPENERS = {"slide": "", "puzzle": "Puzzle", "answer": "Answer", "by hand": "By hand"}
WORDS = (*OPENERS, "show", "result", "skip")
_PREFIX = "slides "
_CLAIMED = re.compile(rf"(?:{'|'.join(WORDS)})\b")
_OPENER = re.compile(rf"({'|'.join(OPENERS)})(?:: *(\S.*))?")
_SELECTION = re.compile(r"show((?: +\d+(?:-\d+)?)+) +of +(\d+)")


class MarkError(ValueError):
    """A mark cannot be read, or does not suit the block below it."""


@dataclass(frozen=True)
class Mark:
    word: str
    heading: str = ""
    #: The sentences of each point, counted from 0, and how many the writer saw in the block.
    points: tuple[range, ...] = ()
    total: int = 0


def parse(text: str) -> Mark:
    """Read one comment, without its per cent sign."""
    if opener := _OPENER.fullmatch(text):
        return Mark(opener[1], heading=opener[2] or "")
    if text in WORDS:
        return Mark(text)
    if selection := _SELECTION.fullmatch(text):
        ends = [[int(end) for end in span.split("-")] for span in selection[1].split()]
        total = int(selection[2])
        if all(1 <= span[0] <= span[-1] <= total for span in ends):
            points = tuple(range(span[0] - 1, span[-1]) for span in ends)
            return Mark("show", points=points, total=total)
    raise MarkError(
        f'cannot read "% {text}". Marks look like "% slide: A heading", "% show 1-2 4 of 5", '
        '"% result" or "% skip".'
    )


def from_comment(comment: str) -> Mark | None:
    """Read the mark that a comment in a built page carries, if it carries one."""
    return parse(unescape(comment.removeprefix(_PREFIX))) if comment.startswith(_PREFIX) else None


class CarryMarks(SphinxPostTransform):
    """Sphinx drops comments, so hand the marks on as comments of HTML."""

    default_priority = 900
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for comment in list(self.document.findall(nodes.comment)):
            lines = filter(_CLAIMED.match, map(str.strip, comment.astext().splitlines()))
            if html := "".join(f"<!--{_PREFIX}{escape(line)}-->" for line in lines):
                comment.replace_self(nodes.raw("", html, format="html"))
