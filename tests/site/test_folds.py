from docutils import nodes
from docutils.core import publish_doctree
from myst_parser.parsers.docutils_ import Parser

from benchmarks.record import PAGE
from tools.site._folds import PrintFolds


def test_the_printed_benchmarks_keep_the_headlines_and_targets_and_name_each_fold():
    page = PAGE.read_text("utf-8")
    options = {"myst_heading_anchors": 3}
    document = publish_doctree(page, parser=Parser(), settings_overrides=options)
    assert "Forest on splice" in document.astext()
    PrintFolds(document).run()
    text = document.astext()
    assert "Forest on splice" not in text
    assert "details>" not in text
    assert text.count("In the web edition only: ") == page.count("<details>")
    assert "Mean width ratio" in text
    assert "longtable" in document.next_node(nodes.table)["classes"]
