"""All that one reader can do."""

from rubricator.core.dossiers.notes import Reader
from rubricator.errors import InputError
from rubricator.workflows.readers.dossiers import Dossiers
from rubricator.workflows.readers.notes import Notes
from rubricator.workflows.readers.viewpoints import Viewpoints
from rubricator.workflows.workspace import Workspace


class Desk:
    """The caller vouches for the reader's name and teams."""

    def __init__(self, workspace: Workspace, reader: Reader) -> None:
        if not reader.name.strip():
            raise InputError("a reader needs a name")
        self.reader = reader
        self.notes = Notes(workspace, reader)
        self.viewpoints = Viewpoints(workspace, reader)
        self.dossiers = Dossiers(workspace, reader)
