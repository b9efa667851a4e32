"""The reader's work lasts, and nothing is overwritten in silence."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.browser.engines import in_each_browser
from tests.site.project import CHAPTER
from tests.site.serve.reader import (
    ANSWER,
    BOUND,
    FIGURE,
    PROOF,
    SETUP,
    SOLUTION,
    TABLE,
    Reader,
    serving,
    wait_until,
)

MARKUP = "print('</script><img src=x onerror=fail()> δ 😀')"


@in_each_browser
def test_work_survives_a_reload_a_link_and_a_closed_tab(browser, server):
    with chromium.tab(browser, server.base) as page:
        reader = Reader(page, server)
        reader.type(BOUND, MARKUP)
        page.reload()
        reader.expect_code(BOUND, MARKUP)
        expect(reader.message).to_contain_text("Your work is back")
        expect(reader.output(FIGURE)).to_contain_text("Out of date", use_inner_text=True)

        reader.type(ANSWER, "halved = 1")
        page.get_by_role("link", name="How to run the cells").click()
        page.wait_for_url("**/running.html")
        if browser.browser_type.name == "firefox":
            # Playwright would wait for a load, which Firefox's cache of past pages saves.
            page.goto(f"book/{CHAPTER}.html")
        else:
            page.go_back()
        reader.expect_code(ANSWER, "halved = 1")

        blank = page.context.new_page()
        reader.type(PROOF, "The last keystrokes")
        page.close()
        wait_until(
            lambda: sorted(server.saved()) == ["The last keystrokes", "halved = 1", MARKUP], blank
        )
    assert json.loads(server.work_file.read_bytes())["format"] == 1
    assert list(server.work_file.parent.iterdir()) == [server.work_file]

    with chromium.tab(browser, server.base) as page:  # which shares nothing with the first
        Reader(page, server).expect_code(PROOF, "The last keystrokes")


def test_two_tabs_lose_nothing(reader, server):
    other = Reader(reader.page.context.new_page(), server)
    reader.type(SETUP, "first = 1")
    reader.expect_saved(SETUP)
    other.page.evaluate("dispatchEvent(new Event('focus'))")
    other.expect_code(SETUP, "first = 1")

    reader.type(SETUP, "first = 2")
    reader.expect_saved(SETUP)
    other.type(SETUP, "first = 3")  # It has not seen the 2.
    expect(other.left_overs).to_have_text(["first = 2"])
    reader.type(BOUND, "second = 1")
    reader.expect_code(SETUP, "first = 3")
    expect(reader.left_overs).to_have_text(["first = 2"])

    reader.page.once("dialog", lambda dialog: dialog.accept())
    reader.page.get_by_role("button", name="Delete").click()
    expect(reader.left_overs).to_have_count(0)
    assert sorted(server.saved()) == ["first = 3", "second = 1"]


def test_when_the_chapter_changes_work_follows_its_cell_or_is_shown(reader, server):
    for cell, text in [(BOUND, MARKUP), (TABLE, "table = 1"), (ANSWER, "halved = 1")]:
        reader.type(cell, text)
    reader.expect_saved(ANSWER)
    page = f"_build/html/{CHAPTER}.html"
    server.project.edit(page, "Bound:", "Limit:", count=1)
    server.project.edit(page, 'id="ex-sample"', 'id="ex-renamed"', count=1)
    reader.page.reload()
    expect(reader.left_overs).to_have_text([MARKUP])
    expect(reader.message).to_contain_text("no cell for 1 piece")
    assert MARKUP in reader.download().cells[-1].source

    cell = '<div class="cell"><div class="cell_input"><pre>new = 1</pre></div></div>'
    server.project.edit(page, "<h2>", f"{cell}<h2>", count=1)
    reader.page.reload()
    reader.expect_code(TABLE + 1, "table = 1")
    reader.expect_code(ANSWER + 1, "halved = 1")
    reader.expect_code(BOUND + 1, "Limit:")


def test_the_download_has_the_work_and_reset_asks_first(reader, server):
    reader.unfold(SOLUTION)
    for cell, text in [(TABLE, "table = 1"), (SOLUTION, "mine = 1"), (ANSWER, "halved = 1")]:
        reader.type(cell, text)
    cells = reader.download().cells
    code = [cell for cell in cells if cell.cell_type == "code" and not cell.metadata.get("tags")]
    assert [code[TABLE].source, code[ANSWER].source] == ["table = 1", "halved = 1"]
    assert code[BOUND].outputs
    assert not code[FIGURE].outputs  # The book's may no longer be what the code gives.
    (index,) = (i for i, cell in enumerate(cells) if "mine = 1" in cell.source)
    assert cells[index].cell_type == "raw"
    assert "Solution to Exercise 1.1" in cells[index - 1].source

    reader.page.once("dialog", lambda dialog: dialog.dismiss())
    reader.press("Reset")
    reader.expect_code(TABLE, "table = 1")
    reader.page.once("dialog", lambda dialog: dialog.accept())
    reader.press("Reset")
    reader.expect_code(ANSWER, "halved = ...")
    wait_until(lambda: not server.saved(), reader.page)
    reader.press("Undo restore", ANSWER)
    wait_until(lambda: server.saved() == ["halved = 1"], reader.page)


@pytest.mark.parametrize(
    ("content", "error"), [('{"format": 1, "entr', "is damaged"), ('{"format": 2}', "format 2")]
)
def test_a_file_that_cannot_be_read_is_left_alone(reader, server, content, error):
    server.work_file.parent.mkdir(exist_ok=True)
    server.work_file.write_text(content)
    reader.page.reload()
    expect(reader.warning).to_contain_text(error)
    expect(reader.warning).to_contain_text(server.work_file.name)
    reader.type(SETUP, "meanwhile = 1")
    expect(reader.warning).to_contain_text("not saved")
    assert server.work_file.read_text() == content

    server.work_file.unlink()
    reader.expect_saved(SETUP)
    assert server.saved() == ["meanwhile = 1"]


def test_work_outlasts_a_stopped_server_and_follows_it_to_another_port(browser, project):
    with serving(project) as first, serving(project) as second:
        assert first.port != second.port
        with chromium.tab(browser, "http://127.0.0.1") as page:
            reader = Reader(page, first)
            first.stop()
            reader.type(SETUP, "typed = 'with no server'")
            expect(reader.warning).to_contain_text("The server has stopped")
            with page.expect_event("dialog") as asked:
                page.close(run_before_unload=True)
            asked.value.accept()

            with serving(project, port=first.port) as again:
                page = page.context.new_page()
                page.goto(f"{again.base}book/{CHAPTER}.html")
                reader = Reader(page)
                expect(reader.warning).to_contain_text("no token")
                page.context.new_page().goto(again.url)
                reader.expect_code(SETUP, "with no server")

            reader.run(BOUND, "typed = 'again'", until="connection to the server was lost")
            page.context.new_page().goto(second.url)
            reader.press("Continue there")
            page.wait_for_url(f"{second.base}book/{CHAPTER}.html")
            reader.expect_code(SETUP, "with no server")
            reader.expect_code(BOUND, "again")
            assert len(second.saved()) == 2


def test_a_link_alone_cannot_put_code_into_a_cell(reader, server):
    place = json.loads(reader.page.locator("#live-cells").text_content())["places"][SETUP]
    entry = {"id": "a", "time": 1, "text": "foreign = 1", "place": place}
    moved = {"key": "a", "changes": [{"id": "a", "replaces": [], "entry": entry}]}
    reader.page.goto("book/index.html")
    reader.page.goto(f"book/{CHAPTER}.html#moved={quote(json.dumps(moved))}")
    reader.type(BOUND, "mine = 1")
    reader.expect_saved(BOUND)
    assert server.saved() == ["mine = 1"]
