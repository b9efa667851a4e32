"""The titles of folded boxes."""

from typing import Any

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform


class UnlinkFoldTitles(SphinxPostTransform):
    """The whole title unfolds its box, so a link there is a tab stop that cannot be followed."""

    default_priority = 31  # after sphinx-exercise has linked each solution to its exercise
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for title in self.document.findall(nodes.title):
            if "dropdown" in title.parent["classes"]:
                for link in list(title.findall(nodes.reference)):
                    link.parent.replace(link, link.children)
