"""From examples to a stored, and usually published, model."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from rubricator.core.editing.changes import Difference, Snapshot, differences
from rubricator.core.learning.training_set import TrainingSet, fitting_max_concepts
from rubricator.core.links.finder import LinkFinder
from rubricator.core.model import Model, Quality
from rubricator.core.questions.lexicon import learn_lexicon
from rubricator.core.rubric import RubricField
from rubricator.core.settings import Settings
from rubricator.core.training import check_settings
from rubricator.encoders import setting_for
from rubricator.errors import ConflictError, DamagedModelError, Hint, InputError
from rubricator.formats.understanding import Understanding
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.kinds import GROUPS, RULES, SETTINGS
from rubricator.store.locks import locked
from rubricator.workflows.drift import sample_drift
from rubricator.workflows.editing.renames import renamings
from rubricator.workflows.examples import Examples
from rubricator.workflows.journal import Journal, check_field_change
from rubricator.workflows.milestones import record_milestone
from rubricator.workflows.models import Models
from rubricator.workflows.reading import Input, Tally
from rubricator.workflows.teachers import Teachers, Teaching
from rubricator.workflows.unlabelled import read_unlabelled
from rubricator.workflows.uploads import ExampleCounts, store_examples
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class TrainingReport:
    """`changes` compares the model with the one that was published when training began.

    `indices_behind` are the project's indices, if their rubrics now come from an earlier model.
    `drift` says which indices are unlike the held-out examples, so that the rate is not promised for them.
    """

    model: str
    published: bool
    settings: Settings
    records: ExampleCounts
    concepts: int
    examples: int
    changes: tuple[Difference, ...]
    quality: Quality
    proposed_max_concepts: int | None = None
    indices_behind: tuple[str, ...] = ()
    teaching: Teaching = field(default_factory=Teaching)
    understood: tuple[Understanding, ...] = ()
    drift: tuple[str, ...] = ()


def load_material(workspace: Workspace, settings: Settings | None = None) -> TrainingSet:
    """All that a model would be trained on now."""
    taxonomy = workspace.taxonomy()
    rules = (rule for rule in workspace.collection(RULES).scan() if rule.kind != "concept" or rule.target in taxonomy)
    return TrainingSet(
        taxonomy,
        Examples(workspace).all(),
        sorted(rules, key=lambda rule: rule.id),
        sorted(workspace.collection(GROUPS).scan(), key=lambda group: group.name),
        settings or workspace.settings(),
    )


def train(
    workspace: Workspace,
    tally: Tally,
    *,
    options: Mapping[str, Any] | None = None,
    inputs: Input = (),
    index: str | None = None,
    calibrate: Input = (),
    unlabelled: Input = (),
    replace_examples: bool = False,
    publish: bool = True,
    force: bool = False,
) -> TrainingReport:
    """`options` are settings, by name. Nothing is stored until they have been checked and all input has been read."""
    began = workspace.settings()
    options = dict(options or {})
    if "encoder" in options:
        options["encoder"] = setting_for(options["encoder"])
    if options.get("language_field") == "none":
        options["language_field"] = ""
    check_field_change(workspace, began, checked(replace(began, **options)))
    apart = replace(tally)
    asset = None
    if unlabelled:
        options["unlabelled"], asset = read_unlabelled(unlabelled, options.get("fields", began.fields), apart)
    changed = {name: value for name, value in options.items() if value != getattr(began, name)}
    settings = replace(began, **changed)
    teachers = Teachers(workspace, settings, tally, told="encoder" in options, unlabelled=asset)
    records = store_examples(
        workspace, settings.fields, tally, inputs, index, calibrate, replace_all=replace_examples, settings=settings
    )
    tally.read, tally.rejected = tally.read + apart.read, tally.rejected + apart.rejected
    with locked(workspace.indices, "edits"):  # An edit or a restore is read whole, or not at all.
        material, renamed = load_material(workspace, settings), renamings(workspace)
    if not len(material.taxonomy):
        raise InputError(
            "there are no concepts yet",
            Hint("train on labelled documents, or import a taxonomy", command="concepts import"),
        )

    fitting = fitting_max_concepts(material.examples)
    if fitting > 1 == settings.max_concepts and "max_concepts" not in options and not workspace.models.newest():
        # A project's first model takes after its examples. Later, that would change the shape of live rubrics unasked.
        changed["max_concepts"], settings = fitting, replace(settings, max_concepts=fitting)
        material = replace(material, settings=settings)

    models = Models(workspace)
    before, snapshot = Snapshot(), Snapshot.of(material)
    with suppress(DamagedModelError):
        before = models.published_snapshot()
    live = workspace.models.publication()
    model = _retuned(workspace, before, snapshot, teachers) or teachers.fit(material)
    tally.step("Storing the model")
    with suppress(ConflictError):
        # A new project's default encoder holds only until it has a model, so it is written down now.
        workspace.collection(SETTINGS).put_if(began, None)
    with Journal(workspace).change("Changed the settings") as change:
        if changed:
            change.put(SETTINGS, replace(workspace.settings(), **changed))
    workspace.models.save(
        model.pack(), snapshot, learn_lexicon(material), renamed, workspace.author, teachers.new_assets
    )
    record_milestone(workspace, model)
    try:
        if publish:
            models.publish(model.id, force=force)
    finally:
        workspace.models.prune()
    sizes = len(material.taxonomy), len(material.examples)
    changes = differences(before, snapshot)
    attached = (
        workspace.collection(ATTACHMENTS).scan() if publish and live and (changes or live.model != model.id) else ()
    )
    behind = sorted(each.index for each in attached)
    return TrainingReport(
        model.id,
        publish,
        settings,
        records,
        *sizes,
        changes,
        model.quality,
        fitting if fitting > 1 == settings.max_concepts else None,
        tuple(behind),
        teachers.teaching,
        understood=tuple(tally.understood),
        drift=sample_drift(workspace, model),
    )


def checked(settings: Settings) -> Settings:
    check_settings(settings)
    LinkFinder(settings.links)
    RubricField(settings.rubric_field).check_unread(settings.fields.paths)
    return settings


def _retuned(workspace: Workspace, before: Snapshot, wanted: Snapshot, teachers: Teachers) -> Model | None:
    """The published model, if all that changes is how it is used, such as its error rate."""
    if before == wanted or wanted != replace(before, settings=wanted.settings):
        return None
    try:
        model = workspace.model()
    except DamagedModelError:
        return None
    if not teachers.taught(model):
        return None
    return None if model.needs_fitting_for(wanted.settings) else model.with_settings(wanted.settings)
