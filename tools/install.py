"""Check the package as users get it, each time in a clean environment outside the checkout.

wheel    install the site's wheel; run the README's example and a downloaded chapter
git      do the same after installing the last commit from a git URL
lowest   run the package's tests at the lowest versions that it declares (needs Python 3.11 or 3.12)
lock     see that requirements.txt needs no compiler on Windows, macOS or Linux
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import ROOT
from tools.book import SITE, build_if_stale
from tools.lock import check_lock
from tools.site.installation import WHEEL_PATH
from tools.site.repository import NOTEBOOK_FOLDER
from tools.wheel import PROJECT, build_wheel

CHAPTER = "estimators/04-bootstrap.ipynb"  # It reads the tables, draws, and has a slider.
TEST_TOOLS = ("pytest", "hypothesis", "beautifulsoup4", "dask[distributed]", "polars")


class Sandbox:
    """An empty environment and working folder, from which the checkout cannot be imported."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.bin = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        venv.create(folder / "venv", symlinks=os.name != "nt")
        self.python = str(self.bin / "python")

    def run(self, *command: str, capture: bool = False) -> str:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment | {"JUPYTER_PATH": str(self.folder / "venv" / "share" / "jupyter")},
            stdout=subprocess.PIPE if capture else None,
            encoding="utf-8",
            check=True,
        ).stdout

    def install(self, *requirements: str) -> None:
        pip = (sys.executable, "-m", "pip", "--python", self.python)
        self.run(*pip, "install", "--quiet", "--no-compile", *requirements)


def readme_example() -> tuple[str, str]:
    """Return the README's first example, and the output printed under it."""
    text = (ROOT / "README.md").read_text("utf-8")
    return re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", text, flags=re.DOTALL)[0]


def use_as_a_reader(sandbox: Sandbox, requirement: str) -> None:
    if build_if_stale():
        sys.exit("There is no chapter to download, because the book did not build.")
    sandbox.install(requirement, "ipykernel")
    code, expected = readme_example()
    if (output := sandbox.run(sandbox.python, "-c", code, capture=True)) != expected:
        sys.exit(f"The README's example printed\n{output}\nbut the README shows\n{expected}")
    notebook = shutil.copy(SITE / NOTEBOOK_FOLDER / CHAPTER, sandbox.folder)
    sandbox.run(sandbox.python, "-m", "ipykernel", "install", "--sys-prefix", "--name", "clean")
    sandbox.run(sys.executable, "-m", "jupyter", "execute", "--kernel_name=clean", str(notebook))


def check_wheel(sandbox: Sandbox) -> None:
    use_as_a_reader(sandbox, str(SITE / WHEEL_PATH))


def check_git(sandbox: Sandbox) -> None:
    use_as_a_reader(sandbox, f"git+{ROOT.as_uri()}")


def check_lowest(sandbox: Sandbox) -> None:
    lowest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    sandbox.install(str(build_wheel(sandbox.folder)), *lowest, *TEST_TOOLS)
    # Some tests draw their cases as the benchmarks do, and some try the scripts that make the data.
    for name in ("tests", "benchmarks", "tools"):
        shutil.copytree(ROOT / name, sandbox.folder / name)
    parts = [f"tests/{path.parent.name}" for path in ROOT.glob("companion/*/__init__.py")]
    options = ("-q", "--import-mode=importlib", "--disable-warnings")  # Old libraries warn much.
    sandbox.run(sandbox.python, "-m", "pytest", *options, *parts)


CHECKS = {
    "wheel": check_wheel,
    "git": check_git,
    "lowest": check_lowest,
    "lock": lambda _: check_lock(),
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python run.py check-install",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    for name in parser.parse_args(arguments).checks:
        with TemporaryDirectory() as folder:
            try:
                CHECKS[name](Sandbox(Path(folder)))
            except subprocess.CalledProcessError:
                sys.exit(f"The check '{name}' failed; the cause is above.")
        print(f"The check '{name}' passed.", flush=True)
    return 0
