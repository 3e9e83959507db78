import pytest

from rubricator.core.documents import Fields
from rubricator.core.field_choice import guess_fields
from rubricator.core.rubric import RubricField
from rubricator.core.settings import Settings
from rubricator.errors import InputError

FILED = {"status": "filed", "fingerprint": "f", "lvl0": "Garden and leisure goods for children"}


@pytest.mark.parametrize("name", ["", " ", "a.b", "_id", "a b", "a*", "a,b", "größe", "x" * 65, "version", "a\n"])
def test_a_name_that_the_engine_or_its_clients_would_misread_is_refused(name):
    with pytest.raises(InputError, match="cannot name the rubric's field"):
        Settings(rubric_field=name)


def test_a_field_is_taken_by_anything_but_a_rubric():
    field = RubricField("audience")
    assert [field.is_taken(each) for each in ({"audience": "kids"}, {"audience.age": 3})] == [True, True]
    assert not field.is_taken({"audience": FILED, "rubric": "mine", "audiences": 1})


def test_no_projects_rubric_changes_an_id_made_from_content_or_is_taken_for_text():
    record = {"body": "A spade"}
    filed = record | {"rubric": FILED, "audience": FILED}
    assert Fields().document(filed).id == Fields().document(record).id
    assert guess_fields([filed], Fields()) == guess_fields([record], Fields())
