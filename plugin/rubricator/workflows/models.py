"""Listing, publishing, restoring, exporting and importing models."""

from contextlib import suppress
from dataclasses import dataclass

from rubricator.core.editing.changes import Difference, Snapshot, concept_differences, differences
from rubricator.core.learning.packing import WeightedTerm
from rubricator.core.model import Model
from rubricator.core.settings import setting_changes
from rubricator.core.taxonomy.drift import Drift
from rubricator.errors import DamagedModelError, Hint, NotFoundError, WorseModelError
from rubricator.store.models import ModelInfo
from rubricator.workflows import promoting
from rubricator.workflows.drift import sample_drift
from rubricator.workflows.editing.renames import AttributeNames
from rubricator.workflows.journal import Journal
from rubricator.workflows.reading import FilePath
from rubricator.workflows.regressions import regression
from rubricator.workflows.worker import Indices
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Listed:
    info: ModelInfo
    published: bool


@dataclass(frozen=True, slots=True)
class Imported:
    """`changes` compares the model with the one that was published, and `concepts` its concepts with the editors'.

    `settings` are the project's that differ from the model's. `drift` names the indices unlike its examples.
    """

    model: str
    published: bool
    changes: tuple[Difference, ...]
    concepts: tuple[Difference, ...]
    settings: dict[str, str]
    drift: tuple[str, ...]


class Models:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.models

    def all(self) -> list[Listed]:
        """The models that are kept, the newest first."""
        publication = self._store.publication()
        return [Listed(info, publication is not None and publication.model == info.id) for info in self._store.infos()]

    def published_snapshot(self) -> Snapshot:
        """What the published model was trained on; empty if there is none."""
        publication = self._store.publication()
        return self._store.snapshot(publication.model) if publication else Snapshot()

    def changes(self, model_id: str) -> tuple[Difference, ...]:
        """What would go live if this model were published."""
        return differences(self.published_snapshot(), self._store.snapshot(model_id))

    def top_terms(self, concept: str) -> tuple[WeightedTerm, ...]:
        """The strongest terms of a concept in the published model; none if it had no examples."""
        found = self._workspace.published_taxonomy().find(concept)
        centroid = self._store.centroid(self._workspace.published_id(), "concept", found.id)
        return centroid.top_terms if centroid else ()

    def objection(self, model: Model) -> str | None:
        """Why a model would be published only by force. There is none to going back to an earlier publication."""
        publication = self._store.publication()
        if publication and model.id in (publication.model, *publication.earlier):
            return None
        live = self._live()
        return promoting.mismatch(self._workspace, live, model) or (regression(live, model) if live else None)

    def publish(self, model_id: str, *, seen: str | None = None, force: bool = False) -> None:
        """Make a kept model the one that files documents. Concepts, examples and rules stay as they are.

        `seen` is the id of the model that was published when the editor looked, or "" if none was.
        One that is much worse than the published model raises WorseModelError, unless by `force`.
        """
        model = self._workspace.load_model(model_id)
        if (reason := self.objection(model)) and not force:
            raise WorseModelError(model_id, reason)
        self._store.publish(model_id, self._workspace.author, seen, lambda drift: self._drifted(drift, model))
        Journal(self._workspace).note(f"Published the model {model_id}" + (f", though {reason}" if reason else ""))

    def roll_back(self, *, seen: str | None = None) -> str:
        """Publish the model that was published before this one, and return its id."""
        publication = self._store.publication()
        if publication is None or not publication.earlier:
            raise NotFoundError(
                "no other model was published before", Hint("see those that are kept", command="models list")
            )
        self.publish(publication.earlier[0], seen=seen or publication.model)
        return publication.earlier[0]

    def export(self, path: FilePath, model_id: str | None = None) -> str:
        """Write the published model, or another, to a file with its encoder, and return its id."""
        return promoting.export_model(self._workspace, model_id or self._workspace.published_id(), path)

    def import_file(self, path: FilePath, *, publish: bool = True, force: bool = False) -> Imported:
        """Keep the model of a file, and `publish` it. Concepts, settings, corrections and users stay as they are."""
        workspace, live, before = self._workspace, self._store.publication(), Snapshot()
        model = promoting.import_model(workspace, path)
        with suppress(DamagedModelError):
            before = self.published_snapshot()
        changes = differences(before, self._store.snapshot(model.id))
        is_live = live is not None and live.model == model.id
        try:
            if publish and not is_live:
                self.publish(model.id, force=force)
        finally:
            self._store.prune()
        concepts = concept_differences(workspace.taxonomy(), model.taxonomy)
        settings = setting_changes(workspace.settings(), model.settings)
        return Imported(model.id, publish or is_live, changes, concepts, settings, sample_drift(workspace, model))

    def _drifted(self, drift: Drift, model: Model) -> Drift:
        if (live := self._live()) is None:
            return drift
        if drift != Drift() and self._caught_up():
            drift = Drift()
        old, new = (AttributeNames.of(self._workspace, each) for each in (live, model))
        renamed = {name: new.in_model(old.today(name)) or name for name in old.known}
        return drift.after(live.taxonomy, model.taxonomy, renamed | {name: name for name in new.known})

    def _caught_up(self) -> bool:
        """Whether the published model has read every document, so that no earlier one's rubric is left."""
        indices = Indices(self._workspace).status().indices
        hindrances = (set(each.problems).difference(each.drift.problems if each.drift else ()) for each in indices)
        return bool(indices) and not any(each.backlog for each in indices) and not any(hindrances)

    def _live(self) -> Model | None:
        """The published model. A damaged one must not stand in the way of its successor."""
        with suppress(DamagedModelError, NotFoundError):
            return self._workspace.model()
        return None
