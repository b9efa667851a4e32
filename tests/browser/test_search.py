"""The search of the real book."""

import re
from functools import cache
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser import chromium
from tests.browser.engines import in_each_browser
from tests.browser.search_queries import COMMON, FURTHER, GLOSSARY
from tools import ROOT

HITS = ".search-results li > a"
NOISE = re.compile(r"\\|\$|[_^]\{|[⁅⁆⟦⟧¶]|\w#|>>>|import \w+ as|Show the code|Click to| is \.")
FIRST_HITS = """async (queries) => {
    const engine = await BookSearch.open(window.bookSearchIndex);
    const found = {};
    for (const query of queries) {
        found[query] = (await engine.search(query)).hits.slice(0, 4).map((hit) => hit.passage.url);
    }
    return found;
}"""


@pytest.fixture(scope="module")
def searching(browser, base):
    """One tab with the dialog open, for all the tests that only type and read."""
    with chromium.tab(browser, base) as page:
        page.goto("reference/api/index.html")
        page.keyboard.press("ControlOrMeta+k")
        yield page


def ask(page, query):
    page.locator("input[name=q]:visible").fill(query)
    expect(page.locator(".search-results")).to_have_attribute("data-query", query)
    return page.locator(HITS)


@cache
def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def opens_at(site, href):
    """Give the page of a link, and the heading that stands at its anchor there."""
    url = urlsplit(href)
    page = read(site / url.path)
    target = page.find(id=url.fragment) if url.fragment else page.article.h1
    heading = target.find(re.compile(r"h\d")) if target.name == "section" else target
    name = (heading.find(class_="sig-name") or heading).get_text()
    return url.path.removesuffix(".html"), re.sub(r"^[\d.]+ |#$| · .*", "", name.strip())


def rank_of_the_right_section(page, site, base, query, right):
    links = ask(page, query).evaluate_all("links => links.map(link => link.href)")
    for rank, link in enumerate(links, 1):
        name, heading = opens_at(site, link.removeprefix(base))
        if {(name, heading), (name, heading.partition(", ")[0])} & set(right):
            return rank
    return None


@pytest.mark.parametrize("query", COMMON | FURTHER)
def test_the_right_section_leads_and_reads_well(searching, site, base, query):
    rank = rank_of_the_right_section(searching, site, base, query, (COMMON | FURTHER)[query])
    assert rank in ([1] if query in COMMON else [1, 2, 3])
    for hit in searching.locator(HITS).all_inner_texts():
        assert not NOISE.search(hit)


def test_each_term_finds_its_entry_and_then_its_chapter(searching, site):
    entries = {}
    for term in read(site / f"{GLOSSARY}.html").select("article dt"):
        english, _, russian = term.get_text().partition(" · ")
        synonyms = [] if ", or " in english else english.split(", ")
        entries |= dict.fromkeys(filter(None, [english, *synonyms, russian]), term)
    source = (ROOT / "book" / f"{GLOSSARY}.md").read_text("utf-8")
    assert len(set(entries.values())) == source.count("\n: ")

    ask(searching, "risk")
    for name, (first, *others) in searching.evaluate(FIRST_HITS, list(entries)).items():
        assert first == f"{GLOSSARY}.html#{entries[name]['id']}", name
        links = entries[name].find_next_sibling("dd").select("a")
        chapters = {urlsplit(link["href"]).path.removeprefix("../") for link in links}
        assert chapters & {urlsplit(url).path for url in others}, name


def test_no_passage_has_markup_or_a_hole(searching):
    ask(searching, "risk")
    texts = searching.evaluate(
        """async () => {
            const { pagefind } = await BookSearch.open(window.bookSearchIndex);
            const { results } = await pagefind.search(null);
            return Promise.all(results.map(async (result) => (await result.data()).content));
        }"""
    )
    assert len(texts) > 500
    for word in " ".join(texts).split():  # An excerpt may end at any space.
        assert (word.count("⁅"), word.count("⟦")) == (word.count("⁆"), word.count("⟧"))
    texts = [re.sub("[⁅⁆⟦⟧]", "", text) for text in texts]
    assert [
        found.string[max(0, found.start() - 40) :][:80]
        for found in map(NOISE.search, texts)
        if found
    ] == []


@pytest.mark.parametrize(
    ("query", "message", "first"),
    [
        ("bootstap", "“bootstap” was read as “bootstrap”", "Bootstrap"),
        ("SVM", "“svm” was read as “support vector machine”", "Support vector machine"),
        ("p value", "results", "p-value"),
        ("companion.weak.sign_test()", "result", "sign_test"),
        ("qqqq bootstrap", "does not have the word “qqqq”", "Bootstrap"),
        ("xyzzy", "No results. The book does not have the word “xyzzy”", None),
        ("constructor __proto__", "No results", None),
        ('"(*', "No results", None),
        ("<b>qqqq</b>", "“qqqq”", ""),
    ],
)
def test_a_query_is_read_kindly_and_stays_text(searching, query, message, first):
    hits = ask(searching, query)
    expect(searching.locator(".search-status")).to_contain_text(message)
    assert searching.locator(".search-results b").count() == 0
    if first is None:
        assert hits.count() == 0
    elif first:
        expect(hits.first.locator(".search-title")).to_have_text(first)


@in_each_browser
def test_the_keyboard_alone_leads_to_a_section(browser, base):
    with chromium.tab(browser, base) as page:
        page.goto("reference/glossary.html")
        assert not page.evaluate("window.bookSearchIndex")  # A page that is only read stays light.
        dialog = page.get_by_role("dialog", name="Search the book")
        page.keyboard.press("ControlOrMeta+k")
        page.keyboard.type("leakage")
        page.keyboard.press("Enter")  # before the index has come
        expect(page.locator("dt:target")).to_have_text("Leakage")
        expect(page.locator("dt:target")).to_be_in_viewport()
        expect(dialog).to_be_hidden()

        page.keyboard.press("ControlOrMeta+k")
        page.keyboard.type("nested cross-validation")  # which replaces the old query
        expect(page.locator(HITS).first).to_contain_text("Nested")
        page.get_by_role("button", name="Show more").press("Enter")
        expect(page.locator(HITS).nth(10)).to_be_focused()
        page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()

        page.keyboard.press("ControlOrMeta+k")
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
            page.keyboard.press(key)
        expect(page.locator(HITS).nth(1)).to_be_focused()
        section = page.locator(HITS).nth(1).get_attribute("href")
        page.keyboard.press("Enter")
        page.wait_for_url(section)
        page.evaluate("MathJax.startup.promise")
        expect(page.locator("section:target > :is(h2, h3)")).to_be_in_viewport()


@in_each_browser
def test_it_fits_a_phone(phone):
    phone.goto("reference/bibliography.html")
    phone.locator(".bd-header-article .search-button__button").click()
    ask(phone, "Efron")
    dialog = phone.locator("#pst-search-dialog")
    expect(dialog).to_be_in_viewport(ratio=1)
    for part in (dialog, phone.locator(".search-results")):
        assert part.evaluate("part => part.scrollWidth <= part.clientWidth")
    phone.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()


@in_each_browser
def test_it_works_in_a_page_opened_from_a_file(browser, site):
    with chromium.tab(browser, f"{site.as_uri()}/") as page:
        page.goto("search.html?q=hyperparameter")
        page.locator(HITS).first.click()
        expect(page.locator("dt:target")).to_have_text("Hyperparameter")


def test_a_lost_connection_is_reported_and_outlived(phone):
    phone.route("**/search-index.js", lambda route: route.abort())
    phone.goto("search.html?q=bias")
    expect(phone.locator(".search-status")).to_contain_text("could not be loaded")
    phone.unroute("**/search-index.js")
    expect(ask(phone, "risk").first).to_contain_text("The expected loss")


def test_every_page_has_this_search_and_no_other(site):
    for path in site.glob("**/*.html"):
        if {"_static", "slides"}.isdisjoint(path.relative_to(site).parts):
            html = path.read_text("utf-8")
            assert "_static/search.js" in html, path
            assert not re.search("searchtools|searchindex|language_data|sphinx_highlight", html)
    assert not (site / "searchindex.js").exists()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_citation_highlights_its_entry(browser, base, site, scheme):
    link = read(site / f"{GLOSSARY}.html").select_one("article a[href^='bibliography.html#']")
    with chromium.tab(browser, base, color_scheme=scheme) as page:
        page.goto(f"reference/{link['href']}")
        entry = page.locator(".citation:target")
        expect(entry).to_contain_text("Vorontsov")
        expect(entry).to_be_in_viewport()
        clear = "rgba(0, 0, 0, 0)"
        expect(entry).not_to_have_css("background-color", clear)
        expect(page.locator(".citation").first).to_have_css("background-color", clear)


def test_the_bibliography_sorts_names_as_they_are_printed(site):
    text = read(site / "reference" / "bibliography.html").article.get_text()
    names = ["Anonymous", "Barber", "Kääriäinen", "Kohavi", "Marques", "Mogstad", "Zhang"]
    assert sorted(names, key=text.index) == names
