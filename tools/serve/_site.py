"""The built site, with the script that makes its cells live. Reading it needs no token."""

import json
from dataclasses import asdict
from pathlib import Path

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import JupyterHandler
from tornado import web

from tools.serve.work.cells import places_in
from tools.site.answer import EMPTY_STARTER

#: A browser shares cookies between ports, so a page whose server has gone can find the new one.
_PORT_COOKIE = "book-port"
_LIVE_HEAD = (
    '<link rel="stylesheet" href="/live/live.css">'
    '<script type="module" src="/live/live.js"></script>'
)


class Files(web.StaticFileHandler):
    """Scripts, styles and pictures, which a rebuild may change."""

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")

    def get_content_type(self) -> str:
        # Windows may have scripts registered as plain text, which no browser takes as a module.
        return "text/javascript" if self.path.endswith(".js") else super().get_content_type()


class Pages(JupyterHandler):
    def initialize(self, site: Path) -> None:
        self.site = site

    @allow_unauthenticated
    def get(self, path: str) -> None:
        if self.get_query_argument("token", None):
            # Jupyter has exchanged a valid token for a cookie, so the address can do without it.
            self.redirect(self.request.path)
            return
        file = file_in(self.site, path)
        page, head = file.read_text("utf-8"), _LIVE_HEAD
        if "data-notebook=" in page:
            about = {"places": list(map(asdict, places_in(file))), "emptyStarter": EMPTY_STARTER}
            text = json.dumps(about).replace("<", r"\u003c")
            head += f'<script type="application/json" id="live-cells">{text}</script>'
        if self.current_user and self.serverapp:
            self.set_cookie(_PORT_COOKIE, str(self.serverapp.port), samesite="Strict")
        self.set_header("Cache-Control", "no-cache")
        self.xsrf_token  # noqa: B018 (reading it sets the cookie that requests must echo)
        self.finish(page.replace("</head>", f"{head}</head>", 1))


def file_in(folder: Path, path: str) -> Path:
    file = inside(folder, path)
    if not file.is_file():
        raise web.HTTPError(404)
    return file


def inside(folder: Path, path: str) -> Path:
    """Give the path within the folder, unless it leads out of it."""
    file = (folder / path).resolve()
    if not file.is_relative_to(folder.resolve()):
        raise web.HTTPError(404)
    return file
