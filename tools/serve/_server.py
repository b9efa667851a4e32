"""One Jupyter server for the book's pages, their kernels and JupyterLab."""

import math
import signal
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.config.manager import ConfigManager
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.handlers.announcements import NeverCheckForUpdate
from tornado import web
from traitlets.config import Config

from tools.serve._site import Files, Pages
from tools.serve._work import Copy, Download, Sync
from tools.serve.running.connection import Connection

_STATIC = Path(__file__).parent / "static"
_CODEMIRROR = "nbclassic/static/components/codemirror"
#: How long JupyterLab's kernel may be idle once its notebook has been closed.
_CLOSED_NOTEBOOK_SECONDS = 60
# These would offer news, or controls whose server side is not loaded.
_UNUSED_IN_LAB = (
    "@jupyterlab/apputils-extension:announcements",
    "@jupyter-notebook/lab-extension",
    "@jupyter/nbgrader",
    "jupyterlab-jupytext",
)


class _CountedConnection(ZMQChannelsWebsocketConnection):
    """Jupyter miscounts a tab that closes before it connects, and then never ends the kernel."""

    _is_counted = _has_left = False

    async def prepare(self) -> None:
        await super().prepare()
        if self._has_left:
            raise web.Finish

    def connect(self) -> Any:
        self._is_counted = True
        return super().connect()

    def disconnect(self) -> Any:
        if self._is_counted:
            return super().disconnect()
        self._has_left = True
        # Jupyter subtracts one tab, and at none it would take this for the last that was connected.
        for _ in range(2):
            self.multi_kernel_manager.notify_connect(self.kernel_id)
        super().disconnect()
        return self.multi_kernel_manager.notify_disconnect(self.kernel_id)


class _Server(ServerApp):
    async def cleanup_kernels(self) -> None:
        await Connection.close_all()
        # Asked politely, a busy kernel closes its sockets under the running cell, and complains.
        for kernel in self.kernel_manager.list_kernels():
            if kernel["execution_state"] != "idle":
                await self.kernel_manager.shutdown_kernel(kernel["id"], now=True)
        await super().cleanup_kernels()


def make_server(
    host: str, port: int, token: str, site: Path, workspace: Path, *, idle_seconds: float
) -> ServerApp:
    """Set the server up for the caller to start."""
    closed_seconds = math.ceil(min(idle_seconds, _CLOSED_NOTEBOOK_SECONDS))
    config = Config(
        ServerApp={
            "ip": host,
            "port": port,
            "port_retries": 0,
            "root_dir": str(workspace),
            "default_url": "/book/index.html",
            "open_browser": False,
            "allow_root": True,
            "terminals_enabled": False,
            "log_level": "ERROR",
            "kernel_websocket_connection_class": _CountedConnection,
            "jpserver_extensions": {"jupyterlab": True},
        },
        IdentityProvider={"token": token},
        MappingKernelManager={
            "transport_encryption": "auto",
            "cull_idle_timeout": closed_seconds,
            "cull_interval": math.ceil(closed_seconds / 2),
        },
        # JupyterLab asks nothing of the internet.
        LabApp={
            "news_url": None,
            "check_for_updates_class": NeverCheckForUpdate,
            "extension_manager": "readonly",
            "log_level": "ERROR",
        },
    )
    server = _Server.instance(config=config)
    server.initialize(argv=[], find_extensions=False)
    ConfigManager(config_dir_name="labconfig").update(
        "page_config",
        {"disabledExtensions": dict.fromkeys(_UNUSED_IN_LAB, True), "buildCheck": False},
    )
    editor = distribution("nbclassic").locate_file(_CODEMIRROR)
    folders = {"site": site, "workspace": workspace}
    server.web_app.add_handlers(
        ".*",
        [
            (r"/book/?", web.RedirectHandler, {"url": "/book/index.html", "permanent": False}),
            (r"/book/(.*\.html)", Pages, {"site": site}),
            (r"/book/(.*)", Files, {"path": str(site)}),
            (r"/live/codemirror/(.*)", Files, {"path": str(editor)}),
            (r"/live/(.*)", Files, {"path": str(_STATIC)}),
            (r"/kernel", Connection, {"workspace": workspace, "idle_seconds": idle_seconds}),
            (r"/work/(.*)", Sync, folders),
            (r"/download/(.*)\.ipynb", Download, folders),
            (r"/copy/(.*)\.ipynb", Copy, folders),
        ],
    )
    for stop in (signal.SIGINT, signal.SIGTERM):  # Jupyter would ask first.
        signal.signal(stop, lambda *_: server.stop(from_signal=True))
    return server
