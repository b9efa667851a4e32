"""Every page of the built book."""

import gzip
import re
from functools import cache
from urllib.parse import unquote, urljoin, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from sphinx_external_toc.parsing import parse_toc_yaml

from tests.book.chapters import CHAPTERS
from tests.browser import axe, reader
from tools import ROOT

PAGES = sorted(name.removesuffix(".md") for name in parse_toc_yaml(ROOT / "book" / "_toc.yml"))
CHAPTER_PAGES = [f"{path.parent.name}/{path.stem}" for path in CHAPTERS]
FAULTS = reader.script("faults")
WIDTH_FAULTS = reader.script("width_faults")
MAX_BYTES = 2_000_000


@cache
def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in read(path).find_all(id=True)}


def local_targets(site, name, selector):
    """Give the file and the fragment of each link or source that stays inside the site."""
    for tag in read(site / f"{name}.html").select(selector):
        url = urlsplit(urljoin(f"/site/{name}.html", tag.get("href") or tag["src"]))
        if not (url.scheme or url.netloc):
            assert url.path.startswith("/site/"), f"{url.path} would break under a path prefix"
            yield site / unquote(url.path).removeprefix("/site/"), unquote(url.fragment)


def test_every_chapter_is_in_the_contents():
    assert set(CHAPTER_PAGES) <= set(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(site, name):
    for file, fragment in local_targets(site, name, "[href]:not([href='']), [src]"):
        assert file.is_file()
        assert not fragment or fragment in anchors(file)


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_light(site, name):
    files = {site / f"{name}.html", *(file for file, _ in local_targets(site, name, "img"))}
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) <= MAX_BYTES


@pytest.mark.parametrize("name", PAGES)
def test_the_page_works_on_a_phone_and_passes_axe(phone, name):
    """These are one test, since loading a page is much of the cost."""
    failed, logged = [], []
    phone.on("console", lambda message: message.type == "error" and logged.append(message.text))
    phone.on("response", lambda response: response.ok or failed.append(response.url))
    reader.visit(phone, name)
    if name in CHAPTER_PAGES:
        reader.check_slider(phone.locator(".companion-slider").first)
        reader.check_solution(phone.locator(".admonition.solution").first)
    reader.unfold(phone)
    assert phone.evaluate(FAULTS) + phone.evaluate(WIDTH_FAULTS) == []
    assert failed + logged == []
    assert axe.findings(phone) == []


@pytest.mark.parametrize("name", [name for name in PAGES if name in CHAPTER_PAGES])
def test_the_download_is_a_plain_notebook(site, name):
    ((file, _),) = local_targets(site, name, ".run-bar a[download]")
    notebook = nbformat.read(file, as_version=4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.findall(r"\{[\w:-]+\}`.*|```\{.*|Code\(\)|Solution\(title", text)
    assert text.count("<details>") >= 5


@pytest.mark.parametrize("name", ["index", "reference/api/plots"])
def test_the_sidebars_pass_axe(desktop, name):
    reader.visit(desktop, name)
    reader.unfold(desktop)
    assert axe.findings(desktop) == []


def test_the_keyboard_walks_meet_every_kind_of_control(site):
    def kinds(names):
        return {
            (tag.name, *tag.parent.get("class", ()))
            for name in names
            for tag in read(site / f"{name}.html").select(
                "button, input, select, summary, textarea"
            )
        }

    assert kinds(PAGES) == kinds(name for name, _ in reader.WALKS)


def test_the_check_notices_each_kind_of_fault(phone):
    phone.goto("reference/notation.html")
    phone.evaluate(
        r"""async () => {
            await MathJax.startup.promise;
            const article = document.querySelector("article");
            const add = (html) => article.insertAdjacentHTML("beforeend", html);
            add(String.raw`<p class="math">\(x^1^2\)</p>`);
            await MathJax.typesetPromise();
            add(String.raw`<p style="width: 900px">$\alpha$ <img src="data:,"></p>`);
        }"""
    )
    assert {fault.partition(":")[0] for fault in phone.evaluate(FAULTS)} == {
        "formula with an error",
        "left as TeX or markup",
        "broken image",
        "no alt text",
        "sideways scroll",
    }
