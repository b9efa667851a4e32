"""What the PDF does differently. `booklayout.sty` defines the LaTeX commands that it uses."""

from sphinx.application import Sphinx

from tools.site._print import blocks, references, solutions, structure, tables


def setup(app: Sphinx) -> None:
    app.add_post_transform(structure.ArrangePages)
    app.add_post_transform(blocks.PrintCells)
    app.add_post_transform(blocks.PrintBoxes)
    app.add_post_transform(references.PrintReferences)
    app.add_post_transform(tables.FitTables)
    app.add_post_transform(solutions.MoveSolutions)
