"""Sum up the recorded verdicts of each section, so that they can stand before its details."""

from collections.abc import Iterator

from benchmarks.harness import MET, MISSED, WITHIN_ERROR, table
from benchmarks.page import Record, Row, column, label, read_table, span

_COUNTED = {MET: "met", WITHIN_ERROR: WITHIN_ERROR, MISSED: "missed"}


def count(text: str, outcome: str) -> int:
    return text.count(f": {outcome}")


def tally(text: str) -> str:
    """Word how many of the verdicts in the text there are of each kind."""
    counts = {words: count(text, outcome) for outcome, words in _COUNTED.items()}
    if counts["met"] == sum(counts.values()):
        return f"{counts['met']} of {counts['met']} met"
    return "; ".join(f"{number} {words}" for words, number in counts.items() if number)


def section_verdict(record: Record, name: str) -> str:
    """Count a section's targets, and name the rows that miss theirs."""
    texts = [
        text
        for (owner, place), text in record.items()
        if owner == name and place not in ("verdict", "summary")
    ]
    rows = (row for text in texts if text.startswith("|") for row in read_table(text))
    missed = [f"“{label(row)}”" for row in rows if count(" ".join(row.values()), MISSED)]
    opening = "The misses are in the rows" if len(missed) > 1 else "The miss is in the row"
    where = f" {opening} {', '.join(missed)}." if missed else ""
    return f"**Targets: {tally(' '.join(texts))}.**{where}"


def _summary(record: Record, name: str, subjects: dict[str, str], columns: list[str]) -> str:
    """Give each long table one row: the range of some columns, and a count of its verdicts."""

    def row(subject: str, text: str) -> list[str]:
        rows: list[Row] = read_table(text)
        ranges = [span(column(rows, each)) if each in rows[0] else "withheld" for each in columns]
        has_targets = any(count(text, outcome) for outcome in _COUNTED)
        return [f"{subject} ({len(rows)})", *ranges, tally(text) if has_targets else "none"]

    rows = [row(subject, record[name, place]) for place, subject in subjects.items()]
    return table(["Settings", *columns, "Targets"], rows)


def verdict_parts(record: Record) -> Iterator[tuple[tuple[str, str], str]]:
    for name in dict.fromkeys(name for name, place in record if place == "verdict"):
        yield (name, "verdict"), section_verdict(record, name)
    columns = ["Bias, apparent", "Bias, corrected", "Coverage"]
    searches = {
        "ten searches": "Searches in five folds",
        "other designs": "Other folds, metrics and designs",
        "real searches": "Real searches, held out",
    }
    yield ("search", "summary"), _summary(record, "search", searches, [*columns, "Share of fits"])
    families = {
        "fixed models": "Fixed models",
        "groups": "Fixed models, rows in groups",
        "cross-validated grids": "Cross-validated grids",
    }
    yield ("selection", "summary"), _summary(record, "selection", families, columns)
