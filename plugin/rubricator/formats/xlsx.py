"""Excel workbooks. Cells are read as text, as they would be from the same table saved as CSV."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import Any, BinaryIO

from rubricator.errors import InputError
from rubricator.formats.files import Input
from rubricator.formats.grid import Cell, Known, Row, Table, column_key, find_table
from rubricator.formats.records import Location

_MAX_CELL_LENGTH = 32_767
# XML has no way to write most control characters, so Excel spells them _xHHHH_ (ECMA-376, ST_Xstring).
# Text that looks like such a spelling has its underscore spelt so too.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read(file: Input, known: Known) -> list[Table]:
    """The visible sheet with the most known columns, and every other that shares two of them."""
    import openpyxl  # slow to import, and seldom needed

    archive = file.archive()
    with _reading(file.name):
        book = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    names = [f"{file.name}[{sheet.title}]" if len(sheets) > 1 else file.name for sheet in sheets]
    found = (find_table(_rows(sheet, name), known) for sheet, name in zip(sheets, names, strict=True))
    tables = [(table, set(map(column_key, filter(known, table.header.cells)))) for table in found if table]
    best = max((columns for _, columns in tables), key=len, default=set())
    return [table for table, columns in tables if columns == best or len(columns & best) > 1]


def write(stream: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for line, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            if not isinstance(value, str):
                sheet.cell(line, column, value)
            elif len(text := _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)) > _MAX_CELL_LENGTH:
                raise InputError(f"row {line} has a cell over Excel's {_MAX_CELL_LENGTH:,} characters: export CSV")
            else:
                sheet.cell(line, column, text).data_type = "s"  # never a formula
    book.save(stream)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise InputError(f"{name} is damaged or is no Excel workbook: open it and save it again as XLSX") from error


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state a size smaller than the table
    rows = enumerate(sheet.iter_rows(), start=1)
    while True:
        with _reading(name):
            line, cells = next(rows, (0, ()))
            texts = [_text(cell).strip() for cell in cells]
        if not line:
            return
        yield Row(texts, Location(name, line))


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case str(text):
            return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).replace("\r\n", "\n")
        case bool(truth):
            return str(truth).lower()
        case int(number) | float(number) if number == int(number):
            # An id such as 007 is stored as 7 with the format 000.
            return str(int(number)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
        case float(number):
            return f"{number:.15g}"
        case datetime() as moment if moment.time() == time():
            return moment.date().isoformat()
        case date() | time() as moment:
            return moment.isoformat()
        case other:
            return str(other)
