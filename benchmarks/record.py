"""Run benchmarks, and print their results or record them in benchmarks/README.md.

A benchmark is a module `bench_NAME.py` whose `report()` yields parts: the name of a place in that
page, and the table or paragraph that goes there. The page holds the words that explain them. Its
headlines and verdicts, and the README's figures, are then derived from what is recorded.
"""

import argparse
import importlib
import os
import platform
from datetime import date
from importlib.metadata import version
from pathlib import Path

from benchmarks.headlines import headline_table
from benchmarks.page import Record, read_parts, with_parts
from benchmarks.verdicts import verdict_parts

PAGE = Path(__file__).with_name("README.md")
README = PAGE.parent.with_name("README.md")
NAMES = sorted(path.stem.removeprefix("bench_") for path in PAGE.parent.glob("bench_*.py"))
HEADLINES = ("headlines", "table")


def conditions(name: str) -> str:
    libraries = ", ".join(f"{lib} {version(lib)}" for lib in ("NumPy", "SciPy", "scikit-learn"))
    return (
        f"*`python run.py bench {name}`, {date.today()}. {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores, Python {platform.python_version()}, {libraries}.*"
    )


def rewrite(path: Path, parts: Record) -> None:
    path.write_text(with_parts(path.read_text("utf-8"), parts), "utf-8", newline="\n")


def derive() -> None:
    """Bring the verdicts and both tables of headlines into line with the recorded results."""
    record = read_parts(PAGE.read_text("utf-8"))
    rewrite(PAGE, dict(verdict_parts(record)) | {HEADLINES: headline_table(record)})
    rewrite(README, {HEADLINES: headline_table(record, for_readme=True)})


def measure(name: str) -> Record:
    parts = {}
    for place, text in importlib.import_module(f"benchmarks.bench_{name}").report():
        print(f"## {name}: {place}\n\n{text}\n", flush=True)
        parts[name, place] = text
    return parts | {(name, "conditions"): conditions(name)}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python run.py bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}")
    parser.add_argument(
        "--record",
        action="store_true",
        help="write the results into benchmarks/README.md, and refresh the README's headlines",
    )
    parser.add_argument(
        "--headlines",
        action="store_true",
        help="measure nothing; only rewrite the headlines and verdicts from the recorded results",
    )
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from {', '.join(NAMES)}")
    if options.headlines:
        if options.names or options.record:
            parser.error("--headlines measures nothing, so it takes no names and no --record")
        derive()
        return 0
    for name in options.names or NAMES:
        parts = measure(name)
        if options.record:
            rewrite(PAGE, parts)  # First, so that a fault in a headline loses no measurement.
            derive()
    print("benchmarks/README.md explains each table.")
    return 0
