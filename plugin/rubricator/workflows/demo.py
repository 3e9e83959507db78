"""The sample help centre as a project of its own."""

from rubricator import sample
from rubricator.core.documents import Fields
from rubricator.errors import ConflictError, Hint
from rubricator.store.attachments import ATTACHMENTS
from rubricator.workflows.editing.concepts import Concepts
from rubricator.workflows.ingest import IngestReport, attach, ingest
from rubricator.workflows.reading import Tally
from rubricator.workflows.training import TrainingReport, train
from rubricator.workflows.workspace import Workspace


def demo_index(workspace: Workspace) -> str:
    return f"{workspace.indices.project}-help-centre"


def set_up_demo(workspace: Workspace, tally: Tally) -> tuple[TrainingReport | None, IngestReport]:
    """Train only the first time, so that what was tried in the demo is still there the next."""
    index = demo_index(workspace)
    if workspace.collection(ATTACHMENTS).get(index) is None:
        if len(workspace.taxonomy()) or workspace.index(index).exists():
            project = workspace.indices.project
            raise ConflictError(
                f'the project "{project}" or the index "{index}" is in use',
                Hint("name another project", options=("project",)),
            )
        attach(workspace, index, Fields())
    trained = None
    if workspace.models.publication() is None:
        Concepts(workspace).import_file(sample.CONCEPTS)
        workspace.index(index).prepare(Fields(), workspace.settings().language)
        trained = train(workspace, tally, inputs=sample.EXAMPLES)
    return trained, ingest(workspace, [sample.EXAMPLES, sample.ARTICLES], index, Fields(), Tally.strict())
