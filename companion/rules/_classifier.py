"""Weighted voting of rules, as a scikit-learn classifier."""

from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from companion._checks import check_count, check_share
from companion._targets import encode_labels
from companion.rules._beam import MAX_BEAM_WIDTH, Array
from companion.rules._boosting import MAX_SEARCHES, boost
from companion.rules._terms import as_table, make_terms


class RuleVotingClassifier(ClassifierMixin, BaseEstimator):
    r"""Weighted voting of conjunctions, found by beam search and boosting.

    Each rule, such as ``age > 40 and smoker = yes``, votes for one class with a positive weight.
    An object goes to the class with the largest total among the rules that cover it.

    `X` is a pandas or polars frame, an array or a list of rows, with numbers, dates, text,
    categories and missing values as they are. Numbers, dates and ordered categories give the terms
    ``≤`` and ``>``. Text and other categories give ``=`` and ``≠``, for their 50 commonest values.
    A missing value fails all four, and has the terms ``is missing`` and ``is known``. A category
    unseen in training satisfies ``≠`` only. Terms are made from the training rows alone.

    Text such as ``2021-03-25``, ``25/03/2021 14:30`` or ``March 25, 2021`` is read as dates, and
    a time with a zone is taken to UTC. `fit` refuses a text column, by name, if its dates have no
    century or could have either the day or the month first, or if nearly every value differs:
    more than 20 values, and more than nine for every ten rows. A categorical column is never
    refused or read as dates.

    Parameters
    ----------
    n_searches : int, default 100
        The number of searches for each class, at most 100,000. Each adds at most one rule.
    max_terms : int, default 3
        The most terms in a rule. They test distinct features.
    beam_width : int, default 2
        The number of conjunctions that a search keeps, at most 200.
    learning_rate : float, default 0.1
        The share of its best weight that a rule is given, above 0 and at most 1.
    row_share : float, default 0.5
        The random share of the rows that a search sees.
    term_share : float, default 0.125
        The random share of the terms that a search sees, but at least 16 of them.
    n_bins : int, default 32
        A numeric feature is cut at up to ``n_bins - 1`` of its quantiles.
    random_state : int, RandomState or None
        The seed of the random subsets.

    Attributes
    ----------
    rules_ : DataFrame
        A row per rule, by falling weight times coverage: its ``class``, the ``rule`` in words, its
        ``weight``, its ``coverage`` (the share of training rows that it covers) and its
        ``precision`` (the share of those that are of its class). The rule ``always`` is the head
        start of a common class. A threshold of over 12 digits is shown to 6.
    classes_ : ndarray
        The sorted labels.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray
        Their names, if all are text.

    Notes
    -----
    Let a rule cover weight :math:`p` of its own class and :math:`n` of the others, with the
    objects' weights scaled to a mean of 1. A search maximises :math:`\sqrt{p+1} - \sqrt{n+1}`, and
    the rule's weight is `learning_rate` times :math:`\tfrac12 \ln((p+1)/(n+1))`. The criterion is
    that of Cohen and Singer's SLIPPER. Time and memory grow as rows times terms, and that product
    may be at most :math:`4 \cdot 10^9`.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [20, 30, 50, 60] * 10, "smoker": ["yes", "no"] * 20})
    >>> y = np.where((X.age > 40) & (X.smoker == "yes"), "ill", "well")
    >>> model = RuleVotingClassifier(random_state=0).fit(X, y)
    >>> model.rules_.query("`class` == 'ill'").rule.iloc[0]
    'age > 30 and smoker = yes'
    >>> model.predict(pd.DataFrame({"age": [55, 55], "smoker": ["yes", "no"]})).tolist()
    ['ill', 'well']
    """

    def __init__(
        self,
        *,
        n_searches: int = 100,
        max_terms: int = 3,
        beam_width: int = 2,
        learning_rate: float = 0.1,
        row_share: float = 0.5,
        term_share: float = 0.125,
        n_bins: int = 32,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_searches = n_searches
        self.max_terms = max_terms
        self.beam_width = beam_width
        self.learning_rate = learning_rate
        self.row_share = row_share
        self.term_share = term_share
        self.n_bins = n_bins
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the rules and their weights from a table `X` and its labels `y`."""
        settings: dict[str, Any] = {
            "n_searches": check_count("n_searches", self.n_searches, 1, MAX_SEARCHES),
            "max_terms": check_count("max_terms", self.max_terms, 1),
            "beam_width": check_count("beam_width", self.beam_width, 1, MAX_BEAM_WIDTH),
        }
        for name in ("learning_rate", "row_share", "term_share"):
            settings[name] = float(check_share(name, getattr(self, name)))
            if settings[name] == 0:
                raise ValueError(f"{name} must be above 0, got {getattr(self, name)!r}")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        table = as_table(X)
        classes, labels = encode_labels(y, len(table))
        terms, cover = make_terms(table, check_count("n_bins", self.n_bins, 2))
        validate_data(self, X, skip_check_array=True)

        self.classes_, self._terms = classes, terms
        self._columns = X.columns.tolist() if isinstance(X, pd.DataFrame) else None
        self._votes = boost(cover, terms.feature_of, labels, rng, **settings)
        self._n_train = len(labels)
        return self

    @property
    def rules_(self) -> pd.DataFrame:
        """The rules in words, with class, weight, coverage and precision."""
        check_is_fitted(self)
        counts = [(vote.weight, vote.n_right, vote.n_wrong) for vote in self._votes.values()]
        weight, n_right, n_wrong = np.reshape(counts, (-1, 3)).T
        n_covered = n_right + n_wrong
        rules = pd.DataFrame(
            {
                "class": self.classes_[[c for c, _ in self._votes]],
                "rule": [self._terms.words(rule) for _, rule in self._votes],
                "weight": weight,
                "coverage": n_covered / self._n_train,
                "precision": n_right / n_covered,
            }
        )
        order = np.argsort(-weight * n_covered, kind="stable")
        return rules.iloc[order].reset_index(drop=True)

    def describe(self, n_rules: int | None = 10) -> str:
        """Word the first `n_rules` of `rules_`, or all of them if it is None, for printing."""
        rules = self.rules_
        shown = rules if n_rules is None else rules.head(check_count("n_rules", n_rules, 1))
        lines = [
            f"{rule}\n    → {label}: weight {weight:.2f}, covers {share:.0%}, right on {right:.0%}"
            for label, rule, weight, share, right in shown.itertuples(index=False)
        ]
        return "\n".join([f"{len(shown)} of {len(rules)} rules", *lines])

    def votes(self, X: Any) -> Array:
        """Total the votes for each row of `X`, with a column per class of `classes_`."""
        check_is_fitted(self)
        table = as_table(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        # scikit-learn compares the names only when all are text.
        if isinstance(X, pd.DataFrame) and self._columns not in (None, X.columns.tolist()):
            raise ValueError(f"X must have the columns {self._columns}, got {X.columns.tolist()}")
        used = sorted({term for _, rule in self._votes for term in rule})
        cover = dict(zip(used, self._terms.cover(self._terms.encode(table), used), strict=True))
        totals = np.zeros((len(self.classes_), len(table)))
        for (c, rule), vote in self._votes.items():
            totals[c] += vote.weight * reduce(np.logical_and, (cover[term] for term in rule), True)
        return totals.T

    def predict(self, X: Any) -> Array:
        """Give each row the class with the most votes; a tie goes to the first in `classes_`."""
        winners = self.votes(X).argmax(axis=1)
        return self.classes_[winners]

    def decision_function(self, X: Any) -> Array:
        """Give `votes`, or for two classes the second's lead over the first."""
        votes = self.votes(X)
        return votes[:, 1] - votes[:, 0] if len(self.classes_) == 2 else votes

    def predict_proba(self, X: Any) -> Array:
        """Give the probabilities that the votes imply under exponential loss, uncalibrated."""
        return softmax(2 * self.votes(X), axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
