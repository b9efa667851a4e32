"""Timing, memory and tables for the benchmarks."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence

from threadpoolctl import threadpool_limits

#: The name of a place in benchmarks/README.md, and the table or paragraph that goes there.
Part = tuple[str, str]
MET, MISSED = "met", "**missed**"
#: The verdict on a figure that is on the wrong side of its target, by under two standard errors.
WITHIN_ERROR = "short, but within sampling error"


def best_times(*jobs: Callable[[], object], rounds: int = 5) -> list[float]:
    """Return each job's least processor time on one thread; the jobs take turns."""
    best = [float("inf")] * len(jobs)
    with threadpool_limits(1):
        for _ in range(rounds):
            for index, job in enumerate(jobs):
                start = time.process_time()
                job()
                best[index] = min(best[index], time.process_time() - start)
    return best


def peak_megabytes(job: Callable[[], object]) -> float:
    """Return the most memory that Python and NumPy held for the job at one time."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def verdict(target: str, met: bool) -> str:
    """Word a target for a table's cell."""
    return f"{target}: {MET if met else MISSED}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
