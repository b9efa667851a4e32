"""The intervals of one fixed model, and what must hold of them on any input."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from companion import compare_predictions, evaluate
from companion.risk.metrics._reading import Mean

NAMES = ["error", "accuracy", "balanced_accuracy", "recall", "specificity", "precision", "f1"]
OF_SCORES = ["roc_auc", "brier", "log_loss"]
FIGURES = ["estimate", "low", "high"]


def from_counts(tp, fp, fn, tn):
    return np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [tp, fp, fn, tn], axis=1)


@pytest.mark.parametrize("counts", [(8, 5, 2, 85), (10, 0, 0, 3), (0, 4, 7, 0)])
@pytest.mark.parametrize("level", [0.5, 0.95])
def test_shares_have_scipys_exact_interval(counts, level):
    tp, fp, fn, tn = counts
    table = evaluate(*from_counts(*counts), level=level).metrics()
    for name, (hits, misses) in {
        "error": (fp + fn, tp + tn),
        "accuracy": (tp + tn, fp + fn),
        "recall": (tp, fn),
        "specificity": (tn, fp),
        "precision": (tp, fp),
        "f1": (tp, fp + fn),
    }.items():
        ends = np.array(stats.binomtest(hits, hits + misses).proportion_ci(level))
        ends = 2 * ends / (1 + ends) if name == "f1" else ends
        assert table.loc[name, ["low", "high"]].tolist() == pytest.approx(ends, abs=1e-9), name
        assert table.loc[name, "kind"] == "exact"


@pytest.mark.parametrize("metric", ["recall", "precision", "f1"])
def test_exact_intervals_cover_in_every_population(metric):
    """Go through all confusion matrices of 8 rows, given that the metric has a value."""
    tables, ends = [], []
    for counts in (each for each in product(range(9), repeat=4) if sum(each) == 8):
        tp, fp, fn, _ = counts
        if tp + fp * (metric != "recall") + fn * (metric != "precision"):
            tables.append(counts)
            ends.append(evaluate(*from_counts(*counts), metric=metric, level=0.8).interval)
    (low, high), coverages = np.transpose(ends), []
    for cells in np.random.default_rng(0).dirichlet([0.7] * 4, 150):
        tp, fp, fn, _ = cells
        truth = tp / (tp + {"recall": fn, "precision": fp, "f1": (fp + fn) / 2}[metric])
        chances = stats.multinomial.pmf(tables, 8, cells)
        coverages.append(chances @ ((low <= truth) & (truth <= high)) / chances.sum())
    assert 0.8 <= min(coverages) < 0.9


@pytest.mark.parametrize(("n_errors", "n_rows"), [(0, 10), (1, 10), (7, 40), (30, 30)])
def test_three_moments_give_the_beta_law_for_losses_of_two_values(n_errors, n_rows):
    predicted = np.arange(n_rows) < n_errors
    result = evaluate([False] * n_rows, predicted, metric=[[2, 7], [7, 2]])
    low = stats.beta.ppf(0.025, n_errors, n_rows - n_errors + 1) if n_errors else 0
    high = stats.beta.isf(0.025, n_errors + 1, n_rows - n_errors) if n_errors < n_rows else 1
    assert result.interval == pytest.approx((2 + 5 * low, 2 + 5 * high))


@pytest.mark.parametrize("shape", [(0.2, 4), (1, 1), (6, 0.5)])
@pytest.mark.parametrize("n_rows", [12, 60])
def test_three_moments_stand_in_for_a_dirichlet_draw(shape, n_rows):
    rng = np.random.default_rng(0)
    losses, shares = rng.beta(*shape, n_rows), np.full(n_rows, 1 / n_rows)
    part, row = np.zeros(n_rows, int), np.arange(n_rows)
    mean = Mean(losses.mean(), losses, shares, part, row, reach=(0, 1), unseen=1, repeats=1)
    weights = rng.dirichlet(np.ones(n_rows + 1), 40_000)
    best, worst = (weights @ np.append(losses, end) for end in (0, 1))
    low, high = np.quantile(best, 0.025), np.quantile(worst, 0.975)
    assert mean.ends(0.95) == pytest.approx((low, high), abs=0.02 * (high - low))
    shift, variance, third, _ = mean.moments(1, 1)
    assert losses.mean() + shift == pytest.approx(worst.mean(), abs=0.02 * worst.std())
    assert variance == pytest.approx(worst.var(), rel=0.04)
    assert third / variance**1.5 == pytest.approx(stats.skew(worst), abs=0.08)


def test_the_unseen_row_goes_to_the_rare_class_and_the_other_is_a_plain_sample():
    part = np.repeat([0, 1], [40, 10])
    losses = np.isin(np.arange(50), [0, 1, 2, 3, 40, 41]).astype(float)
    shares = np.where(part, 1 / 20, 1 / 80)
    mean = Mean(0.15, losses, shares, part, np.arange(50), reach=(0, 1), unseen=1, repeats=1)
    rare, common = stats.beta(3, 8, scale=0.5), stats.beta(4, 36, scale=0.5)
    shift, variance, third, _ = mean.moments(1, 1)
    assert shift == pytest.approx(rare.mean() - 0.1)
    assert variance == pytest.approx(rare.var() + stats.sem(losses[:40] / 2) ** 2)
    thirds = [law.stats("s") * law.std() ** 3 for law in (rare, common)]
    assert third == pytest.approx(sum(thirds), rel=0.01)


def test_balanced_accuracy_covers_in_every_population():
    """Go through all counts of errors in classes of 6 and 20 rows."""
    sizes, y = np.array([6, 20]), np.repeat([0, 1], [6, 20])
    counts, place = np.array([*product(range(7), range(21))]), np.r_[:6, :20]
    low, high = np.transpose(
        [evaluate(y, y ^ (place < each[y]), metric="balanced_accuracy").interval for each in counts]
    )
    risks = np.array([*product(np.linspace(0.01, 0.99, 40), repeat=2)])[:, None]
    chances, truth = stats.binom.pmf(counts, sizes, risks).prod(axis=2), 1 - risks.mean(axis=2)
    coverage = np.sum(chances * ((low <= truth) & (truth <= high)), axis=1)
    assert 0.95 <= coverage.min() < 0.975


def test_a_perfect_auc_allows_for_half_a_row_of_the_rare_class():
    result = evaluate(np.arange(50) >= 40, scores=np.arange(50), metric="roc_auc")
    assert result.interval == pytest.approx((stats.beta.ppf(0.025, 10, 0.5), 1))


def test_log_loss_allows_for_a_row_with_the_other_label():
    y = np.arange(20) % 2
    result = evaluate(y, scores=np.where(y, 0.9, 0.1), metric="log_loss")
    unseen = 1 - 0.025 ** (1 / 20)
    assert result.interval.high == pytest.approx(-np.log([0.9, 0.1]) @ [1 - unseen, unseen])


def test_on_many_rows_the_interval_is_the_normal_one():
    rng = np.random.default_rng(0)
    scores, weight = rng.random(40_000), rng.uniform(1, 4, 40_000)
    y = rng.random(40_000) < scores
    result = evaluate(y, scores=scores, metric="brier", sample_weight=weight)
    error = np.linalg.norm(weight * ((scores - y) ** 2 - result.estimate)) / weight.sum()
    assert np.subtract(result.interval, result.estimate) == pytest.approx(
        [-1.96 * error, 1.96 * error], rel=0.05
    )


@pytest.mark.parametrize("design", ["groups", "time"])
def test_copies_of_rows_add_little_to_the_evidence(design):
    rng = np.random.default_rng(0)
    scores = rng.random(100)
    y = rng.random(100) < scores

    def widths(n_copies, **options):
        y_, scores_ = y.repeat(n_copies), scores.repeat(n_copies)
        table = evaluate(y_, scores_ > 0.5, scores=scores_, **options).metrics()
        return table["high"] - table["low"], set(table["kind"])

    declared, kinds = widths(16, **{design: np.arange(100).repeat(16)})
    assert kinds == {"calibrated"}
    assert (declared > 0.6 * widths(1)[0]).all()
    assert (declared > 2 * widths(16)[0]).all()


@st.composite
def cases(draw):
    """Arguments of `evaluate`, small and awkward, and a second model's predictions."""
    n_rows, n_classes = draw(st.integers(1, 30)), draw(st.integers(2, 3))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    y = rng.choice(n_classes, n_rows, p=rng.dirichlet([2] * n_classes))

    def model():
        votes = rng.integers(3, size=(n_rows, n_classes)) * draw(st.sampled_from([1, 1, 0]))
        votes = votes + draw(st.sampled_from([1, 0, 9])) * np.eye(n_classes)[y]
        votes[~votes.any(axis=1)] = 1
        return votes.argmax(axis=1), votes / votes.sum(axis=1, keepdims=True)

    rows = {}
    if draw(st.booleans()):
        rows["sample_weight"] = rng.choice([0, 1e-4, 1, 2, 1e4], n_rows)
        rows["sample_weight"][0] = 1
    if n_rows > 1 and (design := draw(st.sampled_from([None, "groups", "time"]))):
        rows[design] = np.append([0, 1], rng.integers(12, size=n_rows - 2))
    options = {"classes": range(n_classes), "pos_label": draw(st.sampled_from([1, 0, None]))}
    return y, model(), model(), rows, options


def figures(y, model, rows, options):
    table = evaluate(y, model[0], scores=model[1], **rows, **options).metrics()
    return table[FIGURES].astype(float).to_numpy()


@pytest.mark.filterwarnings("error")
@settings(max_examples=80)
@given(cases())
def test_every_figure_is_a_number_in_its_interval_or_has_a_reason(case):
    y, (predicted, scores), _, rows, options = case
    result = evaluate(y, predicted, scores=scores, **rows, **options)
    assert "nan" not in str(result) + result.sentence()
    for name, (estimate, low, high, kind) in result.metrics().iterrows():
        if kind in {"exact", "calibrated"}:
            most = {"log_loss": np.inf, "brier": len(scores.T) - 1}.get(name, 1)
            assert 0 <= low <= estimate + 1e-12 <= high + 2e-12, name
            assert low < high <= most, name
        elif kind.startswith("no interval: "):
            assert np.isfinite(estimate), name
        else:
            assert kind.startswith("undefined: "), name


@settings(max_examples=20)
@given(cases(), st.sampled_from([1e-30, 3, 1e30]))
def test_the_order_of_rows_and_the_scale_of_weights_change_nothing(case, scale):
    y, model, _, rows, options = case
    order = np.random.default_rng(0).permutation(len(y))
    moved = {name: column[order] for name, column in rows.items()}
    moved["sample_weight"] = scale * moved.get("sample_weight", np.ones(len(y)))
    np.testing.assert_allclose(
        figures(y[order], [each[order] for each in model], moved, options),
        figures(y, model, rows, options),
        atol=1e-6,
    )


@settings(max_examples=25)
@given(cases())
def test_renaming_classes_changes_nothing(case):
    y, (predicted, scores), _, rows, options = case
    names, positive = np.array(["z", "m", "a"][: scores.shape[1]]), options["pos_label"] or 0
    renamed = {"classes": names, "pos_label": names[positive]}
    np.testing.assert_allclose(
        figures(names[y], (names[predicted], scores[:, ::-1]), rows, renamed),
        figures(y, (predicted, scores), rows, options | {"pos_label": positive}),
        atol=1e-6,
    )


@settings(max_examples=20)
@given(cases())
def test_rows_of_weight_0_are_as_if_absent(case):
    y, model, _, _, options = case
    kept = np.arange(len(y)) % 3 == 0
    np.testing.assert_allclose(
        figures(y, model, {"sample_weight": kept}, options),
        figures(y[kept], [each[kept] for each in model], {}, options),
    )


@pytest.mark.filterwarnings("error")
@settings(max_examples=120)
@given(cases(), st.sampled_from(NAMES + OF_SCORES))
def test_swapping_two_models_turns_the_difference_round(case, metric):
    y, one, other, rows, options = case
    one, other = (each[metric in OF_SCORES] for each in (one, other))
    options |= {"metric": metric, "pos_label": options["pos_label"] or 0, **rows}
    try:
        result = compare_predictions(y, one, other, **options)
    except ValueError as error:
        assert "is undefined: " in str(error)  # noqa: PT017
        return
    swapped = compare_predictions(y, other, one, **options)
    assert swapped.difference == -result.difference
    assert "nan" not in str(result) + result.sentence()
    if result.interval is None:
        assert swapped.interval is result.p_value is result.better is None
        return
    low, high = result.interval
    assert low - 1e-12 <= result.difference <= high + 1e-12
    assert swapped.interval == pytest.approx((-high, -low), abs=1e-6)
    assert 0 <= result.p_value <= 1
    assert swapped.p_value == pytest.approx(result.p_value, abs=1e-6)
