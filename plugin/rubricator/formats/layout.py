"""From lines placed on pages to paragraphs and headings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rubricator.formats.pages import MAX_TITLE_LENGTH, TextBlock

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_SENTENCE_ENDS = tuple(".:;!?")


@dataclass(frozen=True, slots=True)
class Line:
    """Measured in points from the top left of its page. A word that it breaks ends in a soft hyphen."""

    text: str
    left: float
    right: float
    bottom: float
    size: float
    in_margin: bool


def to_blocks(pages: Sequence[Sequence[Line]]) -> list[TextBlock]:
    lines = [line for page in _without_running_heads([_whole_lines(page) for page in pages]) for line in page]
    if not lines:
        return []
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    body = sizes.most_common(1)[0][0]
    leading = _leading(lines)
    paragraphs = [[lines[0]]]
    for before, line in pairwise(lines):
        if _continues(before, line, leading):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    large = sorted({round(first.size) for first, *_ in paragraphs if first.size > 1.2 * body}, reverse=True)
    words = set(re.findall(r"\b\w+-\w+", " ".join(line.text for line in lines).casefold()))
    return [_block(paragraph, large, words) for paragraph in paragraphs]


def _whole_lines(pieces: Sequence[Line]) -> list[Line]:
    """A raised note number comes as a line of its own, and so does the text after it."""
    lines: list[Line] = []
    for piece in pieces:
        last = lines[-1] if lines else None
        if last and abs(piece.bottom - last.bottom) < 0.6 * max(last.size, piece.size) and piece.left > last.left:
            space = " " if piece.left - last.right > 0.15 * last.size else ""
            longer = max(last, piece, key=lambda line: len(line.text))
            lines[-1] = replace(longer, text=last.text + space + piece.text, left=last.left, right=piece.right)
        else:
            lines.append(piece)
    return lines


def _without_running_heads(pages: Sequence[Sequence[Line]]) -> list[list[Line]]:
    def shape(line: Line) -> tuple[str, ...]:
        return tuple(sorted(re.sub(r"\d+", "0", line.text).split()))

    seen = Counter(each for page in pages for each in {shape(line) for line in page if line.in_margin})
    often = max(2, 0.4 * len(pages))
    return [[line for line in page if not line.in_margin or seen[shape(line)] < often] for page in pages]


def _leading(lines: Sequence[Line]) -> float:
    """The usual step between two lines of one sentence, in line heights."""
    steps = sorted(
        (line.bottom - before.bottom) / before.size
        for before, line in pairwise(lines)
        if line.text[0].islower() and line.bottom > before.bottom and before.size > 0 and len(before.text) > 40
    )
    return steps[len(steps) // 2] if steps else 1.2


def _continues(before: Line, line: Line, leading: float) -> bool:
    if before.text.endswith("\xad") and line.text[0].islower():
        return True
    if abs(line.size - before.size) > 0.15 * before.size:
        return False
    unfinished = not before.text.endswith(_SENTENCE_ENDS) and line.text[0].islower()
    if line.bottom < before.bottom:  # a new column or page
        return unfinished
    stops_short = line.right - before.right > (len(line.text.partition(" ")[0]) + 4) * 0.6 * line.size
    return line.bottom - before.bottom < 1.2 * leading * before.size and (unfinished or not stops_short)


def _block(paragraph: Sequence[Line], large: Sequence[int], hyphenated: set[str]) -> TextBlock:
    def mend(broken: re.Match[str]) -> str:
        """Keep the hyphen if the document has it elsewhere, or if no word could go on that way."""
        joined = f"{broken[1]}-{broken[2]}"
        return joined if joined.casefold() in hyphenated or not broken[2][0].islower() else broken[1] + broken[2]

    text = re.sub(r"\b(\w+)\xad (\w+)", mend, " ".join(line.text for line in paragraph)).translate(_LIGATURES)
    size = round(paragraph[0].size)
    return TextBlock(text, min(large.index(size) + 1, 6) if size in large and 2 < len(text) <= MAX_TITLE_LENGTH else 0)
