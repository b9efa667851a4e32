"""The error matrix: its size, and its distinct columns."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

#: The most cells in a matrix that this package builds: 800 MB.
MAX_CELLS = 10**8


def check_cells(n_objects: int, n_algorithms: float, cure: str = "ask for a smaller one") -> None:
    """Refuse to build an error matrix that is too large."""
    if n_objects * n_algorithms > MAX_CELLS:
        raise ValueError(
            f"this error matrix of {n_objects:,} objects would have more than {MAX_CELLS:,} "
            f"cells; {cure}"
        )


def distinct_columns(errors: Flags) -> tuple[Integers, Integers]:
    """Return where each distinct column first occurs, in order, and which of them each one is."""
    packed = np.ascontiguousarray(np.packbits(errors, axis=0).T)
    names = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, kind = np.unique(names, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[kind]


def exact_float(largest: int) -> type[np.floating[Any]]:
    """Return the fastest type that holds every whole number up to `largest`."""
    return np.float32 if largest <= 2**24 else np.float64
