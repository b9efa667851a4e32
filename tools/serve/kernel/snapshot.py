"""A copy of what the cells' names refer to, which can be brought back any number of times.

It is a pickle that never leaves the process, so it may point at live objects. That keeps what an
ordinary pickle would lose: the globals of a function, the identity of a class or of a sentinel,
and the memory that an array shares with its views.
"""

import gc
import hashlib
import io
import pickle
import re
from contextlib import suppress
from dataclasses import dataclass
from types import CellType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from tools.serve.kernel.library import Library

_ATOMS = {type(None), bool, int, float, str, bytes, tuple}
_UNCHANGING = (ModuleType, re.Match, property, staticmethod, classmethod)


class Arrays:
    """The saved arrays. Snapshots share the copy of one that has not changed."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._saved: WeakValueDictionary[Any, np.ndarray] = WeakValueDictionary()

    def save(self, array: np.ndarray) -> np.ndarray:
        if array.nbytes < 10_000:
            return array.copy("K")
        if array.nbytes <= self._room:
            digest = hashlib.sha256(array.ravel("K").view(np.uint8).data).digest()
            key = (array.shape, array.strides, array.dtype, digest)
            if (saved := self._saved.get(key)) is not None:
                return saved
            if array.nbytes + sum(saved.nbytes for saved in self._saved.values()) <= self._room:
                return self._saved.setdefault(key, array.copy("K"))
        raise MemoryError("no room for another array")


class Snapshot:
    """Making or restoring one raises an exception if the copy would not be faithful.

    It leaves out the names that are bound as in `besides`.
    """

    def __init__(self, library: Library, arrays: Arrays, *, besides: dict[str, Any]) -> None:
        library.refresh()
        file = io.BytesIO()
        pickler = _Pickler(file, library, arrays)
        names = library.names.items()
        pickler.dump({k: v for k, v in names if k not in besides or besides[k] is not v})
        self._pickle, self._live = file.getvalue(), pickler.live
        self._sets = pickler.sets
        self.size = len(self._pickle)

    def restore(self) -> dict[str, Any]:
        if any(list(live) != order for live, order in self._sets):
            raise pickle.UnpicklingError("a set that could not be copied has changed")
        return _Unpickler(self._pickle, self._live).load()


@dataclass(frozen=True)
class _Live:
    """Stands for the object itself, and not a copy."""

    value: Any


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, library: Library, arrays: Arrays) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._library, self._arrays = library, arrays
        self.live: list[Any] = []
        self.sets: list[tuple[Any, list[Any]]] = []

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        if kind in _ATOMS:
            return None
        if kind is _Live:
            value = value.value
        elif kind in (set, frozenset) and _has_fragile_order(value):
            self.sets.append((value, list(value)))
        elif not self._is_shared(value):
            return None
        self.live.append(value)
        return len(self.live) - 1

    def _is_shared(self, value: Any) -> bool:
        if isinstance(value, type):
            return value.__module__ != "__main__"
        if isinstance(value, FunctionType):
            if value.__globals__ is self._library.names:
                return False
            if "<locals>" not in value.__qualname__ and value.__module__ != "__main__":
                return True
        return (
            id(value) in self._library.objects
            or type(value) is object
            or isinstance(value, _UNCHANGING)
            or (isinstance(value, io.IOBase) and value.closed)
        )

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray:
            return self._reduce_array(value)
        if isinstance(value, pd.DataFrame | pd.Series):
            return value.copy().__reduce_ex__(pickle.HIGHEST_PROTOCOL)  # They share only lazily.
        if isinstance(value, FunctionType):
            state = (value.__defaults__, value.__kwdefaults__, vars(value), value.__closure__)
            return _in_place(value, state, _put_function)
        if isinstance(value, CellType):
            with suppress(ValueError):  # It is empty.
                return _in_place(value, [value.cell_contents], _put_cell)
            return _in_place(value, [], _put_cell)
        if isinstance(value, type):
            members = {k: v if _may_change(k, v) else _Live(v) for k, v in vars(value).items()}
            return _in_place(value, members, _put_class)
        if isinstance(value, MethodType):
            return MethodType, (value.__func__, value.__self__)
        if isinstance(value, MappingProxyType):
            return MappingProxyType, tuple(gc.get_referents(value))
        return NotImplemented

    def _reduce_array(self, array: np.ndarray) -> Any:
        owner = _owner(array)
        if owner is not array:
            layout = (array.shape, array.dtype, array.ctypes.data - owner.ctypes.data)
            return _view, (owner, *layout, array.strides, array.flags.writeable)
        if array.dtype.hasobject:
            return NotImplemented
        return _copy, (_Live(self._arrays.save(array)), array.flags.writeable)


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, live: list[Any]) -> None:
        super().__init__(io.BytesIO(content))
        self._live = live

    def persistent_load(self, index: int) -> Any:
        return self._live[index]

    def find_class(self, module: str, name: str) -> Any:
        if module == "__main__":  # as with a cached function, whose cache no pickle holds
            raise pickle.UnpicklingError(f"{name} was not copied")
        return super().find_class(module, name)


def _has_fragile_order(items: set[Any] | frozenset[Any]) -> bool:
    """Tell whether a set has one order in every fresh run, which a copy would lose."""
    return all(map(_is_numeric, items)) and list(set(iter(items))) != list(items)


def _is_numeric(item: Any) -> bool:
    if isinstance(item, tuple | frozenset):
        return all(map(_is_numeric, item))
    return isinstance(item, int | float | np.number)


def _may_change(name: str, member: Any) -> bool:
    if name == "__annotate_func__":  # Python 3.14 adds it, and it holds the class's own namespace.
        return False
    is_machinery = name.startswith(("__", "_abc_")) or hasattr(type(member), "__get__")
    return isinstance(member, FunctionType) or not is_machinery


def _owner(array: np.ndarray) -> np.ndarray:
    """Give the array whose memory this one is a view of, or the array itself."""
    owner, base = array, array.base
    while base is not None:
        owner = base if type(base) is np.ndarray else owner
        base = getattr(base, "base", None)
    is_dense = owner.flags.forc or (owner.flags.owndata and not owner.dtype.hasobject)
    return owner if is_dense and array.size else array


def _copy(saved: np.ndarray, is_writeable: bool) -> np.ndarray:
    array = saved.copy("K")
    array.flags.writeable = is_writeable
    return array


def _view(
    owner: np.ndarray, shape: Any, dtype: Any, offset: int, strides: Any, is_writeable: bool
) -> np.ndarray:
    view = np.ndarray(shape, dtype, owner.ravel("K"), offset, strides)
    view.flags.writeable &= is_writeable
    return view


def _in_place(value: Any, state: Any, put: Any) -> tuple[Any, ...]:
    return _same, (_Live(value),), state, None, None, put


def _same(value: Any) -> Any:
    return value


def _put_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    function.__defaults__, function.__kwdefaults__, function.__dict__, _ = state


def _put_cell(cell: CellType, contents: list[Any]) -> None:
    if contents:
        (cell.cell_contents,) = contents
    else:
        del cell.cell_contents


def _put_class(kind: type, members: dict[str, Any]) -> None:
    for name in vars(kind).keys() - members.keys():
        delattr(kind, name)
    for name, member in members.items():
        if name not in vars(kind) or vars(kind)[name] is not member:
            setattr(kind, name, member)
