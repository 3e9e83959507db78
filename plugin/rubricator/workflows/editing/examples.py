"""Removing examples. It is apart from reading them because it reaches the documents, whose status reads examples."""

from rubricator.errors import NotFoundError
from rubricator.store.kinds import EXAMPLES, JUDGEMENTS
from rubricator.workflows.examples import Examples
from rubricator.workflows.history import refile_judged
from rubricator.workflows.journal import Journal


class EditableExamples(Examples):
    def remove(self, *keys: str) -> None:
        """Remove examples, with what editors said of them: those documents are left to the model again."""
        with Journal(self._workspace).change(f"Removed {len(keys):,} of the examples") as change:
            given, overlay = self.given(), self.overlay()
            judged = {e.key: each for each in overlay.judgements if (e := each.example())} | overlay.over
            if missing := set(keys) - given.keys() - judged.keys():
                raise NotFoundError(f'no example has the key "{min(missing)}"')
            change.delete(EXAMPLES, *(key for key in keys if key in given))
            withdrawn = [judged[key] for key in keys if key in judged]
            change.delete(JUDGEMENTS, *(each.key for each in withdrawn))
        refile_judged(self._workspace, ((each.index, each.id) for each in withdrawn))
