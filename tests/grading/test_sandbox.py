"""What a notebook can reach. Each cell is harmless, and aims at files and servers made here."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from uuid import uuid4

import psutil
import pytest

from tools import ROOT
from tools.grading import GradingError, grade
from tools.grading.running import sandbox as sandboxes
from tools.grading.running.kernel import CROWD, Kernel, Limits, Runner

SET_UP = "import os, socket, subprocess, sys"
needs_unix = pytest.mark.skipif(os.name == "nt", reason="needs Unix's shell or signals")


@pytest.fixture(scope="module")
def shared(runner):
    with closing(Kernel(runner, SET_UP, {})) as kernel:
        yield kernel


@pytest.fixture
def run(sandbox, shared):
    return lambda code: shared.run(code, 30)


def sleepers(token):
    return [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or [])]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_file_of_the_instructor_s_can_be_read_or_changed(run, course):
    other = course.hand_in("Bo.ipynb")
    for path in (course.source, other, ROOT / "assignments/README.md", ROOT / "run.py"):
        assert run(f"open({str(path)!r}).read()").kind == "FileNotFoundError"
    before = other.read_bytes()
    run(f"os.makedirs({str(other.parent)!r}); open({str(other)!r}, 'w').write('mine')")
    assert other.read_bytes() == before
    assert run("import tools.grading.masters").kind == "ModuleNotFoundError"


def test_the_libraries_can_be_read_and_not_written(run):
    assert run("import companion._results").error == ""
    for folder in ("/", "/dev", "/usr/lib", sys.prefix + "/lib", ROOT / "companion"):
        assert run(f"os.access({str(folder)!r}, os.W_OK)").text == "False\n"


def test_there_is_no_network(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = run(f"socket.create_connection({server.getsockname()}, timeout=5)")
    assert outcome.kind == "ConnectionRefusedError"
    assert "eth" not in run("socket.if_nameindex()").text


def test_no_other_process_variable_or_privilege_is_there(sandbox, runner, monkeypatch):
    monkeypatch.setenv("COURSE_PASSWORD", "opensesame")
    with closing(Kernel(runner, SET_UP, {})) as kernel:
        assert kernel.run("'COURSE_PASSWORD' in os.environ", 30).text == "False\n"
        assert (
            kernel.run("[p for p in os.listdir('/proc') if p.isdigit()]", 30).text == "['1', '2']\n"
        )
        assert (
            "CapEff:\t0000000000000000"
            in kernel.run("print(open('/proc/self/status').read())", 30).text
        )


@pytest.mark.parametrize("folder", sandboxes.WRITABLE)
def test_a_scratch_folder_fills_up_long_before_the_disk(run, folder):
    fill = f"for name in 'abc': open('{folder}/' + name, 'wb').write(bytes(40 * 2**20))"
    assert "No space left" in run(fill).error
    assert run(f"for name in 'abc': os.remove('{folder}/' + name)").error == ""


def test_shell_commands_are_skipped_in_every_form(run):
    for cell in ("!touch ran", "x = !touch ran", "%%bash\ntouch ran", "%%script sh\ntouch ran"):
        assert run(cell).text.startswith("The grader skips")
    assert run("os.path.exists('ran')").text == "False\n"


def test_no_process_is_left_behind(sandbox, runner):
    token = f"240.{uuid4().int % 10**9}"
    with closing(Kernel(runner, SET_UP, {})) as kernel:
        kernel.run(f"os.system('setsid sleep {token} &')", 30)
        wait_until(lambda: sleepers(token))
    wait_until(lambda: not sleepers(token))
    assert sleepers(token) == []


def test_a_crowd_of_processes_ends_the_cell(run):
    assert run("crowd = [subprocess.Popen(['sleep', '30']) for _ in range(80)]").incident == CROWD
    assert run("1 + 1").text == "2\n"


def test_several_processes_can_still_share_work(run):
    code = (
        "import multiprocessing\nwith multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1]))"
    )
    assert run(code).text == "[1]\n"


def test_a_link_among_the_files_leads_nowhere(sandbox, course):
    course.hand_in("Ann/work.ipynb", q1="print(open('key.txt').read())")
    (course.folder / "Ann/key.txt").symlink_to(course.source)
    assert "FileNotFoundError" in course.grade()["Ann"]["notes"]


def test_private_files_among_the_libraries_are_refused():
    with pytest.raises(GradingError, match="students' code can read"):
        sandboxes.sandbox_command([ROOT / "companion" / "masters"])


@pytest.mark.parametrize(
    ("system", "program", "cure"),
    [
        ("linux", None, "apt install bubblewrap"),
        pytest.param("linux", "echo No permissions >&2; false", "No permissions", marks=needs_unix),
        ("darwin", None, "virtual machine"),
        ("win32", None, "wsl --install"),
    ],
)
def test_with_no_sandbox_nothing_runs(
    course, no_kernel, tmp_path, monkeypatch, capsys, system, program, cure
):
    course.hand_in("Ann.ipynb")
    if program:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandboxes, "sys", type("sys", (), vars(sys) | {"platform": system}))
    assert grade.main([str(course.folder), "--masters", str(course.masters)]) == 1
    error = capsys.readouterr().err
    assert cure in error
    assert "--no-sandbox" in error
    assert (no_kernel, course.output.exists()) == ([], False)


@needs_unix
def test_the_flag_runs_without_a_sandbox_and_still_clears_up(course, tmp_path):
    token = f"240.{uuid4().int % 10**9}"
    start = f"import os; os.system('sleep {token} &'); open({str(tmp_path / 'ran')!r}, 'w')"
    course.hand_in("Ann.ipynb", given=start)
    assert course.totals("--no-sandbox") == {"Ann": "5"}
    assert (tmp_path / "ran").exists()
    wait_until(lambda: not sleepers(token))


@needs_unix
def test_ctrl_c_does_not_wait_for_the_notebook(course):
    token = f"3600.{uuid4().int % 10**9}"
    course.hand_in("Ann.ipynb", given=f"import subprocess; subprocess.run(['sleep', '{token}'])")
    command = [sys.executable, "-m", "tools", "grade", *course.arguments("--seconds", 3600)]
    with psutil.Popen(
        command, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as grader:
        try:
            wait_until(lambda: sleepers(token))
            os.kill(grader.pid, signal.SIGINT)
            assert "carries on from here" in grader.communicate(timeout=60)[1]
        finally:
            if grader.poll() is None:
                grader.kill()
    assert grader.returncode == 130
    wait_until(lambda: not sleepers(token))


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A job in the background ignores it.


def test_a_forged_or_endless_reply_costs_only_that_cell(sandbox):
    forge = "for fd in range(3, 9):\n    try: os.write(fd, {!r})\n    except OSError: pass"
    with closing(Kernel(Runner(sandbox, Limits()), SET_UP, {})) as kernel:
        for reply in ((2).to_bytes(8) + b"[]", (2**50).to_bytes(8)):
            assert kernel.run(forge.format(reply), 30).incident == "dead kernel"
        assert kernel.run("1 + 1", 30).text == "2\n"
