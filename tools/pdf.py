"""Build the book as a PDF."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib

from tools.book import BUILD, build_if_stale, run_sphinx, sole_build

LATEX = BUILD / "latex"
PDF = BUILD / "book.pdf"
DEBIAN_PACKAGES = (
    "latexmk texlive-xetex texlive-latex-extra texlive-fonts-recommended fonts-freefont-otf "
    "tex-gyre"
)
_STYLE = Path(__file__).parent / "site" / "_print" / "booklayout.sty"
_CODE_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_OVERFLOW = 12  # points that a line or a page may take of its margin
_EVENTS = re.compile(
    r"(?<!\S)\[(?P<page>\d+)(?=[\]\s])"  # TeX has finished this page
    r"|Missing character: There is no (?P<character>\S+)"
    r"|(?:Hyper r|R)eference [`'](?P<unknown>\S+)' on page \S+ undefined"
    r"|Label [`'](?P<repeated>\S+)' multiply defined"
    r"|Overfull \\hbox \((?P<wide>[\d.]+)pt too wide\)"
    r"|Overfull \\vbox \((?P<tall>[\d.]+)pt too high\) has occurred while \\output"
    r"|Float too large for page by (?P<figure>[\d.]+)pt"
)


def find_faults(log: str) -> list[str]:
    """What TeX got past, and mentions only in its log, but a reader would see."""
    faults, page = [], 1
    for event in _EVENTS.finditer(log):
        kind = str(event.lastgroup)
        found = event[kind]
        if kind == "page":
            page = int(found) + 1
        elif kind == "character":
            faults.append(f"Near page {page}, the font lacks the character {found}.")
        elif kind == "unknown":
            faults.append(f"Near page {page}, a reference to {found} leads nowhere.")
        elif kind == "repeated":
            faults.append(f"Two places have the label {found}.")
        elif float(found) > _OVERFLOW:
            what = "a line is too wide" if kind == "wide" else "something is too tall"
            faults.append(f"Near page {page}, {what} by {float(found):.0f} points.")
    return list(dict.fromkeys(faults))


def typeset() -> list[str]:
    """Turn the LaTeX that Sphinx wrote into the PDF, and give its faults."""
    for file in (_STYLE, *_CODE_FONTS.glob("DejaVuSansMono*.ttf")):
        shutil.copyfile(file, LATEX / file.name)
    tex = subprocess.run(
        ["latexmk", "-pdfxe", "-interaction=nonstopmode", "-halt-on-error", "book.tex"],
        cwd=LATEX,
        env=os.environ | {"max_print_line": "10000"},  # or the log breaks its lines in mid-word
        capture_output=True,
        text=True,
        errors="replace",
    )
    if tex.returncode:
        print(*tex.stdout.splitlines()[-30:], tex.stderr, sep="\n", file=sys.stderr)
        sys.exit(f"TeX failed. Its full log is {LATEX / 'book.log'}")
    shutil.copyfile(LATEX / "book.pdf", PDF)
    return find_faults((LATEX / "book.log").read_text("utf-8", errors="replace"))


def main(arguments: list[str]) -> int:
    argparse.ArgumentParser(prog="python run.py pdf", description=__doc__).parse_args(arguments)
    if missing := [program for program in ("latexmk", "xelatex") if not shutil.which(program)]:
        sys.exit(
            f"The PDF needs TeX, and {' and '.join(missing)} cannot be found. Install TeX Live, "
            f"MacTeX or MiKTeX. On Debian or Ubuntu:\n"
            f"  sudo apt-get install --no-install-recommends {DEBIAN_PACKAGES}"
        )
    if build_if_stale():
        return 1
    with sole_build():
        shutil.rmtree(LATEX, ignore_errors=True)
        if run_sphinx("latex", LATEX, read=False):
            return 1
        print("Typesetting.", flush=True)
        faults = typeset()
    if faults:
        print(*faults, sep="\n", file=sys.stderr)
        sys.exit(f"{PDF} was written, but has the faults above. See {LATEX / 'book.log'}")
    print(f"Built {PDF}")
    return 0
