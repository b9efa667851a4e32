"""Each executed page's notebook, and the bar of links to it under the page's title."""

from html import escape
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from tools.site._notebook import plain_notebook
from tools.site.installation import wheel_address
from tools.site.repository import NOTEBOOK_FOLDER, Repository

_HELP_PAGE = "reference/running"


def _read_repository(app: Sphinx, config: Config) -> None:
    try:
        repository = Repository.parse(config.repository_url)
    except ValueError as error:
        raise ConfigError(str(error)) from None
    if repository:
        config.html_theme_options |= {
            "repository_url": repository.url,
            "use_repository_button": True,
        }


def _add_run_bar(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    if "kernelspec" not in app.env.metadata.get(page, {}):
        return
    notebook, path_to = f"{page}.ipynb", context["pathto"]
    links = [("Download notebook", path_to(f"{NOTEBOOK_FOLDER}/{notebook}", 1), "download")]
    if repository := Repository.parse(app.config.repository_url):
        links.append(("Open in Colab", repository.colab(notebook), 'rel="noopener"'))
        links.append(("Open in Binder", repository.binder(notebook), 'rel="noopener"'))
    if _HELP_PAGE in app.env.all_docs:
        links.append(("How to run the cells", path_to(_HELP_PAGE), 'class="run-help"'))
    anchors = "".join(f'<a href="{escape(url)}" {extra}>{text}</a>' for text, url, extra in links)
    bar = f'<nav class="run-bar" aria-label="Run this page" data-notebook="{escape(notebook)}">'
    context["body"] = context["body"].replace("</h1>", f"</h1>{bar}{anchors}</nav>", 1)


def _write_notebooks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    site, repository = Path(app.outdir), Repository.parse(app.config.repository_url)
    executed = Path(app.env.mystnb_config.output_folder)  # type: ignore[attr-defined]
    wheel = wheel_address(app.config)
    (site / NOTEBOOK_FOLDER).mkdir(exist_ok=True)
    for page, metadata in app.env.metadata.items():
        if "kernelspec" in metadata:
            source = nbformat.read(executed / f"{page}.ipynb", as_version=4)
            target = site / NOTEBOOK_FOLDER / f"{page}.ipynb"
            target.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(plain_notebook(site, page, source, repository, wheel), target)
    if repository:  # Binder builds its environment from these two.
        (site / NOTEBOOK_FOLDER / "requirements.txt").write_text(f"{wheel}\n", "utf-8")
        (site / NOTEBOOK_FOLDER / "runtime.txt").write_text("python-3.12\n", "utf-8")


def setup(app: Sphinx) -> None:
    app.add_config_value("repository_url", "", "html", types=[str, type(None)])
    app.connect("config-inited", _read_repository)
    app.connect("html-page-context", _add_run_bar)
    app.connect("build-finished", _write_notebooks)
