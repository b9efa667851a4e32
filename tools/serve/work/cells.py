"""The cells of a built page, each described well enough to be found again when the page changes."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bs4 import BeautifulSoup, Tag


@dataclass(frozen=True)
class Place:
    """A cell, as the book had it.

    Attributes
    ----------
    kind : str
        "chapter", "answer" or "solution".
    name : str
        What the reader is told, such as "cell 3".
    book : str
        The book's code, or an answer's starting code.
    exercise : str
        The label of the exercise that an answer or a solution belongs to.
    question : str
        For an answer, the exercise's text.
    has_twin : bool
        Whether another cell of this kind had the same code.
    neighbours : str
        A digest of its code and that of the cells on either side; empty if a twin has the same.
    position : str
        A digest of the cell's number and of all the page's cells.
    """

    kind: str
    name: str
    book: str
    exercise: str = ""
    question: str = ""
    has_twin: bool = False
    neighbours: str = ""
    position: str = ""


def places_in(page: Path) -> list[Place]:
    """Describe each `div.cell` and `div.answer` of the page, in order."""
    return _read(page, page.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _read(page: Path, version: int) -> list[Place]:
    soup = BeautifulSoup(page.read_text("utf-8"), "html.parser")
    return describe([_cell(box) for box in soup.select("div.cell, div.answer")])


def describe(cells: list[dict[str, str]]) -> list[Place]:
    """Add to each cell's kind, name, code and exercise what only the whole page can tell."""
    twins = Counter((cell["kind"], cell["book"]) for cell in cells)
    code = [None, *(cell["book"] for cell in cells), None]
    layout = [[cell.get(part) for part in ("kind", "book", "question")] for cell in cells]
    surroundings = [_digest(code[index : index + 3]) for index in range(len(cells))]
    counts: Counter[str] = Counter()
    places = []
    for index, cell in enumerate(cells):
        counts[cell["name"]] += 1
        places.append(
            Place(
                **cell | {"name": cell["name"].format(counts[cell["name"]])},
                has_twin=twins[cell["kind"], cell["book"]] > 1,
                neighbours=surroundings[index]
                if surroundings.count(surroundings[index]) == 1
                else "",
                position=_digest([index, layout]),
            )
        )
    return places


def _cell(box: Tag) -> dict[str, str]:
    is_answer = "answer" in box.get_attribute_list("class")
    book = str(box["data-starter"]) if is_answer else box.select(".cell_input pre")[0].text.rstrip()
    exercise = box.find_previous("div", class_="exercise")
    if not (exercise and (is_answer or box.find_parent(class_="solution"))):
        return {"kind": "chapter", "name": "cell {}", "book": book}
    number = exercise.select_one(".caption-number")
    title = number.text.strip() if number else "an exercise"
    cell = {"book": book, "exercise": str(exercise["id"])}
    if not is_answer:
        return cell | {"kind": "solution", "name": f"cell {{}} of the solution to {title}"}
    question = " ".join(exercise.select("section")[0].text.split())
    return cell | {"kind": "answer", "name": f"your answer to {title}", "question": question}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
