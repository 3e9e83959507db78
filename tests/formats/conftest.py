import io

import openpyxl
import pytest

from rubricator.core.documents import Fields
from rubricator.formats.documents import read_records
from rubricator.formats.records import Record


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read():
    """A path's records as their sources, and its rejections as (line, reason)."""

    def read(path, **fields):
        items = read_records(path, Fields(**fields))
        return [item.source if isinstance(item, Record) else (item.location.line, item.reason) for item in items]

    return read


@pytest.fixture
def workbook():
    def workbook(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(data := io.BytesIO())
        return data.getvalue()

    return workbook
