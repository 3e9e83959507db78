"""A consolidated dossier as a file. One outline says what it holds, and each format only how that is written."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from rubricator.core.dossiers.consolidation import Consolidation
from rubricator.errors import InputError
from rubricator.formats.dossiers import docx, html, markdown
from rubricator.formats.dossiers.outline import Block, outline


@dataclass(frozen=True, slots=True)
class Format:
    suffix: str
    media_type: str
    write: Callable[[Sequence[Block]], bytes]


FORMATS: Mapping[str, Format] = {
    "html": Format(".html", "text/html", html.write),
    "markdown": Format(".md", "text/markdown", markdown.write),
    "docx": Format(".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", docx.write),
}


def write_dossier(view: Consolidation, form: str, stream: BinaryIO) -> None:
    if form not in FORMATS:
        raise InputError(f'there is no format "{form}": choose from {", ".join(FORMATS)}')
    # The stream may open its file on first use, and a failure must not empty an earlier export.
    content = FORMATS[form].write(outline(view))
    stream.write(content)
