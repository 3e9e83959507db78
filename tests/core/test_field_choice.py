import pytest

from rubricator.core.documents import Fields
from rubricator.core.field_choice import guess_fields

LONG = "The oven stays cold although its lamp is on and the fan turns"


@pytest.mark.parametrize(
    ("source", "paths"),
    [
        ({"title": "Oven", "text": "Cold", "notes": LONG}, ("title", "text")),
        ({"Subject": "Oven", "body": LONG, "url": "https://shop.test/" + "x" * 99}, ("Subject", "body")),
        ({"label": "Cold oven", "body": {"en": LONG}, "categories": LONG * 2}, ("label", "body.en")),
        ({"name": "Oven", "question": LONG, "answers": [LONG, LONG]}, ("name", "answers", "question")),
        ({"内容": "烤箱不加热", "rubric": {"lvl1": LONG, "status": "filed", "fingerprint": "0"}}, ("title", "内容")),
        ({"sku": "A-7", "price": 3}, ("title", "text")),
    ],
)
def test_the_fields_with_prose_are_chosen_whatever_the_examples_had(source, paths):
    assert guess_fields([source], Fields(title="Product", text=("Blurb",))).text_paths == paths


def test_the_examples_names_count_where_the_documents_use_them():
    hinted = Fields(id="sku", title="Product", text=("Blurb",))
    assert guess_fields([{"sku": 7, "Product": "Oven", "Blurb": "Cold", "terms": LONG}], hinted) == hinted
