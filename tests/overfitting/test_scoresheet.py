"""Tables as people save them give the leaderboard of the clean matrix, or a clear error."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from companion import leaderboard, prediction_errors

WIDE = pd.DataFrame(
    1 * (np.random.default_rng(0).random((120, 3)) < [0.1, 0.3, 0.6]), columns=["x", "a", "m"]
)
PASSAGE = np.arange(120) // 3
LONG = WIDE.rename_axis("item").reset_index().melt("item", var_name="model", value_name="error")
GROUPED = LONG.assign(passage=LONG["item"] // 3)


def read(text, reader=pd.read_csv):
    return reader(io.StringIO(text))


def saved(table, reader=pd.read_csv, **options):
    return read(table.to_csv(**options), reader)


def assert_same(board, groups=None):
    expected = leaderboard(WIDE, groups=groups, rng=0)
    # Rows in another order are summed in another order, which may change the last bit.
    assert np.allclose(board.table.loc[WIDE.columns], expected.table, rtol=0, atol=1e-14)
    assert np.array_equal(board.beats.loc[WIDE.columns, WIDE.columns], expected.beats)
    assert (len(board.table), board.n_groups) == (3, expected.n_groups)


TRAILING_COMMAS = "".join(f"{line},\n" for line in WIDE.to_csv(index=False).splitlines())
TABLES = {
    "booleans": WIDE.astype(bool),
    "nullable": WIDE.astype("boolean"),
    "words": WIDE.astype(bool).astype(str).map(str.upper),
    "dict": WIDE.to_dict("list"),
    "dict of dicts": WIDE.to_dict(),
    "saved with its index": saved(WIDE),
    "saved, polars": saved(WIDE, pl.read_csv),
    "named items": WIDE.assign(**{"Question ID": [f"q{i}" for i in range(120)]}),
    "pivoted": LONG.pivot(index="item", columns="model", values="error"),
    "from predictions": prediction_errors(WIDE, [0] * 120, cross_validated=False, classes=[1]),
    "long": LONG,
    "long, shuffled": LONG.sample(frac=1, random_state=0),
    "long, saved": saved(LONG),
    "long, polars": saved(LONG, pl.read_csv).with_columns(pl.col("model").cast(pl.Categorical)),
    "long, records": LONG.to_dict("records"),
    "long, correct": LONG.assign(is_correct=LONG["error"] == 0).drop(columns="error"),
    "long, other headings": LONG.set_axis(["image", "Model name", "Wrong"], axis=1),
    "long, extra columns": LONG.assign(seconds=0.3, answer="B"),
    "long, indexed": LONG.set_index(["model", "item"]),
    "long, number and text": LONG.rename(columns={"item": "question_id"}).assign(
        question="Is it " + LONG["item"].astype(str), model_name=LONG["model"]
    ),
    "long, with a probability": LONG.assign(score=0.7),
    "melted": WIDE.reset_index().melt("index", value_name="error"),
    "saved twice": saved(saved(WIDE)),
    "trailing commas": read(TRAILING_COMMAS),
    "trailing commas, polars": read(TRAILING_COMMAS, pl.read_csv),
    "stacked": WIDE.rename_axis(index="item", columns="model").stack(),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_form_gives_the_same_leaderboard(name):
    assert_same(leaderboard(TABLES[name], rng=0))


@pytest.mark.parametrize(
    ("table", "groups"),
    [
        (WIDE.assign(passage=PASSAGE), "passage"),
        (WIDE.assign(passage=PASSAGE), pd.Series(PASSAGE, name="passage")),
        (WIDE.assign(group=PASSAGE), None),
        (WIDE.assign(group=PASSAGE), PASSAGE),
        (WIDE.set_index(pd.Index(PASSAGE, name="group")), None),
        (WIDE.set_index(pd.Index(PASSAGE, name="question")), "question"),
        (pl.DataFrame(WIDE.assign(passage=PASSAGE).to_dict("list")), "passage"),
        (GROUPED.sample(frac=1, random_state=0), "passage"),
        (GROUPED, GROUPED["passage"]),
        (GROUPED.rename(columns={"item": "image"}), "passage"),
        (GROUPED.rename(columns={"passage": "cluster_id"}), None),
        (GROUPED.assign(item=LONG["item"] % 3), "passage"),
    ],
)
def test_groups_may_be_values_or_a_column(table, groups):
    assert_same(leaderboard(table, groups=groups, rng=0), PASSAGE)


def test_arrays_number_their_models():
    for cells in (WIDE.to_numpy(), WIDE.to_numpy().tolist(), sparse.csr_array(WIDE.to_numpy())):
        assert leaderboard(cells, rng=0).table["error"].to_dict() == dict(enumerate(WIDE.mean()))


def test_a_model_may_have_a_name_that_looks_like_a_heading():
    names = ["model", "id", "group"]
    assert leaderboard(WIDE.set_axis(names, axis=1)).table.index.tolist() == names


@pytest.mark.parametrize(
    "table",
    [
        WIDE.set_axis(["0.01", "0.1", "1"], axis=1),
        WIDE.set_axis(["best acc", "last", "first"], axis=1),
        WIDE.sample(120, replace=True, random_state=0).rename_axis("row"),
        saved(pd.DataFrame(np.eye(5, 9, dtype=int))),
        pd.DataFrame(np.eye(5, 9), index=[f"q{i}" for i in range(5)]),
        pd.DataFrame(np.eye(3, 9), index=pd.Index(["cat", "dog", "hen"], name="item")),
    ],
)
def test_a_good_table_is_not_mistaken_for_a_bad_one(table):
    expected = table.drop(columns="Unnamed: 0", errors="ignore").mean()
    assert leaderboard(table, rng=0).table["error"].to_dict() == expected.to_dict()


RIGHT = LONG.assign(correct=1 - LONG["error"]).drop(columns="error")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (RIGHT.rename(columns={"correct": "value"}), "1 in its column 'value' is good or bad"),
        (RIGHT.rename(columns={"correct": "score"}).assign(error=False), "'score'.*drop 'error'"),
        (saved((1 - WIDE).add_suffix("_correct")), "'x_correct'.*1 is a right answer"),
        (RIGHT.pivot(index="item", columns="model"), "1 is a right answer"),
        (saved(WIDE.assign(y_true=PASSAGE % 2)), "'y_true'.*prediction_errors"),
        (saved(WIDE, index=False, header=False), "header=None"),
        (saved(WIDE, pl.read_csv, index=False, header=False), "header=None"),
        (saved(WIDE.astype(bool), index=False, header=False), "header=None"),
        (saved(WIDE.astype(float), index=False, header=False, float_format="%e"), "header=None"),
        (saved(WIDE.T), "3 named rows and 120 numbered columns"),
        (WIDE.T.add_prefix("Question "), "Transpose"),
        (pd.concat([WIDE, WIDE]).rename_axis("item"), "item 0 in several rows"),
        (pd.concat({1: WIDE, 2: WIDE}, names=["trial", "item"]), "groups='item'"),
        (saved(WIDE, sep=";"), "separator"),
        (saved(LONG, sep="\t"), "separator"),
        (LONG.rename(columns={"item": "image"}).assign(id=range(360)), "different 'id' in every"),
        (LONG.assign(task=LONG["item"] // 60, item=LONG["item"] % 60), "task in the item's name"),
        (LONG.rename(columns={"item": "question"}).assign(doc=0), "any of"),
    ],
)
def test_a_table_that_would_mislead_is_refused(table, words):
    with pytest.raises(ValueError, match=words):
        leaderboard(table)


def test_the_card_asks_whether_a_table_of_right_answers_was_meant():
    assert "most answers count as errors" in repr(leaderboard(1 - WIDE, rng=0))
    assert "most answers" not in repr(leaderboard(WIDE, rng=0))


def test_the_table_is_left_as_it_was():
    table = GROUPED.copy()
    leaderboard(table, groups="passage")
    pd.testing.assert_frame_equal(table, GROUPED)


@pytest.mark.parametrize("table", ["results.csv", None, pl.LazyFrame({"a": [0, 1]})])
def test_what_is_not_a_table_is_refused(table):
    with pytest.raises(TypeError, match="a table in memory"):
        leaderboard(table)


GAPS = WIDE.astype(float)
GAPS.loc[[5, 9], "a"] = GAPS.loc[7, "m"] = np.nan


@pytest.mark.parametrize(
    "table",
    [
        GAPS,
        GAPS.astype("Int64"),
        GAPS.astype(object).fillna(" "),
        saved(GAPS, pl.read_csv),
        {name: column.dropna() for name, column in GAPS.items()},
        GAPS.reset_index().melt("index", value_name="error"),
        GAPS.reset_index().melt("index", value_name="error").dropna(),
    ],
)
def test_models_with_missing_items_are_named(table):
    words = r"120 items, but 'a' lacks 2 \(the first is 5\), 'm' lacks 1 .* keep the 117 items"
    with pytest.raises(ValueError, match=words):
        leaderboard(table)


@pytest.mark.parametrize(
    ("table", "groups", "words"),
    [
        ({"a": [0, 1, 1], "b": [0, 1]}, None, "fewer than 3 items for 'b'"),
        (GAPS.to_numpy(), None, "but 1 lacks 2 .*, 2 lacks 1"),
        ({"a": 0.1, "b": 0.2}, None, "Totals are not enough"),
        (WIDE.assign(a=0.5), None, "0 or 1 in the column 'a', got 0.5"),
        (WIDE.assign(topic="law"), None, "'topic', got 'law'.*named in groups"),
        (WIDE.set_axis(["a", "a", "b"], axis=1), None, "several columns called 'a'"),
        (WIDE.assign(item=PASSAGE), None, "item 0 in several rows.*groups='item'"),
        (WIDE.T.rename_axis("model"), None, "transpose"),
        (WIDE.T.rename_axis("model").reset_index(), None, "transpose"),
        (WIDE.head(1), None, "at least 2 items"),
        (LONG.head(0), None, "at least 2 items"),
        (np.zeros((2, 1001)), None, "at most 1,000"),
        (LONG.rename(columns={"error": "score"}), None, "either 'error' or 'correct'"),
        (LONG.assign(correct=1), None, r"any of \['error', 'correct'\]"),
        (pd.concat([LONG, LONG.tail(1)]), None, "several rows for the model 'm' and the item 119"),
        (LONG.assign(model=LONG["model"].shift()), None, "'model' is missing in 1 of 360"),
        (LONG, np.arange(360) // 7, "item 0 in several groups"),
        (LONG, PASSAGE, "one value per row"),
        (WIDE, "passage", "names the column 'passage'"),
        (WIDE, [1] * 120, "at least 2 groups"),
        (WIDE, pd.Series(PASSAGE)[::-1], "different orders"),
        (prediction_errors(WIDE, WIDE["a"], cross_validated=True), None, "cross-validation"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(table, groups, words):
    with pytest.raises(ValueError, match=words):
        leaderboard(table, groups=groups)
