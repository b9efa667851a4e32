"""The text of a built page, without the theme around it."""

import re
from pathlib import Path

from bs4 import BeautifulSoup, Tag

_CODE = re.compile(r"<pre>.*?</pre>", re.DOTALL)
_SPAN = re.compile(r"</?span[^>]*>")


def read_article(page: Path) -> Tag:
    html = page.read_text("utf-8")
    html = html[html.index("<article") : html.rindex("</article>")]
    # Most of a page's tags colour its code, and parsing them would take most of the time.
    html = _CODE.sub(lambda code: _SPAN.sub("", code[0]), html)
    return BeautifulSoup(html, "html.parser").find_all("article")[0]
