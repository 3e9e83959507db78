"""Reading a scanned page with the Tesseract program."""

import os
import re
import subprocess
from itertools import groupby

from rubricator.formats.layout import Line

_MAX_LANGUAGES = 4
_TIMEOUT = 300


def read_lines(pixels: bytes, width: int, height: int, page_height: float) -> list[Line] | None:
    """The lines in a grey image of a page, or None if Tesseract is missing or fails."""
    image = f"P5 {width} {height} 255\n".encode() + pixels
    try:
        installed = [name for name in _run("--list-langs").splitlines()[1:] if name != "osd"]
        # Every further language slows the reading, so with many installed Tesseract keeps to its default.
        languages = ["-l", "+".join(installed)] if len(installed) <= _MAX_LANGUAGES else []
        table = _run("stdin", "stdout", *languages, "tsv", image=image)
    except (OSError, subprocess.SubprocessError):
        return None
    rows = [row.split("\t") for row in table.splitlines()[1:]]
    scale = page_height / height
    lines = []
    # The columns are level, page, block, paragraph, line, word, left, top, width, height, confidence and text.
    for _, (box, *words) in groupby(rows, key=lambda row: row[1:5]):
        if text := " ".join(word[-1] for word in words).strip():
            left, top, wide, high = (int(number) * scale for number in box[6:10])
            in_margin = not 0.1 < top / page_height < 0.9
            # The height of a line's ink depends on its letters, so it says nothing of the type size.
            lines.append(Line(re.sub(r"(?<=\w)-$", "\xad", text), left, left + wide, top + high / 2, 12, in_margin))
    return lines


def _run(*arguments: str, image: bytes = b"") -> str:
    environment = {"OMP_THREAD_LIMIT": "1", **os.environ}  # its threads cost more than they gain on one page
    command = ["tesseract", *arguments]
    done = subprocess.run(command, input=image, capture_output=True, check=True, timeout=_TIMEOUT, env=environment)
    return done.stdout.decode(errors="replace")
