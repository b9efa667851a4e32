"""What a second build runs again, and what a cell's messages do to a build."""

import os
import shutil

import pytest
from filelock import FileLock

from tests.site.project import CHAPTER
from tools.site._workers import PAGES_WORTH_A_WORKER

SOURCE = f"book/{CHAPTER}.md"
FIRST_LINE = "import matplotlib.pyplot as plt"
SECOND = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

# A second chapter

```{code-cell} ipython3
word = open("word.txt").read()
```

The word is {eval}`word`.
"""


@pytest.fixture
def second(project):
    """With a second chapter, the two are run side by side."""
    name = "part/02-second"
    (project.root / "book" / f"{name}.md").write_text(SECOND)
    (project.root / "book" / "part" / "word.txt").write_text("old")
    project.edit("book/_toc.yml", f"- file: {CHAPTER}", f"- file: {CHAPTER}\n      - file: {name}")
    return name


def pages_run(project, *options):
    lines = project.run("book", *options, expect=0).splitlines()
    return sorted(line.removeprefix("Running ") for line in lines if line.startswith("Running "))


def test_a_replayed_chapter_gives_the_same_page_and_notebook(built, project):
    assert pages_run(project) == []
    assert project.page().article == built.page().article
    assert project.notebook() == built.notebook()


def test_an_edit_runs_its_chapter_alone_and_a_change_of_data_runs_all(project, second):
    assert pages_run(project) == [CHAPTER, second]

    project.edit(f"book/{second}.md", ".read()", ".read().upper()")
    assert pages_run(project) == [second]
    assert "The word is OLD." in project.page(second).article.text

    (project.root / "book" / "part" / "word.txt").write_text("new")
    assert pages_run(project) == [CHAPTER, second]
    assert "The word is NEW." in project.page(second).article.text


def test_a_change_to_the_packages_data_runs_the_chapter(project):
    project.edit("companion/datasets/data/CREDITS.md", "UCI", "UCI ")
    assert pages_run(project) == [CHAPTER]


def test_commands_that_find_the_site_stale_together_build_it_once(project):
    project.edit(SOURCE, FIRST_LINE, f"{FIRST_LINE}  # edited")
    with FileLock(project.root / "_build" / "lock"):  # as a build under way would
        commands = [project.start("slides") for _ in range(2)]
        news = [[command.stdout.readline() for _ in range(2)] for command in commands]
    log = "".join(command.communicate()[0] for command in commands)
    assert all(second.startswith("Waiting for another build") for _, second in news)
    assert [command.returncode for command in commands] == [0, 0], log
    assert log.count(f"Built {(project.site / 'index.html').as_uri()}") == 1
    assert "# edited" in project.page().text


def test_a_message_is_shown_to_the_builder_and_fails_only_a_strict_build(project):
    message = "import sys; print('Harm' + 'less', file=sys.stderr)"
    project.edit(SOURCE, FIRST_LINE, f"{message}\n{FIRST_LINE}")
    expected = f"A cell of {CHAPTER} wrote to stderr:\nHarmless"
    assert expected in project.run("book", expect=0)
    assert "Harmless" not in project.page().text + str(project.notebook())
    assert expected in project.run("book", "--strict", expect=1)


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core runs one chapter at a time")
def test_two_chapters_run_at_the_same_time(project, second, tmp_path):
    signal = f"__import__('pathlib').Path({str(tmp_path / 'signal')!r})"
    # The first chapter can end only after the second has begun.
    waiting = f"while not {signal}.exists(): __import__('time').sleep(0.1)"
    project.edit(SOURCE, FIRST_LINE, f"{waiting}\n{FIRST_LINE}")
    project.edit(f"book/{second}.md", "word = ", f"{signal}.touch(); word = ")
    assert pages_run(project) == [CHAPTER, second]


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core does one thing at a time")
def test_an_edited_chapter_runs_while_the_other_pages_are_read(project):
    names = [f"text{number}" for number in range(PAGES_WORTH_A_WORKER)]
    for name in names:
        (project.root / "book" / f"{name}.md").write_text(f"# {name}\n")
    entries = "".join(f"\n      - file: {name}" for name in names)
    project.edit("book/_toc.yml", f"- file: {CHAPTER}", f"- file: {CHAPTER}{entries}")
    # The chapter can end only after a page that follows it has been read.
    read = f"list(__import__('pathlib').Path({str(project.root)!r}).rglob('text0.doctree'))"
    waiting = f"while not {read}: __import__('time').sleep(0.1)"
    project.edit(SOURCE, FIRST_LINE, f"{waiting}\n{FIRST_LINE}")
    assert pages_run(project) == [CHAPTER]


def test_a_message_of_a_chapter_run_beside_another_is_shown_once_and_not_kept(project, second):
    project.edit(f"book/{second}.md", "word = ", "import sys; sys.stderr.write('Hm'); word = ")
    log = project.run("book", "--strict", expect=1)
    assert log.count(f"A cell of {second} wrote to stderr:\nHm") == 1
    assert log.count(f"Running {second}") == 1
    assert pages_run(project) == [second]


def test_a_failure_of_a_chapter_run_beside_another_shows_its_cause_once(project, second):
    project.edit(f"book/{second}.md", "word.txt", "missing.txt")
    log = project.run("book", expect=1)
    assert log.count("A cell failed") == 1
    assert "No such file or directory: 'missing.txt'" in log


@pytest.mark.skipif(os.name == "nt", reason="Matplotlib does not call fc-list on Windows")
def test_a_slow_listing_of_the_fonts_fails_no_build(project, tmp_path):
    slow = tmp_path / "bin" / "fc-list"
    slow.parent.mkdir()
    slow.write_text('#!/bin/sh\n[ "$1" = --help ] && echo --format || sleep 6\n')
    slow.chmod(0o755)
    shutil.rmtree(project.root / "_build")
    path = f"{slow.parent}{os.pathsep}{os.environ['PATH']}"
    log = project.run("book", "--strict", expect=0, PATH=path, MPLCONFIGDIR=str(tmp_path / "empty"))
    assert "building the font cache" in log
    assert "font cache" not in project.page().text
