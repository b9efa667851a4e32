"""Check that the lock installs with no compiler, on the systems that readers have."""

import subprocess
import sys
from itertools import product
from tempfile import TemporaryDirectory

from tools import ROOT

PLATFORMS = (
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-manylinux_2_28",
)
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")


def check_lock() -> None:
    """Resolve everything within the lock, from wheels alone, and install nothing."""
    with TemporaryDirectory() as empty:
        dry_run = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--dry-run"]
        dry_run += ["--target", empty, "--only-binary", ":all:", "--no-config"]
        dry_run += ["--requirements", "requirements.txt"]
        for platform, python in product(PLATFORMS, PYTHONS):
            target = ["--python-platform", platform, "--python-version", python]
            if subprocess.call([*dry_run, *target], cwd=ROOT):
                sys.exit(
                    f"The lock cannot be installed from wheels on {platform}, Python {python}."
                )
