"""Cells tagged `remove-cell`. In the sample, each of them holds the word "secret"."""

import shutil
import subprocess
import sys

import pytest

from tests.site.project import CHAPTER
from tools import ROOT

SOURCE = f"book/{CHAPTER}.md"
IN_A_SOLUTION = "assert secret < 0.03"
AT_THE_END = "assert n_test == 100"


def test_neither_the_site_nor_the_notebook_has_them(built):
    assert (built.root / SOURCE).read_text("utf-8").count("remove-cell") == 3
    for file in (f"{CHAPTER}.html", f"notebooks/{CHAPTER}.ipynb", "_static/search-index.js"):
        assert "secret" not in (built.site / file).read_text("utf-8")


@pytest.mark.parametrize("claim", ["assert np.isclose(bound, secret)", AT_THE_END])
def test_a_false_claim_fails_the_build(project, claim):
    project.edit(SOURCE, claim, claim.replace("assert", "assert not"))
    log = project.run("book", expect=1)
    assert "01-sample.md" in log
    assert "AssertionError" in log
    assert "report this" not in log


def test_a_false_claim_fails_nbval(project):
    for claim in (IN_A_SOLUTION, AT_THE_END):
        project.edit(SOURCE, claim, claim.replace("assert", "assert not"))
    shutil.copy(ROOT / "conftest.py", project.root)
    command = [sys.executable, "-m", "pytest", SOURCE]
    run = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8")
    assert "2 failed, 8 passed" in run.stdout
