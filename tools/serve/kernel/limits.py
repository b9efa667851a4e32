"""Limits on what one cell may show. The excess never leaves the kernel, and is not kept in it."""

import sys
import time
from typing import Any

from ipykernel.iostream import OutStream

FIRST_CHARACTERS = 20_000
LAST_CHARACTERS = 2_000
MOST_DISPLAYS = 50
MOST_DISPLAYED_CHARACTERS = 20_000_000
_SECONDS_BETWEEN_BARS = 0.05


class CappedStream(OutStream):
    """Sends the start of what a cell prints, and its end when the cell is over."""

    _room = FIRST_CHARACTERS
    _tail = ""
    _n_withheld = 0
    _last_bar = 0.0

    def write(self, string: str) -> int | None:  # type: ignore[override]
        if not isinstance(string, str) or self._is_progress_bar(string):
            return super().write(string)
        shown, withheld = string[: self._room], string[self._room :]
        self._room -= len(shown)
        if shown:
            super().write(shown)
        if withheld:
            if not self._n_withheld:
                super().write("\n[The output is too long to show in full.]\n")
            self._n_withheld += len(withheld)
            self._tail = (self._tail + withheld[-LAST_CHARACTERS:])[-LAST_CHARACTERS:]
        return len(string)

    def end_cell(self) -> None:
        if self._n_withheld:
            super().write(f"[It ends:]\n{self._tail}")
        self._room, self._tail, self._n_withheld = FIRST_CHARACTERS, "", 0
        self.flush()

    def _is_progress_bar(self, text: str) -> bool:
        """A bar writes over itself, and so takes no room however long it runs."""
        if not text.startswith("\r") or "\n" in text or len(text) > 500 or self._n_withheld:
            return False
        last, self._last_bar = self._last_bar, time.monotonic()
        return self._last_bar - last > _SECONDS_BETWEEN_BARS


class DisplayCap:
    """A hook that drops a cell's figures and tables once it has shown too many."""

    def __init__(self) -> None:
        self.end_cell()

    def end_cell(self) -> None:
        self._count = self._size = 0
        self._has_told = False

    def __call__(self, message: dict[str, Any]) -> dict[str, Any] | None:
        data = message["content"].get("data", {})
        if len(data.get("text/plain", "")) > FIRST_CHARACTERS:
            start = data["text/plain"][:FIRST_CHARACTERS]
            data["text/plain"] = f"{start}\n[The output is too long to show in full.]"
        self._count += 1
        self._size += sum(len(str(value)) for value in data.values())
        if self._count <= MOST_DISPLAYS and self._size <= MOST_DISPLAYED_CHARACTERS:
            return message
        if not self._has_told:
            self._has_told = True
            print("[The figures and tables are too many or too big to show.]", file=sys.stderr)
        return None
