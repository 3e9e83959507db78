"""A taxonomy as a table, with a header or without one."""

from collections.abc import Sequence
from typing import BinaryIO

import msgspec

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import ConceptRecord, format_path
from rubricator.core.taxonomy.translations import Translation, split_off
from rubricator.errors import InputError
from rubricator.formats.files import Input
from rubricator.formats.grid import HEADER_ROWS, Known, Row, Table, column_key
from rubricator.formats.records import ConceptReading
from rubricator.formats.tables import read_tables, within_header, write_table
from rubricator.formats.trees.headings import GUESSED, Heading
from rubricator.formats.trees.parents import joined_values
from rubricator.formats.trees.rows import read_sheet
from rubricator.formats.trees.sheet import Sheet, is_code
from rubricator.formats.understanding import Understanding


def read(file: Input, reading: ConceptReading) -> tuple[ConceptRecord, ...]:
    fields = reading.fields
    named = {column_key(name) for name in (fields.id, fields.parent, *fields.label) if name and not name.isdecimal()}

    def is_known(heading: str) -> bool:
        return column_key(heading) in named or Heading.of(heading).part is not None

    tables = [_headed(table, is_known, reading.understood) for table in read_tables(file, is_known, reading.understood)]
    if not file.is_archive:
        tables = [
            (header, [_whole(within_header(row, header)) for row in rows] if header else rows)
            for header, rows in tables
        ]
    # Sheets with the same header are one table.
    alike: dict[tuple[str, ...], list[Row]] = {}
    for header, rows in tables:
        alike.setdefault(tuple(header.cells if header else ()), []).extend(rows)
    return tuple(record for headings, rows in alike.items() for record in read_sheet(Sheet.of(headings, rows), reading))


def write(format: str, taxonomy: Taxonomy, stream: BinaryIO, languages: Sequence[str]) -> None:
    """A project of several languages has further columns, such as "label@de"."""
    header = ["id", "label", "parents", "path", "synonyms", "related", "group", "replaces", "annotations", "definition"]
    split = [split_off(concept, languages) for concept in taxonomy]
    shown = [each for each in languages if each != languages[0] or any(each in translated for translated, _ in split)]
    header += [f"{part}@{language}" for language in shown for part in ("label", "synonyms", "definition")]
    rows = (
        (
            concept.id,
            concept.label,
            joined_values(concept.parents),
            format_path(taxonomy.labels(concept.id)),
            joined_values(concept.synonyms),
            joined_values(concept.related),
            concept.group or "",
            joined_values(concept.replaces),
            msgspec.json.encode(notes).decode() if notes else "",
            concept.definition,
            *(cell for language in shown for cell in _cells(translated.get(language, Translation()))),
        )
        for concept, (translated, notes) in zip(taxonomy, split, strict=True)
    )
    write_table(stream, header, rows, format)


def _cells(translation: Translation) -> tuple[str, str, str]:
    return translation.label, joined_values(translation.synonyms), translation.definition


def _whole(row: object) -> Row:
    if not isinstance(row, Row):
        raise InputError(str(row))
    return row


def _headed(table: Table, is_known: Known, understood: Understanding) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows under it."""
    every = [*table.above, table.header, *map(_whole, table.rows)]
    rows = [row for row in every if not row.cells[0].startswith("# ")] or every
    first = rows[:HEADER_ROWS]
    known = [0 if any(map(str.isdecimal, row.cells)) else sum(map(is_known, row.cells)) for row in first]
    at = known.index(max(known))
    # Labels may end in words such as "Name" by chance, but then rows of data stand above them.
    if known[at] < 2 or sum(_width(row) >= _width(rows[at]) for row in rows[:at]) > 2:
        at = _after_titles(first)
        if not _is_header(rows[at], rows[at + 1 :]):
            return None, _rejoined(rows) or _without_notes(rows[at:], understood)
    return rows[at], [row for row in rows[at + 1 :] if row.cells != rows[at].cells]


def _without_notes(rows: list[Row], understood: Understanding) -> list[Row]:
    """Among rows of a code and a label, a lone text is a title or a remark."""
    coded = sum(_width(row) > 1 and any(is_code(cell) and not cell.isalpha() for cell in row.cells) for row in rows)
    notes = {row.location for row in rows if _width(row) == 1 and not any(map(is_code, row.cells))}
    if not notes or 2 * coded <= len(rows):
        return rows
    understood.note(f"rows that hold a lone text are taken for notes: {len(notes):,}")
    return [row for row in rows if row.location not in notes]


def _rejoined(rows: Sequence[Row]) -> list[Row]:
    """A path a line may be saved as CSV without quoting the commas in its labels."""
    lone = [row for row in rows if len(row.cells) == 1]
    is_lines = 2 * len(lone) > len(rows) and any(" > " in row.cells[0] for row in lone)
    return [Row([", ".join(row.cells)], row.location) for row in rows] if is_lines else []


def _width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _after_titles(rows: Sequence[Row]) -> int:
    """The first row that may be the header or a concept.

    A title stands above the first code. Without codes it is alone in its row, and unlike a top concept is not named
    again, nor followed by an outline.
    """
    for column in range(len(rows[-1].cells)):
        coded = [at for at, row in enumerate(rows) if is_code(row.cell(column))]
        if 2 * len(coded) > len(rows) and not all(rows[at].cell(column).isalpha() for at in coded):
            before = rows[coded[0] - 1]
            # The row before may be a header, or a top concept that has no code.
            is_title = before.cell(column) and not _is_header(before, rows[coded[0] :])
            return coded[0] if is_title else max(coded[0] - 1, 0)
    for at, row in enumerate(rows):
        others = (cell for other in rows[at + 1 :] for cell in other.cells)
        if _width(row) > 1 or not row.cells[0] or row.cells[0] in others:
            return at if row.cells[0] or _width(row) > 1 else max(at - 1, 0)
    return 0


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    """Headings in any language are no codes, and are not found again among the values."""
    if any(Heading.of(cell).rank < GUESSED for cell in row.cells) and not any(map(str.isdecimal, row.cells)):
        return True
    cells = set(filter(None, row.cells))
    has_code = any(is_code(cell) and not (cell.isalpha() and len(cell) > 1) for cell in cells)
    is_full = len(cells) > 1 and _width(row) >= max(map(_width, below), default=0)
    return bool(below) and is_full and not has_code and all(cells.isdisjoint(other.cells) for other in below)
