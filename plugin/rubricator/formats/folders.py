"""The files under a folder that may be documents."""

import re
from collections.abc import Iterator
from pathlib import Path

from rubricator.formats.files import printable
from rubricator.formats.records import Location, Rejection

# Hidden files, Office's lock files, and what systems and saved web pages leave beside documents.
_CLUTTER = re.compile(
    r"\..*|~\$.*|.*~|__MACOSX|thumbs\.db|desktop\.ini|.*\.(css|js|map|png|jpe?g|gif|svg|ico|webp|woff2?|ttf)",
    re.IGNORECASE,
)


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
            elif path.is_file():
                yield path
        except OSError as error:
            yield Rejection(location, f"cannot be read: {(error.strerror or str(error)).lower()}")


def _is_clutter(path: Path) -> bool:
    # A folder may well be called Node.js.
    return _CLUTTER.fullmatch(path.name) is not None and (path.name[0] in "._" or not path.is_dir())


def _is_file_within(link: Path, root: Path) -> bool:
    return link.is_file() and link.resolve().is_relative_to(root.resolve())
