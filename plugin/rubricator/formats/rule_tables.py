"""Tables of rules: one with a pattern in each row, or one from a field's codes to concepts."""

from collections.abc import Iterator
from dataclasses import dataclass

from rubricator.core.rules.syntax import code_pattern
from rubricator.errors import Hint, InputError
from rubricator.formats.files import FilePath, open_input
from rubricator.formats.grid import Row, Table, column_key
from rubricator.formats.records import Location, Rejection
from rubricator.formats.tables import find_tables
from rubricator.formats.understanding import Understanding

COLUMNS = ("concept", "attribute", "effect", "pattern", "comment")
_CODE_COLUMNS = ("code", "value")


@dataclass(frozen=True, slots=True)
class RuleRow:
    """A row's cells. In a table of codes, the pattern is made from the code, and `field` is where documents hold it."""

    location: Location
    concept: str
    attribute: str
    effect: str
    pattern: str
    comment: str
    field: str | None = None


def read_rules(path: FilePath, field: str | None = None) -> Iterator[RuleRow | Rejection]:
    """A table without patterns, or any table if a `field` is named, is one of codes."""
    keys = set(map(column_key, (*COLUMNS, *_CODE_COLUMNS, field or COLUMNS[0])))
    with open_input(path) as file:
        for table in find_tables(file, lambda heading: column_key(heading) in keys, Understanding(file.name)):
            if twice := next((key for key in sorted(keys) if table.keys.count(key) > 1), None):
                raise InputError(f'{table.header.location}: two columns are named "{twice}": rename or remove one')
            columns = [table.column(name) for name in COLUMNS]
            codes = _code_column(table, field) if field or table.column("pattern") is None else None
            for row in table.rows:
                if not isinstance(row, Row):
                    yield row
                elif codes is None:
                    yield RuleRow(row.location, *map(row.cell, columns))
                elif code := row.cell(codes).strip():
                    concept, attribute, effect, _, comment = map(row.cell, columns)
                    held_in = field or table.header.cells[codes]
                    pattern = code_pattern(held_in, code)
                    yield RuleRow(row.location, concept, attribute, effect or "always", pattern, comment, held_in)
                else:
                    yield Rejection(row.location, "the row has no code")


def _code_column(table: Table, field: str | None) -> int:
    others = [at for at, key in enumerate(table.keys) if key and key not in COLUMNS]
    named = table.column(field, field.rpartition(".")[2], *_CODE_COLUMNS) if field else None
    if table.column("concept", "attribute") is None:
        raise InputError(f'{table.header.location}: the table needs a "concept" column; {table.describe()}')
    if named in others:
        return named
    if len(others) == 1:
        return others[0]
    if field:
        raise InputError(f'{table.header.location}: the table needs a "{field}" or "code" column; {table.describe()}')
    raise InputError(
        f'{table.header.location}: the table needs a "pattern" column; {table.describe()}',
        Hint("if one of them holds codes, name their field", options=("field",)),
    )
