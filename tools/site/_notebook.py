"""A page as a notebook that reads well in any Jupyter."""

import base64
import mimetypes
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from bs4 import Tag
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.site._articles import read_article
from tools.site._hidden import is_hidden
from tools.site._markdown import Answer, Code, Solution, blocks, fence, fold, line, quote
from tools.site.installation import installation_cells
from tools.site.repository import Repository


def plain_notebook(
    site: Path, page: str, executed: NotebookNode, repository: Repository | None, wheel: str | None
) -> NotebookNode:
    """Join the text of a built page to the code and outputs of its executed source."""
    article = read_article(site / f"{page}.html")
    references = _references(article, site, page)
    _detach(article, site, page, repository)
    code = (cell for cell in executed.cells if cell.cell_type == "code" and not is_hidden(cell))

    title, *body = blocks(article)
    cells = [new_markdown_cell(title), *installation_cells(wheel)]
    texts: list[str] = []

    def end_text() -> None:
        if texts:
            cells.append(new_markdown_cell("\n\n".join(texts)))
            texts.clear()

    for block in [*body, *references]:
        if not isinstance(block, str) or block.startswith(("#", "**Exercise")):
            end_text()
        if isinstance(block, Code):
            cells.append(_code_cell(next(code)))
        elif isinstance(block, Answer):
            cells += [new_code_cell(block.starter), new_markdown_cell(block.hint)]
        elif isinstance(block, Solution):
            cells.append(new_markdown_cell(_folded(block, code)))
        else:
            texts.append(block)
    end_text()
    if next(code, None):
        raise ValueError(f"{page} has a code cell that the page does not show")
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # The default is random, so that no two builds would agree.
    metadata = {key: executed.metadata[key] for key in ("kernelspec", "language_info")}
    return new_notebook(cells=cells, metadata=metadata)


def _references(article: Tag, site: Path, page: str) -> list[str]:
    """List in full the works that the page cites."""
    entries = set()
    for link in article.select("a.reference.internal[title]"):
        target = urlsplit(urljoin(f"{page}.html", str(link["href"])))
        if entry := _citations(site / target.path).get(target.fragment):
            entries.add(f"- {entry}")
    return ["## References", "\n".join(sorted(entries))] if entries else []


@cache
def _citations(page: Path) -> dict[str, str]:
    entries = read_article(page).select(".citation[id]")
    return {str(entry["id"]): line(entry.p) for entry in entries if entry.p}


def _detach(article: Tag, site: Path, page: str, repository: Repository | None) -> None:
    """Remove the site's controls, and whatever would point at nothing outside the site."""
    for control in article.select(".headerlink, .run-bar, .toctree-wrapper, script, style"):
        control.decompose()
    for link in article.select("a[href]"):
        href = str(link["href"])
        if urlsplit(href).scheme:
            continue
        if repository and not href.startswith("#"):
            link["href"] = urljoin(f"{repository.site}{page}.html", href)
        else:
            del link["href"]
    for image in article.select("img:not(.cell img)"):
        path = site / urljoin(page, str(image["src"]))
        content = base64.b64encode(path.read_bytes()).decode()
        image["src"] = f"data:{mimetypes.guess_type(path)[0]};base64,{content}"


def _code_cell(executed: NotebookNode) -> NotebookNode:
    cell = new_code_cell(
        executed.source, execution_count=executed.execution_count, outputs=executed.outputs
    )
    if "hide-input" in executed.metadata.get("tags", []):
        cell.metadata.jupyter = {"source_hidden": True}
    for output in cell.outputs:
        # Jupyter disables a stored slider, so store its picture; running the cell brings it back.
        if "image/png" in output.get("data", {}):
            output.data.pop("text/html", None)
    return cell


def _folded(solution: Solution, code: Iterator[NotebookNode]) -> str:
    """Write a solution as text, as "Run all" would give away the outputs of real cells."""
    parts = []
    for block in solution.blocks:
        if isinstance(block, Code):
            cell = next(code)
            parts += [fence(cell.source, "python"), *_outputs(cell)]
        else:
            parts.append(str(block))
    return fold(solution.title, parts)


def _outputs(cell: NotebookNode) -> Iterator[str]:
    alt = cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "The cell's figure")
    text = ""
    for output in cell.outputs:
        data = output.get("data", {})
        if "image/png" in data:
            source = f"data:image/png;base64,{data['image/png'].strip()}"
            yield f'<img alt="{escape(alt)}" width="500" src="{source}">'
        else:
            text += output.get("text") or f"{data.get('text/plain', '')}\n"
    if text:
        yield quote(fence(text, "text"))
