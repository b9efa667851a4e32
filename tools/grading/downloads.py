"""A Sphinx extension: the role {assignment}`NAME` offers that student notebook for download."""

import os
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole

from tools.grading.masters import MASTERS, load_master
from tools.grading.release import write_notebook
from tools.site.installation import install_cell, wheel_address


class AssignmentRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        source = MASTERS / f"{self.text}.md"
        self.env.note_dependency(str(source))
        name = f"{self.text}.ipynb"
        notebook = load_master(source).student
        notebook.cells.insert(1, install_cell(wheel_address(self.config)))
        path = write_notebook(notebook, Path(self.env.doctreedir, name))
        target = "/" + Path(os.path.relpath(path, self.env.srcdir)).as_posix()
        link = addnodes.download_reference(self.rawtext, reftarget=target, refdoc=self.env.docname)
        link += nodes.literal(name, name, classes=["xref", "download"])
        return [link], []


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_role("assignment", AssignmentRole())
    return {"parallel_read_safe": True, "parallel_write_safe": True}
