"""Read a folder of submissions: who handed in what. Nothing here writes."""

import base64
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from tools.grading import NOTEBOOK_FORMAT, GradingError
from tools.grading.cells import Cell, cells_of, identify, squeeze
from tools.grading.masters import METADATA_KEY, Master
from tools.grading.people.names import Identity
from tools.grading.people.platforms import GRADESCOPE, origins, text_of
from tools.grading.records import digest

LARGEST_FILE, LARGEST_HELPERS = 100 * 2**20, 20 * 2**20
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
HELPERS = {".py", ".csv", ".txt", ".json", ".npy", ".npz", ".pkl", *IMAGES}


@dataclass(frozen=True)
class File:
    """A file that was handed in. `fault` is "corrupt" or "wrong" if it has no cells to grade.

    `place` is its path as the student named it. `content` is kept if a notebook may want it.
    """

    name: str
    cells: list[Cell] = field(default_factory=list)
    assignment: str = ""
    fault: str = ""
    reason: str = ""
    place: str = ""
    content: bytes | None = None

    @property
    def entry(self) -> str:
        """Name what holds the file in the folder of submissions."""
        return self.name.partition("/")[0]

    @property
    def notebook(self) -> str:
        return digest([cell.source.strip() for cell in self.cells]) if self.cells else ""


@dataclass(frozen=True)
class Sender:
    identity: Identity
    label: str
    files: list[File]


@dataclass(frozen=True)
class Submission:
    """What a student handed in for one assignment; `file` is None if nothing can be graded."""

    file: File | None
    status: str = ""
    note: str = ""
    helpers: dict[str, bytes] = field(default_factory=dict)


def read_folder(folder: Path, masters: list[Master]) -> list[Sender]:
    """Sort the files by who sent them. A subfolder is a student, and so is a file's name."""
    if not folder.is_dir():
        raise GradingError(f"{folder} is not a folder; if it is an archive, unpack it first")
    entries = [entry for entry in sorted(folder.iterdir()) if not CLUTTER.fullmatch(entry.name)]
    if len(entries) == 1 and (entries[0] / GRADESCOPE).is_file():  # Its export has one folder more.
        return read_folder(entries[0], masters)
    senders: dict[str, Sender] = {}
    for entry, origin in origins(entries, [master.name for master in masters]):
        key = repr(origin.identity.ids or origin.label)
        sender = senders.setdefault(key, Sender(origin.identity, origin.label, []))
        for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            name = text_of(path.relative_to(folder).as_posix())
            if path.is_file() and not _is_clutter(name):
                # A link could lead a notebook to the masters, or to another student's work.
                is_own = path.resolve().is_relative_to(folder.resolve() / entry.name)
                for file in _read(path, name, masters):
                    place = (
                        file.name if entry.is_dir() else origin.own_name + file.name[len(name) :]
                    )
                    sender.files.append(
                        replace(file, place=place, content=file.content if is_own else None)
                    )
    return list(senders.values())


def choose(files: list[File], master: Master, is_one_person: bool) -> Submission:
    """Pick the notebook to grade, or say why there is none."""
    blanks = {_content(cells_of(edition)) for edition in [master.student, *master.editions]}
    right = [file for file in files if file.assignment == master.name]
    attempts = [file for file in right if _content(file.cells) not in blanks] or right
    corrupt = [file for file in files if file.fault == "corrupt"]
    damage = "; ".join(f"{file.name} {file.reason}" for file in corrupt)
    names = ", ".join(file.name for file in attempts)
    if len({_content(file.cells) for file in attempts}) > 1:
        is_one_entry = len({file.entry for file in attempts}) == 1
        if is_one_entry and not is_one_person and len(attempts) > 2:
            advice = "if it is a whole download, grade its contents; if one student's, keep one"
            count = f"{attempts[0].entry} holds {len(attempts)} notebooks"
            return Submission(None, "unclear", f"{count}: {advice}")
        if is_one_person or is_one_entry:
            return Submission(None, "doubled", f"keep one of these and regrade: {names}")
        advice = "if one student sent these, keep one; if two did, give each file a name of its own"
        return Submission(None, "unclear", f"{advice}: {names}")
    if len(attempts) > 1:
        return _with_helpers(attempts[0], files, "doubled", f"graded once, as they agree: {names}")
    if corrupt and (not attempts or _content(attempts[0].cells) in blanks):
        return Submission(None, "corrupt", damage)
    if attempts:
        untouched = _content(attempts[0].cells) in blanks
        return _with_helpers(
            attempts[0], files, "", "nothing is filled in" if untouched else damage
        )
    if files:
        reasons = [f"{file.name} {file.reason or f'is {file.assignment}'}" for file in files[:5]]
        return Submission(None, "wrong", "; ".join(reasons))
    return Submission(None, "missing", "nothing was handed in")


def _with_helpers(notebook: File, files: list[File], status: str, note: str) -> Submission:
    """Add the modules, data and images that lie beside the notebook, or below it."""
    home, room = PurePosixPath(notebook.place).parent, LARGEST_HELPERS
    helpers, images = {}, {}
    for file in sorted(files, key=lambda file: len(file.content or b"")):
        path = PurePosixPath(file.place)
        is_below = path.is_relative_to(home) and not re.search(r"\.\.|//|[\\:]", file.place)
        if file.content is None or not is_below or (room := room - len(file.content)) < 0:
            continue
        helpers[name := str(path.relative_to(home))] = file.content
        if kind := IMAGES.get(path.suffix.lower()):
            images[name] = f"data:image/{kind};base64,{base64.b64encode(file.content).decode()}"
    cells = [replace(cell, images=images | cell.images) for cell in notebook.cells]
    return Submission(replace(notebook, cells=cells), status, note, helpers)


def _content(cells: list[Cell]) -> tuple[str, ...]:
    return tuple(cell.source.strip() for cell in cells if squeeze(cell.source))


def _is_clutter(name: str) -> bool:
    return any(CLUTTER.fullmatch(part) for part in name.split("/"))


def _read(path: Path, name: str, masters: list[Master]) -> Iterator[File]:
    try:
        if path.suffix.lower() != ".zip":
            with path.open("rb") as stream:
                yield _parse(stream.read(LARGEST_FILE + 1), name, masters)
            return
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                if not member.endswith("/") and not _is_clutter(member):
                    with archive.open(member) as packed:
                        yield _parse(packed.read(LARGEST_FILE + 1), f"{name}/{member}", masters)
    except Exception as error:  # A damaged archive raises errors of many kinds.
        yield File(name, fault="corrupt", reason=f"cannot be read ({type(error).__name__})")


def _parse(data: bytes, name: str, masters: list[Master]) -> File:
    """Take the cells' text alone, so that no flaw in outputs or metadata costs a student marks."""
    try:
        notebook = json.loads(data)
        cells = [_cell(cell) for cell in notebook["cells"]]
        stamp = notebook.get("metadata", {}).get(METADATA_KEY, {})
        version = int(stamp.get("format", NOTEBOOK_FORMAT))
    except (ValueError, TypeError, KeyError, AttributeError):
        suffix = PurePosixPath(name).suffix.lower()
        if suffix != ".ipynb":
            content = data if suffix in HELPERS and len(data) <= LARGEST_HELPERS else None
            return File(name, fault="wrong", reason="is not a notebook", content=content)
        large = len(data) > LARGEST_FILE
        return File(name, fault="corrupt", reason="is over 100 MB" if large else "is damaged")
    if version > NOTEBOOK_FORMAT:
        return File(name, fault="wrong", reason=f"has format {version}: update the course's tools")
    if master := identify(cells, masters, stamp.get("assignment", "")):
        return File(name, cells, master.name)
    return File(name, fault="wrong", reason="is none of the assignments")


def _cell(cell: dict) -> Cell:
    metadata = cell.get("metadata") or {}
    label = metadata.get("nbgrader", {}).get("grade_id") or cell.get("id") or metadata.get("id")
    source = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    return Cell(cell["cell_type"], source, str(label), _pasted(cell.get("attachments")))


def _pasted(attachments: object) -> dict[str, str]:
    images = {}
    for name, forms in attachments.items() if isinstance(attachments, dict) else []:
        for kind, content in forms.items() if isinstance(forms, dict) else []:
            text = "".join(map(str, content)) if isinstance(content, list) else str(content)
            images[f"attachment:{name}"] = f"data:{kind};base64,{squeeze(text)}"
    return images
