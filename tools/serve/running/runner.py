"""Running a cell as a fresh run from the top would, from the latest checkpoint that allows it."""

import hashlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.serve.running.outputs import Outputs
from tools.serve.running.process import KernelLostError, KernelProcess, Message
from tools.serve.work.prose import why_not_python

#: How long the reader's work on another exercise may take, until it is known to end.
TRIAL_SECONDS = 10


@dataclass(frozen=True)
class Step:
    """A cell to run. An optional one is of another exercise, and is left out if it fails."""

    cell: int
    source: str
    is_edited: bool = False
    is_optional: bool = False
    may_be_prose: bool = False


class _RunEndedError(Exception):
    """Its argument is the report for the page."""


class Runner:
    """Does one task at a time, and tells the page of its progress through `send`."""

    def __init__(self, folder: Path, send: Callable[[Message], None]) -> None:
        self._kernel, self._send = KernelProcess(folder), send
        self._failures: dict[str, str] = {}  # by key, why that state cannot be reached
        self._finished: set[str] = set()  # the sources that are known to end
        self.is_stopping = False

    async def perform(
        self, steps: list[Step], checks: list[Message] | None = None, cursor: int | None = None
    ) -> Message:
        """Run the last step after the others, and check it; or complete the name at its cursor.

        The report's `outcome` is ok, prose, failed, stopped, ended (by force) or died.
        """
        *above, target = steps
        if cursor is None and target.may_be_prose and (why := why_not_python(target.source)):
            return {"outcome": "prose", "error": why}
        above = [s for s in above if not (s.may_be_prose and why_not_python(s.source))]
        left_out: dict[int, str] = {}
        try:
            key, left_out = await self._reach(above)
            report = await self._act(target, _key(key, target), checks, cursor)
        except _RunEndedError as end:
            (report,) = end.args
        except KernelLostError:
            report = {"outcome": "ended" if self.is_stopping else "died"}
        return report | {"leftOut": list(left_out.items())}

    async def end(self) -> None:
        await self._kernel.end()

    async def _act(
        self, target: Step, key: str, checks: list[Message] | None, cursor: int | None
    ) -> Message:
        if cursor is not None:
            request = {"code": target.source, "cursor_pos": cursor}
            reply = await self._kernel.request("complete_request", request, self._should_stop)
            return {"outcome": "ok", "completions": reply}
        if target.is_edited:
            self._failures[key] = "did not run to its end"
        await self._execute(target, key)
        self._failures.pop(key, None)
        verdicts = await self._call("check", checks=checks) if checks else None
        return {"outcome": "ok", "verdicts": verdicts}

    async def _reach(self, steps: list[Step]) -> tuple[str, dict[int, str]]:
        """Bring about the state after the steps. Give its key, and the cells left out of it."""
        while True:
            plan, left_out, key = [], {}, ""
            for step in steps:
                if step.is_optional and (failure := self._failures.get(_key(key, step))):
                    left_out[step.cell] = failure
                else:
                    key = _key(key, step)
                    plan.append((step, key))
            for step, step_key in plan[await self._rewind([key for _, key in plan]) :]:
                if not step.is_optional:
                    await self._execute(step, step_key)
                elif failure := await self._try(step, step_key):
                    self._failures[step_key] = failure
                    break
            else:
                return key, left_out

    async def _rewind(self, keys: list[str]) -> int:
        if self._kernel.is_started:
            try:
                if (count := await self._call("rewind", keys=keys)) is not None:
                    return count
            except (KernelLostError, _RunEndedError):  # It may have died while it was idle.
                if self.is_stopping:
                    raise
            await self._kernel.end()
        self._send({"type": "starting"})
        await self._kernel.start(self._should_stop)
        return 0

    async def _try(self, step: Step, key: str) -> str | None:
        """Run an optional step, and say what was wrong with it, if anything."""
        is_on_trial = step.is_edited and step.source not in self._finished
        deadline = time.monotonic() + TRIAL_SECONDS if is_on_trial else float("inf")
        try:
            await self._execute(step, key, deadline)
        except (_RunEndedError, KernelLostError) as end:
            if self.is_stopping:
                raise
            if time.monotonic() > deadline:
                return f"took over {TRIAL_SECONDS} seconds, and counts once you run it to its end"
            return f"raised {end.args[0]['error']}" if end.args else "killed Python"
        return None

    async def _execute(self, step: Step, key: str, deadline: float = float("inf")) -> None:
        def send_outputs(start: int, pieces: list[str]) -> None:
            self._send({"type": "output", "start": start, "pieces": pieces})

        self._send({"type": "running", "cell": step.cell})
        self._finished.discard(step.source)
        outputs = Outputs(send_outputs)
        request = {"code": step.source, "silent": False, "stop_on_error": False}
        try:
            reply = await self._kernel.request(
                "execute_request",
                request,
                lambda: self.is_stopping or time.monotonic() > deadline,
                outputs.add,
            )
        finally:
            outputs.flush()
        self._require_success(reply, cell=step.cell)
        self._finished.add(step.source)
        self._send({"type": "ran"})
        await self._call("keep", cell=step.cell, key=key)

    async def _call(self, method: str, **arguments: Any) -> Any:
        # Only a check runs the reader's code. The others are short, and best left whole.
        patience = time.monotonic() + (0 if method == "check" else 3)
        reply = await self._kernel.request(
            method, arguments, lambda: self.is_stopping and time.monotonic() > patience
        )
        self._require_success(reply)
        return reply["value"]

    def _require_success(self, reply: Message, cell: int | None = None) -> None:
        if self.is_stopping:
            raise _RunEndedError({"outcome": "stopped"})
        if reply["status"] != "ok":
            raise _RunEndedError({"outcome": "failed", "cell": cell, "error": reply["ename"]})

    def _should_stop(self) -> bool:
        return self.is_stopping


def _key(before: str, step: Step) -> str:
    return hashlib.sha256(json.dumps([before, step.source]).encode()).hexdigest()
