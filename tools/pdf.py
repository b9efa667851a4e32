"""Build the book as a PDF."""

import argparse
import re
import shutil
import subprocess
import sys

from tools.book import BUILD, build_if_stale, run_sphinx

LATEX = BUILD / "latex"
PDF = BUILD / "book.pdf"
DEBIAN_PACKAGES = (
    "latexmk texlive-xetex texlive-latex-extra texlive-fonts-recommended fonts-freefont-otf "
    "tex-gyre"
)


def main(arguments: list[str]) -> int:
    argparse.ArgumentParser(prog="python run.py pdf", description=__doc__).parse_args(arguments)
    if missing := [program for program in ("latexmk", "xelatex") if not shutil.which(program)]:
        sys.exit(
            f"The PDF needs TeX, and {' and '.join(missing)} cannot be found. Install TeX Live, "
            f"MacTeX or MiKTeX. On Debian or Ubuntu:\n"
            f"  sudo apt-get install --no-install-recommends {DEBIAN_PACKAGES}"
        )
    shutil.rmtree(LATEX, ignore_errors=True)
    if build_if_stale() or run_sphinx("latex", LATEX, read=False):
        return 1
    print("Typesetting.", flush=True)
    typeset = ["latexmk", "-pdf", "-interaction=nonstopmode", "-halt-on-error", "book.tex"]
    tex = subprocess.run(typeset, cwd=LATEX, capture_output=True, text=True, errors="replace")
    if tex.returncode:
        print(*tex.stdout.splitlines()[-30:], tex.stderr, sep="\n", file=sys.stderr)
        sys.exit(f"TeX failed. Its full log is {LATEX / 'book.log'}")
    # TeX leaves a gap where a font has no glyph, and says so only in its log.
    log = (LATEX / "book.log").read_text("utf-8", errors="replace")
    if lost := sorted(set(re.findall(r"Missing character: There is no (\S+)", log))):
        sys.exit(f"The PDF's fonts lack these characters: {' '.join(lost)}. See {LATEX}/book.log")
    shutil.copyfile(LATEX / "book.pdf", PDF)
    print(f"Built {PDF}")
    return 0
