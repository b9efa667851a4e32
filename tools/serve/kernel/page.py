"""The kernel of a page: IPython's, with three more requests."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
from ipykernel.ipkernel import IPythonKernel
from ipykernel.zmqshell import ZMQInteractiveShell

from tools.serve.kernel.checkpoints import Checkpoints
from tools.serve.kernel.checks import judge
from tools.serve.kernel.limits import FIRST_CHARACTERS, CappedStream, DisplayCap


class _Shell(ZMQInteractiveShell):
    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # IPython would keep all that is printed, for its history.

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        _end_streams()  # What was printed comes first.
        lines = [line[:FIRST_CHARACTERS] for line in stb]
        super()._showtraceback(etype, str(evalue)[:FIRST_CHARACTERS], lines)


def _end_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, CappedStream):
            stream.end_cell()


class PageKernel(IPythonKernel):
    """Answers `keep`, `rewind` and `check`, whose contents are the methods' arguments."""

    shell_class = _Shell
    shell: Any

    def start(self) -> None:
        # Drawing is set up before the first checkpoint, which would otherwise undo it.
        plt.switch_backend(plt.get_backend())
        self._checkpoints, self._displays = Checkpoints(self.shell.user_ns), DisplayCap()
        self.shell.display_pub.register_hook(self._displays)
        self.shell.displayhook.register_hook(self._displays)
        methods: list[Callable[..., Any]] = [self._checkpoints.keep, self._checkpoints.rewind]
        for method in [*methods, self.check]:
            self.shell_handlers[method.__name__] = partial(self._answer, method)
        super().start()

    async def do_execute(self, code: str, silent: bool, **options: Any) -> Any:  # type: ignore[override]
        n_modules = len(sys.modules)
        try:
            reply = await super().do_execute(code, silent, store_history=False)
            _end_streams()
            self._displays.end_cell()
            self.shell.history_manager.outputs.clear()
            self._checkpoints.note_run(self.shell.transform_cell(code))
        except BaseException:
            self._checkpoints.spoil()
            raise
        if reply.get("ename") == "KeyboardInterrupt" and len(sys.modules) != n_modules:
            self._checkpoints.spoil()  # A module may be half imported.
        return reply

    def check(self, checks: list[dict[str, Any]]) -> list[dict[str, str]]:
        self._checkpoints.note_run("")
        try:
            return [judge(self.shell.user_ns, **check) for check in checks]
        finally:
            _end_streams()
            self._displays.end_cell()

    def _answer(self, method: Callable[..., Any], stream: Any, ident: Any, request: Any) -> None:
        try:
            reply = {"status": "ok", "value": method(**request["content"])}
        except BaseException as error:
            if method != self.check:
                self._checkpoints.spoil()
            reply = {"status": "error", "ename": type(error).__name__}
        self.session.send(stream, "reply", reply, request, ident)  # type: ignore[union-attr]
