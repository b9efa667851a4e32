"""No file of the built site gives an assignment away: pages, notebooks, slides, search or wheel."""

import gzip
import zipfile

import nbformat
from bs4 import BeautifulSoup

from tests.grading.hidden import NAMES, secret_lines

LONG = 60  # A shorter line of code may be in a chapter too, by chance.
#: Chapter 8 teaches this threshold, and the solutions use it.
TAUGHT = {"last = floor((m - eps * (n_objects - n_train)) * n_train / n_objects)"}


def text_of(path):
    if path.suffix == ".html":
        return BeautifulSoup(path.read_text("utf-8"), "html.parser").text
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    if path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            return b"".join(map(wheel.read, wheel.namelist())).decode(errors="ignore")
    content = path.read_bytes()
    is_compressed = content.startswith(b"\x1f\x8b")
    return (gzip.decompress(content) if is_compressed else content).decode(errors="ignore")


def test_the_site_holds_no_solution_and_no_hidden_test(site):
    files = [p for p in site.rglob("*") if p.is_file() and p.suffix != ".png"]
    text = "\n".join(text_of(p) for p in files if "mathjax" not in p.parts)
    assert "raise NotImplementedError()" in text  # so the students' notebooks were read
    for name in NAMES:
        secrets = [line for line in secret_lines(name) if len(line) >= LONG]
        assert len(secrets) > 20
        assert {line for line in secrets if line in text} <= TAUGHT
