"""A kept model against the published one."""

from collections import Counter
from dataclasses import dataclass

from rubricator.core.editing.changes import Difference, Snapshot, differences
from rubricator.core.editing.moves import Direction, DocumentMove, moves
from rubricator.core.learning.risk_coverage import OperatingPoint
from rubricator.core.model import Model, Quality
from rubricator.store.models import ModelInfo, Publication
from rubricator.store.queries import none_of, rubric_is
from rubricator.workflows.editing.drawing import Shuffled
from rubricator.workflows.figures import attribute_caveat
from rubricator.workflows.models import Models
from rubricator.workflows.training import load_material
from rubricator.workflows.workspace import Workspace

MAX_COMPARED = 2000
_AT_ONCE = 500
_CURVE_RATES = (0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1, 0.15, 0.2)


@dataclass(frozen=True, slots=True)
class KeptModels:
    """The kept models, the newest first. The `candidate` was trained since the last publication."""

    models: tuple[ModelInfo, ...]
    publication: Publication | None
    candidate: ModelInfo | None


@dataclass(frozen=True, slots=True)
class ModelProfile:
    """`curve` has the outcome at each of the usual error rates that the held-out examples support.

    `caveats` say where the figures promise nothing.
    """

    info: ModelInfo
    quality: Quality
    curve: tuple[OperatingPoint, ...]
    caveats: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Comparison:
    """`changes` would go live with the other model. `missing` are the editors' changes that it lacks.

    With an `objection`, it is published only by force.
    """

    published: ModelProfile | None
    other: ModelProfile
    changes: tuple[Difference, ...]
    missing: tuple[Difference, ...]
    objection: str | None


@dataclass(frozen=True, slots=True)
class Movement:
    """What happens to the documents that were `read`: all of the `total`, or a random sample."""

    total: int
    read: int
    counts: dict[Direction, int]
    moves: tuple[DocumentMove, ...]


class Releases:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.models

    def shelf(self) -> KeptModels:
        infos, publication = tuple(self._store.infos()), self._store.publication()
        newest = next(iter(infos), None)
        if newest and publication and (newest.id == publication.model or newest.trained < publication.published):
            newest = None
        return KeptModels(infos, publication, newest)

    def profile(self, model_id: str | None = None) -> ModelProfile:
        """Of the published model, or of another."""
        model = self._workspace.model(model_id)
        caveats = filter(None, (model.quality.caveat, model.quality.scope, attribute_caveat(model.quality.attributes)))
        return ModelProfile(self._store.info(model.id), model.quality, _curve(model), tuple(caveats))

    def compare(self, model_id: str) -> Comparison:
        published = self.profile() if self._store.publication() else None
        snapshot, draft = self._store.snapshot(model_id), Snapshot.of(load_material(self._workspace))
        changes = differences(Models(self._workspace).published_snapshot(), snapshot)
        objection = Models(self._workspace).objection(self._workspace.model(model_id))
        return Comparison(published, self.profile(model_id), changes, differences(snapshot, draft), objection)

    def movement(self, model_id: str, index: str) -> Movement:
        """The documents that the other model would file differently. Those that editors filed are left out."""
        workspace = self._workspace
        old, new = workspace.model(), workspace.model(model_id)
        order = Shuffled(workspace, index, "", none_of(rubric_is(workspace.rubric_field(), "status", "editor")))
        total = order.page(0).total

        def compare() -> Movement:
            read, found = 0, list[DocumentMove]()
            for offset in range(0, min(total, MAX_COMPARED), _AT_ONCE):
                documents = order.page(_AT_ONCE, offset).items
                read += len(documents)
                found += moves(old, new, documents)
            found.sort(key=lambda move: (move.before.paths, move.after.paths, move.title))
            return Movement(total, read, dict(Counter(move.direction for move in found).most_common()), tuple(found))

        return workspace.cached("movement", (old.id, new.id, index, total), compare)


def _curve(model: Model) -> tuple[OperatingPoint, ...]:
    rates = sorted({*_CURVE_RATES, model.settings.error_rate})
    return tuple(each for rate in rates if (each := OperatingPoint.at(rate, model.filer.calibration.curve)).supported)
