"""A file past a limit is refused without being held in memory."""

import gzip
import io
import tracemalloc
import zipfile

import pytest

from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.errors import InputError

LINES = b"A line of words.\n" * (2**20 // 17)
PACKED = gzip.compress(LINES)


@pytest.mark.parametrize(
    ("name", "piece", "times", "limit"),
    [
        ("a.txt", LINES, 60, "20 MB"),
        ("a.txt.gz", PACKED, 400, "20 MB"),
        ("a.md.gz", PACKED, 400, "20 MB"),
        ("a.html.gz", PACKED, 400, "50 MB"),
        ("a.pdf.gz", PACKED, 100, "100 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_large_page_is_rejected_before_it_is_read_whole(save, read, name, piece, times, limit):
    path = save(name, piece * times)
    read(save("warm.txt", "The readers' own tables are loaded."))
    tracemalloc.start()
    try:
        ((_, reason),) = read(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert f"the limit of {limit}" in reason
    assert peak < 4 * MAX_RECORD_BYTES


def test_an_office_file_that_would_unpack_hugely_is_not_unpacked(save, read):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(60 * 2**20))
    with pytest.raises(InputError, match="100 times its size"):
        read(save("a.xlsx", data.getvalue()))
    assert "the limit of" in read(save("a.docx", data.getvalue()))[0][1]
