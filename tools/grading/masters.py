"""A master: the one source of an assignment's notebook, solution and tests."""

import hashlib
import re
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

import jupytext
import nbformat
from jupytext.myst import MystMetadataParsingError
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import ValidationError

from tools import ROOT
from tools.grading import NOTEBOOK_FORMAT, GradingError

MASTERS = ROOT / "assignments"
# Beside the masters: a subfolder for each earlier edition, with its student notebooks.
# A file NAME.py beside NAME.ipynb is run before any answer that was written in that notebook.
EARLIER = "earlier"
METADATA_KEY = "risk_course"
PLACEHOLDER = "*Write your answer here.*"
REGIONS = ("SOLUTION", "HIDDEN TESTS")
MARKER = re.compile(r"^\s*(?:#+|=+)\s*((?:BEGIN|END)\s*(?:SOL|HID|MARK).*?)[ =]*$", re.I | re.M)


@dataclass(frozen=True)
class Test:
    """A cell that is marked automatically. Its first line, a comment, is its public title."""

    name: str
    question: str
    title: str
    source: str
    points: float
    hidden: bool


@dataclass(frozen=True)
class Written:
    """A question that is marked by hand; `cells` runs from its text to its answer's cell."""

    question: str
    points: float
    cells: range
    model_answer: str
    rubric: str


@dataclass(frozen=True)
class Master:
    """An assignment. `set_up` is the code of its locked cells, on which the tests rely.

    `editions` holds the other student notebooks in which it may have been handed out.
    """

    name: str
    title: str
    digest: str
    student: NotebookNode
    solution: NotebookNode
    set_up: str
    tests: list[Test]
    written: list[Written]
    points: dict[str, float]
    editions: list[NotebookNode] = field(default_factory=list)


def load_masters(path: Path = MASTERS) -> list[Master]:
    """Read one master, or each master of a folder."""
    files = [path] if path.is_file() else sorted(path.glob("*.md"))
    masters = [load_master(file) for file in files if file.name.lower() != "readme.md"]
    if not masters:
        raise GradingError(f"{path} holds no master (a .md file like those in {MASTERS})")
    return masters


def load_master(path: Path) -> Master:
    master, public = _read(path), MASTERS / path.name
    folders = dict.fromkeys([path.parent.resolve(), MASTERS.resolve()])
    files = [f for folder in folders for f in sorted(folder.glob(f"{EARLIER}/*/*.ipynb"))]
    editions = [_read_edition(file) for file in files if file.stem == path.stem]
    if len(folders) > 1 and public.is_file():  # Students may take the book's own notebook.
        editions.append(_read(public).student)
    return replace(master, editions=editions)


def _read_edition(path: Path) -> NotebookNode:
    try:
        edition = nbformat.reads(path.read_text("utf-8-sig"), 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise GradingError(f"{path} is not a student notebook: {error}") from error
    if (migration := path.with_suffix(".py")).is_file():
        edition.metadata.migration = migration.read_text("utf-8-sig")
    return edition


def _read(path: Path) -> Master:
    try:
        text = path.read_text("utf-8-sig")
        return _parse(path.stem, text)
    except (ValueError, RuntimeError, ValidationError, MystMetadataParsingError) as error:
        raise GradingError(f"{path} is not a valid master: {error}") from error


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def answered_question(cell: NotebookNode) -> str:
    """Name the question that a cell answers in code, if it does."""
    return _question(cell) if cell.cell_type == "code" and utils.is_solution(cell) else ""


def barred_names(notebook: NotebookNode) -> dict[str, set[str]]:
    """Map each question to the functions that its answer may not use, if there are any."""
    cells = [cell for cell in notebook.cells if "barred" in cell.metadata]
    return {answered_question(cell): set(cell.metadata.barred) for cell in cells}


def _parse(name: str, text: str) -> Master:
    source = jupytext.reads(text, fmt="md:myst")
    source.metadata = nbformat.from_dict(
        {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            METADATA_KEY: {"format": NOTEBOOK_FORMAT, "assignment": name},
        }
    )
    for index, cell in enumerate(source.cells):
        cell.id = grade_id(cell) or f"text-{index}"
        _check_markers(cell)
        _check_bars(cell)
    preprocessors.CheckCellMetadata().preprocess(source, {})
    graded = [cell for cell in source.cells if utils.is_grade(cell)]
    tests = [_test(cell) for cell in graded if cell.cell_type == "code"]
    if not tests:
        raise ValueError("it has no test cell")
    points: dict[str, float] = defaultdict(float)
    for cell in graded:
        if cell.metadata.nbgrader.points:
            points[_question(cell)] += cell.metadata.nbgrader.points

    solution = deepcopy(source)
    solution.cells = [cell for cell in solution.cells if not _is_hidden(cell)]
    texts = [place for place, cell in enumerate(solution.cells) if cell.cell_type == "markdown"]
    written = [
        Written(
            _question(cell),
            cell.metadata.nbgrader.points,
            range(max(text for text in texts if text < position), position + 1),
            *_answer_and_rubric(cell),
        )
        for position, cell in enumerate(solution.cells)
        if cell.cell_type == "markdown" and utils.is_grade(cell)
    ]
    solution.cells.append(_table_of_marks(list(points), tests, written))
    set_up = [
        cell.source
        for cell in source.cells
        if cell.cell_type == "code" and utils.is_locked(cell) and not utils.is_grade(cell)
    ]
    return Master(
        name=name,
        title=source.cells[0].source.partition("\n")[0].lstrip("# "),
        digest=hashlib.sha256(text.encode()).hexdigest(),
        student=_without_answers(solution),
        solution=solution,
        set_up="\n\n".join(set_up),
        tests=tests,
        written=written,
        points=dict(points),
    )


def _check_markers(cell: NotebookNode) -> None:
    """Refuse a mistyped or misplaced marker, which would publish what it was meant to hide."""
    where = f"the cell that starts {cell.source[:40]!r}"
    markers = MARKER.findall(cell.source)
    regions = [marker.removeprefix("BEGIN ") for marker in markers[::2]]
    paired = [f"{edge} {region}" for region in regions for edge in ("BEGIN", "END")]
    if markers != paired or not set(regions) <= set(REGIONS):
        raise ValueError(f"{where} has the markers {markers}; BEGIN and END must pair up exactly")
    if "HIDDEN TESTS" in regions and not (utils.is_grade(cell) and cell.cell_type == "code"):
        raise ValueError(f"{where} has hidden tests, but is not a code cell with `grade: true`")


def _check_bars(cell: NotebookNode) -> None:
    if "barred" in cell.metadata:
        names = cell.metadata.barred
        is_list = isinstance(names, list) and all(str(name).isidentifier() for name in names)
        if not (is_list and answered_question(cell)):
            raise ValueError(f"`barred: {names}` must be a list of plain names, on an answer cell")


def _is_hidden(cell: NotebookNode) -> bool:
    return "BEGIN HIDDEN TESTS" in cell.source


def _question(cell: NotebookNode) -> str:
    return grade_id(cell).partition("-")[0]


def _answer_and_rubric(cell: NotebookNode) -> tuple[str, str]:
    found = re.search(r"BEGIN SOLUTION[^\n]*\n(.*)\n[^\n]*END SOLUTION", cell.source, re.S)
    answer, _, rubric = (found[1] if found else cell.source).partition("Rubric:")
    return answer.strip(), rubric.strip()


def _test(cell: NotebookNode) -> Test:
    first_line = cell.source.partition("\n")[0]
    if not first_line.startswith("# ") or MARKER.match(first_line):
        raise ValueError(f"the test {grade_id(cell)} must start with a comment, its public title")
    points = cell.metadata.nbgrader.points
    return Test(
        grade_id(cell), _question(cell), first_line[2:], cell.source, points, _is_hidden(cell)
    )


def _table_of_marks(order: list[str], tests: list[Test], written: list[Written]) -> NotebookNode:
    rows = [
        (test.question, test.title, "hidden test" if test.hidden else "public check", test.points)
        for test in tests
        if test.points
    ]
    rows += [(item.question, "The written answer", "by hand", item.points) for item in written]
    rows.sort(key=lambda row: order.index(row[0]))
    lines = ["## How this is marked", "", "| Question | For | How | Points |", "|---|---|---|---|"]
    lines += [f"| {name} | {title} | {how} | {points:g} |" for name, title, how, points in rows]
    lines += ["", "Before you hand in this file, restart the kernel, run all cells and save."]
    return nbformat.v4.new_markdown_cell("\n".join(lines), id="text-marks")


def _without_answers(solution: NotebookNode) -> NotebookNode:
    notebook = deepcopy(solution)
    for step in (
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(text_stub=PLACEHOLDER),
        preprocessors.ComputeChecksums(),
    ):
        notebook, _ = step.preprocess(notebook, {})
    return notebook
