import pytest

from rubricator.errors import Hint, InputError
from rubricator_admin.wording import hinted, sentence


@pytest.mark.parametrize(
    ("hint", "shell", "page"),
    [
        (Hint("name it", options=("title-field",)), "name it with --title-field", "name it in “Title”"),
        (Hint("see them", command="rules list"), "see them with `rubricator rules list`", "see them under Rules"),
        (Hint("name a server", options=("url",)), "name a server with --url", "name a server"),
    ],
)
def test_the_shell_and_the_pages_each_word_a_hint(hint, shell, page):
    error = InputError("it is missing", hint).at("line 3")
    assert str(error) == f"line 3: it is missing: {shell}"
    assert hinted(error.message, error.hint) == f"line 3: it is missing: {page}"


def test_what_a_user_typed_is_not_reworded():
    assert sentence('there is no concept "--fields `x`"') == 'There is no concept "--fields `x`".'
