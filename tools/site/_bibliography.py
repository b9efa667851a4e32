"""The order of the bibliography: by the names as they are printed, whatever their TeX."""

import unicodedata

from pybtex.database import Entry
from pybtex.plugin import register_plugin
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style
from pybtex.style.sorting.author_year_title import SortingStyle
from sphinx.application import Sphinx


class _ByPrintedName(SortingStyle):
    """Pybtex sorts the source, where a brace or an accent comes after z."""

    def sorting_key(self, entry: Entry) -> tuple[str, ...]:
        return tuple(map(_letters, super().sorting_key(entry)))

    def persons_key(self, persons: list) -> str:
        # Decoding TeX joins runs of spaces, so another sign must end each name.
        return "!".join(
            f"{' '.join(person.prelast_names + person.last_names)}!{' '.join(person.first_names)}"
            for person in persons
        )


class _Alphabetical(Style):
    default_sorting_style = _ByPrintedName


def _letters(tex: str) -> str:
    printed = unicodedata.normalize("NFKD", str(Text.from_latex(tex)))
    return "".join(sign for sign in printed if not unicodedata.combining(sign)).casefold()


def setup(app: Sphinx) -> None:
    register_plugin("pybtex.style.formatting", "alphabetical", _Alphabetical)
