import gzip
import io
import json
import os
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.documents import Fields
from rubricator.core.limits import MAX_NESTING, MAX_RECORD_BYTES
from rubricator.errors import InputError
from rubricator.formats.documents import read_records, total_bytes

RECORDS = [{"id": "1", "text": "Café\u2028crème"}, {"id": 2, "text": "b", "tags": [{"a": None}]}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.JSONL.gz", gzip.compress(LINES.encode())),
        ("packed.jsonl", gzip.compress(LINES.encode())),
        ("a.jsonl", LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.jsonl", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.json", LINES),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"count": 2, "articles": RECORDS})),
        ("a.json", json.dumps({"responseHeader": {}, "response": {"numFound": 2, "docs": RECORDS}})),
        ("export", LINES),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_json_reads_the_same_however_it_was_saved(save, read, name, content):
    assert read(save(name, content)) == RECORDS


@given(st.lists(st.fixed_dictionaries({"id": st.text(), "value": values}), min_size=1, max_size=4), st.booleans())
def test_any_records_read_back_as_written(tmp_path_factory, records, as_list):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps(records, indent=1) if as_list else "\n".join(map(json.dumps, records)))
    assert [record.source for record in read_records(path, Fields())] == records


def test_a_record_with_results_of_its_own_is_no_envelope(save, read):
    record = {"query": "jaguar", "results": RECORDS}
    assert read(save("a.json", json.dumps(record))) == [record]


def test_a_record_with_the_users_own_field_names_is_no_envelope(save, read):
    record = {"sku": "A1", "about": {"name": "Oven"}, "documents": [{"url": "manual.pdf"}]}
    assert read(save("a.json", json.dumps([record])), id="code", text=("about.name",)) == [record]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "cut', "not valid JSON: unterminated string"),
        (b"[1, 2]", "must be a JSON object"),
        (b'{"price": NaN}', "NaN is not JSON"),
        (b'{"text": "\\ud83d\\ude00 \\ud83d"}', "\\ud83d is half of a character"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"a":' * (MAX_NESTING + 1) + b"1" + b"}" * (MAX_NESTING + 1), "nested deeper"),
        (b'{"a":' * 100_000, "nested deeper"),
        (b'{"n": 1e99999999999999999999999}', "not valid JSON"),
        (b'{"text": "' + b"a" * MAX_RECORD_BYTES + b'"}', "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_costs_only_itself(save, read, line, reason):
    first, (number, message), last = read(save("a.jsonl", b'{"id": 1}\n\n' + line + b'\n{"id": 2}'))
    assert (first, number, last) == ({"id": 1}, 3, {"id": 2})
    assert reason in message


def test_numbers_keep_their_digits(save, read):
    line = '{"big":123456789012345678901234567890,"long":0.1000000000000000000001,"version":1.10,"plain":0.5}'
    (source,) = read(save("a.jsonl", line))
    assert msgspec.json.Encoder(decimal_format="number").encode(source).decode() == line


def test_a_long_list_is_streamed_with_line_numbers(save):
    records = [{"id": number, "ok": True, "text": "é" * 900} for number in range(2000)]
    path = save("a.json", json.dumps(records, indent=1, ensure_ascii=False))
    told = []
    reading = read_records(path, Fields(), lambda done, total: told.append((done, total)))
    first = next(reading)
    assert told[-1][0] < total_bytes(path) / 2
    found = [first, *reading]
    assert [record.source for record in found] == records
    assert found[-1].location.line == 2 + 5 * 1999
    assert told[-1] == (total_bytes(path), total_bytes(path))


def test_a_bad_value_in_a_list_costs_only_its_record(save, read):
    first, (line, _), last = read(save("a.json", '[{"id": 1},\n{"n": NaN},\n{"id": 2}]'))
    assert (first, line, last) == ({"id": 1}, 2, {"id": 2})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b"", "is empty"),
        ("a.jsonl", b"\n \n", "is empty"),
        ("a.json", b"[]", "is empty"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-12], "cut short"),
        ("a.json", b'[{"id": 1},\n', "a.json:2: the file ends inside its list"),
        ("a.json", b'[{"id": 1},\n{"id" 2}]', "a.json:2: not valid JSON"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as one of"),
    ],
)
def test_an_unusable_file_is_refused(save, read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


def test_a_missing_file_is_named(tmp_path, read):
    with pytest.raises(InputError, match=r"cannot read .*gone\.jsonl: no such file"):
        read(tmp_path / "gone.jsonl")


@pytest.mark.parametrize("content", [b'{"text": "a"}', gzip.compress(b'{"text": "a"}', mtime=0), b"Text;\na;\n"])
def test_standard_input_is_told_apart_by_its_content(monkeypatch, read, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read("-") == [{"text": "a"}]


def test_records_flow_from_a_pipe_that_is_still_open(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as pipe, os.fdopen(writing, "wb", buffering=0) as writer:
        monkeypatch.setattr(sys, "stdin", pipe)
        writer.write(b'{"id": 1}\n')
        assert next(read_records("-", Fields())).source == {"id": 1}
