import ast
import re
import sys
from types import SimpleNamespace

import pytest

from benchmarks import record
from benchmarks.harness import table
from benchmarks.page import figure, read_parts, read_table, span, with_parts
from benchmarks.verdicts import section_verdict

PAGE = record.PAGE.read_text("utf-8")
PARTS = read_parts(PAGE)
DERIVED = {"verdict", "summary", "conditions"}


@pytest.fixture
def copies(tmp_path, monkeypatch):
    for name in ("PAGE", "README"):
        copy = tmp_path / f"{name}.md"
        copy.write_text(getattr(record, name).read_text("utf-8"), "utf-8")
        monkeypatch.setattr(record, name, copy)
    return lambda: [path.read_text("utf-8") for path in (record.PAGE, record.README)]


def pretend(monkeypatch, name, parts):
    module = SimpleNamespace(report=parts.items)
    monkeypatch.setitem(sys.modules, f"benchmarks.bench_{name}", module)


def measured(name):
    return {
        place: text
        for (owner, place), text in PARTS.items()
        if owner == name and place not in DERIVED
    }


def prose(page):
    return with_parts(page, dict.fromkeys(read_parts(page), "part"))


def test_the_headlines_verdicts_and_readme_agree_with_the_record(copies):
    before = copies()
    record.main(["--headlines"])
    assert copies() == before, "run: python run.py bench --headlines"


def test_recording_refreshes_every_derived_figure_and_keeps_the_prose(copies, monkeypatch):
    before, parts = copies(), measured("real")
    parts["held out targets"] = re.sub(
        r"Mean coverage .*",
        "Mean coverage | 12.3 ± 0.4 | 94.5 to 97.5: **missed** |",
        parts["held out targets"],
        count=1,
    )
    pretend(monkeypatch, "real", parts)
    record.main(["real", "--record"])
    for old, new in zip(before, copies(), strict=True):
        assert "true error in 12.3% of samples" in read_parts(new)[record.HEADLINES]
        assert prose(new) == prose(old)
    after = read_parts(copies()[0])
    assert "“Mean coverage”" in after["real", "verdict"]
    assert {name for name, place in PARTS if after[name, place] != PARTS[name, place]} == {
        "real",
        "headlines",
    }


def test_a_run_without_record_prints_and_writes_nothing(copies, monkeypatch, capsys):
    before = copies()
    pretend(monkeypatch, "weak", {"memory": "None at all."})
    record.main(["weak"])
    assert "None at all." in capsys.readouterr().out
    assert copies() == before


@pytest.mark.parametrize(
    ("parts", "message"),
    [({"elsewhere": "A."}, "no line <!-- weak: elsewhere -->"), ({"memory": "A.\n\nB."}, "blank")],
)
def test_a_part_that_does_not_fit_leaves_the_page_whole(copies, monkeypatch, parts, message):
    before = copies()
    pretend(monkeypatch, "weak", parts)
    with pytest.raises(ValueError, match=message):
        record.main(["weak", "--record"])
    assert copies() == before


@pytest.mark.parametrize("name", record.NAMES)
def test_a_benchmark_yields_the_places_that_the_page_has(name):
    """Read the names from the source, since a run may take an hour."""
    source = record.PAGE.with_name(f"bench_{name}.py").read_text("utf-8")
    firsts = [
        node.value.elts[0]
        for function in ast.parse(source).body
        if isinstance(function, ast.FunctionDef) and "Part" in ast.unparse(function.returns)
        for node in ast.walk(function)
        if isinstance(node, ast.Yield)
    ]
    patterns = [
        "".join(
            re.escape(piece.value) if isinstance(piece, ast.Constant) else "[^,]+"
            for piece in getattr(first, "values", [first])
        )
        for first in firsts
    ]
    matches = [
        {place for place in measured(name) if re.fullmatch(each, place)} for each in patterns
    ]
    assert all(matches)
    assert set().union(*matches) == set(measured(name))
    assert all(PARTS[name, place] for place in [*measured(name), "verdict", "conditions"])


def test_each_benchmark_has_a_headline_that_links_to_its_section_and_owns_up_to_a_miss():
    sections = {
        text.split("\n")[0].lower().replace(" ", "-"): text for text in PAGE.split("\n## ")[1:]
    }
    named = []
    for row in read_table(PARTS[record.HEADLINES]):
        question, finding = row.values()
        section = sections[re.search(r"\(#(.+)\)", question)[1]]
        named += {name for name, _ in read_parts(section)}
        assert ("**missed**" in section) == ("**misses**" in finding), question
    assert sorted(named) == record.NAMES


def test_folds_are_written_as_both_github_and_the_book_need():
    folds = re.findall(r"<details>\n<summary>.+</summary>\n\n((?s:.*?))\n\n</details>\n\n", PAGE)
    assert len(folds) == PAGE.count("<details>") == PAGE.count("</details>") > 0
    assert not any("\n#" in f"\n{fold}" for fold in folds)  # A heading would end the fold early.


def test_verdicts_are_counted_in_tables_and_in_sentences():
    rows = [["a", "bias: met; fits: **missed**"], ["b", "93: short, but within sampling error"]]
    parts = {("x", "one"): table(["Row", "Target"], rows), ("x", "two"): "Fast (30 times: met)."}
    assert section_verdict(parts | {("y", "one"): "93: met"}, "x") == (
        "**Targets: 2 met; 1 short, but within sampling error; 1 missed.** "
        "The miss is in the row “a”."
    )


def test_figures_are_read_as_written_and_ordered_as_numbers():
    assert figure("94.6 ± 1.5 (1.83)", -1) == "1.83"
    assert span(["9.5×", "1,420 times", "-0.10 ± 3"]) == "-0.10 to 1,420"
    assert span(["7", "7"], "%") == "7%"
