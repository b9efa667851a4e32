"""What students get holds no solution, rubric or hidden test."""

import re

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator
from sphinx.cmd.build import build_main

from tests.grading.hidden import NAMES, secret_lines
from tools.grading import NOTEBOOK_FORMAT, GradingError, release
from tools.grading.masters import load_master
from tools.site.installation import install_cell


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    assert release.main(["--output", str(folder)]) == 0
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_a_student_notebook_is_valid_and_gives_nothing_away(released, name):
    notebook = nbformat.read(released / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)
    assert notebook.metadata.risk_course == {"format": NOTEBOOK_FORMAT, "assignment": name}

    secrets = secret_lines(name)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert len(secrets) > 50
    assert [line for line in secrets if line in text] == []
    assert not re.search("SEED|BEGIN|END ", text)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### BEGIN HIDDEN TESTS", "### BEGIN HIDDEN TEST"),
        ("HIDDEN TESTS", "hidden tests"),
        ("### BEGIN SOLUTION", ""),
        ("=== END SOLUTION ===", ""),
        ('"grade": true, "locked": true', '"grade": false, "locked": true'),
        ('"solution": true, "grade": false', '"solution": false, "grade": false'),
        ('"q2-more"', '"q1-more"'),
        ("nbgrader: {", "nbgrader: {{"),
    ],
)
def test_a_slip_in_a_master_is_refused(course, old, new):
    course.source.write_text(course.source.read_text().replace(old, new))
    with pytest.raises(GradingError, match=r"1-tiny\.md is not a valid master"):
        load_master(course.source)


def test_private_masters_solutions_and_the_check(course, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command = ["--masters", "masters", "--output", "out"]
    assert release.main([*command, "--solutions", "out/keys"]) == 1
    assert release.main([*command, "--solutions", "keys", "--check"]) == 0
    assert "2 * x" in (tmp_path / "keys/1-tiny-solution.ipynb").read_text()
    assert "987654" not in (tmp_path / "keys/1-tiny-solution.ipynb").read_text()

    course.source.write_text(course.source.read_text().replace("2 * SECRET", "3 * SECRET"))
    assert release.main([*command, "--check"]) == 1
    assert "q1, Twice more: failed" in capsys.readouterr().err


def test_work_in_a_released_notebook_is_not_overwritten(course, tmp_path, monkeypatch):
    monkeypatch.setattr(release, "OUTPUT", tmp_path / "out")
    command, path = ["--masters", str(course.masters)], tmp_path / "out/1-tiny.ipynb"
    assert release.main(command) == 0
    course.source.write_text(course.source.read_text().replace("two functions", "2 functions"))
    assert release.main(command) == 0
    assert "2 functions" in path.read_text()

    path.write_text(path.read_text().replace("raise NotImplementedError()", "return my_work"))
    assert release.main(command) == 1
    assert "my_work" in path.read_text()


def test_the_site_offers_the_student_notebook(released, tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "book/conf.py").write_text(
        "extensions = ['tools.grading.downloads']\n"
        "html_baseurl = 'https://example.org/book/'\n"
        "setup = lambda app: app.add_config_value('repository_url', '', 'html')"
    )
    (tmp_path / "book/index.rst").write_text(f"Title\n=====\n\n:assignment:`{NAMES[0]}`\n")
    assert (
        build_main(
            [str(tmp_path / "book"), str(tmp_path / "html"), "-q", "-d", str(tmp_path / "trees")]
        )
        == 0
    )
    (offered,) = (tmp_path / "html").rglob("*.ipynb")
    notebook = nbformat.read(offered, 4)
    assert '"https://example.org/book/package/risk_companion-' in notebook.cells.pop(1).source
    assert notebook == nbformat.read(released / offered.name, 4)
    assert (
        offered.relative_to(tmp_path / "html").as_posix()
        in (tmp_path / "html/index.html").read_text()
    )


def test_the_cell_that_installs_the_package_costs_nothing(course):
    notebook = course.notebook()
    course.hand_in("Plain.ipynb", notebook)
    notebook.cells.insert(1, install_cell(None))
    course.hand_in("With Cell.ipynb", notebook)
    plain, with_cell = course.grade().values()
    assert plain["status"] != "corrupt"
    differences = {column for column in plain if plain[column] != with_cell[column]}
    assert differences <= {"student", "file", "id", "notebook"}
