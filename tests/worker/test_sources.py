import json

from hypothesis import given
from hypothesis import strategies as st

from rubricator.store.sources import Verbatim

names = st.sampled_from(["rubric", '"rubric":', "a,b", "}"]) | st.text(max_size=3)
values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | names,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(names, values, max_size=4), st.sampled_from([None, 2]), st.booleans())
def test_splicing_changes_the_rubric_and_nothing_else(source, indent, ascii_only):
    body = Verbatim.read(json.dumps(source, indent=indent, ensure_ascii=ascii_only).encode())
    rest = {name: value for name, value in source.items() if name != "rubric"}
    assert json.loads(body.with_rubrics({"rubric": {"status": "filed"}})) == rest | {"rubric": {"status": "filed"}}
    assert json.loads(body.with_rubrics({"rubric": None})) == rest
    assert b"\n" not in body.with_rubrics({"rubric": None})


def test_only_numbers_that_a_double_cannot_hold_count_as_long():
    assert (
        Verbatim.read(b'{"a": [0.1, 1.10, 1e3, 12345678901234567890123], "b": "0.1234567890123456789"}').long_decimal()
        is None
    )
    assert Verbatim.read(b'{"a": {"b": [9007199254740993.0]}}').long_decimal() == "9007199254740993.0"
    assert Verbatim.read(b'{"a": 1e999}').long_decimal() == "1e999"
