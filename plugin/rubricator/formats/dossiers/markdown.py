"""CommonMark, with an HTML anchor wherever a link leads."""

import re
from collections.abc import Sequence

from rubricator.formats.dossiers.outline import Block, Run

_MARKERS = {
    "title": "# ",
    "section": "## ",
    "document": "### ",
    "change": "#### ",
    "quote": "> ",
    "item": "- ",
    "subitem": "  - ",
}
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#$!{}]|:(?=//)|(?<=www)\.|@")
_OPENS_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](?:\s|$))|(?=[-+=:]))", re.MULTILINE)
_LINE_BREAK = re.compile(r"\s*\n\s*")


def write(blocks: Sequence[Block]) -> bytes:
    parts = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        in_list = following is not None and {block.style, following.style} <= {"item", "subitem"}
        parts.append(_block(block) + ("\n" if in_list or following is None else "\n\n"))
    return "".join(parts).encode()


def _block(block: Block) -> str:
    marker = _MARKERS.get(block.style, "")
    anchor = f'<a id="{block.anchor}"></a>' if block.anchor else ""
    lines = _OPENS_BLOCK.sub(r"\g<0>\\", "".join(map(_run, block.runs)).strip()).split("\n")
    return marker + anchor + (f"\\\n{marker}" if block.style in ("text", "quote") else " ").join(lines)


def _run(run: Run) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", _LINE_BREAK.sub("\n", run.text))
    text = f"**{text}**" if run.strong else text
    return f"[{text}]({run.link})" if run.link else text
