"""All that one reader can do, and what is left to do when a reader goes."""

from rubricator.core.clustering.notes import Reader
from rubricator.errors import InputError
from rubricator.store.readers import DOSSIERS, NOTES, VISITS
from rubricator.workflows.dossiers import Dossiers
from rubricator.workflows.notes import Notes
from rubricator.workflows.viewpoints import Viewpoints
from rubricator.workflows.workspace import Workspace


class Desk:
    """The caller vouches for the reader's name and teams."""

    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        if not reader.name.strip():
            raise InputError("a reader needs a name")
        self._workspace = workspace
        self.reader = reader
        self.notes = Notes(workspace, reader)
        self.viewpoints = Viewpoints(workspace, reader)
        self.dossiers = Dossiers(workspace, reader)

    def clear(self) -> None:
        """Delete all that is private to the reader, so that nobody inherits it with the name. What is shared stays."""
        name = self.reader.name
        self.viewpoints.reset_profile()
        notes, dossiers, visits = (
            self._workspace.collection(NOTES),
            self._workspace.collection(DOSSIERS),
            self._workspace.collection(VISITS),
        )
        notes.delete(*notes.keys(_having({"note.reader": name, "note.sharing": "private"})))
        dossiers.delete(*dossiers.keys(_having({"owner": name, "sharing": "private"})))
        visits.refresh()
        visits.delete(*visits.keys(_having({"reader": name})))


def _having(values: dict[str, str]) -> dict[str, object]:
    return {"bool": {"filter": [{"term": {field: value}} for field, value in values.items()]}}
