"""Every line that installs the package is run as it is printed."""

import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tools import ROOT

HELP = "reference/running"


def printed_lines(project):
    """Give pip's arguments in the page, and in the downloaded notebook."""
    in_page = project.page(HELP).select_one(".highlight-sh").text
    (cell,) = (cell for cell in project.notebook().cells if "%pip" in cell.source)
    return [shlex.split(text.partition("pip ")[2]) for text in (in_page, cell.source)]


def check_installs(arguments, folder, target):
    # The libraries that it needs are here already, so pip may not ask an index.
    options = ["--no-index", "--no-deps", "--no-compile", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *options], cwd=folder, check=True)
    check = "import companion.datasets as d; d.load('crx'); print(d.__file__)"
    found = subprocess.check_output([sys.executable, "-c", check], cwd=target, text=True)
    assert found.startswith(str(target))


def test_with_no_address_the_lines_install_the_downloaded_file(built, tmp_path):
    (link,) = built.page(HELP).select("article a[href$='.whl']")
    shutil.copy(built.site / "reference" / link["href"], tmp_path)
    for number, arguments in enumerate(printed_lines(built)):
        check_installs(arguments, tmp_path, tmp_path / str(number))


def test_with_an_address_the_lines_install_from_the_site(project, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=project.site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{host.server_port}/html"
        project.edit("_config.yml", 'html_baseurl: ""', f"html_baseurl: {address}")
        project.run("book", expect=0)
        for number, arguments in enumerate(printed_lines(project)):
            check_installs(arguments, tmp_path, tmp_path / str(number))
        host.shutdown()


def test_the_wheel_holds_the_whole_package_and_nothing_else(built):
    (wheel,) = (built.site / "package").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for path in (ROOT / "companion").rglob("*") if path.is_file())
    assert names == {p.relative_to(ROOT).as_posix() for p in files if p.suffix != ".pyc"}
