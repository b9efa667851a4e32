"""Running the chapter's cells in the page."""

import re

from playwright.sync_api import expect

from tests.browser.engines import in_each_browser
from tests.site.serve.reader import (
    BOUND,
    FIGURE,
    LAST_SOLUTION,
    SETUP,
    SLIDER,
    SOLUTION,
    TABLE,
    wait_until,
)


@in_each_browser
def test_a_cell_gives_what_a_fresh_run_would_however_often_it_is_run(reader, server):
    log = server.workspace / "runs.txt"
    reader.type(
        SETUP,
        "import numpy as np, matplotlib as mpl, pathlib\n"
        "with open('runs.txt', 'a') as log: log.write('ran ')\n"
        "rng, seen = np.random.default_rng(0), []",
    )
    reader.type(
        BOUND,
        "seen.append(1); mpl.rcParams['font.size'] += 1\n"
        "print(f'{rng.random():.3f}', seen, mpl.rcParams['font.size'], 'later' in dir())",
    )
    reader.page.keyboard.press("Shift+Enter")
    reader.expect_output(BOUND, "0.637 [1] 11.0 False")
    reader.run(TABLE, "later = 1")
    for _ in range(2):
        reader.run(BOUND)
        reader.expect_output(BOUND, "0.637 [1] 11.0 False")
    assert log.read_text() == "ran "  # The first cell was not run again.

    for _ in range(2):  # No checkpoint can undo this.
        reader.run(BOUND, "np.pi += 1; print(f'{np.pi:.2f}')")
        reader.expect_output(BOUND, "4.14")
    assert log.read_text() == "ran ran "

    for cell in (SETUP, BOUND):
        reader.press("Restore", cell)
    reader.run(BOUND)
    expect(reader.output(BOUND).locator(".live-output")).to_have_text("Bound: 0.0582")


@in_each_browser
def test_outdated_outputs_are_marked_and_one_press_refreshes_them(reader):
    marks = reader.page.locator(".live-mark:not([hidden])")
    expect(marks).to_have_count(0)
    reader.type(TABLE, "plt.rcParams['lines.linewidth'] = 9; n_test")
    expect(marks).to_have_count(5)
    expect(reader.output(BOUND)).not_to_contain_text("Out of date", use_inner_text=True)

    figure = reader.output(FIGURE)
    reader.press("Refresh", FIGURE)  # Its code is folded.
    expect(marks).to_have_count(3)
    expect(figure.locator("img:visible")).to_have_attribute("src", re.compile("^data:"))
    expect(figure.locator("img:visible")).to_have_attribute("alt", "A falling curve.")
    expect(figure).to_contain_text("Figure 1.1")
    reader.expect_output(TABLE, "50")

    reader.press("Refresh 3 out of date")
    expect(marks).to_have_count(0)
    expect(reader.output(LAST_SOLUTION).locator(".live-output")).to_have_text("The same: 0.0582")
    reader.output(SLIDER).get_by_role("slider").press("End")
    expect(reader.output(SLIDER).locator("output:visible")).to_have_text("0.99")

    reader.press("Restore", TABLE)
    expect(marks).to_have_count(0)
    expect(figure.locator("img:visible")).to_have_attribute("src", re.compile("_images"))

    # The book's claims do not object to an experiment, and the reader's own are not the book's.
    reader.unfold(SOLUTION)
    reader.run(SOLUTION, "n_test = 3; print(n_test)")
    reader.type(BOUND, "assert n_test < 0, '<b>mine</b>'")
    reader.run(TABLE, until="Cell 2 raised AssertionError. It must run first")
    expect(reader.output(BOUND)).to_contain_text("AssertionError: <b>mine</b>")


def test_output_is_capped_and_stop_always_stops(reader, server):
    reader.run(SETUP, "i = 0\nwhile True: i += 1; print(i, 'x' * 9999)", until="Running")
    expect(reader.output(SETUP)).to_contain_text("too long")
    kernel = max(server.kernels(), key=lambda kernel: kernel.create_time())
    memory = kernel.memory_info().rss
    reader.page.wait_for_timeout(500)
    assert kernel.memory_info().rss < memory + 20e6
    reader.press("Stop")
    expect(reader.message).to_have_text("Stopped.")
    assert len(reader.output(SETUP).inner_text()) < 25_000

    reader.run(SETUP, "for i in range(10**5): print(i)\nfor i in range(500): display(i)")
    expect(reader.output(SETUP)).to_contain_text("99999")
    expect(reader.output(SETUP)).to_contain_text("too many")
    assert reader.output(SETUP).locator("pre").count() < 55

    bar = "from tqdm import tqdm\nfor _ in tqdm(range(3), leave=False, mininterval=0): print(7)"
    reader.run(SETUP, bar)
    expect(reader.output(SETUP).locator("pre")).to_have_text(["7\n7\n7"])

    # One call of C code, which hears no interrupt, makes a folder and then never ends.
    deaf = "any(it.chain(map(os.mkdir, ['deaf']), it.repeat(0)))"
    reader.run(SETUP, f"import itertools as it, os\n{deaf}", until="Running")
    wait_until((server.workspace / "deaf").exists, reader.page)
    reader.press("Stop")
    expect(reader.message).to_contain_text("Python was ended")
    assert not kernel.is_running()

    reader.run(SETUP, "import os; os._exit(1)", until="Python died")
    reader.run(SETUP, "6 * 7")
    reader.expect_output(SETUP, "42")
    assert server.kernels()
    reader.page.goto("book/index.html")
    wait_until(lambda: not server.kernels(), reader.page)
