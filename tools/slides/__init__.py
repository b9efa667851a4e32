"""Write a deck of slides for each chapter, building the book first if it is stale.

This package is also the Sphinx extension by which every build of the site writes the decks.
"""

import argparse
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import SphinxError

from tools.book import SITE, build_if_stale, sole_build
from tools.slides._marks import CarryMarks, MarkError
from tools.slides._writing import FOLDER, write_decks


class SlideError(SphinxError):
    category = "A mark for the slides is wrong"


def _write(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    try:
        write_decks(Path(app.outdir))
    except MarkError as fault:
        raise SlideError(str(fault)) from None


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_post_transform(CarryMarks)
    app.connect("build-finished", _write)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def main(arguments: list[str]) -> int:
    summary = __doc__.partition("\n")[0]
    argparse.ArgumentParser(prog="python run.py slides", description=summary).parse_args(arguments)
    if build_if_stale():
        return 1
    with sole_build():
        decks = write_decks(SITE)
    print(f"The decks are in {SITE / FOLDER}. Open one in a browser, and press S for its notes.")
    for path, count in decks.items():
        print(f"{count:4} slides  {path.as_uri()}")
    return 0
