"""Link the package's names in the text to the reference. A name in doubt stays as it is."""

import ast
import inspect
import pkgutil
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats
from docutils import nodes
from sklearn.utils.discovery import all_estimators, all_functions
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import make_refnode

from tools.site.quick_check import claim

PACKAGE = "companion"
_MENTION = re.compile(r"(?P<name>[A-Za-z_]\w*(\.\w+)*)(?P<call>\([^()]*(\([^()]*\)[^()]*)*\))?")
_ANOTHERS = re.compile(rf"(?<!package)(?<!{PACKAGE})\w['’]s\s+$")  # as in "scikit-learn's `clone`"
# Links, and what is itself clicked or copied into the contents.
_NO_LINK_INSIDE = (nodes.reference, nodes.title, addnodes.desc_signature, claim)


class PageNames:
    """What the code of a page calls by each name: a part of the package, or something else."""

    def __init__(self, sources: Iterable[str]) -> None:
        self.imported: dict[str, str] = {}
        self.other: set[str] = set()
        self.reached: set[str] = set()  # such as "weak.sign_test"
        for source in sources:
            with suppress(SyntaxError):  # Outputs and shell commands are blocks too.
                for node in ast.walk(ast.parse(source)):
                    self._note(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.ImportFrom(module=module, names=aliases):
                for alias in aliases:
                    if (module or "").partition(".")[0] == PACKAGE:
                        self.imported[alias.asname or alias.name] = f"{module}.{alias.name}"
                    else:
                        self.other.add(alias.asname or alias.name)
            case ast.Import(names=aliases):
                self.other |= {alias.asname or alias.name for alias in aliases} - {PACKAGE}
            case ast.Attribute(value=ast.Name(id=owner), attr=name):
                self.reached.add(f"{owner}.{name}")
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.FunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.arg(arg=name)
            ):
                self.other.add(name)


class Reference:
    """The documented functions, classes and methods, by their full names."""

    def __init__(self, documented: Iterable[str]) -> None:
        self.documented = frozenset(documented)
        self.modules = {".".join(name.split(".")[:2]) for name in self.documented} - self.documented
        self._by_last_name: dict[str, list[str]] = {}
        self._arguments_and_fields: set[str] = set()
        for name in self.documented:
            owner, _, last = name.rpartition(".")
            target = pkgutil.resolve_name(name)
            if owner == PACKAGE or owner in self.modules:
                self._by_last_name.setdefault(last, []).append(name)
            if inspect.isclass(target):
                self._arguments_and_fields.update(dir(target))
            with suppress(TypeError, ValueError):
                self._arguments_and_fields.update(inspect.signature(target).parameters)

    def resolve(self, text: str, page: PageNames, module: str = "") -> str | None:
        """Give the full name of what `text` mentions, on a page that may document a `module`."""
        if not (mention := _MENTION.fullmatch(text)):
            return None
        first, dot, rest = mention["name"].partition(".")
        if first == PACKAGE:
            name = mention["name"]
        elif first in page.other:
            return None
        elif first in page.imported:
            name = page.imported[first] + dot + rest
        elif dot and f"{PACKAGE}.{first}" in self.modules:
            name = f"{PACKAGE}.{mention['name']}"
        elif owner := self._unqualified(first, page, module, called=bool(mention["call"])):
            name = owner + dot + rest
        else:
            return None
        return self._documented_as(name)

    def _documented_as(self, name: str) -> str | None:
        """Follow a short name, such as `companion.evaluate`, to its subpackage."""
        if name in self.documented or name in self.modules:
            return name
        first, dot, rest = name.removeprefix(f"{PACKAGE}.").partition(".")
        exported = getattr(pkgutil.resolve_name(PACKAGE), first, None)
        for full in self._by_last_name.get(first, []):
            if pkgutil.resolve_name(full) is exported and full + dot + rest in self.documented:
                return full + dot + rest
        return None

    def _unqualified(self, name: str, page: PageNames, module: str, *, called: bool) -> str | None:
        candidates = self._by_last_name.get(name, [])
        if name in self._arguments_and_fields:
            return None
        if f"{module}.{name}" in candidates:
            return f"{module}.{name}"
        if len(candidates) != 1:
            return None
        (full,) = candidates
        is_main = hasattr(pkgutil.resolve_name(PACKAGE), name)
        # A plain word may be a key or a column, so it needs more evidence than other names do.
        is_plain_word = name.isalpha() and name[1:].islower()
        if {full.removeprefix(f"{PACKAGE}."), f"{PACKAGE}.{name}"} & page.reached:
            return full if is_main or not (is_plain_word and name.islower()) else None
        if is_plain_word and not (is_main and (called or module)):
            return None
        return None if name in _other_libraries() else full


@cache
def _other_libraries() -> set[str]:
    learn = {name for name, _ in [*all_estimators(), *all_functions()]}
    return learn.union(dir(np), dir(pd), dir(scipy.stats))


_reference = cache(Reference)


class LinkNames(SphinxPostTransform):
    default_priority = 40  # after the links that were written by hand, and the titles of solutions
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        objects = self.env.domaindata["py"]["objects"]
        places = {
            name: (entry.docname, entry.node_id)
            for name, entry in objects.items()
            if entry.objtype in ("function", "class", "method") and not entry.aliased
        }
        reference, here = _reference(frozenset(places)), self.env.docname
        pages = {name.rpartition(".")[0]: page for name, (page, _) in places.items()}
        places |= {module: (pages[module], "") for module in reference.modules}
        module = next((name for name in reference.modules if pages[name] == here), "")
        # On a page of the reference, each example has names of its own.
        code = [] if module else self.document.findall(nodes.literal_block)
        page = PageNames(block.astext() for block in code)
        for literal in list(self.document.findall(nodes.literal)):
            name = _may_link(literal) and reference.resolve(literal.astext(), page, module)
            if name and name not in (module, *_described(literal)):
                link = make_refnode(self.app.builder, here, *places[name], literal.deepcopy())
                link["classes"].append("api-link")
                literal.replace_self(link)


def _ancestors(node: nodes.Node) -> Iterator[nodes.Element]:
    while node := node.parent:
        yield node


def _may_link(literal: nodes.literal) -> bool:
    before = literal.previous_sibling()
    if isinstance(before, nodes.Text) and _ANOTHERS.search(before):
        return False
    return not any(isinstance(node, _NO_LINK_INSIDE) for node in _ancestors(literal))


def _described(literal: nodes.literal) -> list[str]:
    """Name the objects in whose description this stands."""
    descriptions = (node for node in _ancestors(literal) if isinstance(node, addnodes.desc))
    return [name for description in descriptions for name in description[0]["ids"]]
