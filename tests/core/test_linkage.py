"""Which stored example a record is a new version of."""

from rubricator.core.documents import Example
from rubricator.core.editing.linkage import Linkage

TEXTS = [
    "The dishwasher leaves plates dirty",
    "The oven bakes bread unevenly",
    "Mowing a wet lawn in autumn",
    "Trimming a tall hedge safely",
]


def batch(name, texts, ids=None):
    examples = (
        Example(str(n), "", text, read_from=name) for n, text in zip(ids or range(len(texts)), texts, strict=True)
    )
    return {each.key: each for each in examples}


def links(records, stored):
    """The new text for each old one that was found again."""
    return {old.text: records[key].text for key, old in Linkage(records, stored).earlier.items()}


def test_ids_count_in_a_file_that_has_kept_most_of_them():
    found = links(batch("new", [*TEXTS[:3], "Quite another text"]), batch("old", TEXTS))
    assert found[TEXTS[3]] == "Quite another text"


def test_a_file_of_nothing_but_mended_rows_is_known_by_its_ids():
    mended = [TEXTS[1].replace("bread", "rye bread"), TEXTS[3] + "!"]
    assert links(batch("new", mended, [1, 3]), batch("old", TEXTS)) == {TEXTS[1]: mended[0], TEXTS[3]: mended[1]}


def test_a_new_batch_from_the_same_template_and_numbered_alike_replaces_nothing():
    def tickets(topics):
        return [f"Ticket {n}: a customer of ours has written to the help desk about {t}" for n, t in enumerate(topics)]

    old, new = tickets(["ovens", "hobs", "kettles", "irons"]), tickets(["lawns", "hedges", "roses", "ponds"])
    assert links(batch("a.csv", new), batch("a.csv", old)) == {}


def test_an_inserted_row_that_renumbers_the_rest_is_the_only_new_one():
    assert links(batch("new", ["A kettle that will not boil", *TEXTS]), batch("old", TEXTS)) == {t: t for t in TEXTS}


def test_a_mended_text_without_its_id_is_found_among_the_few_that_the_file_lacks():
    mended = [*TEXTS[:3], "Trimming a tall hedge safely again", "Pruning roses"]
    assert links(batch("new", mended, "abcde"), batch("old", TEXTS))[TEXTS[3]] == mended[3]
    assert links(batch("new", mended[3:], "de"), batch("old", TEXTS)) == {}
