"""Answering exercises in the page."""

from playwright.sync_api import expect

from tests.browser.engines import in_each_browser
from tests.site.serve.reader import ANSWER, LAST_SOLUTION, PROOF, SOLUTION

RIGHT = "def allowed(n):\n    return 1 - 0.05 ** (1 / n)\nhalved = allowed(2 * n_test)"


def check(reader, code=None):
    reader.run(ANSWER, code, button="Check", until="Checked")
    return reader.output(ANSWER).get_by_role("listitem")


@in_each_browser
def test_an_answer_is_checked_and_never_sees_a_solution(reader):
    expect(reader.page.locator(".exercise + .answer:has(.CodeMirror) + .solution")).to_have_count(2)
    expect(reader.cell(PROOF).get_by_role("button", name="Check")).to_have_count(0)
    expect(check(reader)).to_contain_text(["not answered yet"] * 2)

    reader.unfold(LAST_SOLUTION)
    reader.run(LAST_SOLUTION)  # which needs the first solution
    expect(check(reader, "pass")).to_contain_text(["halved is not defined", "allowed is not def"])

    verdicts = check(reader, "halved = 2.95\nallowed = lambda n: 1 / n")
    expect(verdicts).to_contain_text(["looks like a percentage", "every value is too low"])
    reader.press("Show the hint", ANSWER)
    expect(reader.page.locator(".hint p").first).to_be_visible()

    expect(check(reader, RIGHT)).to_contain_text(["is right"] * 2)
    reader.run(PROOF, "print(f'{halved:.4f}', n_test)")
    reader.expect_output(PROOF, "0.0295 50")

    reader.type(ANSWER, "halved = 0")
    expect(reader.output(ANSWER)).to_contain_text("Out of date", use_inner_text=True)
    reader.press("Refresh", ANSWER)
    expect(verdicts.first).to_contain_text("too low")


def test_a_broken_or_endless_attempt_blocks_nothing(reader):
    reader.type(PROOF, "print(n_test)")
    attempts = {
        "n_test = 1; 1 / 0": "raised ZeroDivisionError",
        "def unfinished(": "raised SyntaxError",
        "import time; n_test = 1\nwhile True: time.sleep(0.1)": "took over 10 seconds",
    }
    for attempt, why in attempts.items():
        reader.type(ANSWER, attempt)
        reader.run(PROOF, until=f"Done. Left out: your answer to Exercise 1.1, which {why}")
        reader.expect_output(PROOF, "50")

    reader.run(ANSWER, until="Running your answer")
    reader.run(ANSWER, "print('Mended')")  # It does not wait for the endless run.
    reader.expect_output(ANSWER, "Mended")

    for solution in (SOLUTION, LAST_SOLUTION):
        reader.unfold(solution)
    reader.type(SOLUTION, "n_test = 1; unfinished")
    reader.run(LAST_SOLUTION, "print(n_test)", until="Done. Left out: cell 1 of the solution")
    reader.expect_output(LAST_SOLUTION, "50")


def test_an_answer_in_words_is_kept_and_raises_nothing(reader):
    words = "It's the limit of Beta(1, b) as b → 0, so <b>no</b> proper prior does it."
    reader.run(PROOF, words, until="kept as words")
    reader.expect_output(PROOF, "")
    expect(reader.cell(PROOF).locator(".cm-string")).to_have_count(0)
    reader.page.reload()
    reader.expect_code(PROOF, words)
    assert [c.source for c in reader.download().cells if c.cell_type == "raw"] == [words]
