"""The seven tables from the UCI Machine Learning Repository."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

import pandas as pd

from companion._checks import check_choice
from companion._results import Result

_DATA = files("companion.datasets") / "data"
_TABLES = tomllib.loads((_DATA / "tables.toml").read_text("utf-8"))

#: The names that `load` and `describe` accept.
NAMES: tuple[str, ...] = tuple(_TABLES)


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Load one of the seven two-class tables that ship with the package.

    Parameters
    ----------
    name : str
        One of ``"crx"``, ``"german"``, ``"hepatitis"``, ``"horse-colic"``, ``"hypothyroid"``,
        ``"liver"`` and ``"promoters"``.

    Returns
    -------
    X : DataFrame
        The features, in the source's order of rows. Numeric columns are floats. The others have
        the dtype ``category``, with the source's codes as text. Missing values are NaN.
    y : Series
        The source's labels, as integers or text. `describe` says what they mean.

    Examples
    --------
    >>> X, y = load("crx")
    >>> X.shape
    (690, 15)
    >>> y.value_counts().to_dict()
    {'-': 383, '+': 307}
    """
    check_choice("name", name, NAMES)
    with (_DATA / f"{name}.csv").open("rb") as file:
        table = pd.read_csv(file, dtype=str)
    y = table.pop(table.columns[-1])
    numeric = _TABLES[name]["numeric"]
    X = table.astype({column: float if column in numeric else "category" for column in table})
    return X, y.astype("int64") if y.str.isdigit().all() else y


@dataclass(frozen=True, repr=False)
class Description(Result):
    """What `describe` returns.

    Attributes
    ----------
    name : str
        The table's name here.
    title : str
        Its name in the UCI Machine Learning Repository.
    n_objects : int
        The number of rows.
    n_features : int
        The number of features.
    n_missing : int
        The number of missing cells.
    target : str
        What the labels mean.
    class_counts : dict
        The number of rows with each label.
    caveats : tuple of str
        What to know before drawing conclusions.
    credit : str
        Whom to name when passing the table on.
    licence : str
        The terms of use.
    doi : str
        The identifier of its page in the repository.

    Examples
    --------
    >>> describe("crx").n_objects
    690
    """

    name: str
    title: str
    n_objects: int
    n_features: int
    n_missing: int
    target: str
    class_counts: dict[int | str, int]
    caveats: tuple[str, ...]
    credit: str
    licence: str
    doi: str

    def _summary(self) -> tuple[str, dict[str, str]]:
        return f"{self.name}: {self.title}", {
            "size": f"{self.n_objects} rows, {self.n_features} features, "
            f"{self.n_missing} missing cells",
            "target": self.target,
            "classes": "; ".join(f"{label!r}: {n} rows" for label, n in self.class_counts.items()),
            "caveats": " ".join(self.caveats),
            "credit": self.credit,
            "source": f"UCI Machine Learning Repository, doi:{self.doi}, {self.licence}",
        }


def describe(name: str) -> Description:
    """Say what a table holds, who made it, and what to beware of.

    Parameters
    ----------
    name : str
        As for `load`.

    Examples
    --------
    >>> describe("liver").target
    'The column selector, 1 or 2, which is not a diagnosis'
    """
    X, y = load(name)
    entry = _TABLES[name]
    return Description(
        name=name,
        title=entry["title"],
        n_objects=X.shape[0],
        n_features=X.shape[1],
        n_missing=int(X.isna().to_numpy().sum()),
        target=entry["target"],
        class_counts=y.value_counts().sort_index().to_dict(),
        caveats=tuple(entry["caveats"]),
        credit=entry["credit"],
        licence="CC BY 4.0",
        doi=entry["doi"],
    )
