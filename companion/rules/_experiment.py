"""Vorontsov's experiment: search for rules on halves of a pool, and count their errors."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import gammaln
from sklearn.model_selection import check_cv

from companion._checks import Seed, check_count, check_n_jobs, check_rng
from companion._columns import check_aligned
from companion._progress import progress
from companion._targets import encode_labels
from companion.rules._beam import MAX_BEAM_WIDTH, Array, beam_search, ranked_rules
from companion.rules._measures import RuleExperiment
from companion.rules._terms import Terms, as_table, make_terms

#: Deciles give a numeric feature at most 20 terms, the two for missing values included.
_N_BINS = 10
_MAX_TERMS = 20
DEFAULT_REPEATS, MAX_REPEATS = 20, 20_000


def count_conjunctions(n_terms: Iterable[int], *, max_terms: int) -> int:
    """Count the conjunctions of 1 to `max_terms` terms on distinct features.

    The count bounds the growth function of that family, on any number of objects.

    Parameters
    ----------
    n_terms : iterable of int
        The number of terms of each feature.
    max_terms : int
        The most terms in a conjunction.

    Examples
    --------
    >>> count_conjunctions([2, 2, 4], max_terms=2)  # 8 single terms, and 4 + 8 + 8 pairs
    28
    """
    sizes = [check_count("each of n_terms", size) for size in n_terms]
    by_length = [1] + [0] * min(check_count("max_terms", max_terms, 1), len(sizes))
    for size in sizes:
        for length in range(len(by_length) - 1, 0, -1):
            by_length[length] += size * by_length[length - 1]
    return sum(by_length[1:])


def rule_experiment(
    X: Any,
    y: Any,
    *,
    max_terms: int = 4,
    beam_width: int = 50,
    n_rules: int = 10,
    min_informativeness: float = log(1000),
    n_repeats: int | None = None,
    cv: Any = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> dict[Any, RuleExperiment]:
    r"""Learn the rules of each class on many halves of a table, and record how they overfit.

    The family is fixed before any split: its terms come from the features of all the rows and
    from no label. They are those of `RuleVotingClassifier` with ``n_bins=10``.

    On each training half, one beam search per class maximises Fisher's informativeness
    :math:`I = \ln [\binom{P+N}{p+n} / (\binom{P}{p} \binom{N}{n})]`, where a rule covers :math:`p`
    of the class's :math:`P` objects and :math:`n` of the :math:`N` others. A rule is *good* if
    :math:`I` reaches `min_informativeness` and :math:`n/(p+n)` is at most half of :math:`N/(P+N)`.
    The search returns the best good rules on its list.

    Parameters
    ----------
    X, y
        A table as for `RuleVotingClassifier`, and labels of two classes. If the number of rows is
        odd, a random row of the larger class is left out, since the VC bound needs equal halves.
    max_terms : int, default 4
        The most terms in a rule, up to 20.
    beam_width : int, default 50
        The length of the search's list, up to 200.
    n_rules : int, default 10
        The most rules that a search returns.
    min_informativeness : float, default ln 1000
        The least :math:`I` of a good rule.
    n_repeats : int, optional
        The number of random halvings, 20 by default and at most 20,000. Each is used both ways.
        They are not stratified, since the tail :math:`H_m` takes all splits to be equally likely.
    cv : splitter or pairs of row positions, optional
        Your own splits in their place. Each must cut all the rows into equal halves. With
        stratified ones even a fixed rule can overfit less often than :math:`H_m` says, which
        makes the effective coefficient too small.
    rng : int or Generator, optional
        Seeds the halvings, and the choice of the row left out.
    n_jobs : int, optional
        The number of joblib workers, -1 for all cores. It does not change the result.

    Returns
    -------
    dict
        A `RuleExperiment` for each class, by its label.

    Examples
    --------
    >>> from companion import datasets
    >>> result = rule_experiment(*datasets.load("liver"), n_repeats=2, rng=0)[1]
    >>> result.n_objects, result.n_splits
    (344, 4)
    """
    search = _Search(
        max_terms=check_count("max_terms", max_terms, 1, _MAX_TERMS),
        width=check_count("beam_width", beam_width, 1, MAX_BEAM_WIDTH),
        n_rules=check_count("n_rules", n_rules, 1),
        min_score=_check_informativeness(min_informativeness),
    )
    rng, n_jobs = check_rng(rng), check_n_jobs(n_jobs)
    check_aligned(X=X, y=y)
    table = as_table(X)
    classes, labels = encode_labels(y, len(table))
    counts = np.bincount(labels)
    if len(classes) != 2:
        raise ValueError(
            f"y must have two classes, got {len(classes)}; for one class against the rest, pass "
            "y == label"
        )
    if counts.min() < 2:
        rare = classes.tolist()[counts.argmin()]
        raise ValueError(f"class {rare!r} has one row, too few both to learn a rule and to test it")
    terms, cover = make_terms(table, _N_BINS)
    if not terms.terms:
        raise ValueError("every column of X is constant, so there is no rule to learn")

    if cv is None:
        n_repeats = check_repeats(n_repeats)
        if len(labels) % 2:
            spare = rng.choice(np.flatnonzero(labels == counts.argmax()))
            cover, labels = np.delete(cover, spare, axis=1), np.delete(labels, spare)
        halves = _random_halves(len(labels), n_repeats, rng)
    elif n_repeats is None:
        halves = _training_halves(cv, labels)
    else:
        raise ValueError("give n_repeats or cv, not both")

    feature_of = terms.feature_of
    jobs = (delayed(search.run)(cover[:, half], feature_of, labels[half]) for half in halves)
    results = Parallel(n_jobs, return_as="generator")(jobs)
    by_class = zip(*progress(results, total=len(halves), unit="split"), strict=True)
    growth = count_conjunctions(np.bincount(feature_of), max_terms=search.max_terms)
    return {
        label: _record(label, labels == c, halves, found, terms, cover, growth)
        for c, (label, found) in enumerate(zip(classes.tolist(), by_class, strict=True))
    }


class _Found(NamedTuple):
    rules: list[tuple[int, ...]]
    n_good: int


@dataclass(frozen=True)
class _Search:
    max_terms: int
    width: int
    n_rules: int
    min_score: float

    def run(self, cover: Array, feature_of: Array, labels: Array) -> list[_Found]:
        """Search one training half for the rules of both classes."""
        cover = np.ascontiguousarray(cover, dtype=np.float32)
        return [self._run_class(cover, feature_of, labels == c) for c in (0, 1)]

    def _run_class(self, cover: Array, feature_of: Array, member: Array) -> _Found:
        n_own, n_other = int(member.sum()), int((~member).sum())
        all_ways, own_ways, other_ways = map(_log_binomials, (len(member), n_own, n_other))

        def fisher(own: Array, other: Array) -> Array:
            p, n = own.astype(np.intp), other.astype(np.intp)
            # The formula is as large for a rule of the other class, which must not fill the list.
            return (all_ways[p + n] - own_ways[p] - other_ways[n]) * (p * n_other > n * n_own)

        def good(score: Array, own: Array, other: Array) -> Array:
            p, n = own.astype(np.intp), other.astype(np.intp)
            pure = 2 * n * len(member) <= (p + n) * n_other
            return (score > 0) & (score >= self.min_score) & pure

        weights = np.array([[member], [~member]], dtype=np.float32)
        levels = list(
            beam_search(
                cover,
                feature_of,
                weights,
                fisher,
                width=self.width,
                max_terms=self.max_terms,
                min_score=self.min_score,
            )
        )
        (listed,) = ranked_rules(levels, self.width)
        covered = np.array([cover.take(rule, axis=0).all(axis=0) for rule in listed])
        own, other = weights[:, 0] @ covered.reshape(-1, len(member)).T
        returned = np.flatnonzero(good(fisher(own, other), own, other))[: self.n_rules]
        n_good = sum(good(level.tried, level.own, level.other).sum() for level in levels)
        return _Found([listed[place] for place in returned], int(n_good))


def _log_binomials(n: int) -> Array:
    log_factorials = gammaln(np.arange(n + 1) + 1)
    return log_factorials[-1] - log_factorials - log_factorials[::-1]


def _check_informativeness(value: Any) -> float:
    message = f"min_informativeness must be a number of at least 0, got {value!r}"
    if not isinstance(value, Real):
        raise TypeError(message)
    if not float(value) >= 0:
        raise ValueError(message)
    return float(value)


def check_repeats(n_repeats: Any) -> int:
    """Give the number of halvings that the argument `n_repeats` asks for."""
    wanted = DEFAULT_REPEATS if n_repeats is None else n_repeats
    return check_count("n_repeats", wanted, 1, MAX_REPEATS)


def _random_halves(n_objects: int, n_repeats: int, rng: np.random.Generator) -> list[Array]:
    """Mark the training rows of each split: a random half, then the other half, and so on."""
    firsts = (rng.permutation(n_objects) < n_objects // 2 for _ in range(n_repeats))
    return [half for first in firsts for half in (first, ~first)]


def _training_halves(cv: Any, labels: Array) -> list[Array]:
    """Mark the training rows of each split, having checked that it is a halving."""
    rows = np.arange(len(labels))
    halves: list[Array] = []
    for train, hidden in check_cv(cv, labels, classifier=True).split(rows, labels):
        if len(train) != len(hidden) or not np.array_equal(np.sort(np.r_[train, hidden]), rows):
            raise ValueError(
                f"each split of cv must cut all {len(rows)} rows into equal halves, but split "
                f"{len(halves)}, with parts of {len(train)} and {len(hidden)}, does not"
            )
        halves.append(np.isin(rows, train))
    if not halves:
        raise ValueError("cv gave no splits")
    return halves


def _record(
    label: Any,
    member: Array,
    halves: list[Array],
    found: tuple[_Found, ...],
    terms: Terms,
    cover: Array,
    growth: int,
) -> RuleExperiment:
    """Count the errors of one class's rules, on the pool and on their training halves."""
    rows = []
    vectors: dict[bytes, int] = {}
    for split, (half, (rules, _)) in enumerate(zip(halves, found, strict=True)):
        for rule in rules:
            errors = cover.take(rule, axis=0).all(axis=0) != member
            vector = vectors.setdefault(np.packbits(errors).tobytes(), len(vectors))
            rows.append((split, terms.words(rule), vector, errors.sum(), errors[half].sum()))
    return RuleExperiment(
        label=label,
        n_objects=len(member),
        n_splits=len(halves),
        growth=growth,
        local=sum(n_good for _, n_good in found),
        local_proven=len(vectors),
        rules=pd.DataFrame(rows, columns=["split", "rule", "vector", "n_errors", "n_train_errors"]),
    )
