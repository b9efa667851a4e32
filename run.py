"""Set the project up in .venv, then run a command there. `python run.py --help` lists them."""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
#: The extras of pyproject.toml that a command needs, if those of the book are not enough.
EXTRAS = {
    "test": ("test",),
    "bench": ("test", "bench"),
    "lint": ("test", "bench", "lint"),  # mypy reads the types of all that is imported.
    "check-install": ("lint",),
}


def set_up(command: str) -> None:
    """Install this checkout and what `command` needs, at the locked versions, if not yet done."""
    stamp = VENV / "installed"
    sources = [(ROOT / name).read_text("utf-8") for name in ("requirements.txt", "pyproject.toml")]
    wanted = "\n".join([str(ROOT), *sources])
    # Stamps are written last, so an interrupted set-up is started again.
    if not (stamp.exists() and stamp.read_text("utf-8") == wanted):
        print(f"Setting up {VENV}. This takes a few minutes, once.", flush=True)
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    elif all((VENV / f"installed-{extra}").exists() for extra in EXTRAS.get(command, ())):
        return
    else:
        print(f"Adding what `{command}` needs to {VENV}.", flush=True)
    extras = ("book", *EXTRAS.get(command, ()))
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    install += ["--constraint", "requirements.txt", "--editable", f".[{','.join(extras)}]"]
    if subprocess.call(install, cwd=ROOT):
        sys.exit("The set-up failed: pip gives the cause above. Run the command again to retry.")
    for extra in extras:
        (VENV / f"installed-{extra}").touch()
    stamp.write_text(wanted, "utf-8")


def main() -> int:
    """Hand the command line to `tools`, inside the environment."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Python 3.11 or later is needed; this is {sys.version.split()[0]}.")
    set_up(sys.argv[1] if sys.argv[1:] else "")
    environment = os.environ | {
        "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}",
        "PYTHONPATH": str(ROOT),
        "PYTHONUTF8": "1",
        "JUPYTER_PREFER_ENV_PATH": "1",
    }
    with subprocess.Popen([PYTHON, "-P", "-m", "tools", *sys.argv[1:]], env=environment) as command:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to handle.
        signal.signal(signal.SIGTERM, lambda *_: command.terminate())
        return command.wait()


if __name__ == "__main__":
    sys.exit(main())
