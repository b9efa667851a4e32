"""The record of each page's last run, which holds for as long as none of its inputs changes."""

import hashlib
import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from tools.fingerprint import fingerprint

#: What a run may depend on, besides its own page and the data beside it.
_INPUTS = ("companion", "requirements.txt", "tools/site/_execution.py")


@dataclass(frozen=True)
class Record:
    path: Path
    key: str

    @classmethod
    def of(cls, book: Path, page: str) -> "Record":
        content = _shared_inputs(book).encode() + (book / f"{page}.md").read_bytes()
        path = book.parent / "_build" / "runs" / f"{page}.json"
        return cls(path, hashlib.sha256(content).hexdigest())

    def load(self) -> NotebookNode | None:
        """Give the recorded run, unless there is none with the present inputs."""
        if self.path.exists() and (run := json.loads(self.path.read_bytes()))["key"] == self.key:
            return nbformat.from_dict(run)
        return None

    def save(self, **run: Any) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(".part")  # so that Ctrl-C leaves no half of a record
        draft.write_text(json.dumps({"key": self.key, **run}), "utf-8")
        draft.replace(self.path)


@cache
def _shared_inputs(book: Path) -> str:
    data = [
        path.relative_to(book.parent).as_posix()
        for path in book.rglob("*")
        if path.is_file()
        and path.suffix not in (".md", ".bib", ".yml")
        and "_static" not in path.relative_to(book).parts
    ]
    return sys.version + fingerprint(book.parent, [*_INPUTS, *sorted(data)])
