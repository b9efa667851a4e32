"""The addresses that follow from the repository's."""

import re
from dataclasses import dataclass
from urllib.parse import quote

#: The site's folder of notebooks. For Colab and Binder, .github/workflows/pages.yml pushes it to
#: a branch of the same name.
NOTEBOOK_FOLDER = "notebooks"


@dataclass(frozen=True)
class Repository:
    owner: str
    name: str

    @classmethod
    def parse(cls, url: str | None) -> "Repository | None":
        """Read the setting `repository_url`; an empty one gives None."""
        if not url:
            return None
        match = re.fullmatch(r"https://github\.com/([\w-]+)/([\w.-]+?)(?:\.git)?/?", url, re.ASCII)
        if not match:
            raise ValueError(
                "repository_url in _config.yml must be empty or have the form "
                f"https://github.com/OWNER/NAME, got {url!r}"
            )
        return cls(*match.groups())

    @property
    def url(self) -> str:
        return f"https://github.com/{self.owner}/{self.name}"

    @property
    def site(self) -> str:
        """Where GitHub Pages serves the book."""
        host = f"{self.owner.lower()}.github.io"
        return f"https://{host}/" if self.name.lower() == host else f"https://{host}/{self.name}/"

    def colab(self, notebook: str) -> str:
        path = f"{self.owner}/{self.name}/blob/{NOTEBOOK_FOLDER}/{quote(notebook)}"
        return f"https://colab.research.google.com/github/{path}"

    def binder(self, notebook: str) -> str:
        path = f"{self.owner}/{self.name}/{NOTEBOOK_FOLDER}"
        return f"https://mybinder.org/v2/gh/{path}?labpath={quote(notebook, safe='')}"
