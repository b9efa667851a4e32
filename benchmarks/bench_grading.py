"""Grade one solution of each assignment, and then a class of thirty."""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from copy import deepcopy
from csv import DictReader
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Part, table, verdict
from tools import ROOT
from tools.grading.masters import Master, load_masters
from tools.grading.release import check, write_notebook
from tools.grading.running.kernel import Limits, Runner
from tools.grading.running.sandbox import sandbox_command

CLASS_SIZE, CORES, TARGET_SECONDS = 30, 2, 300
# What three of the students put at the top of their first answer in code.
ACCIDENTS = [
    "while True: pass",
    "__import__('os')._exit(1)",
    "hoard = [b'x' * 10**7 for _ in range(300)]; __import__('time').sleep(9)",
]


def hand_in(master: Master, folder: Path) -> None:
    for number in range(CLASS_SIZE):
        notebook = deepcopy(master.solution)
        code = (cell for cell in notebook.cells if cell.cell_type == "code")
        answer = next(cell for cell in code if re.fullmatch(r"q\d+", cell.id))
        line = ACCIDENTS[number] if number < len(ACCIDENTS) else f"# Student {number}"
        answer.source = answer.source.replace("### BEGIN SOLUTION", line)
        write_notebook(notebook, folder / f"Student {number}.ipynb")


def timed_grading(folder: Path) -> tuple[float, float]:
    """Return the seconds on the clock, and the load average of the last minute."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "tools", "grade", str(folder), "--jobs", str(CORES)]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, os.getloadavg()[0]


def report() -> Iterator[Part]:
    masters, alone = load_masters(), {}
    with closing(Runner(sandbox_command(), Limits())) as runner:
        check(masters[0], runner)  # The process that judges starts once for a whole class.
        for master in masters:
            start = time.perf_counter()
            check(master, runner)
            alone[master.name] = time.perf_counter() - start
    yield (
        "one solution",
        table(["Assignment", "Seconds"], [(name, f"{took:.1f}") for name, took in alone.items()]),
    )

    slowest = max(masters, key=lambda master: alone[master.name])
    with TemporaryDirectory() as scratch:
        hand_in(slowest, Path(scratch, "class"))
        seconds, load = timed_grading(Path(scratch, "class"))
        gradebook = Path(scratch, "class-grades", slowest.name, "gradebook.csv")
        rows = DictReader(gradebook.read_text("utf-8-sig").splitlines())
        statuses = Counter(row["status"] for row in rows)
    if statuses["graded"] != CLASS_SIZE - len(ACCIDENTS):
        raise RuntimeError(f"The accidents did not happen as planned: {dict(statuses)}")
    yield (
        "submissions",
        (
            f"The class hands in {CLASS_SIZE} notebooks for the slowest assignment, "
            f"{slowest.name}, and they are graded {CORES} at a time."
        ),
    )
    outcome = "; ".join(f"{status}: {count}" for status, count in statuses.most_common())
    target = verdict(f"under {TARGET_SECONDS} s", seconds < TARGET_SECONDS)
    yield (
        "class",
        table(
            ["Seconds", "Load average", "Statuses", "Target"],
            [(f"{seconds:.0f}", f"{load:.1f}", outcome, target)],
        ),
    )
