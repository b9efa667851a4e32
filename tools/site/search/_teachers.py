"""Find the section that teaches each term, in the chapters that the glossary points to."""

import re
from collections import defaultdict
from functools import cache, partial

import snowballstemmer

from tools.site.search._passages import Passage

_stem = cache(snowballstemmer.stemmer("english").stemWord)


def mark_teachers(passages: list[Passage]) -> None:
    sections = defaultdict(list)
    for passage in passages:
        if passage.kind in ("section", "recipe"):
            sections[passage.url.partition("#")[0]].append(passage)
    for term in passages:
        evidence = partial(_evidence, [_stems(name) for name in term.names])
        for page in {link.partition("#")[0] for link in term.links}:
            if best := max(sections[page], key=evidence, default=None):  # or else its opening
                best.teaches += term.names


def _evidence(names: list[str], section: Passage) -> tuple[int, ...]:
    """List the signs that a section teaches one of `names`, the strongest first."""
    text, stressed = _stems(section.text), [_stems(phrase) for phrase in section.stressed]
    # A chapter's title speaks for the whole chapter, and not for its opening.
    headings = [_stems(name) for name in section.names] if "#" in section.url else []
    return (
        any(heading in names for heading in headings),
        any(phrase in names for phrase in stressed),
        any(name in phrase for phrase in headings + stressed for name in names),
        sum(text.count(name) for name in names),
        max(min(text.count(f" {word[:6]}") for word in name.split()) for name in names),
    )


@cache
def _stems(phrase: str) -> str:
    """Drop case, punctuation and endings, and put a space on both sides of each word."""
    words = re.findall(r"\w+", re.sub(r"[’']s\b", "", phrase.lower()))
    return f" {' '.join(map(_stem, words))} "
