"""Word documents, with tracked changes accepted."""

import re
from typing import Any

from rubricator.core.limits import MAX_MARKUP_BYTES
from rubricator.errors import InputError
from rubricator.formats.files import Input, needing_extra
from rubricator.formats.pages import ExtractedPage, TextBlock

_HEADING = re.compile(r"heading (\d)", re.IGNORECASE)
# A text box is stored twice, the second time as a fallback for old versions of Word.
_PARAGRAPHS = ".//w:p[not(ancestor::*[local-name()='Fallback'])]"
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"


def read(file: Input) -> ExtractedPage:
    with needing_extra("docx", file):
        from docx import Document

    archive = file.archive(MAX_MARKUP_BYTES)
    try:
        document = Document(archive)
        styles = {style.style_id: style.name or "" for style in document.styles}
        paragraphs = [(_text(p), styles.get(p.style, "")) for p in document.element.body.xpath(_PARAGRAPHS)]
        title = next((text for text, style in paragraphs if style == "Title"), "")
        has_heading = any(_level(style) == 1 for _, style in paragraphs[:1])
        # The title in the file's properties is often left over from a template.
        title = title or ("" if has_heading else document.core_properties.title)
    except Exception as error:  # python-docx lets through whatever its parsers raise
        raise InputError(f"{file.name} is damaged or is no Word document: open it and save it again as DOCX") from error
    return ExtractedPage([TextBlock(text, _level(style)) for text, style in paragraphs], title)


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS) if next(run.iterancestors(paragraph.tag)) is paragraph)


def _level(style: str) -> int:
    return int(heading[1]) if (heading := _HEADING.fullmatch(style)) else int(style == "Title")
