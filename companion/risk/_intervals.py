"""Which splits a method makes, and which interval it carries."""

import numpy as np

from companion.risk._default import SCOPE, Default
from companion.risk._design import Splits
from companion.risk._forward import Forward, forward_splits
from companion.risk._given import given_splits
from companion.risk._holdout import HoldOut
from companion.risk._one_fit import NewRows
from companion.risk._options import Options
from companion.risk._plan import Plan, Withheld
from companion.risk._published import PLANS
from companion.risk._sample import Sample


def make_splits(method: str, sample: Sample, options: Options, rng: np.random.Generator) -> Splits:
    """Ask the design for a method's splits, or read the user's."""
    design, stratify = sample.design, options.stratify
    if options.cv is not None:
        return given_splits(sample, options.cv, rng)
    if design.timeline is not None and method != "empirical":
        return forward_splits(design, n_test=options.test_size, n_folds=max(options.n_folds, 1))
    match method:
        case "empirical":
            return design.whole()
        case "loo":
            return design.leave_one_out()
        case "kfold":
            n_folds, n_repeats = options.n_folds, options.n_repeats
            return design.folds(rng, n_folds=n_folds, n_repeats=n_repeats, stratify=stratify)
        case "holdout" | "subsamples":
            n_test, count = options.test_size, max(options.n_resamples, 1)
            return design.subsamples(rng, n_test=n_test, n_resamples=count, stratify=stratify)
    return design.bootstrap(rng, n_resamples=options.n_resamples)


def plan_interval(
    method: str,
    sample: Sample,
    splits: Splits,
    options: Options,
    rng: np.random.Generator,
    unlabelled: NewRows | None = None,
) -> Plan:
    """Choose the interval, or the reason why there is none."""
    setting = sample, splits, options, rng
    if options.interval in PLANS:
        return PLANS[options.interval](*setting)
    if options.interval is None:
        reason = "not asked for"
    elif method == "holdout":
        return HoldOut(*setting)
    elif method != "kfold":
        reason = "this method has none that can be trusted. The default method has one"
    elif splits.forward:
        return Forward(*setting)
    elif sample.design.timeline is not None:
        reason = "with time, no row may be tested twice, but cv tests some rows again"
    elif not (reason := SCOPE.objection(splits.layout, n_folds=splits.n_folds)):
        return Default(*setting, unlabelled)
    elif splits.layout == "other":
        reason += ". For rows in order of time, pass time"
    withheld = Withheld(*setting)
    withheld.reason = reason
    return withheld
