from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from companion import Interval, weak
from companion._checks import check_count, check_share
from companion._results import Result


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (0.07, "7/100"),
        (np.float32(0.07), "7/100"),
        (3 * 0.05, "3/20"),
        (1 - 0.95, "1/20"),
        (1 / 3, "1/3"),
        (0.0500000001, "0.0500000001"),
        (1e-30, "1e-30"),
        (Decimal("0.1500000000000000001"), "0.1500000000000000001"),
    ],
)
def test_a_share_is_the_fraction_that_was_meant(value, meant):
    assert check_share("eps", value) == Fraction(meant)


def test_a_grid_of_thresholds_keeps_its_boundary_terms():
    for step, eps in enumerate(np.arange(0, 0.5, 0.05)):
        from_grid, exact = (
            weak.deviation_probability(21, n_objects=200, n_train=100, eps=value)
            for value in (eps, Fraction(step, 20))
        )
        assert from_grid == exact


def test_a_count_may_be_huge_but_not_a_truth_value():
    assert check_count("size", 10**5000) == 10**5000
    with pytest.raises(TypeError, match="got True"):
        check_count("size", True)


def test_an_interval_of_counts_prints_in_full():
    assert str(Interval(1641, 11302)) == "[1641, 11302]"
    assert str(Interval(0, 0.25)) == "[0.00, 0.250]"


def test_a_row_of_a_card_may_have_several_lines():
    class Card(Result):
        def _summary(self):
            return "Title", {"label": "one <b>\ntwo"}

    assert repr(Card()) == "Title\n  label  one <b>\n         two"
    assert ">one &lt;b&gt;<br>two</td>" in Card()._repr_html_()
