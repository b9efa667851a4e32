"""The state after each cell, so that a run need not start from the top.

A key names a state: it is a digest of all the code that led to it. A state that cannot be copied,
or brought back, has no checkpoint, and the run starts from an earlier one.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt

from tools.serve.kernel.library import Library
from tools.serve.kernel.settings import Settings, Undo
from tools.serve.kernel.snapshot import Arrays, Snapshot

_ROOM_FOR_ARRAYS = 500 * 2**20
_ROOM_FOR_THE_REST = 200 * 2**20


@dataclass(frozen=True)
class _Checkpoint:
    key: str
    snapshot: Snapshot
    put_settings_back: Undo


class Checkpoints:
    """The latest checkpoint of each cell, for the namespace `names`."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names, self._first_names = names, dict(names)
        self._settings = Settings()
        self._put_first_settings_back = self._settings.note()
        self._library, self._arrays = Library(names), Arrays(_ROOM_FOR_ARRAYS)
        self._by_cell: dict[int, _Checkpoint] = {}
        self._key: str | None = None  # of the present state, if it has one
        self._is_spoilt = False

    def note_run(self, code: str) -> None:
        """Note that code has run, and left a state that has no key yet."""
        self._key = None
        self._is_spoilt |= self._library.may_be_changed_by(code)

    def spoil(self) -> None:
        """Note a change that only a new process can undo."""
        self._key, self._is_spoilt = None, True

    def keep(self, cell: int, key: str) -> None:
        """Give the present state its key, and copy it if that can be done."""
        self._key = key
        self._by_cell.pop(cell, None)
        try:
            put_settings_back = self._settings.note()
            with warnings.catch_warnings(action="ignore"):
                snapshot = Snapshot(self._library, self._arrays, besides=self._first_names)
        except Exception:  # An object's own way of pickling may raise anything.
            return
        used = sum(checkpoint.snapshot.size for checkpoint in self._by_cell.values())
        if used + snapshot.size <= _ROOM_FOR_THE_REST:
            self._by_cell[cell] = _Checkpoint(key, snapshot, put_settings_back)

    def rewind(self, keys: list[str]) -> int | None:
        """Take the last of these states that can be had, or else the empty one.

        Returns how many of the keys that passes, or None if a new process is needed.
        """
        if self._is_spoilt:
            return keys.index(self._key) + 1 if self._key in keys else None
        checkpoints = {checkpoint.key: checkpoint for checkpoint in self._by_cell.values()}
        for count, key in reversed(list(enumerate(keys, 1))):
            if key == self._key or (key in checkpoints and self._restore(checkpoints[key])):
                return count
        self._key = None
        self._put({}, self._put_first_settings_back)
        return 0

    def _restore(self, checkpoint: _Checkpoint) -> bool:
        self._key = None  # Even a restoration that fails changes functions and classes.
        try:
            with warnings.catch_warnings(action="ignore"):
                names = checkpoint.snapshot.restore()
        except Exception:
            return False
        self._put(names, checkpoint.put_settings_back)
        self._key = checkpoint.key
        return True

    def _put(self, names: dict[str, Any], put_settings_back: Undo) -> None:
        plt.close("all")
        self._names.clear()
        self._names.update(self._first_names | names)
        put_settings_back()
