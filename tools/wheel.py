"""The package as a wheel."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
WHEEL = f"{PROJECT['name'].replace('-', '_')}-{PROJECT['version']}-py3-none-any.whl"
_BUILD = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"


def build_wheel(folder: Path) -> Path:
    """Build from a copy, since setuptools would pack stale files from an earlier build."""
    with TemporaryDirectory() as source:
        shutil.copytree(ROOT / "companion", Path(source, "companion"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, source)
        command = [sys.executable, "-c", _BUILD, str(folder.resolve())]
        build = subprocess.run(command, cwd=source, capture_output=True, encoding="utf-8")
    if build.returncode:
        sys.exit(f"The package's wheel did not build:\n{build.stderr}")
    return folder / WHEEL
