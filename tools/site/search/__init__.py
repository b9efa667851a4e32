"""The site's search, which replaces Sphinx's.

`_passages` cuts the built pages into what a search can find, `_teachers` ties the glossary's terms
to their sections, and `_index` gives all that to Pagefind. In the browser,
`_static/search-engine.js` ranks the hits and `_static/search.js` shows them.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.config import Config

from tools.site.search._index import write_index
from tools.site.search._passages import GLOSSARY, read_passages
from tools.site.search._teachers import mark_teachers

_SPHINX_SCRIPTS = ("searchtools.js", "language_data.js", "sphinx_highlight.js")


def _add_templates(app: Sphinx, config: Config) -> None:
    config.templates_path = [*config.templates_path, str(Path(__file__).parent / "templates")]


def _stop_sphinx_search(app: Sphinx) -> None:
    if isinstance(app.builder, StandaloneHTMLBuilder):
        app.builder.search = False


def _anchor_glossary(app: Sphinx, doctree: nodes.document) -> None:
    if app.env.docname == GLOSSARY:
        for term in doctree.findall(nodes.term):
            term["ids"].append(nodes.make_id(f"term {term.astext().partition('·')[0]}"))


def _drop_sphinx_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if not str(script.filename).endswith(_SPHINX_SCRIPTS)
    ]


def _search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    yield "search", {"title": "Search"}, "search.html"


def _index_site(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    site = Path(app.outdir)
    for script in _SPHINX_SCRIPTS:
        (site / "_static" / script).unlink(missing_ok=True)
    passages = read_passages(site, sorted(app.env.found_docs))
    mark_teachers(passages)
    write_index(passages, site / "_static/search-index.js")


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _add_templates)
    app.connect("builder-inited", _stop_sphinx_search)
    app.connect("doctree-read", _anchor_glossary)
    app.connect("html-page-context", _drop_sphinx_scripts)
    app.connect("html-collect-pages", _search_page)
    app.connect("build-finished", _index_site)
