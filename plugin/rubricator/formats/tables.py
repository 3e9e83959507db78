"""Reading and writing tables, whatever their format."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import BinaryIO, Protocol

from rubricator.errors import InputError
from rubricator.formats import xlsx
from rubricator.formats.delimited import Delimited
from rubricator.formats.files import Input
from rubricator.formats.grid import Cell, Known, Row, Table
from rubricator.formats.records import Rejection
from rubricator.formats.understanding import Understanding


class TableFormat(Protocol):
    def read(self, file: Input, known: Known) -> list[Table]: ...

    def write(self, stream: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None: ...


# Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
TABLE_FORMATS: Mapping[str, TableFormat] = {"csv": Delimited(",", "utf-8-sig"), "tsv": Delimited("\t"), "xlsx": xlsx}


def write_table(stream: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]], format: str = "csv") -> None:
    """No cell becomes a formula, and reading it gives the same text back."""
    if format not in TABLE_FORMATS:
        raise InputError(f'there is no table format "{format}": choose from {", ".join(TABLE_FORMATS)}')
    TABLE_FORMATS[format].write(stream, chain([header], rows))


def find_tables(file: Input, known: Known, understood: Understanding) -> list[Table]:
    """The tables of a file that has a header."""
    tables = read_tables(file, known, understood)
    if file.is_archive:
        return tables
    return [Table(table.header, (within_header(row, table.header) for row in table.rows)) for table in tables]


def read_tables(file: Input, known: Known, understood: Understanding) -> list[Table]:
    format = "xlsx" if file.is_archive else file.suffix.removeprefix(".")
    if not (tables := TABLE_FORMATS.get(format, TABLE_FORMATS["csv"]).read(file, known)):
        raise InputError(f"{file.name} is empty")
    if not file.is_archive:
        understood.note_encoding(file)
    return tables


def within_header(row: Row | Rejection, header: Row) -> Row | Rejection:
    if isinstance(row, Row) and any(row.cells[len(header.cells) :]):
        counts = f"the row has {len(row.cells)} cells and the header {len(header.cells)}"
        return Rejection(row.location, f"{counts}: put quotation marks around a cell that holds the separator")
    return row
