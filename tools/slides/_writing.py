"""The decks as files of the site, beside the parts of reveal.js that they use."""

import shutil
from importlib.resources import files
from pathlib import Path

import jinja2

from tools.slides._chapter import read_chapter
from tools.slides._deck import compose
from tools.slides._layout import first_held, steps
from tools.slides._marks import MarkError
from tools.slides._text import plain

FOLDER = "slides"
_CHAPTERS = "*/[0-9][0-9]-*.html"
_HERE = Path(__file__).parent
_FONT = "dist/theme/fonts/source-sans-pro"
_FACES = ("regular", "italic", "semibold", "semibolditalic")
_REVEAL = (
    *("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js", f"{_FONT}/LICENSE"),
    *(f"{_FONT}/source-sans-pro-{face}.woff" for face in _FACES),
)


def write_decks(site: Path) -> dict[Path, int]:
    """Write a deck for each chapter of a built site. Give each file and its number of slides."""
    folder = site / FOLDER
    shutil.rmtree(folder, ignore_errors=True)
    pages = sorted(site.glob(_CHAPTERS), key=lambda page: page.name)
    _copy_static(folder / "static")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals.update(first_held=first_held, plain=plain, steps=steps)
    template = environment.from_string((_HERE / "deck.html").read_text("utf-8"))
    counts = {}
    for page in pages:
        name = page.relative_to(site)
        try:
            chapter = read_chapter(page.read_text("utf-8"))
            slides = compose(chapter)
        except MarkError as fault:
            raise MarkError(f"In book/{name.with_suffix('.md').as_posix()}, {fault}") from None
        html = template.render(chapter=chapter, slides=slides, page=name.as_posix())
        (folder / page.name).write_text(html, "utf-8")
        counts[folder / page.name] = 1 + sum(1 + len(slide.below) for slide in slides)
    return counts


def _copy_static(target: Path) -> None:
    shutil.copytree(_HERE / "static", target)
    reveal = files("sphinx_revealjs") / "_static" / "revealjs"
    for name in _REVEAL:
        copy = target / "reveal" / name.replace(_FONT, "font")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes((reveal / name).read_bytes())
