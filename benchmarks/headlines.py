"""The headline results in plain sentences, with every figure read from the recorded sections."""

from functools import partial
from typing import NamedTuple

from benchmarks.harness import MISSED, WITHIN_ERROR, table
from benchmarks.page import Record, Row, column, figure, label, read_table, span, value
from benchmarks.verdicts import count


class Headline(NamedTuple):
    question: str
    anchor: str  # of the section's heading
    finding: str
    limit: str


class Section:
    """The recorded tables of one benchmark."""

    def __init__(self, record: Record, name: str) -> None:
        self.parts = {place: text for (owner, place), text in record.items() if owner == name}

    def rows(self, *places: str) -> list[Row]:
        return [row for place in places for row in read_table(self.parts[place])]

    def row(self, place: str, name: str) -> Row:
        return {label(row): row for row in self.rows(place)}[name]


def standing(cell: str) -> str:
    """Say in a sentence how a figure stands beside its target, a share or a percentage."""
    target = f"the target of {value(cell) * (100 if value(cell) < 1 else 1):.0f}%"
    if count(cell, MISSED):
        return f"That **misses** {target}."
    if count(cell, WITHIN_ERROR):
        return f"That is short of {target}, but within sampling error of it."
    return f"That meets {target}."


def worst(rows: list[Row], name: str) -> Row:
    """Return the row with the least number in the column."""
    return min(rows, key=lambda row: value(row[name]))


def largest_bias(rows: list[Row], name: str = "Bias, corrected") -> str:
    return f"{max(abs(value(cell)) for cell in column(rows, name)):.3f}"


def real(section: Section) -> Headline:
    target = partial(section.row, "held out targets")
    least, rivals = target("Least coverage"), section.row("held out rivals", "All")
    return Headline(
        "Does the default 95% interval for a model's error hold on real data?",
        "coverage-on-real-tables",
        f"It held the true error in {figure(target('Mean coverage')['Measured'])}% of samples, on "
        "five tables that had no part in its design. It was "
        f"{target('Mean width ratio')['Measured']} times as wide as a test on as many new rows "
        f"would give; a hold-out's was {figure(rivals['Hold-out'], -1)} times.",
        f"Each pairing of a learner with a table has only "
        f"{span(column(section.rows('held out settings'), 'Samples'))} samples. The worst covered "
        f"{figure(least['Measured'])}%. {standing(least['Target'])}",
    )


def coverage(section: Section) -> Headline:
    used, unseen = section.rows("calibration settings"), section.rows("held out settings")
    least, least_unseen = (
        figure(worst(rows, "Coverage")["Coverage"]) for rows in (used + unseen, unseen)
    )
    return Headline(
        "Does that interval hold on tasks built to be hard?",
        "coverage-on-simulated-tasks",
        f"In each of {len(used + unseen)} simulated settings, the default interval held the true "
        f"error in at least {least}% of samples.",
        f"{len(used)} of the settings helped to choose its constants. The worst of the other "
        f"{len(unseen)} covered {least_unseen}%. On hard tasks it is wide: up to "
        f"{max(map(value, column(used + unseen, 'Width ratio'))):.1f} times the width of a test on "
        "as many new rows.",
    )


def metrics(section: Section) -> Headline:
    rows = [row for row in section.rows("targets") if "least coverage" in label(row)]
    least = worst(rows, "Measured")
    unseen = worst([row for row in rows if "held out" in label(row)], "Measured")
    auc = section.row("AUC intervals", "AUC 0.99, prevalence 2%")
    ours, peer = auc["Ours"], auc["DeLong's"]
    return Headline(
        "Do the 95% intervals for AUC, recall, F1 and other metrics hold?",
        "metrics",
        f"They held at least {figure(unseen['Measured'])}% of the time in each setting that had no "
        "part in their design. With about 10 positives and an AUC of 0.99, ours held "
        f"{figure(ours)}% of the time, and DeLong's usual interval {figure(peer)}%.",
        f"That AUC setting helped in the design, and there ours is {figure(ours, 1)} wide, against "
        f"{figure(peer, 1)}. The worst of all settings covered {figure(least['Measured'])}%. "
        f"{standing(least['Target'])}",
    )


def search(section: Section) -> Headline:
    usual = section.rows("ten searches")
    rows = usual + section.rows("other designs", "real searches")
    close = [row for row in rows if not row["Bias, nested"]]  # Only a larger bias is compared.
    costly = [row for row in rows if f"fits: {MISSED}" in row["Targets"]]
    return Headline(
        "Can I get an honest score for the winner of a grid search?",
        "the-audit-of-a-search",
        f"`audit_search` was on average within 0.02 of the truth in {len(close)} of {len(rows)} "
        f"searches. With five folds it took {span(column(usual, 'Share of fits'))} of the fits of "
        "the search plus plain nested cross-validation.",
        "Where a few more rows change the error sharply, it was off by up to "
        f"{largest_bias(rows)}, and plain nesting by up to {largest_bias(rows, 'Bias, nested')}. "
        f"All but {len(section.rows('real searches'))} of the searches helped to design its "
        "interval."
        + (f" It **misses** its target for fits in {len(costly)} of them." if costly else ""),
    )


def selection(section: Section) -> Headline:
    rows, least = (
        section.rows("fixed models"),
        worst(section.rows("cross-validated grids"), "Coverage"),
    )
    return Headline(
        "Can I get one for the best of many fitted models on one test set?",
        "the-selection-audit",
        "Among up to 200 models, the winner's own error was on average too low by up to "
        f"{largest_bias(rows, 'Bias, apparent')}. Corrected by `audit_selection`, it was off by at "
        f"most {largest_bias(rows)}.",
        f"With rows in groups it was off by up to {largest_bias(section.rows('groups'))}. "
        "Cross-validated errors get no correction, and their 95% interval covered as little as "
        f"{value(least['Coverage']):.0%}. {standing(least['Target'])}",
    )


def leaderboard(section: Section) -> Headline:
    least = worst([row for row in section.rows("targets") if "Least" in label(row)], "Measured")
    gains = section.row("targets", "Pairs parted, over McNemar with Holm")["Measured"]
    grouped = section.rows("calibration groups", "held out groups")
    untied = [row for row in grouped if "tied" not in label(row)]
    loss = max(0, -min(map(value, column(untied, "Gain"))))
    return Headline(
        "Can I trust the ranks on a leaderboard?",
        "leaderboards",
        "All the intervals, ranks and comparisons of `leaderboard` were right together in at "
        f"least {figure(least['Measured'])}% of samples, in every setting. It told apart "
        f"{gains.replace('+', '')} more pairs of models than the usual method, McNemar's test with "
        "Holm's correction.",
        f"With rows in groups it told apart up to {loss:.0f}% fewer pairs than paired t-tests. But "
        "those tests were right together in as few as "
        f"{worst(grouped, 't-tests hold')['t-tests hold']}% of samples.",
    )


def planning(section: Section) -> Headline:
    plans = [row for row in section.rows("test sizes") if not label(row).startswith("width")]
    least = worst(section.rows("learning curves"), "Least coverage")
    return Headline(
        "How large a test do I need, and would more training data help?",
        "planning",
        "Our test sizes give at least an 80% chance of showing that an error is under a limit, or "
        "that two models differ. The textbook formula's sizes gave a chance of "
        f"{span(column(plans, 'Its power'), '%')}.",
        "The 95% intervals of `learning_curve`, which show whether more data helps, have no "
        f"proof. The worst covered {figure(least['Least coverage'])}%. {standing(least['Target'])}",
    )


def risk(section: Section) -> Headline:
    rows = section.rows("overhead")
    return Headline(
        "Is `estimate_risk` slow?",
        "risk-estimators",
        f"It took {span(column(rows, 'Over `cross_val_score`'))} of the time of scikit-learn's "
        "`cross_val_score`, for the same number of fits.",
        "The models were very quick ones; with slow models the fits take nearly all the time. The "
        "default makes up to 120 fits, where `cross_val_score` makes 5.",
    )


def histogram(section: Section) -> Headline:
    saving = section.row("savings", "varied")["Saving"]
    measured, target = saving.split("; ")
    return Headline(
        "How much better can we do for a classifier simple enough to analyse exactly?",
        "the-histogram-classifier",
        "An estimator of the error, optimised for that classifier, had a worst-case error "
        f"{span(column(section.rows('estimators'), 'Gain'), '%')} below that of a bootstrap much "
        "like .632.",
        "It is only for a histogram, here of 10 cells and 20 or 50 rows. An upper bound found by "
        f"simulation had {measured} less slack than a hold-out's. {standing(target)}",
    )


def weak(section: Section) -> Headline:
    speed = section.rows("speed")
    large, small = (
        [row["Ratio"] for row in speed if row["L"] == size] for size in ("100,000", "200")
    )
    return Headline(
        "How fast can we compute the chance that a random split misleads?",
        "hypergeometric-tails",
        "For one fixed classifier on 100,000 objects, and every number of errors, we were "
        f"{span(large)} times as fast as SciPy.",
        f"On 200 objects we were only {span(small)} times as fast.",
    )


def rules(section: Section) -> Headline:
    ours, forest = (figure(row["Mean error"]) for row in section.rows("seven tasks"))
    return Headline(
        "Is the book's learner of if-then rules any good?",
        "the-rule-learner",
        f"Its mean error on seven UCI tasks was {ours}%. A random forest had {forest}%, and the "
        "published figure for such a learner is 16.8%.",
        "One part of the learner was designed after a look at these tasks, so its figure may "
        "flatter it.",
    )


def overfitting(section: Section) -> Headline:
    return Headline(
        "How fast can we find the chance that the best of many models overfits?",
        "the-probability-of-overfitting",
        "For 1,000 models on 200 objects, we were "
        f"{span(column(section.rows('speed'), 'Faster than a loop'))} times as fast as a NumPy "
        "loop over the splits.",
        "Both estimate it from 20,000 random splits, so neither is exact.",
    )


def grading(section: Section) -> Headline:
    (row,) = section.rows("class")
    return Headline(
        "How long does it take to grade a class?",
        "grading",
        f"{figure(section.parts['submissions'])} notebooks took {row['Seconds']} seconds, though "
        "three of them hang, crash or run out of memory.",
        "That is one run, on two cores.",
    )


#: Each is named as its benchmark is.
HEADLINES = [real, coverage, metrics, search, selection, leaderboard, planning]
HEADLINES += [risk, histogram, weak, rules, overfitting, grading]
IN_README = [real, metrics, search]


def headline_table(record: Record, *, for_readme: bool = False) -> str:
    page = "benchmarks/README.md" if for_readme else ""
    headlines = [
        each(Section(record, each.__name__)) for each in (IN_README if for_readme else HEADLINES)
    ]
    rows = [
        [f"[{each.question}]({page}#{each.anchor})", f"{each.finding} <br>*Limits:* {each.limit}"]
        for each in headlines
    ]
    return table(["What we asked", "What we found"], rows)
