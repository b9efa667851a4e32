import pandas as pd
import pytest

from benchmarks.coverage_trials import least_verdict


# Of 100 samples at a true coverage of 93%, two standard errors are 5.1.
@pytest.mark.parametrize(
    ("n_covered", "words"),
    [
        (93, "met"),
        (92, "short, but within sampling error"),
        (88, "short, but within sampling error"),
        (87, "**missed**"),
    ],
)
def test_a_coverage_below_its_target_is_never_called_met(n_covered, words):
    cases = [
        pd.DataFrame({"default covers": [1.0] * n + [0.0] * (100 - n)}) for n in (100, n_covered)
    ]
    trials = pd.concat(cases, keys=[0, 1], names=["case", "sample"])
    assert least_verdict(trials, 0.93) == f"at least 93: {words}"
