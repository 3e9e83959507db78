from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.errors import InputError
from rubricator.store import write_requests
from rubricator.store.write_requests import WriteRequest, reached_index

BULK = WriteRequest.of("POST", "/default/_bulk")


@pytest.mark.parametrize(
    ("method", "target", "found"),
    [
        ("POST", "/_bulk?refresh", (True, "", None)),
        ("PUT", "/a/_bulk/", (True, "a", None)),
        ("POST", "//_bulk//", (True, "", None)),
        ("POST", "/_bulk?refresh&index=a%2Bb", (True, "a+b", None)),
        ("POST", "/a/_bulk?index=b", (True, "a", None)),
        ("POST", "/a/_doc", (False, "a", None)),
        ("POST", "/a/_doc/", (False, "a", None)),
        ("PUT", "/a/_doc/_bulk", (False, "a", "_bulk")),
        ("PUT", "/%C3%A9/_create/x%2Fy+z?routing=1", (False, "é", "x/y+z")),
        ("GET", "/a/_doc/1", None),
        ("POST", "/a/_update/1", None),
        ("POST", "/a/_search?q=/_bulk", None),
    ],
)
def test_writes_of_whole_documents_are_told_from_other_requests(method, target, found):
    write = WriteRequest.of(method, target)
    assert (write and (write.is_bulk, write.index, write.id)) == found


def test_a_source_that_looks_like_an_action_is_a_source():
    body = b'{"update":{"_id":"1"}}\n{"index":{}}\n\r\n{"delete":{"_id":"2"}}\n'
    body += b'{"create":{"_id":3,"_index":"b"}}\n{"delete":{}}\n'
    found = [(part.raw, *part.action[:4]) for part in BULK.parts(BytesIO(body)) if part.action]
    assert found == [(b'{"delete":{}}\n', "b", "3", False, 2)]


@given(st.lists(st.tuples(st.sampled_from(["index", "create", "update", "delete"]), st.integers(0, 90))))
def test_the_parts_of_a_bulk_are_all_of_it_however_long_its_lines(items):
    lines = [f'{{"{kind}":{{}}}}\n' + ("x" * size + "\n") * (kind != "delete") for kind, size in items]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(write_requests, "MAX_RECORD_BYTES", 30)
        parts = list(BULK.parts(BytesIO(body := "".join(lines).encode())))
    assert b"".join(part.raw for part in parts) == body
    whole = [position for position, (kind, _) in enumerate(items) if kind in ("index", "create")]
    assert [part.action.position for part in parts if part.action] == whole


def test_an_action_that_cannot_be_read_ends_the_reading():
    with pytest.raises(InputError, match="not standard JSON"):
        list(BULK.parts(BytesIO(b'{"index":{} /* a comment */}\n{}\n')))


@pytest.mark.parametrize(
    ("status", "body", "reached"),
    [
        (200, b'{"errors":false}', True),
        (201, b'{"result":"created"}', True),
        (400, b'{"error":{"type":"document_parsing_exception"}}', True),
        (200, b'{"items":[{"create":{"status":400,"error":{"type":"mapper_parsing_exception"}}}]}', True),
        (200, b'{"items":[{"index":{"status":403,"error":{"type":"security_exception"}}}]}', False),
        (400, b'{"error":{"type":"illegal_argument_exception"}}', False),
        (401, b'{"error":"Unauthorized"}', False),
        (200, b"<h1>Sign in</h1>", False),
        (200, b"{}", False),
    ],
)
def test_only_a_shards_own_answer_shows_that_a_caller_may_write(status, body, reached):
    assert reached_index(status, body) is reached
