"""`leaderboard`: what one test set can say about the order of many fixed models."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from companion._checks import Seed, check_level, check_rng
from companion._results import CALIBRATED, Interval, Result, counted, percent
from companion.overfitting.selection._pairs import Pairs, holm, step_down, with_consequences
from companion.overfitting.selection._scoresheet import read_scoresheet
from companion.overfitting.selection._totals import Totals

#: The intervals get this share of the chance of failure, and the pairs get the rest.
INTERVALS_SHARE = 0.2
#: The sign flips cannot resolve a smaller chance of failure.
MAX_LEVEL = 0.999
#: How many models a card lists.
N_SHOWN = 5
#: A card warns if the groups hide a gap of this size between two risks.
NOTABLE_GAP = 0.01


@dataclass(frozen=True, repr=False, eq=False)
class Leaderboard(Result):
    """What `leaderboard` returns. Its pairs and ranks hold together, at the confidence `level`.

    Attributes
    ----------
    table : DataFrame
        A row for each model, in the order given. ``error`` is its error rate, ``low`` and ``high``
        bound its risk, and ``best_rank`` and ``worst_rank`` bound its place by risk, where 1 is
        the best. For the standings, use ``table.sort_values("error")``.
    beats : DataFrame
        Models by models: True where the row's model is shown to have a lower risk than the
        column's. False both ways means that the test set cannot tell, not that they are equal.
    may_be_best : list
        The models that no other is shown to beat, from the fewest errors up.
    n_parted : int
        The number of pairs that are shown to differ.
    n_parted_by_holm : int or None
        How many of these McNemar's exact test finds, with Holm's correction. None with groups,
        where that test does not hold.
    level : float
        The nominal confidence level.
    n_objects, n_groups : int
        The test objects, and the independent groups that they form.

    Examples
    --------
    >>> board = leaderboard({"old": [1] * 12 + [0] * 38, "new": [1] * 2 + [0] * 48}, rng=0)
    >>> board.beats
           old    new
    old  False  False
    new   True  False
    >>> board.may_be_best
    ['new']
    """

    table: pd.DataFrame
    beats: pd.DataFrame
    may_be_best: list[Hashable]
    n_parted: int
    n_parted_by_holm: int | None
    level: float
    n_objects: int
    n_groups: int
    _least_gap: float

    def sentence(self) -> str:
        """Word the result for a report.

        Examples
        --------
        >>> errors = {"old": [1] * 12 + [0] * 38, "new": [1] * 2 + [0] * 48}
        >>> print(leaderboard(errors, rng=0).sentence())
        Of 2 models tested on 50 independent objects, new had the lowest error rate, 4.0% (99%
        interval 0.15% to 18.7%). The difference is shown to be real. All comparisons hold together
        with 95% confidence, calibrated by simulation.
        """
        name, error, low, high, *_ = next(self._standings())
        ends = f"interval {percent(low)} to {percent(high)}"
        confidence = f"{100 * self.level:g}% confidence"
        if len(self.table) == 1:
            rate = f"{percent(error)} ({ends})"
            return f"On {self._objects()}, {name} had an error rate of {rate}, with {confidence}."
        rate = f"{percent(error)} ({self._intervals_level()} {ends})"
        n_tied = int((self.table["error"] == error).sum())
        tied = f", tied with {counted(n_tied - 1, 'other')}" * (n_tied > 1)
        return (
            f"Of {len(self.table):,} models tested on {self._objects()}, {name} had the lowest "
            f"error rate, {rate}{tied}. {self._verdict()}. All comparisons hold together with "
            f"{confidence}, calibrated by simulation."
        )

    def _verdict(self) -> str:
        if len(self.table) == 2:
            return f"The difference is {'not ' * (not self.n_parted)}shown to be real"
        best = "It is shown to beat every other model"
        if len(self.may_be_best) > 1:
            best = f"Any of {len(self.may_be_best):,} models may be the best"
        verb = "is" if self.n_parted == 1 else "are"
        return f"{best}, and {self.n_parted:,} of {self._n_pairs():,} pairs {verb} shown to differ"

    def _summary(self) -> tuple[str, dict[str, str]]:
        rows, n_models = (
            {"place": "model: error rate [interval], the ranks it may have"},
            len(self.table),
        )
        for place, (name, error, low, high, best, worst) in enumerate(self._standings(), 1):
            if place > N_SHOWN:
                rows["…"] = f"{n_models - N_SHOWN:,} more in .table"
                break
            ranks = f"{best}" + f" to {worst}" * (worst > best)
            rows[f"{place}."] = f"{name}: {error:#.3g} {Interval(low, high)}, rank {ranks}"
        if n_models > 1:
            rows["may be best"] = counted(len(self.may_be_best), "model")
            if len(self.may_be_best) <= N_SHOWN:
                rows["may be best"] = ", ".join(map(str, self.may_be_best))
            rows["pairs that differ"] = f"{self.n_parted:,} of {self._n_pairs():,}"
            if self.n_parted_by_holm is not None:
                rows["pairs that differ"] += (
                    f"; McNemar's test with Holm's correction finds {self.n_parted_by_holm:,}"
                )
            if self._least_gap >= NOTABLE_GAP:
                rows["with these groups"] = self._what_groups_hide()
        if self.table["error"].median() > 0.5:
            rows["note"] = "most answers count as errors. In a wide table, 1 must mean an error"
        is_exact = n_models == 1 and self.n_groups == self.n_objects
        grounds = "exact" if is_exact else CALIBRATED
        confidence = f"{100 * self.level:g}%"
        if n_models > 1:
            confidence += (
                f" for all the pairs and ranks together, and {self._intervals_level()} for all the "
                "intervals together"
            )
        rows["confidence"] = f"{confidence}; {grounds}"
        rows["assumes"] = (
            f"{self._objects()}. No model was fitted to them, or changed after a look at its score"
        )
        return f"A leaderboard of {counted(n_models, 'model')}", rows

    def _intervals_level(self) -> str:
        return f"{100 * (1 - (1 - self.level) * INTERVALS_SHARE):g}%"

    def _what_groups_hide(self) -> str:
        if self._least_gap >= 0.9:
            return "no gap is likely to be shown. Declare only groups that were drawn at random"
        return f"a gap below about {100 * self._least_gap:.2g} percentage points cannot be shown"

    def _standings(self) -> Any:
        return self.table.sort_values("error", kind="stable").itertuples(name=None)

    def _n_pairs(self) -> int:
        return len(self.table) * (len(self.table) - 1) // 2

    def _objects(self) -> str:
        if self.n_groups < self.n_objects:
            return f"{self.n_objects:,} objects in {self.n_groups:,} independent groups"
        return f"{self.n_objects:,} independent objects"


def leaderboard(
    error_matrix: Any,
    *,
    groups: ArrayLike | str | None = None,
    level: float = 0.95,
    rng: Seed = None,
) -> Leaderboard:
    """Rank fixed models on one test set, and say which of the differences are real.

    Parameters
    ----------
    error_matrix : array-like, dict, or pandas or polars DataFrame
        A *wide* table has a row for each object and a column for each model, with 1 or True for
        an error. It may have a column ``item`` or ``id`` too. `prediction_errors` builds one.
        A *long* table has a row for each answer, and the columns ``model``, ``item``, and either
        ``error`` or ``correct``. Common variants, such as ``question_id`` and ``is_correct``, are
        understood, and other columns are ignored. At most 1,000 models.
    groups : array-like or str, optional
        Objects that are not independent, such as the questions on one passage: a value for each
        row of the table, or the name of a column. By default, a column or index level called
        ``group`` or ``cluster``, if there is one. Groups count as a random draw from many: the
        fixed topics of a test are not groups.
    level : float, default 0.95
        The confidence that all the pairs and ranks are right together. At most 0.999. The
        intervals are all right together with a fifth of that chance of failure: 99% by default.
    rng : int or Generator, optional
        Seeds the sign flips. Another seed may change the verdict on a pair at the threshold.

    Returns
    -------
    Leaderboard

    Raises
    ------
    ValueError
        If some model lacks some items. The message names them; nothing is dropped. Also if the
        headings leave the meaning in doubt: marks called ``value`` or ``score``, or a wide table
        that seems to hold right answers or predictions, to lack a header, or to be transposed.

    Notes
    -----
    A pair's statistic is McNemar's: the difference of the error counts, over the square root of
    the number of objects on which just one of the two errs. To see how large the largest statistic
    gets by luck, each object is given a random sign many times over. The sign is the same for all
    models, so near copies of a model hardly raise the threshold. Pairs that pass it are shown to
    differ, and the threshold is found again for the rest. The pairs that McNemar's exact test finds
    with Holm's correction, at `level`, pass from the start, so this never finds fewer.

    Of the chance of failure, ``1 - level``, the random signs get four fifths. The rest is shared
    equally among the models' Clopper-Pearson intervals, which are therefore up to twice as wide as
    that of one model named in advance. Two intervals may overlap although the pair differs: read
    `beats`. In the benchmarks the pairs, ranks and intervals all hold at once at about `level`.
    That is not promised, since Holm's test alone can use nearly all of ``1 - level``.

    With groups, a group gets one sign, and variances are measured between groups. A model may now
    and then fail a whole group, and be lucky enough to meet none. So at 95% a lead must be worth
    about four groups: 10 points with 40 groups, and 1 point with 400.

    Examples
    --------
    >>> from companion.datasets import fashion_errors
    >>> errors = fashion_errors()[["svm C10 g0.01 d80", "svm C10 g0.03 d80", "logistic C1 d80"]]
    >>> leaderboard(errors, rng=0).table[["best_rank", "worst_rank"]]
                       best_rank  worst_rank
    model
    svm C10 g0.01 d80          1           2
    svm C10 g0.03 d80          1           2
    logistic C1 d80            3           3

    A long table, with the questions in groups:

    >>> answers = pd.DataFrame({
    ...     "model": ["a"] * 4 + ["b"] * 4,
    ...     "item": [1, 2, 3, 4] * 2,
    ...     "passage": ["x", "x", "y", "y"] * 2,
    ...     "correct": [1, 1, 1, 0, 1, 0, 0, 0],
    ... })
    >>> leaderboard(answers, groups="passage", rng=0).table["error"].to_dict()
    {'a': 0.25, 'b': 0.75}
    """
    level, rng = check_level(level), check_rng(rng)
    if level > MAX_LEVEL:
        raise ValueError(f"level must be at most {MAX_LEVEL} for a leaderboard, got {level}")
    errors, models, group_of = read_scoresheet(error_matrix, groups)
    (n_objects, n_models), failure = errors.shape, 1 - level
    totals = Totals.of(errors, group_of)
    low, high = totals.intervals(failure * (INTERVALS_SHARE if n_models > 1 else 1))

    pairs = Pairs.of(totals)
    by_holm = np.zeros(pairs.leads.size, bool) if totals.is_grouped else holm(pairs, failure)
    parted = np.zeros((n_models, n_models), dtype=bool)
    for_flips = failure * (1 - INTERVALS_SHARE)
    parted[pairs.first, pairs.second] = step_down(totals, pairs, by_holm, for_flips, rng)
    rates = totals.n_errors / n_objects
    beats = (parted | parted.T) & (rates[:, None] < rates)
    beats = with_consequences(beats | (high[:, None] < low))

    best_rank, worst_rank = 1 + beats.sum(axis=0), n_models - beats.sum(axis=1)
    columns = {"error": rates, "low": low, "high": high}
    order = rates.argsort(kind="stable")
    return Leaderboard(
        table=pd.DataFrame(columns | {"best_rank": best_rank, "worst_rank": worst_rank}, models),
        beats=pd.DataFrame(beats, models, models),
        may_be_best=models[order[best_rank[order] == 1]].tolist(),
        n_parted=int(beats.sum()),
        n_parted_by_holm=None if totals.is_grouped else int(by_holm.sum()),
        level=level,
        n_objects=n_objects,
        n_groups=totals.sizes.size,
        _least_gap=totals.least_lead(for_flips) / n_objects,
    )
