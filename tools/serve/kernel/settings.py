"""The global settings that a cell may change, and how to put each back."""

import decimal
import os
import random
import sys
import warnings
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import sklearn

Undo = Callable[[], object]


class _GlobalGenerator:
    """Unless a cell has seeded it, it gives new numbers at each run, as in a new kernel."""

    def __init__(self, get: Callable[[], Any], put: Callable[[Any], None], seed: Undo) -> None:
        self._get, self._put, self._seed = get, put, seed
        self._unseeded = get()

    def note(self) -> Undo:
        state = self._get()
        return self._reseed if state == self._unseeded else partial(self._put, state)

    def _reseed(self) -> None:
        self._seed()
        self._unseeded = self._get()


def _numpy_state() -> tuple[Any, ...]:
    name, keys, *rest = np.random.get_state()  # noqa: NPY002
    return (name, np.asarray(keys).tolist(), *rest)


def _pandas_options(path: tuple[str, ...] = ()) -> dict[str, Any]:
    group = reduce(getattr, path, pd.options)
    if type(group) is not type(pd.options):
        return {".".join(path): group}
    return {k: v for name in dir(group) for k, v in _pandas_options((*path, name)).items()}


def _put_pandas_options(options: dict[str, Any]) -> None:
    for name, value in _pandas_options().items():
        if value is not options.get(name, value):
            pd.set_option(name, options[name])


def _put_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables.items() - os.environ.items())


class Settings:
    """Made before any cell runs."""

    def __init__(self) -> None:
        self._generators = (
            _GlobalGenerator(random.getstate, random.setstate, random.seed),
            _GlobalGenerator(_numpy_state, np.random.set_state, np.random.seed),
        )

    def note(self) -> Undo:
        """Give a function that puts the settings back as they now are."""
        filters = list(warnings.filters)
        with warnings.catch_warnings(action="ignore"):  # Some of pandas's options are deprecated.
            pandas_options = _pandas_options()
        undos: list[Undo] = [
            *(generator.note() for generator in self._generators),
            partial(dict.update, mpl.rcParams, dict(dict.items(mpl.rcParams))),
            partial(np.set_printoptions, **np.get_printoptions()),
            partial(np.seterr, **np.geterr()),
            partial(sklearn.set_config, **sklearn.get_config()),
            partial(_put_pandas_options, pandas_options),
            partial(_put_environment, dict(os.environ)),
            partial(os.chdir, os.getcwd()),
            partial(sys.path.__setitem__, slice(None), list(sys.path)),
            partial(sys.setrecursionlimit, sys.getrecursionlimit()),
        ]
        context, streams = decimal.getcontext().copy(), (sys.stdout, sys.stderr)

        def put_back() -> None:
            with warnings.catch_warnings(action="ignore"):
                for undo in undos:
                    undo()
            decimal.setcontext(context.copy())
            sys.stdout, sys.stderr = streams
            warnings.resetwarnings()  # which also forgets what has been warned of once
            warnings.filters[:] = filters  # type: ignore[index]

        return put_back
