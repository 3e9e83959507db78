"""A taxonomy as plain text: a path a line, perhaps after its id, or an indented outline."""

import re

from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.formats.files import Input
from rubricator.formats.grid import Row
from rubricator.formats.records import ConceptReading, Location
from rubricator.formats.trees.codes import parents_by_depth
from rubricator.formats.trees.rows import read_sheet
from rubricator.formats.trees.sheet import Column, Sheet

_COMMENT = re.compile(r"\s*(#(\s|#|$)|```)")
_BULLET = re.compile(r"^[-*•]\s+")
_AFTER_AN_ID = re.compile(r"(\S+?)[.:)]?(?:\s++[-–:=|])?\s++(?!>)(.+)")


def read(file: Input, reading: ConceptReading) -> tuple[ConceptRecord, ...]:
    reading.understood.note_encoding(file)
    numbered = enumerate(file.whole_text().split("\n"), start=1)
    lines = {number: line.expandtabs(4) for number, line in numbered if line.strip() and not _COMMENT.match(line)}
    texts = [_BULLET.sub("", line.strip()) for line in lines.values()]
    parts = [match.groups() for text in texts if (match := _AFTER_AN_ID.fullmatch(text))]
    ids = Column("id", [concept_id for concept_id, _ in parts])
    # "3D Printers" alone is a label.
    has_ids = len(parts) == len(texts) and ids.holds_codes and (ids.is_key if len(parts) > 1 else " - " in texts[0])
    cells = parts if has_ids else [(text,) for text in texts]
    rows = [Row(each, Location(file.name, number)) for each, number in zip(cells, lines, strict=True)]
    has_paths = any(" > " in text for text in texts)
    indents = [] if has_paths else [len(line) - len(line.lstrip()) for line in lines.values()]
    return read_sheet(Sheet.of(["id", "label"] if has_ids else ["label"], rows, parents_by_depth(indents)), reading)
