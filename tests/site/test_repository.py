import re

import pytest

from tests.site.project import CHAPTER
from tools.site.repository import Repository

URL = "https://github.com/some-owner/some.course"


def test_with_no_address_a_page_offers_none(built):
    page = built.page()
    links = [link.text for link in page.select(".run-bar a")]
    assert links == ["Download notebook", "How to run the cells"]
    assert not re.search("github|colab|binder", str(page.select("[href]")), re.IGNORECASE)
    assert not (built.site / "notebooks" / "requirements.txt").exists()


def test_an_address_gives_colab_binder_and_the_wheel_on_github_pages(project):
    project.edit("_config.yml", 'repository_url: ""', f"repository_url: {URL}.git")
    project.run("book", expect=0)

    links = {link.text: link["href"] for link in project.page().select(".run-bar a")}
    assert links["Open in Colab"] == (
        "https://colab.research.google.com/github/some-owner/some.course/blob/notebooks/"
        f"{CHAPTER}.ipynb"
    )
    assert links["Open in Binder"] == (
        "https://mybinder.org/v2/gh/some-owner/some.course/notebooks?labpath=part%2F01-sample.ipynb"
    )
    site = "https://some-owner.github.io/some.course/"
    cells = project.notebook().cells
    assert f"{site}reference/running.html" in cells[3].source
    (wheel,) = (project.site / "package").iterdir()
    address = f"{site}package/{wheel.name}"
    assert f'%pip install --quiet "{address}"' in cells[2].source
    assert f"pip install {address}" in project.page("reference/running").article.text
    assert (project.site / "notebooks" / "requirements.txt").read_text().strip() == address


def test_an_owners_own_site_has_no_prefix():
    assert Repository.parse("https://github.com/Ab/ab.github.io/").site == "https://ab.github.io/"


@pytest.mark.parametrize("url", ["a/b", "https://example.org/a/b", f"{URL}/tree/main", f'{URL}"'])
def test_another_kind_of_address_is_refused(url):
    with pytest.raises(ValueError, match="repository_url"):
        Repository.parse(url)
