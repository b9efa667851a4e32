"""One digest for a set of the project's files, to tell whether any has changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def fingerprint(root: Path, sources: Iterable[str]) -> str:
    """Digest the names and contents of these files and folders, but for hidden files and caches."""
    digest = hashlib.sha256()
    for source in sources:
        for path in sorted([root / source, *(root / source).rglob("*")]):
            name = path.relative_to(root)
            if path.is_file() and not any(p[0] == "." or p == "__pycache__" for p in name.parts):
                digest.update(name.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()
