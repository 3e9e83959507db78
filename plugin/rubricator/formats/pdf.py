"""PDF, through PDFium. Pages that are only a picture go through Tesseract."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from rubricator.errors import InputError
from rubricator.formats import ocr
from rubricator.formats.files import Input, needing_extra
from rubricator.formats.layout import Line, to_blocks
from rubricator.formats.pages import ExtractedPage, tidy

# PDFium gives a hyphen at the end of a line as U+0002, with no line break after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_SCAN_DPI = 300
_MAX_SCAN_SIDE = 5000
_STAMP_LENGTH = 50


def read(file: Input) -> ExtractedPage:
    with needing_extra("pdf", file):
        import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(file.whole())) as document:
            pages = [_lines(document[number]) for number in range(len(document))]
            declared = tidy(document.get_metadata_value("Title"))
    except pdfium.PdfiumError as error:
        if "password" in str(error):
            raise InputError(f"{file.name} has a password: save a copy without one") from None
        raise InputError(f"{file.name} is damaged or is no PDF: copy it again") from None
    blocks = to_blocks([lines or [] for lines in pages])
    opening = tidy(" ".join(block.text for block in blocks[:20])).casefold()
    # What a PDF declares is often a file name or its publisher, so it counts only if the first page agrees.
    title = declared if declared.casefold() in opening else ""
    return ExtractedPage(
        blocks, title, _unread([number for number, lines in enumerate(pages, start=1) if lines is None])
    )


def _lines(page: Any) -> list[Line] | None:
    """None for a scanned page that could not be read."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    with closing(page):
        lines = list(_text_lines(page))
        if sum(len(line.text) for line in lines) > _STAMP_LENGTH:
            return lines
        width, height = page.get_size()
        boxes = [image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE])]
        pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
        if not boxes or (lines and pictured < width * height / 2):
            return lines
        bitmap = page.render(scale=min(_SCAN_DPI / 72, _MAX_SCAN_SIDE / max(width, height)), grayscale=True)
        return ocr.read_lines(bytes(bitmap.buffer), bitmap.stride, bitmap.height, height)


def _text_lines(page: Any) -> Iterator[Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    letters = page.get_textpage()
    text = "".join(chr(min(FPDFText_GetUnicode(letters.raw, at), 0x10FFFF)) for at in range(letters.count_chars()))
    _, floor, _, ceiling = page.get_bbox()
    for match in _LINE.finditer(text):
        words = match[0].rstrip()
        boxes = [letters.get_charbox(match.start() + at, loose=True) for at in _probes(words)]
        _, bottom, _, top = sorted(boxes, key=lambda box: box[3] - box[1])[len(boxes) // 2]
        whole = words.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        in_margin = not 0.1 < (bottom - floor) / max(ceiling - floor, 1) < 0.9
        yield Line(whole.replace("\x02", "\xad"), boxes[0][0], boxes[-1][2], ceiling - bottom, top - bottom, in_margin)


def _probes(words: str) -> list[int]:
    """The first, a middle and the last letter: one of them may be a raised note number."""
    return [0, len(words[: len(words) // 2 + 1].rstrip()) - 1, len(words) - 1]


def _unread(numbers: list[int]) -> str | None:
    if not numbers:
        return None
    listed = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10} more" if numbers[10:] else "")
    return f"scanned pages were not read ({listed}): install Tesseract, and check that `tesseract --list-langs` works"
