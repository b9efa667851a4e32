"""The lines of a master that no student may see."""

import re

import jupytext

from tools.grading.masters import MASTERS

NAMES = [path.stem for path in sorted(MASTERS.glob("[0-9]*.md"))]
_REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS)(.*?)END \1", re.S)


def secret_lines(name):
    master = "\n".join(cell.source for cell in jupytext.read(MASTERS / f"{name}.md").cells)
    public = _REGION.sub("", master)
    lines = [line.strip() for _, text in _REGION.findall(master) for line in text.splitlines()]
    return [line for line in lines if len(line) > 12 and line not in public]
