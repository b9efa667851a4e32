import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from tools import ROOT

CHAPTER = "part/01-sample"


@dataclass
class Project:
    root: Path
    build_log: str = ""

    @classmethod
    def create(cls, root):
        shutil.copytree(Path(__file__).parent / "sample", root / "book")
        for folder in ("companion", "tools", "book/_static"):
            shutil.copytree(ROOT / folder, root / folder)
        for file in ("_config.yml", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / file, root)
        shutil.copy(ROOT / "book" / "references.bib", root / "book")
        return cls(root)

    @property
    def site(self):
        return self.root / "_build" / "html"

    def page(self, name=CHAPTER):
        return BeautifulSoup((self.site / f"{name}.html").read_text("utf-8"), "html.parser")

    def notebook(self):
        return nbformat.read(self.site / "notebooks" / f"{CHAPTER}.ipynb", as_version=4)

    def edit(self, file, old, new, count=-1):
        text = (self.root / file).read_text("utf-8")
        assert old in text
        (self.root / file).write_text(text.replace(old, new, count), "utf-8")

    def start(self, *command, **environment):
        return subprocess.Popen(
            [sys.executable, "-m", "tools", *command],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.root), "PYTHONUTF8": "1"} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *command, expect, **environment):
        """Run a command, check its exit status, and give all that it printed."""
        with self.start(*command, **environment) as process:
            output, _ = process.communicate()
        assert process.returncode == expect, output
        return output
