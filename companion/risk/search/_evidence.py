"""What a search that is taken apart shows about its folds' dependence and its learning curve."""

from collections.abc import Sequence

import numpy as np

from companion.risk._design import Splits
from companion.risk._evidence import Evidence
from companion.risk._experiment import MAX_ASKED
from companion.risk._fitting import Fitted
from companion.risk._forward import doublings
from companion.risk._predictions import join
from companion.risk._probes import excess_disagreement
from companion.risk._refits import Final, ForwardRefits, Refits, Trend, fold_trend
from companion.risk._row_dependence import dependence
from companion.risk.metrics._base import Metric
from companion.risk.metrics._outcomes import Floats, Outcomes
from companion.risk.search._choices import Choices
from companion.risk.search._interval import SearchRefits
from companion.risk.search._request import Request
from companion.risk.search._trial import PairTables, Tested, Trial


def outcomes(tested: Sequence[Tested], metric: Metric) -> Outcomes:
    return Outcomes.of(join([each.answers.predictions for each in tested]), metric.classes)


def gather_evidence(
    choices: Choices, trials: Sequence[Trial], fitted: Fitted, splits: Splits, request: Request
) -> Evidence:
    """`fitted` is the winner, fitted to all rows."""
    sample, metric = request.sample, request.metric
    tests, final = outcomes(choices.outer, metric), _final(choices, fitted)
    if splits.forward:
        reach = doublings(sample.n_rows, Splits(choices.folds, len(choices.folds)))
        refits: Refits = ForwardRefits(tests, final, _halves(choices, trials, metric), reach)
    else:
        refits = SearchRefits(tests, final, _trend(choices, splits, metric))
    rows = dependence(sample.design.unit_of, sample.design.timeline, tests)
    return Evidence(tests, metric.classes, sample.shares, request.level, rows, refits)


def _final(choices: Choices, fitted: Fitted) -> Final:
    """Compare the winner fitted to all rows with the winner fitted to each training part."""
    at_folds = [each.answers.at_new for each in choices.own if each.answers.at_new is not None]
    excess = excess_disagreement(at_folds[:MAX_ASKED], fitted.at_new)
    return Final(excess, not fitted.predictions.wrong.any(), fitted.at_new is not None)


def _trend(choices: Choices, splits: Splits, metric: Metric) -> Trend:
    """Read the whole search's pairs of folds. The winner's own learning curve may be steeper."""
    sizes = [np.bincount(fold_of) for fold_of in splits.partitions]

    def read(tested: Sequence[Tested], tables: Sequence[Floats]) -> Trend:
        cells = np.concatenate([table.reshape(-1, *table.shape[2:]) for table in tables])
        return fold_trend(metric, metric.totals(outcomes(tested, metric)), cells, sizes, len(sizes))

    by_pass = zip(*choices.tables.values(), strict=True)
    trend = read(choices.outer, [_choose_without_pairs(tables) for tables in by_pass])
    if any(np.isnan(each.inner_scores).any() for each in choices.tables[choices.winner]):
        return trend
    own = read(choices.own, [each.totals for each in choices.tables[choices.winner]])
    return trend._replace(fall=max(trend.fall, own.fall))


def _choose_without_pairs(tables: Sequence[PairTables]) -> Floats:
    """Give the totals on fold a, with fold b taken from its model and from its choice's scores."""
    scores, totals = map(np.array, zip(*tables, strict=True))
    scores = np.where(np.eye(scores.shape[1], dtype=bool), 0, scores).swapaxes(1, 2)
    others = np.nan_to_num(scores.sum(axis=2, keepdims=True) - scores, nan=-np.inf)
    choice = others.round(12).argmax(axis=0)
    a, b = np.indices(choice.shape)
    return totals[choice, a, b]


def _halves(choices: Choices, trials: Sequence[Trial], metric: Metric) -> Outcomes | None:
    """Refit each block's choice to the later half of its past, and test it again."""
    answered = [
        record
        for place, (train, test) in zip(choices.chosen, choices.folds, strict=True)
        for record in trials[place].fitter.attempt(Splits([(train[len(train) // 2 :], test)], 1))
        if record is not None
    ]
    return Outcomes.of(join(answered), metric.classes) if answered else None
