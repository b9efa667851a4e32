"""`estimate_risk` and `compare_estimators`."""

import warnings
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from companion._checks import Seed, check_rng
from companion._progress import counting_fits
from companion.risk._models import check_model
from companion.risk._options import DEFAULTS, PUBLISHED, check_options
from companion.risk._probes import check_unlabelled
from companion.risk._published import COLLAPSED
from companion.risk._result import RiskEstimate
from companion.risk._run import Run, total_fits
from companion.risk._sample import check_sample
from companion.risk._scores import Wanted
from companion.risk.metrics._choice import check_metric

#: With more classes than this, scores that the metric does not need are kept only up to so many.
FEW_CLASSES, SPARE_SCORES = 20, 10**6


def estimate_risk(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    metric: Any = "error",
    pos_label: Any = None,
    method: str = "kfold",
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Any = None,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    n_folds: int | None = None,
    n_repeats: int | None = None,
    n_resamples: int | None = None,
    test_size: float | None = None,
    stratify: bool | None = None,
    cv: Any = None,
    interval: str | None = "auto",
    params: Mapping[str, Any] | None = None,
    unlabelled: Any = None,
) -> RiskEstimate:
    r"""Estimate the probability that a classifier errs on a new object, or another metric.

    Parameters
    ----------
    model : classifier
        A scikit-learn classifier or pipeline. Only copies of it are fitted. Put every step that
        learns from data inside it, or the test rows leak into training. A step that is fitted
        already is refused, unless it is wrapped in `Pretrained`.
    X : array, DataFrame, sparse matrix or list
        One entry per object. The model gets its rows in the same kind of container.
    y : array-like
        The labels, of two classes or more. Like every per-row argument, they are matched to `X`
        by position. A pandas index that has the labels of X's in another order is refused.
    metric : str or table of costs, default "error"
        ``"error"``, ``"accuracy"``, ``"balanced_accuracy"``, ``"recall"`` (sensitivity),
        ``"specificity"``, ``"precision"``, ``"f1"``, ``"roc_auc"``, ``"brier"``, ``"log_loss"``, or
        a table of costs, as in `evaluate`. Labels come from ``predict``, so a threshold that the
        model tunes for itself is judged with it. Scores come from ``predict_proba`` or, for AUC,
        from ``decision_function``. The result's ``metrics()`` gives the others from the same fits.
        The methods ``"combined"``, ``".632"`` and ``".632+"``, and the published intervals, take
        only the error rate and accuracy.
    pos_label : label, optional
        The positive class. All the others are negative. It may be left out if the labels are 0 and
        1, -1 and 1, or False and True.
    method : str, default "kfold"
        - ``"empirical"``: the error on the training rows themselves.
        - ``"holdout"``: one random split, with the exact interval (with groups, a calibrated one).
        - ``"loo"``: leave one out.
        - ``"kfold"``: cross-validation, with the default interval if there are 5 folds or more.
        - ``"subsamples"``: many random splits.
        - ``"bootstrap"``: train on resamples, and test on the rows that each leaves out.
        - ``"combined"``: the training error and the bootstrap, at weights 1/e and 1 - 1/e.
        - ``".632"``, ``".632+"``: Efron and Tibshirani's estimates.
    groups : array-like, optional
        Rows with equal values (one patient, one author) stay on one side of every split. Sizes
        and resampling then count groups, and the risk is that on rows of new groups. A step that
        splits by group, such as a search with ``GroupKFold``, gets them too. Without `groups`, rows
        that repeat too regularly for chance are taken for copies, and kept together.
    time : array-like, optional
        When each row was seen: numbers or dates, in any order. A model then learns only from rows
        before those that test it, oldest first, and equal times stay together. ``"kfold"`` cuts
        the later half of the rows into `n_folds` blocks, and tests each in turn. The interval
        allows for errors that come in runs, but not for drift. Not with `groups`.
    gap : number or str, optional
        With `time`: leave out of training the rows within this time of the first test row, such as
        ``"7 days"``. Use it where a label is known only some time later.
    level : float, default 0.95
        The interval's confidence level.
    rng : int or Generator, optional
        Seeds the splits, and each ``random_state=None`` in `cv` and in the model's copies.
    n_jobs : int, optional
        The number of joblib workers, -1 for all cores. It does not change the result.
    n_folds, n_repeats : int, optional
        For ``"kfold"``: by default 10 folds (or one per row or group, if fewer), cut 5 times.
        From 20,000 rows up, 5 folds cut once. A call may ask for at most a million fits.
    n_resamples : int, optional
        By default 50 for ``"subsamples"``, and 200 for the four bootstrap methods.
    test_size : float or int, optional
        A share, rounded up, or a count. By default 1/3 for ``"holdout"``, and 1/10 for
        ``"subsamples"``. With `time`, ``"kfold"`` takes it too, and by default tests 1/2.
    stratify : bool, optional
        Keep the classes' shares in every part. By default true for ``"kfold"``, and false for
        ``"holdout"`` and ``"subsamples"``.
    cv : splitter or pairs of row positions, optional
        Your own splits, for ``"kfold"`` (where an integer means `n_folds`) and the bootstrap
        methods. A split with a row or a group on both sides is refused, and one with no test
        rows is skipped. Splits get the default interval if each pass tests every row once, on a
        model fitted to all the other folds.
    interval : str or None, default "auto"
        ``"auto"`` gives an interval if the method has one that can be trusted. None gives no
        interval, and saves the fits that it takes.
        The rest are published approximations, for independent rows. Each has its own defaults,
        with no stratification. One that shrinks to a point is withheld, with a warning.

        - ``"corrected_t"``, for ``"subsamples"``: 25 splits.
        - ``"conservative_z"``, for ``"subsamples"``: 15 splits of the sample, and as many of
          each half of it, halving ``n_repeats=10`` times.
        - ``"wald"``, for ``"kfold"``: one pass of 10 folds.
        - ``"nested"``, for ``"kfold"``: 5 folds, cut 10 times, with cross-validation inside each
          training part. It also corrects the estimate for the rows left out.
    params : dict, optional
        Arguments for ``fit``. Those with one entry per row are cut with the rows. A
        ``sample_weight`` affects training only: each error counts as one. An entry ``"groups"``
        also serves as `groups`, if that is not given.
    unlabelled : same kind as X, optional
        More objects from the same source, independent of `X`. The default interval then compares
        its models on them, and one more fit gives ``proved_bound``. Not for grouped rows.

    Returns
    -------
    RiskEstimate

    Notes
    -----
    The default interval is a binomial one, widened by what further fits measure. Leaving two folds
    out shows how the folds' errors depend on one another. Those fits and a pass with smaller folds
    show the slope of the learning curve. The model fitted to all rows, which is returned as
    ``model``, is compared with the folds' models on made-up objects, each a mix of two rows.
    `IntervalParts` has the formula. With the default folds the call takes at most 120 fits, or 16
    from 20,000 rows up.

    A metric is computed once, from the predictions of all the splits. So the error rate is all the
    errors divided by all the tests, and not the mean of the splits' rates. AUC is the exception,
    because scores of different fits need not be comparable. It is the mean of the AUCs of the
    splits that test both classes.

    A model's scores are recorded even if `metric` does not need them, so that ``metrics()`` can
    give AUC. To save memory, that is skipped if there are over 20 classes and over a million
    scores (rows times classes).

    With `time`, the interval is built from ten blocks of the tests. Further fits on the later half
    of each training part show the slope of the learning curve.

    A training part may hold one class only. It is kept, since dropping it biases the estimate.
    If the model fails for that reason, the classifier that always answers this class stands in.
    The result counts such parts in `n_one_class`. A model that needs the labels 0, 1, 2 and so on
    gets them renumbered where a part lacks a class.

    A resample repeats rows, so a model that cross-validates itself, such as ``GridSearchCV``,
    tunes differently on it than on real data. Use folds for such a model.

    A model whose class has ``predict_resampled``, as those of `companion.learners` do, is
    fitted to many splits at once.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0], [1], [3], [7]], ["no", "no", "yes", "yes"]
    >>> result = estimate_risk(KNeighborsClassifier(1), X, y, method="loo")
    >>> result.estimate, result.class_errors
    (0.25, {'no': 0.0, 'yes': 0.5})
    >>> result.estimand
    'the expected risk after training on 3 rows'
    """
    check_model(model)
    sample = check_sample(X, y, groups, params, time=time, gap=gap)
    chosen = check_metric(metric, sample.sorted_classes.tolist(), pos_label)
    options = check_options(
        method,
        sample.design,
        level=level,
        interval=interval,
        n_folds=n_folds,
        n_repeats=n_repeats,
        n_resamples=n_resamples,
        test_size=test_size,
        stratify=stratify,
        cv=cv,
    )
    new = check_unlabelled(unlabelled, sample)
    # Scores are recorded for `.metrics()`, where that has intervals to give.
    has_tables = method in {"kfold", "holdout"} and interval not in PUBLISHED
    n_classes = len(sample.classes)
    is_small = n_classes <= FEW_CLASSES or sample.n_rows * n_classes <= SPARE_SCORES
    wanted: Wanted = "any" if has_tables and is_small else "answers"
    run = Run(model, sample, chosen, method, options, check_rng(rng), n_jobs, new, wanted=wanted)
    with counting_fits(total_fits([run])):
        result = run.result()
    if result.interval_note == COLLAPSED.note:
        warnings.warn(f"interval={interval!r} is withheld: {COLLAPSED.note}", stacklevel=2)
    return result


def compare_estimators(
    model: Any,
    X: Any,
    y: ArrayLike,
    *,
    methods: Iterable[str] | None = None,
    groups: ArrayLike | None = None,
    level: float = 0.95,
    rng: Seed = None,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Estimate one model's risk by every method, each with its default settings.

    Parameters
    ----------
    model, X, y, groups, level, rng, n_jobs, params
        As in `estimate_risk`. With an integer `rng`, each row equals that function's result.
    methods : list of str, optional
        The methods to run; by default all. Leave ``"loo"`` out if a fit per row is too slow.

    Returns
    -------
    DataFrame
        A row per method. The columns are ``estimate``, ``interval`` (an `Interval` or None),
        ``interval_kind``, ``n_fits`` (the method's cost when run alone) and ``estimand``, as in
        `RiskEstimate`.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0], [1], [3], [7]], [0, 0, 1, 1]
    >>> table = compare_estimators(KNeighborsClassifier(1), X, y, methods=["empirical", "loo"])
    >>> table["estimate"].to_dict()
    {'empirical': 0.0, 'loo': 0.25}
    """
    check_model(model)
    sample = check_sample(X, y, groups, params)
    names = DEFAULTS if methods is None else [methods] if isinstance(methods, str) else methods
    options = {
        name: check_options(name, sample.design, level=level, interval="auto") for name in names
    }
    if not options:
        raise ValueError("methods must name at least one method, got none")
    rng = check_rng(rng)
    # In the order of DEFAULTS, "bootstrap" precedes the methods that add a fit to its resamples.
    runs: dict[str, Run] = {}
    shared: dict[object, Run] = {}
    start, error = deepcopy(rng), check_metric("error", sample.sorted_classes.tolist())
    for name in (name for name in DEFAULTS if name in options):
        family = "bootstrap" if DEFAULTS[name] is DEFAULTS["bootstrap"] else name
        if family not in shared:
            own_rng = deepcopy(start) if shared else rng
            shared[family] = Run(model, sample, error, name, options[name], own_rng, n_jobs)
        runs[name] = shared[family]
        shared[family].methods.add(name)
    with counting_fits(total_fits(shared.values())):
        results = {name: run.result(name) for name, run in runs.items()}
    columns = ("estimate", "interval", "interval_kind", "n_fits", "estimand")
    rows = [[getattr(results[name], column) for column in columns] for name in options]
    table = pd.DataFrame(rows, pd.Index(options, name="method"), columns, dtype=object)
    return table.astype({"estimate": float, "n_fits": int})
