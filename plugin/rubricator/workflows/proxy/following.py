"""What the proxy files by: the published model, and the named indices with their fields."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from threading import Event, Thread

from rubricator.core.documents import Document, Fields
from rubricator.errors import DamagedModelError, InputError
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.indices import PREFIX
from rubricator.store.targets import find_targets
from rubricator.store.write_names import other_names
from rubricator.workflows import index_fields, sharing
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.proxy.admission import Admission, warn_of_rollover
from rubricator.workflows.worker.admission import check_agreed, check_no_own_rubrics, stake
from rubricator.workflows.worker.events import note, warn
from rubricator.workflows.workspace import Workspace

_LOOK_SECONDS = 1.0
_LOOKUP_PATIENCE = 2.0
"""Seconds for which a write waits on an engine that will not give editors' corrections."""


def attach(workspace: Workspace, names: Sequence[str], fields: Callable[[Fields], Fields]) -> list[Attachment]:
    """Check all the names, and only then remember them and map the rubric. A missing index is left to its writer."""
    workspace.published_id()
    field, found = workspace.rubric_field(), []
    for name in dict.fromkeys(names):
        if "," in name or name.startswith(("-", "_")):
            raise InputError(f'"{name}" is not one index, alias, data stream or pattern: name each by itself')
        known = index_fields.remembered(workspace, name) or Attachment(name, workspace.settings().fields)
        stored = workspace.collection(ATTACHMENTS).get(name)
        attachment = replace(known, fields=fields(known.fields), proxied=stored.proxied if stored else True)
        field.check_unread(attachment.fields.paths)
        targets = [each for each in find_targets(workspace.client, name) if not each.closed_to_writes()]
        for target in targets:
            sharing.check_fits(workspace, target, field, attachment.fields)
            check_agreed(workspace, attachment, target)
            check_no_own_rubrics(workspace, target)
        is_news = attachment != stored
        if targets and is_news:
            index_fields.check_has_text(workspace, name, attachment.fields)
        found.append((attachment, targets, is_news))
    for attachment, targets, is_news in found:
        if is_news:
            workspace.collection(ATTACHMENTS).put(attachment)
        for target in targets:
            warn_of_rollover(target, field)
            stake(workspace, attachment, target)
    return [attachment for attachment, _, _ in found]


class ProjectWatcher:
    """It looks at the project in the background, so that no write waits for a model to load.

    Whatever fails, the last model stays in use.
    """

    def __init__(self, workspace: Workspace, attachments: Sequence[Attachment]) -> None:
        self._workspace = workspace
        self._attachments = {each.index: each for each in attachments}
        self.field = workspace.rubric_field()
        self.admission = Admission(workspace, self.field)
        self._other_names: dict[str, str] = {}
        self._damaged = self._problem = ""
        self.annotator: Annotator | None = None

    def attachment_for(self, written: str) -> Attachment | None:
        """That of the named index which a write to this name is for."""
        if written.startswith(PREFIX) or "*" in written or "," in written:
            return None
        if name := written if written in self._attachments else self._other_names.get(written):
            return self._attachments[name]
        # A name with date math stands in angle brackets, and a pattern takes in no system index unless it says so.
        bare = written.removeprefix("<").removesuffix(">")
        patterns = (name for name in self._attachments if name.startswith(".") == bare.startswith("."))
        return next((self._attachments[name] for name in patterns if bare and fnmatchcase(bare, name)), None)

    @contextmanager
    def following(self) -> Iterator[None]:
        leaving = Event()

        def follow() -> None:
            while not leaving.wait(_LOOK_SECONDS):
                self.look()

        self.look()
        Thread(target=follow, name="rubricator-proxy-follower", daemon=True).start()
        try:
            yield
        finally:
            leaving.set()

    def look(self) -> None:
        workspace, names = self._workspace, list(self._attachments)
        try:
            self._attachments = self._attachments | workspace.collection(ATTACHMENTS).get_many(names)
            self._load(workspace.published_id())
            self._other_names = {other: name for name in names for other in other_names(workspace.client, name)}
            self._problem = ""
        except Exception as error:
            if str(error) != self._problem:
                warn("project not followed", reason=str(error))
            self._problem = str(error)

    def _load(self, published: str) -> None:
        if published in (self._damaged, self.annotator and self.annotator.model.id):
            return
        try:
            annotator = Annotator(self._workspace, patience=_LOOKUP_PATIENCE)
        except DamagedModelError:
            self._damaged = published
            raise
        # The first document loads the compiled code.
        annotator.model.classify([Document("", "warm", "up")])
        self.annotator = annotator
        note("model loaded", model=annotator.model.id)
