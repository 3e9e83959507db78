from hypothesis import given
from hypothesis import strategies as st

from rubricator.formats.backups import BackupItem, Header, open_backup, write_backup

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(
    items=st.lists(
        st.builds(BackupItem, st.text(), st.text(), st.dictionaries(st.text(), values, max_size=3)), max_size=3
    )
)
def test_a_backup_reads_back_as_it_was(tmp_path_factory, items):
    path = tmp_path_factory.getbasetemp() / "any.backup"
    write_backup(path, Header(1), items)
    with open_backup(path) as saved:
        assert list(saved.items(1)) == items
