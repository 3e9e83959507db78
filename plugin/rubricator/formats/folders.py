"""The files under a folder that may be documents."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from rubricator.formats.files import open_input, printable
from rubricator.formats.records import Location, Rejection

# Hidden files, Office's lock files, and what systems and saved web pages leave beside documents.
_CLUTTER = re.compile(
    r"\..*|~\$.*|.*~|__MACOSX|thumbs\.db|desktop\.ini|.*\.(css|js|map|png|jpe?g|gif|svg|ico|webp|woff2?|ttf)",
    re.IGNORECASE,
)
_SUBJECT_FILES = (".tsv", ".key")


def walk(root: Path) -> Iterator[Path | Rejection]:
    """In order of name. A link that leads out of the folder is not followed: it could publish any file."""
    waiting = [root]
    while waiting:
        path = waiting.pop()
        location = Location(printable(str(path)))
        try:
            if path != root and path.is_symlink() and not _is_file_within(path, root):
                yield Rejection(location, "the link leads to no file inside the folder: name its target instead")
            elif path.is_dir():
                waiting += sorted((each for each in path.iterdir() if not _is_clutter(each)), reverse=True)
            elif path.is_file() and not _lists_subjects(path):
                yield path
        except OSError as error:
            yield Rejection(location, f"cannot be read: {(error.strerror or str(error)).lower()}")


def subjects_beside(path: Path, root: Path, encoding: str | None) -> list[str]:
    """In Annif's corpora, a text file's subjects are in a file of the same name, a URI or a label a line."""
    for other in map(path.with_suffix, _SUBJECT_FILES) if path.suffix == ".txt" else ():
        if _is_file_within(other, root) and _lists_subjects(other) and other.stat().st_size:
            with open_input(other, encoding=encoding) as file:
                return [line.partition("\t")[0].strip() for line in file.whole_text().splitlines() if line.strip()]
    return []


def _lists_subjects(path: Path) -> bool:
    if path.suffix not in _SUBJECT_FILES or not path.with_suffix(".txt").is_file():
        return False
    with path.open("rb") as file:
        line = file.readline(1000).removeprefix(BOM_UTF8)
    return line.startswith(b"<") or b"\t" not in line


def _is_clutter(path: Path) -> bool:
    # A folder may well be called Node.js.
    return _CLUTTER.fullmatch(path.name) is not None and (path.name[0] in "._" or not path.is_dir())


def _is_file_within(link: Path, root: Path) -> bool:
    return link.is_file() and link.resolve().is_relative_to(root.resolve())
