"""Finding the cell that a piece of work was written in. In doubt, it goes into none."""

from collections.abc import Callable
from difflib import SequenceMatcher

from tools.serve.work.cells import Place

_LEAST_LIKENESS = 0.6  # of a reworded question to the old one


def find(old: Place, places: list[Place]) -> int | None:
    """Give the index of the cell that was once described as `old`."""

    def only(is_match: Callable[[Place], bool]) -> int | None:
        found = [i for i, new in enumerate(places) if new.kind == old.kind and is_match(new)]
        return found[0] if len(found) == 1 else None

    tests: list[Callable[[Place], bool]] = [lambda new: new.position == old.position]
    if old.kind == "answer":
        tests += [
            lambda new: new.question == old.question,
            lambda new: new.exercise == old.exercise and _is_reworded(old.question, new.question),
        ]
    else:
        # An edit of other code than the cell now has would hide the book's change.
        tests += [
            lambda new: new.book == old.book and not (new.has_twin or old.has_twin),
            lambda new: new.book == old.book and new.neighbours == old.neighbours != "",
        ]
    return next((index for index in map(only, tests) if index is not None), None)


def _is_reworded(old: str, new: str) -> bool:
    return SequenceMatcher(None, old.split(), new.split(), False).ratio() >= _LEAST_LIKENESS
