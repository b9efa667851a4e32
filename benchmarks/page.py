"""Read and replace the measured parts of a Markdown page.

A part is one table or paragraph, directly below a comment such as `<!-- risk: memory -->`, which
names its benchmark and its place. The text round the parts is written in the page itself.
"""

import re
from collections.abc import Mapping

#: The text of each part, by its benchmark and its place.
Record = Mapping[tuple[str, str], str]
Row = dict[str, str]

_PART = re.compile(r"^<!-- (\w+): (.+) -->\n((?:.+\n?)*)", flags=re.MULTILINE)


def read_parts(page: str) -> dict[tuple[str, str], str]:
    return {(name, place): text.strip() for name, place, text in _PART.findall(page)}


def with_parts(page: str, parts: Record) -> str:
    """Return the page with these parts in their places, and all else as it was."""
    present = read_parts(page)
    for (name, place), text in parts.items():
        if (name, place) not in present:
            raise ValueError(f"the page has no line <!-- {name}: {place} --> to put a result under")
        if "\n\n" in text:
            raise ValueError(f"'{name}: {place}' has a blank line; make it one table or paragraph")

    def replace(match: re.Match[str]) -> str:
        name, place, _ = match.groups()
        if (name, place) not in parts:
            return match[0]
        return f"<!-- {name}: {place} -->\n{parts[name, place]}\n"

    return _PART.sub(replace, page)


def read_table(text: str) -> list[Row]:
    """Return the rows of a table that `harness.table` wrote, with the cells named by column."""
    header, _, *rows = (
        [cell.strip() for cell in line[1:-1].split("|")] for line in text.split("\n")
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def label(row: Row) -> str:
    """Return the first cell."""
    return next(iter(row.values()))


def figure(cell: str, position: int = 0) -> str:
    """Return one of the numbers in a cell, as it is written there."""
    return re.findall(r"[-+]?\d(?:[\d,.]*\d)?", cell)[position]


def value(cell: str) -> float:
    return float(figure(cell).replace(",", ""))


def span(cells: list[str], unit: str = "") -> str:
    """Word the range of the cells' first numbers."""
    ends = (figure(end(cells, key=value)) + unit for end in (min, max))
    return " to ".join(dict.fromkeys(ends))


def column(rows: list[Row], name: str) -> list[str]:
    """Return the cells of a column that are not empty."""
    return [row[name] for row in rows if row[name]]
