"""Recognise an assignment, and its cells, in a notebook that editors and students have changed."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from nbformat import NotebookNode

from tools.grading.masters import PLACEHOLDER, Master, grade_id

# A notebook is an assignment if it has this share of its long lines, or of its answers' names.
LEAST_LIKENESS = 0.4


@dataclass(frozen=True)
class Cell:
    """A submitted cell; `label` is its nbgrader id, or failing that its Jupyter id.

    `images` maps the address of each pasted image to a `data:` address with its content.
    """

    kind: str
    source: str
    label: str
    images: dict[str, str] = field(default_factory=dict)


def squeeze(text: str) -> str:
    """Drop the white space, which editors and formatters change freely."""
    return "".join(text.split())


def released_cells(master: Master) -> list[Cell]:
    return cells_of(master.student)


def cells_of(notebook: NotebookNode) -> list[Cell]:
    return [Cell(cell.cell_type, cell.source, grade_id(cell)) for cell in notebook.cells]


def edition_of(cells: list[Cell], master: Master) -> NotebookNode:
    """Find the student notebook that these cells began as: the master's own, if in doubt."""
    return _likeliest_editions(cells, master)[0]


def migrations(cells: list[Cell], master: Master) -> list[str]:
    """Give the code that lets answers in an earlier edition run as they did when written."""
    editions = _likeliest_editions(cells, master)  # A private master may be worded as it was.
    return [each.metadata.migration for each in editions if "migration" in each.metadata]


def _likeliest_editions(cells: list[Cell], master: Master) -> list[NotebookNode]:
    lines, editions = _long_lines(cells), [master.student, *master.editions]
    shared = [len(lines & _long_lines(cells_of(edition))) for edition in editions]
    return [edition for edition, n in zip(editions, shared, strict=True) if n == max(shared)]


def wordings(master: Master) -> list[list[Cell]]:
    """List each cell of the released notebook, followed by its forms in the other editions."""
    released = released_cells(master)
    found = [[cell] for cell in released]
    for edition in master.editions:
        for cell in cells_of(edition):
            places = [
                place
                for place, own in enumerate(released)
                if (own.kind, own.label) == (cell.kind, cell.label)
            ]
            if places:
                found[max(places, key=lambda at: _closeness(cell, released[at]))].append(cell)
    return found


def _closeness(first: Cell, second: Cell) -> tuple[bool, float]:
    words = [set(cell.source.split()) for cell in (first, second)]
    shared = len(words[0] & words[1]) / max(len(words[0] | words[1]), 1)
    return _opening(first) == _opening(second), shared


def identify(cells: list[Cell], masters: list[Master], named: str = "") -> Master | None:
    """Find the assignment that the metadata names or, as editors drop metadata, the likeliest."""
    lines, names = _long_lines(cells), _functions(cells)

    def likeness(master: Master) -> float:
        released = released_cells(master)
        asked = _functions([cell for cell in released if "NotImplementedError" in cell.source])
        pairs = [(lines, _long_lines(released)), (names, asked)]
        return max(len(own & wanted) / max(len(wanted), 1) for own, wanted in pairs)

    best = max(masters, key=likeness)
    found = best if likeness(best) >= LEAST_LIKENESS else None
    for master in masters:
        # A student may have pasted this week's work over last week's, whose metadata stays.
        if master.name == named and (not found or likeness(master) >= LEAST_LIKENESS):
            return master
    return found


def _long_lines(cells: list[Cell]) -> set[str]:
    lines = [squeeze(line) for cell in cells for line in cell.source.splitlines()]
    return {line for line in lines if len(line) >= 40}


def _functions(cells: list[Cell]) -> set[str]:
    return {name for cell in cells for name in re.findall(r"^def (\w+)", cell.source, re.M)}


def positions(cells: list[Cell], master: Master) -> list[int | None]:
    """Give each cell its place in the released notebook, or None if the student added it."""
    released = released_cells(master)
    by_label = {cell.label: place for place, cell in enumerate(released) if cell.label}
    by_opening = {
        _opening(cell): place for place, forms in enumerate(wordings(master)) for cell in forms
    }
    by_opening |= {_opening(cell): place for place, cell in enumerate(released)}
    return [by_opening.get(_opening(cell), by_label.get(cell.label)) for cell in cells]


def _opening(cell: Cell) -> str:
    """Return the bold label or the line with which a cell opens."""
    line = cell.source.strip().partition("\n")[0]
    label = re.match(r"\*\*Answer \w+", line)
    return squeeze(label[0] if label else line)


def questions_by_place(master: Master) -> dict[int, str]:
    """Map the places from each written question to its answer's cell to that question."""
    return {place: item.question for item in master.written for place in item.cells}


def written_answers(cells: list[Cell], master: Master) -> dict[str, str]:
    """Collect the text that the student wrote under each written question, with its images."""
    released, questions = released_cells(master), questions_by_place(master)
    printed = [
        {line for cell in forms for line in cell.source.splitlines()} for forms in wordings(master)
    ]
    texts: dict[str, list[str]] = {item.question: [] for item in master.written}
    last = -1
    for cell, place in zip(cells, positions(cells, master), strict=True):
        last = last if place is None else place
        given = set() if place is None else printed[place]
        is_text = cell.kind != "code" or (place is not None and released[place].kind != "code")
        if is_text and last in questions:
            lines = [line for line in cell.source.splitlines() if not line or line not in given]
            text = "\n".join(lines).replace(PLACEHOLDER, "")
            texts[questions[last]].append(_with_images(text, cell.images).strip())
    return {question: "\n\n".join(parts).strip() for question, parts in texts.items()}


def _with_images(text: str, images: dict[str, str]) -> str:
    """Write each image as Markdown, with its content in place of its address."""

    def embed(found: re.Match) -> str:
        address = found["address"].strip("<> ")
        return f"![]({images.get(unquote(address).removeprefix('./'), address)})"

    tag = r"""<img\s[^<>]*?src=["'](?P<address>[^"']*)["'][^<>]*>"""
    link = r"""!\[[^\[\]]*\]\((?P<address>(?:[^()"\n]|\(\w*\))*)(?:"[^"\n]*")?\)"""
    return re.sub(link, embed, re.sub(tag, embed, text))
