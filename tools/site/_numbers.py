"""Faster references by number. Sphinx loads the whole target page anew for each one."""

from functools import cache
from typing import Any
from unittest.mock import patch

from docutils import nodes
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment


class LoadTargetsOnce(StandardDomain):
    def __init__(self, env: BuildEnvironment) -> None:
        super().__init__(env)
        self._load = cache(env.get_doctree)

    def _resolve_numref_xref(self, env: BuildEnvironment, *rest: Any) -> nodes.Element | None:
        # Others may change the page that they load, so only this reader shares one.
        with patch.object(env, "get_doctree", self._load):
            return super()._resolve_numref_xref(env, *rest)
