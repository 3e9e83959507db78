from pathlib import Path

import rubricator
from rubricator_admin import templating


def test_every_phrase_that_pages_reword_still_occurs_in_a_message():
    library = Path(rubricator.__file__).parent
    sources = "".join(path.read_text() for path in library.rglob("*.py") if path.parent.name != "cli")
    assert [phrase for phrase in (*templating._FIELD_LABELS, *templating._WAYS_ON) if phrase not in sources] == []
