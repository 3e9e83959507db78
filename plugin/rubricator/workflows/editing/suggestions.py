"""What editors are offered: rules to accept, and the names of attributes."""

from rubricator.core.rules import Suggestion
from rubricator.store.kinds import GROUPS, RULES
from rubricator.workflows.editing.rules import Rules
from rubricator.workflows.examples import Examples
from rubricator.workflows.workspace import Workspace


def open_suggestions(workspace: Workspace, concept: str | None = None) -> list[Suggestion]:
    """Those not yet accepted. Finding them takes as long as training, so it waits for other examples or concepts."""
    version = concept, Examples(workspace).stamp(), workspace.settings()
    found = workspace.cached("suggested rules", version, lambda: Rules(workspace).suggest(concept=concept, limit=30))
    accepted = workspace.collection(RULES).get_many([each.rule.id for each in found])
    return [each for each in found if each.rule.id not in accepted]


def attribute_names(workspace: Workspace) -> list[str]:
    """Those that examples or groups have."""
    return sorted({*Examples(workspace).by_attribute(), *workspace.collection(GROUPS).tally("attributes")})
