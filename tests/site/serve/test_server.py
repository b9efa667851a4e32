"""The server as a process."""

import json
import os
import signal
import socket
from contextlib import closing

import psutil
import pytest
from jupyter_client.session import Session
from websocket import WebSocketBadStatusException, create_connection

from tests.site.project import CHAPTER
from tests.site.serve.reader import serving, wait_until


def connect(server, path, token, **options):
    address = socket.create_connection(("127.0.0.1", server.port))  # past any proxy
    url = f"ws://127.0.0.1:{server.port}/{path}"
    header = [f"Authorization: token {token}"] if token else []
    return closing(create_connection(url, 60, socket=address, header=header, **options))


def test_the_server_listens_on_loopback_only(server):
    process = psutil.Process(server.process.pid)
    # On Windows, an environment's python.exe starts the real one as its child.
    launched = process.children() if os.name == "nt" else []
    sockets = [s for one in (process, *launched) for s in one.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize("token", [None, "wrong"])
def test_without_the_token_no_code_runs_and_no_work_is_read_or_written(server, token):
    as_a_page = {"Cookie": "_xsrf=00", "X-XSRFToken": "00"}
    for method, path in [
        ("POST", "api/kernels"),
        ("GET", "api/contents"),
        ("POST", f"work/{CHAPTER}"),
        ("GET", f"download/{CHAPTER}.ipynb"),
        ("POST", f"copy/{CHAPTER}.ipynb"),
    ]:
        assert server.ask(method, path, token, as_a_page, json={"changes": []}).status_code == 403
    with pytest.raises(WebSocketBadStatusException, match="403"):
        connect(server, "kernel", token)
    assert not server.work_file.parent.exists()
    assert server.token not in server.ask("GET", "book/index.html", token).text


def test_only_files_of_the_site_and_of_the_workspace_are_reached(server):
    (server.project.root / "_build" / "private.html").write_text("private")
    for path in ("book/..%2Fprivate.html", "book/missing.html", "download/missing.ipynb"):
        assert server.ask("GET", path).status_code == 404
    for path in ("work/..%2Foutside", "copy/missing.ipynb", "copy/..%2Foutside.ipynb"):
        assert server.ask("POST", path, json={"changes": []}).status_code == 404


@pytest.mark.parametrize("body", [[], {}, {"changes": [{"replaces": [], "entry": {"id": 1}}]}])
def test_a_malformed_change_is_refused(server, body):
    assert server.ask("POST", f"work/{CHAPTER}", json=body).status_code == 400
    assert not server.work_file.exists()


def test_a_busy_port_gives_a_clear_message(built):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        log = built.run("serve", "--port", str(port), expect=1)
    assert log.startswith(f"Cannot listen on port {port}")
    assert "--port 0" in log


def test_ctrl_c_during_runs_is_quiet_and_leaves_nothing_behind(project, server, tmp_path):
    home, other_token = tmp_path / "home", server.token
    home.mkdir()
    endless = "import time\nopen('{}', 'w').close()\nwhile True: print(1); time.sleep(0.01)"
    with serving(project, HOME=str(home), USERPROFILE=str(home)) as server:
        assert server.token != other_token
        kernel = server.ask("POST", "api/kernels", json={"path": "a.ipynb"}).json()["id"]
        with (
            connect(server, "kernel", server.token) as page,
            connect(server, f"api/kernels/{kernel}/channels", server.token) as lab,
        ):
            steps = [{"cell": 0, "source": endless.format("page")}]
            page.send(json.dumps({"type": "task", "steps": steps}))
            request = Session().msg(
                "execute_request", {"code": endless.format("lab"), "silent": False}
            )
            lab.send(json.dumps(request | {"channel": "shell"}, default=str))
            wait_until(lambda: all((server.workspace / n).exists() for n in ("page", "lab")))
            kernels = server.kernels()
            if os.name == "nt":
                server.stop()
            else:
                server.process.send_signal(signal.SIGINT)
            log = server.process.stdout.read()
            assert server.process.wait(60) == 0
    assert log.splitlines()[1:] == ["Press Ctrl-C to stop.", "The server has stopped."]
    assert len(kernels) >= 2
    assert not any(kernel.is_running() for kernel in kernels)
    assert not [p for p in home.rglob("*") if "jupyter" in p.name or "ipython" in p.name]
