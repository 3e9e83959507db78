"""A taxonomy as plain text: a path a line, or an indented outline."""

import re

from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy.concepts import ConceptRecord, Path, parse_path
from rubricator.errors import InputError
from rubricator.formats.files import Input
from rubricator.formats.records import ConceptFile, Location, located

_COMMENT = re.compile(r"\s*(#(\s|#|$)|```)")
_BULLET = re.compile(r"^[-*•]\s+")
_NUMBERED = re.compile(r"(\d+) - (.+)")


def read(file: Input, language: str) -> ConceptFile:
    numbered = enumerate(file.whole_text().split("\n"), start=1)
    lines = {number: line.expandtabs(4) for number, line in numbered if line.strip() and not _COMMENT.match(line)}
    has_ids = all(_NUMBERED.fullmatch(line.strip()) for line in lines.values())
    has_paths = any(" > " in line for line in lines.values())
    records = []
    above: list[tuple[int, Path]] = []
    for number, line in lines.items():
        text = _BULLET.sub("", line.strip())
        concept_id, text = text.split(" - ", 1) if has_ids else (None, text)
        indent = 0 if has_paths else len(line) - len(line.lstrip())
        above = [(margin, path) for margin, path in above if margin < indent]
        with located(Location(file.name, number)):
            path = (above[-1][1] if above else ()) + parse_path(text)
            if len(path) > MAX_DEPTH:
                raise InputError(f"the path is deeper than the limit of {MAX_DEPTH} levels")
        above.append((indent, path))
        records.append(ConceptRecord(path, concept_id))
    return ConceptFile(tuple(records))
