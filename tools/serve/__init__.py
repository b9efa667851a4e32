"""Read the book with live cells and JupyterLab."""

import argparse
import os
import secrets
import sys
import tempfile
from pathlib import Path

from tornado.netutil import bind_sockets

from tools import ROOT

HOST = "127.0.0.1"
#: The reader's own files. Git ignores the folder, and nothing in the project deletes from it.
WORKSPACE = ROOT / "my-notebooks"


def _require_free(port: int) -> None:
    try:
        for socket in bind_sockets(port, HOST):
            socket.close()
    except OSError as error:
        sys.exit(
            f"Cannot listen on port {port}: {error.strerror}. Stop the program that uses it, "
            "or take any free port with `python run.py serve --port 0`."
        )


def _serve(site: Path, port: int, idle_minutes: float, runtime: str) -> None:
    # Jupyter neither reads nor writes the user's own settings, which might weaken ours.
    settings = WORKSPACE / ".jupyter"
    os.environ.update(
        JUPYTER_CONFIG_DIR=str(settings / "config"),
        JUPYTER_DATA_DIR=str(settings / "data"),
        IPYTHONDIR=str(settings / "ipython"),
        JUPYTER_RUNTIME_DIR=runtime,
    )
    (settings / "ipython").mkdir(parents=True, exist_ok=True)
    from tools.serve._server import make_server  # Jupyter reads some of these on import.

    token = secrets.token_hex(24)
    server = make_server(HOST, port, token, site, WORKSPACE, idle_seconds=60 * idle_minutes)
    greeting = (
        f"Open http://{HOST}:{server.port}/book/index.html?token={token}\n"
        f"Your work is kept in {WORKSPACE}\n"
        "Press Ctrl-C to stop."
    )
    server.io_loop.add_callback(print, greeting, flush=True)  # by when the server is listening
    server.start()


def main(arguments: list[str]) -> int:
    from tools.book import SITE, build_if_stale  # Kernels import this package, and need no Sphinx.

    parser = argparse.ArgumentParser(prog="python run.py serve", description=__doc__)
    parser.add_argument("--port", type=int, default=8765, help="default 8765; 0 takes any free one")
    parser.add_argument(
        "--idle",
        type=float,
        default=30,
        metavar="MINUTES",
        help="end a page's kernel when it has been idle so long; default 30",
    )
    options = parser.parse_args(arguments)
    port = options.port
    if not 0 < options.idle <= 10_000:
        parser.error(f"--idle must be above 0 and at most 10000, got {options.idle:g}")
    if not 0 <= port <= 65535:
        parser.error(f"--port must be from 0 to 65535, got {port}")
    _require_free(port)
    if status := build_if_stale():
        return status
    with tempfile.TemporaryDirectory() as runtime:
        _serve(SITE, port, options.idle, runtime)
    print("The server has stopped.")
    return 0
