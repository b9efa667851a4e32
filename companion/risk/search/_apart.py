"""The audit of a search that can be taken apart into fixed candidates."""

import numpy as np
import pandas as pd

from companion._progress import counting_fits
from companion.risk import _wording
from companion.risk._design import Splits
from companion.risk._fitting import Fitted, Fitter
from companion.risk._one_fit import NewRows
from companion.risk._predictions import join
from companion.risk._probes import make_probes
from companion.risk.metrics._base import naming
from companion.risk.search._candidates import Candidates, Recorded
from companion.risk.search._choices import Choices, choose
from companion.risk.search._evidence import gather_evidence, outcomes
from companion.risk.search._folds import fits_each
from companion.risk.search._interval import judge_winner
from companion.risk.search._request import Request
from companion.risk.search._result import SearchAudit
from companion.risk.search._trial import Trial

NOT_REPEATED = (
    ". The winner's recorded scores were not repeated exactly. That is expected if the folds or "
    "the model have no random_state; otherwise check that these are the search's rows"
)


def nest_apart(candidates: Candidates, splits: Splits, request: Request) -> SearchAudit:
    """Choose again without each fold, and test that choice on it."""
    sample, scoring, metric, level, rng, n_jobs = request
    names, points, new = list(candidates.models), candidates.points, make_probes(sample, rng)
    fitters = (
        Fitter(model, sample, rng, n_jobs, wanted=metric.needs, scorer=scoring.scorer)
        for model in candidates.models.values()
    )
    trials = [Trial(fitter, scoring, metric) for fitter in fitters]
    with counting_fits(_most_fits(candidates, splits)), naming(metric):
        choices = choose(trials, splits, candidates.recorded, new)
        final = _final_model(trials[choices.winner].fitter, candidates.recorded, new)
        corrected = metric.value(outcomes(choices.outer, metric))
        evidence = gather_evidence(choices, trials, final, splits, request)
        verdict = judge_winner(evidence, outcomes(choices.own, metric), metric)
        apparent = _apparent(candidates, choices, request)
    return SearchAudit(
        best=dict(points[choices.winner]) if points else names[choices.winner],
        best_index=choices.winner,
        model=final.model,
        metric=metric.name,
        apparent=apparent,
        corrected=corrected,
        interval=verdict.interval,
        interval_note=verdict.note,
        level=level,
        scoring=scoring.name,
        nested_score=float(np.mean([each.score for each in choices.outer])),
        models=_table(candidates, choices, request),
        failed={name: t.failure for name, t in zip(names, trials, strict=True) if t.failure},
        predictions=join([each.answers.predictions for each in choices.outer]),
        n_fits=sum(trial.fitter.n_fits for trial in trials),
        procedure=_procedure(candidates, choices),
        assumes=_wording.assumption(sample),
        _metric=metric,
    )


def _most_fits(candidates: Candidates, splits: Splits) -> int:
    n_models, n_folds = len(candidates.models), splits.count or 0
    if candidates.recorded is None or splits.forward:
        return n_models * fits_each(splits) + splits.forward * (n_folds - 1) + 1
    return n_models * (fits_each(splits) - n_folds) + 2 * n_folds + 1


def _final_model(fitter: Fitter, recorded: Recorded | None, new: NewRows | None) -> Fitted:
    """Take the winner that the search fitted to all rows, or else fit it."""
    if recorded is not None and recorded.model is not None:
        return fitter.ask(recorded.model, new)
    rows = fitter.sample.design.rows
    return fitter.fit(rows, rows, new)


def _apparent(candidates: Candidates, choices: Choices, request: Request) -> float:
    """Give the score that the search reports if it is this metric, or pool the winner's folds."""
    metric = request.metric
    reported = request.scoring.as_metric(float(choices.scores[choices.winner]), metric)
    if reported is not None and candidates.points is not None:
        return reported
    return metric.value(outcomes(choices.own, metric))


def _table(candidates: Candidates, choices: Choices, request: Request) -> pd.DataFrame:
    table = pd.DataFrame({"name": list(candidates.models), "score": choices.scores})
    if (apparent := request.scoring.as_metric(choices.scores, request.metric)) is not None:
        table["apparent"] = apparent
    table["chose"] = np.bincount(choices.chosen, minlength=len(table))
    return table.dropna(subset="score").rename_axis("index")


def _procedure(candidates: Candidates, choices: Choices) -> str:
    if candidates.points is None:
        return f"nested in {len(choices.folds)} outer folds"
    text = f"nested in {len(choices.folds)} of the search's own folds"
    if candidates.recorded is None:
        return text
    before, now = candidates.recorded.fold_scores, [each.score for each in choices.own]
    return text if len(before) == len(now) and np.allclose(before, now) else text + NOT_REPEATED
