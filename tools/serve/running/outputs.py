"""What a running cell shows, as HTML for the page."""

import asyncio
import re
from collections.abc import Callable
from html import escape
from typing import Any

from nbconvert.filters import markdown2html, strip_ansi

_SECONDS_BETWEEN_UPDATES = 0.1
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\n])", re.MULTILINE)


class Outputs:
    """Gathers a cell's messages. `send(start, pieces)` replaces the outputs from `start` on."""

    def __init__(self, send: Callable[[int, list[str]], None]) -> None:
        self._send = send
        self._outputs: list[dict[str, Any]] = []
        self._first_changed: int | None = None
        self._clears_at_next = False

    def add(self, message: dict[str, Any]) -> None:
        kind, content = message["msg_type"], message["content"]
        if kind == "clear_output":
            self._clears_at_next = True
            if not content["wait"]:
                self._clear()
        elif kind in ("stream", "display_data", "execute_result", "error"):
            if self._clears_at_next:
                self._clear()
            if kind == "stream":
                self._print(**content)
            else:
                self._outputs.append(content)
                self._note_change(len(self._outputs) - 1)

    def flush(self) -> None:
        start, self._first_changed = self._first_changed, None
        if start is not None:
            self._send(start, [_html(output) for output in self._outputs[start:]])

    def _clear(self) -> None:
        self._outputs, self._clears_at_next = [], False
        self._note_change(0)

    def _print(self, name: str, text: str) -> None:
        """Add to the stream's text since the last display, where a progress bar can reach it."""
        index = len(self._outputs) - 1
        while index >= 0 and self._outputs[index].get("name", name) != name:
            index -= 1
        if index < 0 or "name" not in self._outputs[index]:
            index = len(self._outputs)
            self._outputs.append({"name": name, "text": ""})
        stream = self._outputs[index]
        stream["text"] = _OVERWRITTEN.sub("", stream["text"] + text)
        self._note_change(index)

    def _note_change(self, index: int) -> None:
        if self._first_changed is None:
            self._first_changed = index
            asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_UPDATES, self.flush)
        self._first_changed = min(self._first_changed, index)


def _html(output: dict[str, Any]) -> str:
    if "name" in output:
        return _text(output["text"], f"live-{output['name']}")
    if "traceback" in output:
        return _text("\n".join(line.rstrip() for line in output["traceback"]), "live-error")
    data = output["data"]
    for kind in ("text/html", "image/svg+xml"):
        if kind in data:
            return f'<div class="output text_html">{data[kind]}</div>'
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in data:
            return f'<img src="data:{kind};base64,{escape(data[kind])}">'
    if "text/markdown" in data:
        return f'<div class="output">{markdown2html(data["text/markdown"])}</div>'
    return _text(data.get("text/plain", ""), "live-stdout")


def _text(text: str, style: str) -> str:
    text = strip_ansi(text).replace("\r", "")
    return f'<pre class="{style}">{escape(text)}</pre>' if text.strip() else ""
