"""A Word document with real heading styles, bookmarks and hyperlinks."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from rubricator.errors import InputError
from rubricator.formats.dossiers.outline import Block, Run

_STYLES = {
    "title": "Title",
    "section": "Heading 1",
    "document": "Heading 2",
    "change": "Heading 3",
    "text": "Normal",
    "aside": "Caption",
    "quote": "Quote",
    "item": "List Bullet",
    "subitem": "List Bullet 2",
}
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LONGEST_PROPERTY = 255


def write(blocks: Sequence[Block]) -> bytes:
    try:
        from docx import Document
        from docx.enum.style import WD_STYLE_TYPE
        from docx.shared import Pt, RGBColor
    except ImportError:
        raise InputError(
            'DOCX needs a writer that is not installed: run pip install ".[docx]" in the checkout'
        ) from None

    document = Document()
    properties = document.core_properties
    properties.title = blocks[0].runs[0].text[:_LONGEST_PROPERTY]
    properties.author = properties.comments = ""
    styles: Any = document.styles
    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font
    link.underline, link.color.rgb = True, RGBColor(0x1C, 0x4F, 0x91)
    styles["Quote"].paragraph_format.left_indent, styles["Quote"].font.italic = Pt(24), False
    styles["Caption"].font.bold, styles["Caption"].font.color.rgb = False, RGBColor(0x5A, 0x55, 0x4D)
    # python-docx looks a style's name up anew for every paragraph, which would take most of the time.
    style_ids = {style: styles[name].style_id for style, name in _STYLES.items()}
    for number, block in enumerate(blocks):
        _fill(document.add_paragraph(), block, style_ids[block.style], str(number))
    document.save(stream := BytesIO())
    return stream.getvalue()


def _fill(paragraph: Any, block: Block, style_id: str, number: str) -> None:
    paragraph._p.style = style_id
    if block.anchor:
        _append(paragraph, "bookmarkStart", {f"{_WORD}id": number, f"{_WORD}name": block.anchor})
    for run in block.runs:
        _add_run(paragraph, run)
    if block.anchor:
        _append(paragraph, "bookmarkEnd", {f"{_WORD}id": number})


def _add_run(paragraph: Any, run: Run) -> None:
    added = paragraph.add_run(run.text)
    added.bold = run.strong or None
    if run.link is None:
        return
    if run.link.startswith("#"):
        target = {f"{_WORD}anchor": run.link[1:]}
    else:
        # `relate_to` would search all relations for each new one.
        relations = paragraph.part.rels
        relation = relations.add_relationship(f"{_RELATIONS}/hyperlink", run.link, f"link{len(relations)}", True)
        target = {f"{{{_RELATIONS}}}id": relation.rId}
    added._r.style = "Hyperlink"
    _append(paragraph, "hyperlink", target).append(added._r)


def _append(paragraph: Any, tag: str, attributes: dict[str, str]) -> Any:
    paragraph._p.append(element := paragraph._p.makeelement(_WORD + tag, attributes))
    return element
