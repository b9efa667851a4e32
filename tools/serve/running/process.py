"""A page's kernel, seen from the server. Whatever it is doing, it can be stopped."""

import asyncio
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

import psutil
from jupyter_client.manager import AsyncKernelManager

from tools import ROOT

Message = dict[str, Any]

#: How long an interrupted cell has to end, before its process is ended.
_GRACE_SECONDS = 3
_POLL_SECONDS = 0.1
_DEFAULTS = {"OMP_NUM_THREADS": "1"}  # as in the build
_INLINE = "module://matplotlib_inline.backend_inline"
_OPTIONS = [
    "--IPKernelApp.kernel_class=tools.serve.kernel.page.PageKernel",
    "--IPKernelApp.outstream_class=tools.serve.kernel.limits.CappedStream",
    "--HistoryManager.enabled=False",
    "--InteractiveShell.cache_size=0",  # or `_` would hold the result of a later cell
    "--InteractiveShell.automagic=False",
    "--InteractiveShell.display_page=True",
    "--InteractiveShell.xmode=Plain",
    "--Completer.use_jedi=False",
]


class KernelLostError(Exception):
    """The process died, or had to be ended."""


class KernelProcess:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manager: AsyncKernelManager | None = None
        self._client: Any = None

    @property
    def is_started(self) -> bool:
        return self._manager is not None

    async def start(self, should_stop: Callable[[], bool]) -> None:
        self._manager = manager = AsyncKernelManager(transport_encryption="auto")
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        await manager.start_kernel(
            cwd=str(self._folder),
            env={**_DEFAULTS, **os.environ, "PYTHONPATH": path, "MPLBACKEND": _INLINE},
            extra_arguments=_OPTIONS,
            stdout=subprocess.DEVNULL,  # The kernel would echo there, with no limit.
            stderr=subprocess.DEVNULL,
        )
        self._client = manager.client()
        self._client.start_channels(stdin=False, hb=False, control=False)
        while await manager.is_alive() and not should_stop():
            with suppress(RuntimeError):
                return await self._client.wait_for_ready(timeout=1)
        await self.end()
        raise KernelLostError

    async def request(
        self,
        kind: str,
        content: Message,
        should_stop: Callable[[], bool],
        show: Callable[[Message], None] = lambda _: None,
    ) -> Message:
        """Give the kernel's reply. What it publishes on the way goes to `show`."""
        assert self._manager is not None
        request = self._client.session.msg(kind, content)
        self._client.shell_channel.send(request)
        has_begun, deadline = False, None
        while True:
            if message := await _next_about(request, self._client.iopub_channel, _POLL_SECONDS):
                if message["content"].get("execution_state") == "idle":
                    break
                has_begun = True
                show(message)
            if deadline is None and should_stop():
                deadline = time.monotonic() + _GRACE_SECONDS
                if not has_begun:
                    await asyncio.sleep(_POLL_SECONDS)  # An idle kernel ignores an interruption.
                await self._manager.interrupt_kernel()
            if not await self._manager.is_alive() or (deadline and time.monotonic() > deadline):
                await self.end()
                raise KernelLostError
        # A kernel that was interrupted outside the cell's own code sends no reply.
        if reply := await _next_about(request, self._client.shell_channel, _GRACE_SECONDS):
            return reply["content"]
        await self.end()
        raise KernelLostError

    async def end(self) -> None:
        """End the process at once, with any that it started."""
        manager, client, self._manager, self._client = self._manager, self._client, None, None
        if client:
            client.stop_channels()
        if manager and manager.has_kernel:
            children = []
            with suppress(psutil.Error):
                pid = manager.provisioner.pid  # type: ignore[union-attr]
                children = psutil.Process(pid).children(recursive=True)
            await manager.shutdown_kernel(now=True)
            for child in children:
                with suppress(psutil.Error):
                    child.kill()


async def _next_about(request: Message, channel: Any, seconds: float) -> Message | None:
    deadline = time.monotonic() + seconds
    with suppress(Empty):
        while (left := deadline - time.monotonic()) > 0:
            message = await channel.get_msg(timeout=left)
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                return message
    return None
