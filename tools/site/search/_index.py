"""Index the passages with Pagefind, and pack all that the browser needs into one script.

A page that is opened from a file may load a script, but may not fetch a file as Pagefind does.
"""

import base64
import json
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from html import escape
from pathlib import Path

from sphinx.errors import ExtensionError

from tools.site.search._passages import Passage

_NEEDED = ("pagefind.js", "pagefind-entry.json", "wasm.en.*", "*.pf_meta", "index/*", "fragment/*")
_SHOWN = ("url", "title", "place", "kind", "names", "teaches")


def write_index(passages: list[Passage], target: Path) -> None:
    text = _folded(" ".join(_words_of(passage) for passage in passages))
    words = Counter(re.findall(r"\w+", text))
    compounds = _compounds(text)
    index = {
        "files": _run_pagefind(passages),
        "passages": [{key: getattr(passage, key) for key in _SHOWN} for passage in passages],
        "words": [word for word, _ in words.most_common()] + compounds,
        "compounds": compounds,
        "abbreviations": _abbreviations(passages, text, words),
    }
    target.write_text(f"window.bookSearchIndex = {json.dumps(index)};\n", "utf-8")


def _words_of(passage: Passage) -> str:
    return " ".join([passage.title, *passage.names, *passage.code, passage.text])


def _folded(text: str) -> str:
    signs = unicodedata.normalize("NFD", text.lower())
    return re.sub("[\u0300-\u036f⁅⁆⟦⟧]", "", signs)


def _compounds(text: str) -> list[str]:
    """List the phrases that the book hyphenates more often than not; each is indexed as a word."""
    counts = Counter(re.findall(r"\w+(?:-\w+)+", text))
    return [word for word, count in counts.items() if count > text.count(word.replace("-", " "))]


def _abbreviations(passages: list[Passage], text: str, words: Counter[str]) -> dict[str, str]:
    """Read initials as the glossary's commonest term that has them, unless they are commoner."""
    terms = [_folded(name) for one in passages if one.kind == "term" for name in one.names]
    meanings = {}
    for count, term in sorted((text.count(term), term) for term in terms if term.isascii()):
        initials = "".join(word[0] for word in re.findall(r"\w+", term))
        if len(initials) > 1 and "," not in term and count > words[initials]:
            meanings[initials] = term
    return meanings


def _document(passage: Passage) -> str:
    fields = {
        "title": " ".join([passage.title, *passage.names]),
        "teaches": " ".join(passage.teaches),
        "stressed": " ".join(passage.stressed),
        "code": " ".join(passage.code),
    }
    head = "".join(
        f'<meta data-pagefind-meta="{name}[content]" content="{escape(value)}">'
        for name, value in fields.items()
    )
    return f'<html lang="en"><head>{head}</head><body><p>{escape(passage.text)}</p></body></html>'


def _run_pagefind(passages: list[Passage]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        for number, passage in enumerate(passages):
            Path(folder, f"{number}.html").write_text(_document(passage), "utf-8")
        output = Path(folder, "pagefind")
        command = [sys.executable, "-m", "pagefind", "--site", folder, "--max-fragments", "16"]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
        if run.returncode:
            raise ExtensionError(f"Pagefind could not index the book.\n{run.stdout}{run.stderr}")
        return {
            file.relative_to(output).as_posix(): base64.b64encode(file.read_bytes()).decode()
            for pattern in _NEEDED
            for file in sorted(output.glob(pattern))
        }
