"""The WebSocket between a page and its kernel. The kernel ends when it closes.

The page sends `{"type": "stop"}`, or `{"type": "task", ...}` with the arguments of
`Runner.perform`. A task is answered by messages of progress, and then by one of the type `report`.
"""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from tools.serve.running.process import Message
from tools.serve.running.runner import Runner, Step


class Connection(WebSocketMixin, WebSocketHandler, JupyterHandler):
    _serving: ClassVar[dict["Connection", asyncio.Task[None]]] = {}

    def initialize(self, workspace: Path, idle_seconds: float) -> None:
        self._runner, self._idle_seconds = Runner(workspace, self._send), idle_seconds
        self._tasks: asyncio.Queue[Message | None] = asyncio.Queue()

    @ws_authenticated
    async def get(self) -> None:
        await super().get()

    def open(self) -> None:
        super().open()
        self._serving[self] = asyncio.create_task(self._serve())

    def on_message(self, message: str | bytes) -> None:
        content = json.loads(message)
        self._runner.is_stopping = content.pop("type") == "stop"
        if not self._runner.is_stopping:
            self._tasks.put_nowait(content)

    def on_close(self) -> None:
        self._runner.is_stopping = True
        self._tasks.put_nowait(None)

    @classmethod
    async def close_all(cls) -> None:
        for connection in list(cls._serving):
            connection.close()
            connection.on_close()
        await asyncio.gather(*cls._serving.values())

    async def _serve(self) -> None:
        try:
            while task := await self._next_task():
                steps = [Step(**step) for step in task.pop("steps")]
                self._send({"type": "report", **await self._runner.perform(steps, **task)})
        except Exception:
            self.log.exception("A page's cells could not be run.")
        finally:
            self.close()
            await self._runner.end()
            del self._serving[self]

    async def _next_task(self) -> Message | None:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._tasks.get(), self._idle_seconds)
        return None

    def _send(self, message: dict[str, Any]) -> None:
        with suppress(WebSocketClosedError):
            sent = self.write_message(json.dumps(message))
            sent.add_done_callback(lambda _: sent.cancelled() or sent.exception())
