"""In words: how an estimate was made, whose risk it speaks of, and what it assumes."""

from companion.risk._design import Design, Splits
from companion.risk._options import Options
from companion.risk._sample import Sample
from companion.risk._time import Timeline
from companion.risk.metrics._base import Metric

#: Each method that tests on other rows, as a sentence names it.
METHOD_NAMES = {
    "holdout": "a hold-out test",
    "loo": "leave-one-out",
    "kfold": "cross-validation",
    "subsamples": "repeated random splits",
    "bootstrap": "the out-of-bag bootstrap",
    "combined": "the combined bootstrap",
    ".632": "the .632 bootstrap",
    ".632+": "the .632+ bootstrap",
}


def method_name(method: str, design: Design, splits: Splits) -> str | None:
    """Name the way in which the rows were tested, or give None if they were the training rows."""
    if method == "kfold" and design.timeline is not None:
        return "forward validation"
    if method == "kfold" and splits.layout == "other":
        return "the given splits"
    return METHOD_NAMES.get(method)


def final_risk(design: Design) -> str:
    return f"the risk of the model fitted to all {design.n_units:,} {design.unit_name}"


def on_which_rows(design: Design) -> str:
    if design.timeline is not None:
        return ", on later rows"
    return ", on rows of new groups" * (design.grouped and not design.of_copies)


def estimand(method: str, design: Design, splits: Splits, options: Options, n_train: int) -> str:
    """Say what a method estimates, when it comes without the default interval."""
    n_units = design.n_units

    def expected(size: object) -> str:
        return f"the expected risk after training on {size} {design.unit_name}"

    match method:
        case "empirical":
            return (
                f"{final_risk(design)}. This is the training error. It is usually lower than the "
                "risk, because the model is tested on the rows that it learnt from"
            )
        case "holdout":
            text = f"the risk of the model fitted to the {n_train:,} training rows, kept as .model"
        case "loo":
            text = expected(n_units - 1)
        case "subsamples":
            text = expected(n_units - options.test_size)
        case "kfold" if options.interval == "wald" or splits.forward:
            text = f"the mean risk of the {splits.n_folds} models fitted to the training parts"
        case "kfold" | "bootstrap" if options.cv is not None and options.interval != "nested":
            text = "the mean risk of the models fitted to the training parts that cv gives"
        case "kfold" if options.interval != "nested":
            text = expected(f"about {round(n_units - n_units / options.n_folds)}")
        case "bootstrap":
            text = (
                f"the expected risk after training on a resample, which holds about "
                f"{1 - (1 - 1 / n_units) ** n_units:.0%} of the {n_units} {design.unit_name}"
            )
        case _:
            text = final_risk(design)
    return text + on_which_rows(design)


def of_metric(estimand: str, metric: Metric) -> str:
    """Say the same of another metric than the risk."""
    if metric.name == "error":
        return estimand
    whose, _, warning = estimand.partition(". ")
    if warning:
        warning = ". It usually looks too good, as the model is tested on rows that it learnt from"
    return whose.replace("risk", metric.words, 1).replace("mean mean", "mean") + warning


def in_time(timeline: Timeline) -> str:
    return (
        f"{len(timeline.step_of):,} rows at {len(timeline.times):,} different times, from a source "
        "that does not drift. A good or bad spell lasts for less than a tenth of the tested rows"
    )


def assumption(sample: Sample) -> str:
    """Say which rows were taken to be independent."""
    design, source = sample.design, "from the same source as new objects"
    if design.timeline is not None:
        return in_time(design.timeline)
    if design.of_copies:
        return (
            f"{design.n_units:,} independent rows, {source}. The other {sample.n_repeated:,} look "
            "like copies, and were kept with their originals; if they are separate objects, pass "
            "groups=range(len(y))"
        )
    text = f"{design.n_units:,} independent {design.unit_name}, {source}"
    if sample.n_repeated:
        text += (
            f". Equal rows ({sample.n_repeated:,}) are taken to be equal by chance; if they are "
            "copies, drop them or pass groups"
        )
    return text
