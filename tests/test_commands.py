import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

import run
from tools import ROOT

NOTEBOOK = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

```{code-cell} ipython3
1 / 0
```
"""


@pytest.fixture
def pip(tmp_path, monkeypatch):
    """Stands in for pip: it ends with the statuses given, and lists what it was asked for."""
    pip = SimpleNamespace(statuses=[], asked=[])

    def call(command, cwd):
        assert command[-4:-1] == ["--constraint", "requirements.txt", "--editable"]
        pip.asked.append(command[-1])
        return pip.statuses.pop(0)

    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run.venv.EnvBuilder, "_setup_pip", lambda *_: None)
    monkeypatch.setattr(run.subprocess, "call", call)
    return pip


def test_an_interrupted_set_up_starts_again_and_a_finished_one_does_not(pip):
    pip.statuses = [1, 0]
    with pytest.raises(SystemExit, match="again to retry"):
        run.set_up("book")
    (run.VENV / "half-installed").touch()
    run.set_up("book")
    assert not (run.VENV / "half-installed").exists()
    run.set_up("serve")
    assert pip.asked == [".[book]", ".[book]"]


def test_a_command_adds_only_the_tools_that_it_needs(pip):
    pip.statuses = [0, 1, 0, 0]
    run.set_up("book")
    (run.VENV / "kept").touch()
    with pytest.raises(SystemExit, match="again to retry"):
        run.set_up("test")
    for command in ("test", "test", "book", "lint", "bench", "check-install"):
        run.set_up(command)
    assert pip.asked == [".[book]", ".[book,test]", ".[book,test]", ".[book,test,bench,lint]"]
    assert (run.VENV / "kept").exists()


def test_a_cell_that_raises_fails_the_tests(tmp_path):
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "chapter.md").write_text(NOTEBOOK)
    command = [sys.executable, "-m", "pytest", "chapter.md"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1
    assert "FAILED chapter.md::Cell 0" in result.stdout
