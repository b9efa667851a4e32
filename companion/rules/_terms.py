"""Terms: the elementary conditions on one feature, made from a table and tested on another."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from sklearn.utils import check_array

from companion._frames import named_table
from companion.rules._dates import ORDERS, date_words, look_like_dates, read_dates, seconds

#: Only this many of a feature's categories, the commonest, get terms of their own.
MAX_CATEGORIES = 50
#: The most rows times terms: a byte each, and four more for those that a search sees.
MAX_COVER = 4 * 10**9
#: A text column names its rows if it has more values than this, and one for nine rows in ten.
_FEW_VALUES = 20

_DATES = {"date", "datetime", "datetime64"}
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
_UNSEEN = -1.0

# A missing value is NaN, which fails every comparison.
_TESTS = {
    "≤": np.less_equal,
    ">": np.greater,
    "=": np.equal,
    "≠": lambda values, value: (values < value) | (values > value),
    "is missing": lambda values, _: np.isnan(values),
    "is known": lambda values, _: ~np.isnan(values),
}


class Term(NamedTuple):
    """A test of one feature against a threshold, or against the position of a category."""

    feature: int
    relation: str
    value: float = np.nan


class Feature(NamedTuple):
    """How a column was read: as numbers, as dates, or as positions in `categories`."""

    name: str
    categories: list[Any] | None = None
    ordered: bool = True
    boolean: bool = False
    #: For dates, the orders of day and month in which new text may be read.
    date_orders: tuple[str, ...] = ()


@dataclass(frozen=True)
class Terms:
    """The terms of a table, with what is needed to test and to word them."""

    features: list[Feature]
    terms: list[Term]

    @property
    def feature_of(self) -> NDArray[np.intp]:
        """The feature of each term."""
        return np.array([term.feature for term in self.terms], dtype=np.intp)

    def encode(self, table: pd.DataFrame) -> list[NDArray[np.float64]]:
        """Turn new rows into the numbers that the terms test."""
        columns = (column for _, column in table.items())
        return [_encode(*pair) for pair in zip(columns, self.features, strict=True)]

    def cover(
        self, values: list[NDArray[np.float64]], chosen: Sequence[int] | None = None
    ) -> NDArray[np.bool_]:
        """Say whether each term (a row) holds for each object (a column)."""
        terms = self.terms if chosen is None else [self.terms[index] for index in chosen]
        cover = np.empty((len(terms), len(values[0])), dtype=bool)
        alike = defaultdict(list)  # One call tests all the values of a feature and a relation.
        for row, term in enumerate(terms):
            alike[term[:2]].append(row)
        levels = np.array([term.value for term in terms])[:, None]
        for (feature, relation), rows in alike.items():
            cover[rows] = _TESTS[relation](values[feature], levels[rows])  # type: ignore[operator]
        return cover

    def words(self, rule: Sequence[int]) -> str:
        """Write a conjunction of terms in words."""
        return " and ".join(self._term_words(self.terms[index]) for index in rule) or "always"

    def _term_words(self, term: Term) -> str:
        name, categories, _, boolean, date_orders = self.features[term.feature]
        if np.isnan(term.value):
            return f"{name} {term.relation}"
        if categories is not None:
            return f"{name} {term.relation} {categories[int(term.value)]}"
        if date_orders:
            return f"{name} {term.relation} {date_words(term.value)}"
        if boolean:
            return f"{name} = {term.relation == '>'}"
        # A threshold that somebody typed is shown in full, and a computed one is rounded.
        typed = float(f"{term.value:.12g}") == term.value
        return f"{name} {term.relation} {term.value:.{12 if typed else 6}g}"


def as_table(X: Any) -> pd.DataFrame:
    """Accept a pandas or polars frame, an array or a list of rows."""
    if (table := named_table(X)) is not None:
        if table.empty:
            raise ValueError(f"X must have at least one row and one column, got shape {X.shape}")
        return table
    if isinstance(X, list | tuple) or (isinstance(X, np.ndarray) and X.dtype.kind == "T"):
        X = np.array(X, dtype=object)  # Numbers beside text stay numbers, and pandas can hold it.
    array = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return pd.DataFrame(array).add_prefix("x")


def make_terms(table: pd.DataFrame, n_bins: int) -> tuple[Terms, NDArray[np.bool_]]:
    """Make a table's terms, without its labels, and return them with their cover of its rows."""
    features, terms, columns = [], [], []
    for index, (label, column) in enumerate(table.items()):
        feature, tests, values = _make_feature(column, str(label), n_bins)
        features.append(feature)
        terms += [Term(index, *test) for test in tests]
        columns.append(values)
    if len(terms) * len(table) > MAX_COVER:
        raise ValueError(
            f"the {len(table):,} rows of X times its {len(terms):,} terms, with n_bins={n_bins}, "
            f"are more than {MAX_COVER:,}; use fewer rows, columns or bins"
        )
    made = Terms(features, terms)
    return made, made.cover(columns)


def _make_feature(
    column: pd.Series, name: str, n_bins: int
) -> tuple[Feature, list[tuple[str, float]], NDArray[np.float64]]:
    """Decide how a column is read. Give also its terms' relations and values, and its numbers."""
    values, categories = _read(column, name)
    date_orders: tuple[str, ...] = ORDERS if _holds_dates(column) else ()
    is_text = categories is not None and not isinstance(column.dtype, pd.CategoricalDtype)
    if categories and is_text and look_like_dates(categories):
        dates, date_orders = read_dates(categories, name)
        values, categories = _look_up(dates, values), None
    known = values[~np.isnan(values)]
    if categories is None or getattr(column.dtype, "ordered", False):
        boolean = infer_dtype(column) == "boolean"
        feature = Feature(name, categories, boolean=boolean, date_orders=date_orders)
        tests = [(sign, cut) for cut in _thresholds(known, n_bins) for sign in "≤>"]
    else:
        if is_text:
            _refuse_false_categories(categories, len(known), name)
        common = _commonest(known)
        feature = Feature(name, categories, ordered=False)
        # Of two categories, "not one" only repeats "the other".
        signs = "" if len(common) < 2 else "=" if len(common) == 2 else "=≠"
        tests = [(sign, code) for code in common for sign in signs]
    if 0 < len(known) < len(values):
        tests += [("is missing", np.nan), ("is known", np.nan)]
    # A column with nothing in it tells neither numbers from text nor one object from another.
    return feature if len(known) else Feature(name, [], ordered=False), tests, values


def _thresholds(known: NDArray[np.float64], n_bins: int) -> list[float]:
    """Cut after each distinct value if there are few, and otherwise at the quantiles."""
    ordered = np.sort(known)
    cuts = ordered[:-1][ordered[:-1] < ordered[1:]]
    if len(cuts) >= n_bins:
        quantiles = ordered[(np.arange(1, n_bins) * len(ordered) - 1) // n_bins]
        cuts = np.unique(np.minimum(quantiles, cuts[-1]))
    return cuts.tolist()


def _commonest(codes: NDArray[np.float64]) -> list[float]:
    """Order categories by frequency, then by first row, so that the dtype does not matter."""
    return [code for code, _ in Counter(codes.tolist()).most_common(MAX_CATEGORIES)]


def _read(column: pd.Series, name: str) -> tuple[NDArray[np.float64], list[Any] | None]:
    """Return a column's numbers, or its codes and their categories; NaN marks what is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _coded(column.array.codes), column.dtype.categories.tolist()
    if column.dtype.kind in "biuf":
        return _finite(column.to_numpy(dtype=float, na_value=np.nan), name), None
    if _holds_dates(column):
        return seconds(column), None
    cells = column.to_numpy(dtype=object)
    missing = pd.isna(cells)
    kind = infer_dtype(cells[~missing])
    if kind == "string":
        codes, categories = pd.factorize(cells)
        return _coded(codes), categories.tolist()
    if kind in _NUMBERS:
        return _finite(np.where(missing, np.nan, cells).astype(float), name), None
    raise TypeError(
        f"each column of the X argument must be all strings, all numbers or all dates, but "
        f"{name!r} holds {kind} values; convert it to one of those or to a category, with NaN for "
        "what is missing"
    )


def _holds_dates(column: pd.Series) -> bool:
    if column.dtype != object:
        return column.dtype.kind == "M"
    return infer_dtype(column.dropna()) in _DATES


def _look_up(values: NDArray[np.float64], codes: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.append(values, np.nan)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _coded(codes: NDArray[np.integer]) -> NDArray[np.float64]:
    return np.where(codes < 0, np.nan, codes.astype(float))


def _finite(values: NDArray[np.float64], name: str) -> NDArray[np.float64]:
    if np.isinf(values).any():
        raise ValueError(f"column {name!r} of X holds infinity; replace it by a number or by NaN")
    return values


def _refuse_false_categories(categories: list[Any], n_known: int, name: str) -> None:
    """Stop at identifiers, and at measurements that one stray "?" has turned into text."""
    names_rows = len(categories) > max(_FEW_VALUES, 0.9 * n_known)
    if len(categories) <= MAX_CATEGORIES and not names_rows:
        return
    if pd.to_numeric(pd.Series(categories), errors="coerce").notna().mean() > 0.9:
        raise ValueError(
            f"column {name!r} of X holds numbers written as text; use pd.to_numeric(column, "
            "errors='coerce') if they are measurements, or astype('category') if they are codes"
        )
    if names_rows:
        raise ValueError(
            f"column {name!r} of X holds {len(categories):,} different texts in {n_known:,} rows, "
            f"such as {categories[0]!r}, so a rule on it would not carry over to new rows; drop "
            "it, convert it to numbers or dates, or use astype('category') to keep it as it is"
        )


def _encode_dates(column: pd.Series, feature: Feature) -> NDArray[np.float64]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    values, texts = _read(column, feature.name)
    if texts:
        return _look_up(read_dates(texts, feature.name, feature.date_orders)[0], values)
    if not _holds_dates(column) and not np.isnan(values).all():
        raise TypeError(f"column {feature.name!r} held dates in fit and holds numbers now")
    return values


def _encode(column: pd.Series, feature: Feature) -> NDArray[np.float64]:
    """Read a column of new rows in the way that its training column was read."""
    if feature.date_orders:
        return _encode_dates(column, feature)
    values, categories = _read(column, feature.name)
    known = ~np.isnan(values)
    if known.any() and feature.categories != [] and _holds_dates(column):
        raise TypeError(f"column {feature.name!r} holds dates now, but did not in fit")
    if not known.any() or feature.categories == [] or categories is feature.categories is None:
        return values
    distinct, inverse = np.unique(values[known], return_inverse=True)
    found = distinct.tolist() if categories is None else [categories[int(i)] for i in distinct]
    text = any(isinstance(value, str) for value in found)
    if text not in {isinstance(value, str) for value in feature.categories or [0]}:
        was, now = ("numbers", "text") if text else ("text", "numbers")
        raise TypeError(f"column {feature.name!r} held {was} in fit and holds {now} now")
    if feature.categories is not None:
        position = {category: code for code, category in enumerate(feature.categories)}
        if feature.ordered and (new := [value for value in found if value not in position]):
            raise ValueError(f"the order of column {feature.name!r} has no place for {new[0]!r}")
        found = [position.get(value, _UNSEEN) for value in found]
    encoded = values.copy()
    encoded[known] = np.array(found, dtype=float)[inverse]
    return encoded
