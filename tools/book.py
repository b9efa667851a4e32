"""Build the book. A chapter is run again only if it, the package or the lock has changed."""

import argparse
import gc
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_book.sphinx import build_sphinx

from tools import ROOT
from tools.fingerprint import fingerprint

BUILD = ROOT / "_build"
SITE = BUILD / "html"
_STAMP = BUILD / "sources.sha256"
_SOURCES = (
    *("_config.yml", "pyproject.toml", "requirements.txt", "benchmarks/README.md"),
    *("assignments", "book", "companion", "tools"),
)


def run_sphinx(builder: str, output: Path, *, read: bool, strict: bool = False) -> int:
    """Write the book to `output`; any warning fails. Without `read`, use the pages as last read."""
    # Kernels inherit the path, so the pages run the package that lies beside them.
    os.environ["PYTHONPATH"] = str(ROOT)
    gc.set_threshold(200_000)  # By default, a third of the time goes on looking for garbage.
    result = build_sphinx(
        ROOT / "book",
        output,
        builder=builder,
        noconfig=True,
        path_config=ROOT / "_config.yml",
        confoverrides={
            "external_toc_path": (ROOT / "book" / "_toc.yml").as_posix(),
            "latex_individualpages": False,
            "nitpicky": True,
            "strict_stderr": strict,
        },
        freshenv=read,
        warningiserror=True,
        keep_going=True,
        quiet=True,
    )
    gc.freeze()  # Or Python spends seconds taking the pages apart as it exits.
    return int(result != 0)


@contextmanager
def sole_build() -> Iterator[None]:
    """Wait until no other process is building, as two would overwrite each other's files."""
    lock = FileLock(BUILD / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another build of the book to end.", flush=True)
        try:
            lock.acquire()
        except KeyboardInterrupt:
            sys.exit(130)  # as a shell reports Ctrl-C
    try:
        yield
    finally:
        lock.release()


def _is_fresh() -> bool:
    try:
        return SITE.is_dir() and _STAMP.read_text("utf-8") == fingerprint(ROOT, _SOURCES)
    except FileNotFoundError:
        return False


def build_if_stale() -> int:
    """Build the site, unless the last good build had the same sources."""
    if _is_fresh():
        return 0
    print("Building the book. The first time, this takes a few minutes.", flush=True)
    # Sphinx and its extensions change global state, which the caller should not inherit.
    with subprocess.Popen([sys.executable, "-m", "tools", "book", "--if-stale"], cwd=ROOT) as build:
        try:
            return build.wait()
        except KeyboardInterrupt:  # The build got it too, and needs a moment to end its kernel.
            build.wait()
            sys.exit("The build was interrupted.")


def _build(*, strict: bool) -> int:
    sources = fingerprint(ROOT, _SOURCES)
    _STAMP.unlink(missing_ok=True)
    shutil.rmtree(SITE, ignore_errors=True)  # or a page that left the book would stay in the site
    if run_sphinx("html", SITE, read=True, strict=strict):
        print("The build failed; the cause is above.", file=sys.stderr)
        return 1
    _STAMP.write_text(sources, "utf-8")
    print(f"Built {(SITE / 'index.html').as_uri()}")
    return 0


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python run.py book", description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--strict", action="store_true", help="fail if a cell writes to stderr")
    mode.add_argument("--if-stale", action="store_true", help="do nothing if no source has changed")
    options = parser.parse_args(arguments)
    with sole_build():
        return 0 if options.if_stale and _is_fresh() else _build(strict=options.strict)
