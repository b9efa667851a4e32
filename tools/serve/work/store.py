"""The file that holds the reader's work on one page: `my-notebooks/PAGE.work.json`.

In format 1 it is

    {"format": 1, "entries": [ENTRY, ...], "replaced": [ID, ...]}

where an entry is `{"id": ID, "time": ..., "text": ..., "place": ..., "is_aside": ...}`. The time is
in milliseconds since 1970, the text is what the reader typed, and the place is a `cells.Place`. An
entry that is aside has lost its cell to a later one.

Each version of a text has an ID of its own, and a change names the IDs that it replaces. So a tab
can replace only what it has seen, and a change that arrives twice, or late, does no harm:
`replaced` lists the latest IDs that are gone.
"""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from tools.serve.work.cells import Place
from tools.serve.work.placing import find

FORMAT = 1
SUFFIX = ".work.json"
_MOST_REPLACED = 1000


class WorkError(Exception):
    """Its message is for the reader."""


@dataclass
class Entry:
    id: str
    time: int
    text: str
    place: Place
    is_aside: bool = False

    @classmethod
    def parse(cls, content: Any) -> "Entry":
        entry = cls(**content | {"place": Place(**content["place"])})
        for record in (entry, entry.place):
            for part in fields(record):
                if not isinstance(getattr(record, part.name), part.type):  # type: ignore[arg-type]
                    raise TypeError(f"{part.name} is of the wrong type")
        return entry


@dataclass
class Work:
    entries: list[Entry] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)

    def change(self, replaces: list[str], entry: Entry | None) -> None:
        """Remove the entries with these IDs, and add one unless it has been here before."""
        self.replaced = list(dict.fromkeys([*self.replaced, *replaces]))[-_MOST_REPLACED:]
        self.entries = [kept for kept in self.entries if kept.id not in replaces]
        if entry and entry.id not in [*self.replaced, *(kept.id for kept in self.entries)]:
            self.entries.append(entry)

    def arrange(self, places: list[Place]) -> tuple[dict[int, Entry], list[Entry]]:
        """Give each cell its latest entry, and list the entries that are left with no cell."""
        placed: dict[int, Entry] = {}
        for entry in sorted(self.entries, key=lambda entry: -entry.time):
            if entry.is_aside or (index := find(entry.place, places)) is None:
                continue
            if index not in placed:
                placed[index] = entry
            elif placed[index].text == entry.text:
                self.change([entry.id], None)
            else:
                entry.is_aside = True
        return placed, [entry for entry in self.entries if entry not in placed.values()]


def read(path: Path) -> Work:
    try:
        content = json.loads(path.read_bytes())
        if type(content["format"]) is int and content["format"] > FORMAT:
            raise WorkError(
                f"{path} has format {content['format']}, and this copy of the course reads only up "
                f"to {FORMAT}. The file is left as it is. Update the course to open it."
            )
        if content["format"] != FORMAT:
            raise ValueError(f"there is no format {content['format']!r}")
        return Work(list(map(Entry.parse, content["entries"])), list(map(str, content["replaced"])))
    except FileNotFoundError:
        return Work()
    except OSError as error:
        raise WorkError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError) as error:
        raise WorkError(
            f"{path} is damaged ({type(error).__name__}: {error}). The file is left as it is. "
            "Mend it, or rename it to start afresh."
        ) from None


def write(path: Path, work: Work) -> None:
    """Replace the file in one step, so that no crash leaves half of it."""
    text = json.dumps({"format": FORMAT, **asdict(work)}, indent=1, ensure_ascii=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:
                file.write(text.encode("utf-8", "backslashreplace"))  # for half of an emoji
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise WorkError(f"Cannot write {path}: {error.strerror}.") from None
