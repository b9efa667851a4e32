"""Print pages that are written for GitHub too, where a fold is a plain `details` element."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform

_OPENING = re.compile(r"<details>\s*<summary>(.*)</summary>\s*")
_HEADLINES = "<!-- headlines: table -->"


class PrintFolds(SphinxPostTransform):
    """Name each fold in place of its contents, and let the table of headlines run over pages."""

    default_priority = 4
    formats = ("latex",)

    def run(self, **kwargs: Any) -> None:
        for raw in list(self.document.findall(nodes.raw)):
            if opening := _OPENING.fullmatch(raw.astext()):
                self._leave_out(raw, title=re.sub("</?code>", "", opening[1]))
            elif raw.astext().strip() == _HEADLINES:
                table = raw.next_node(nodes.table, siblings=True)
                table["classes"] += ["longtable", "colwidths-given"]
                for spec, width in zip(table.findall(nodes.colspec), (1, 3), strict=True):
                    spec["colwidth"] = width

    def _leave_out(self, opening: nodes.raw, title: str) -> None:
        parent = opening.parent
        start = parent.index(opening)
        texts = [node.astext().strip() for node in parent[start:]]
        note = nodes.emphasis("", f"In the web edition only: {title}.")
        parent[start : start + texts.index("</details>") + 1] = [nodes.paragraph("", "", note)]
