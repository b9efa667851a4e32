"""The command line of `run.py`.

A command is a module with `main(arguments: list[str]) -> int`, which parses its own arguments.
"""

import argparse
import importlib
import sys

COMMANDS = {
    "book": ("tools.book", "build the book into _build/html"),
    "serve": ("tools.serve", "read the book with live cells and JupyterLab"),
    "pdf": ("tools.pdf", "build the book as a PDF"),
    "slides": ("tools.slides", "write a deck of slides for each chapter"),
    "test": ("tools.test", "run the unit tests, the doctests and every notebook"),
    "lint": ("tools.lint", "run ruff and mypy"),
    "check-install": ("tools.install", "try the package in clean environments"),
    "bench": ("benchmarks.record", "measure speed, memory and coverage beside peers"),
    "assignments": ("tools.grading.release", "write the student notebooks"),
    "grade": ("tools.grading.grade", "turn a folder of submissions into a gradebook"),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python run.py",
        epilog="\n".join(f"  {name:<15}{purpose}" for name, (_, purpose) in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those below")
    module, _ = COMMANDS[parser.parse_args(sys.argv[1:2]).command]
    return importlib.import_module(module).main(sys.argv[2:])


if __name__ == "__main__":
    sys.exit(main())
