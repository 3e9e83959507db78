"""The kinds of item that make up a project's training material."""

from rubricator.core.documents import Example, digest
from rubricator.core.editing.judgements import Judgement
from rubricator.core.queries.pins import QueryPin, pin_key
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy.attributes import Group
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.taxonomy.releases import Imported
from rubricator.store.collection import Kind

SETTINGS_KEY = "settings"


def group_key(name: str) -> str:
    return digest(name)


SETTINGS = Kind("settings", Settings, lambda settings: SETTINGS_KEY)
CONCEPTS = Kind("concepts", Concept, lambda concept: concept.id)
IMPORTS = Kind("imports", Imported, lambda imported: imported.id)
EXAMPLES = Kind("examples", Example, lambda example: example.key)
JUDGEMENTS = Kind("judgements", Judgement, lambda judgement: judgement.key)
QUERY_PINS = Kind("query-pins", QueryPin, lambda pin: pin_key(pin.query))
RULES = Kind("rules", Rule, lambda rule: rule.id)
GROUPS = Kind("groups", Group, lambda group: group_key(group.name))
