"""The links from the package's names in the text to the reference."""

import pytest

from tests.site.project import CHAPTER
from tools.site._api_links import PageNames, Reference

DOCUMENTED = [
    "companion.risk.estimate_risk",
    "companion.risk.evaluate",
    "companion.risk.Evaluation",
    "companion.risk.Evaluation.metrics",
    "companion.plots.slider",
    "companion.weak.sign_test",
    "companion.weak.shatter_profile",
    "companion.weak.profile_bound",
    "companion.planning.learning_curve",
    "companion.learners.NearestCentroid",
    "companion.overfitting.leaderboard",
    "companion.overfitting.probability",
    "companion.overfitting.Overfitting",
]
REFERENCE = Reference(DOCUMENTED)


@pytest.mark.parametrize(
    ("text", "code", "name"),
    [
        ("estimate_risk", "", "risk.estimate_risk"),
        ("estimate_risk(model, X, y, cv=KFold(5))", "", "risk.estimate_risk"),
        ("companion.evaluate", "", "risk.evaluate"),
        ("plots.slider", "", "plots.slider"),
        ("companion.weak.sign_test", "", "weak.sign_test"),
        ("companion.weak", "", "weak"),
        (
            "Evaluation.metrics()",
            "from companion.risk import Evaluation",
            "risk.Evaluation.metrics",
        ),
        ("evaluate(y, predicted)", "", "risk.evaluate"),
        ("evaluate", "from companion import evaluate", "risk.evaluate"),
        ("judge", "from companion import evaluate as judge", "risk.evaluate"),
        ("learning_curve", "companion.learning_curve(model, X, y)", "planning.learning_curve"),
        ("NearestCentroid", "learners.NearestCentroid()", "learners.NearestCentroid"),
    ],
)
def test_a_name_of_the_package_is_found(text, code, name):
    assert REFERENCE.resolve(text, PageNames([code])) == f"companion.{name}"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("sign_test", "def sign_test(wins): ..."),
        ("sign_test", "for sign_test in tests: ..."),
        ("sign_test", "def run(sign_test): ..."),
        ("sign_test", "from statsmodels.stats.descriptivestats import sign_test"),
        ("evaluate", "from companion import evaluate\nevaluate = 3"),
        ("evaluate(y)", "import evaluate"),
        ("overfitting.probability", "overfitting = measure()"),
        ("learning_curve", ""),  # scikit-learn has these two as well
        ("NearestCentroid", ""),
        ("sklearn.neighbors.NearestCentroid", "learners.NearestCentroid()"),
        ("shatter_profile", ""),  # also a field of a result
        ("probability", "overfitting.probability(errors)"),
        ("leaderboard", ""),  # a plain word
        ("leaderboard.html", "from companion import leaderboard"),
        ("model.evaluate(X)", "from companion import evaluate"),
        ("estimate_risk=3", ""),
        ('"estimate_risk"', ""),
        ("companion.sign_test", ""),  # which cannot be imported so
        ("companion", ""),
    ],
)
def test_a_name_that_may_be_something_else_is_not(text, code):
    assert REFERENCE.resolve(text, PageNames([code])) is None


PAGE = """
# The `estimate_risk` page

Call `estimate_risk`, and not some library's `estimate_risk`,
nor {py:func}`~companion.risk.estimate_risk`.

```{quick-check}
Which?

- [x] `estimate_risk`

  Yes.
- [ ] None.

  No.
```

```{eval-rst}
.. autofunction:: companion.risk.estimate_risk
.. autofunction:: companion.risk.binomial_interval
```
"""


def test_the_page_has_the_links_and_the_notebook_has_plain_names(project):
    (project.root / "book" / "reference" / "running.md").write_text(f"(running)={PAGE}", "utf-8")
    project.edit(f"book/{CHAPTER}.md", "You can promise", "By `binomial_interval` you can promise")
    project.run("book", expect=0)
    (link,) = project.page().select("a.api-link")
    assert link["href"] == "../reference/running.html#companion.risk.binomial_interval"
    assert any("By `binomial_interval` you" in cell.source for cell in project.notebook().cells)
    (link,) = project.page("reference/running").select("a.api-link:not(dl a)")
    assert link.previous_sibling == "Call "
