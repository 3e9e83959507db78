"""Model promotion: moving one model from a project to another by a file, and what may speak against publishing it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import msgspec

from rubricator.core.editing.changes import Snapshot
from rubricator.core.model import Model
from rubricator.core.roles import require_admin
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import fold_label, format_path
from rubricator.errors import ConflictError, DamagedModelError, Hint, NotFoundError
from rubricator.formats.model_files import ModelFile, read_model_file, write_model_file
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.kinds import JUDGEMENTS, SETTINGS
from rubricator.store.renamings import Renaming
from rubricator.workflows.editing.renames import attribute_counts, renamings
from rubricator.workflows.figures import counted
from rubricator.workflows.journal import Journal
from rubricator.workflows.reading import FilePath
from rubricator.workflows.standalone import unpacked
from rubricator.workflows.workspace import Workspace


def export_model(workspace: Workspace, model_id: str, path: FilePath) -> str:
    """Gives the id in the file. It is another for a model that was stored with excerpts which its id covers."""
    store = workspace.models
    info, packed = store.info(model_id), store.load(model_id).without_extras()
    packed = replace(packed, parts={name: part for name, part in packed.parts.items() if name != "neighbours"})
    encoder = store.assets.get(packed.encoder.digest) if packed.encoder else {}
    if encoder is None:
        problem = f'the stored encoder of the model "{model_id}" is damaged'
        raise DamagedModelError(problem, Hint("train again, which fetches it anew", command="train"))
    beside = store.snapshot(model_id), store.lexicon(model_id), tuple(map(asdict, store.renamings(model_id)))
    write_model_file(path, ModelFile(workspace.indices.project, info.trained, packed, encoder, *beside))
    return packed.digest()


def import_model(workspace: Workspace, path: FilePath) -> Model:
    """Keep a file's model, unpublished. Nothing is stored unless it opens here. One that is kept already stays."""
    require_admin(workspace.role, "import a model")
    store, content = workspace.models, read_model_file(path)
    model = unpacked(content)
    new_assets = [content.encoder] if model.encoder and store.assets.get(model.encoder.info.digest) is None else []
    with suppress(NotFoundError, DamagedModelError):
        if store.load(model.id) and not new_assets:
            return model
    known = tuple(_followed_here(workspace, msgspec.convert(content.renamings, list[Renaming])))
    with suppress(ConflictError):
        workspace.collection(SETTINGS).put_if(_first_settings(workspace, model), None)
    store.save(content.packed, content.snapshot, content.lexicon, known, workspace.author, new_assets, content.project)
    Journal(workspace).note(f'Imported the model {model.id} from the project "{content.project}"')
    return model


def _first_settings(workspace: Workspace, model: Model) -> Settings:
    """For a project that has stored none. A new one takes the model's, so that it reads documents as the model did."""
    if workspace.models.newest() or workspace.collection(ATTACHMENTS).count():
        return workspace.settings()
    return replace(model.settings, unlabelled="indices") if model.settings.unlabelled_asset else model.settings


def mismatch(workspace: Workspace, live: Model | None, model: Model) -> str | None:
    """Why a model should not follow the live one, where either was trained in another project."""
    store = workspace.models
    if store.info(model.id).imported_from:
        return _other_ids(workspace.taxonomy(), model.taxonomy) or _stranded(workspace, live, model.taxonomy)
    if live and (origin := store.info(live.id).imported_from):
        lost = _lost(store.snapshot(live.id), store.snapshot(model.id))
        return lost and f'the published one was imported from "{origin}", and this one was trained without {lost}'
    return None


def _other_ids(ours: Taxonomy, theirs: Taxonomy) -> str | None:
    """Corrections, pins and saved filters name concepts by id, so an id has to mean the same on both sides."""
    for concept in ours:
        labels = ours.labels(concept.id)
        there, by_id = theirs.at(labels), theirs.current(concept.id)
        if there and there != by_id and ours.current(there) != concept.id and _is_labelled(theirs, there, labels[-1]):
            return f'its concept "{format_path(labels)}" has the id "{there}", and the one here has "{concept.id}"'
        if by_id == concept.id:
            its_labels = theirs.labels(concept.id)
            here = ours.at(its_labels)
            if here and here != concept.id and there is None and _is_labelled(ours, here, its_labels[-1]):
                return f'its id "{concept.id}" means "{format_path(its_labels)}", and here "{format_path(labels)}"'
    return None


def _is_labelled(taxonomy: Taxonomy, concept: str, label: str) -> bool:
    """A path also leads to the heir of a concept that once stood there."""
    return fold_label(taxonomy[concept].label) == fold_label(label)


def _stranded(workspace: Workspace, live: Model | None, taxonomy: Taxonomy) -> str | None:
    """Corrections that hold now, and would wait for a model that has their concept."""
    if live is None:
        return None
    stranded = [
        held[0]
        for each in workspace.collection(JUDGEMENTS).scan()
        if (held := list(filter(None, map(live.taxonomy.current, each.filed_under or ()))))
        and not any(map(taxonomy.current, each.filed_under or ()))
    ]
    if not stranded:
        return None
    example = format_path(live.taxonomy.labels(min(stranded)))
    return f'it lacks concepts, such as "{example}", under which editors filed {counted(len(stranded), "document")}'


def _lost(old: Snapshot, new: Snapshot) -> str | None:
    taxonomy = Taxonomy(new.concepts)
    counts = {
        "concepts": sum(taxonomy.current(concept.id) is None for concept in old.concepts),
        "examples": len(old.examples.keys() - new.examples.keys()),
        "rules": len({rule.pattern for rule in old.rules} - {rule.pattern for rule in new.rules}),
    }
    return " and ".join(f"{count:,} of its {what}" for what, count in counts.items() if count) or None


def _followed_here(workspace: Workspace, theirs: Sequence[Renaming]) -> Iterator[Renaming]:
    """The other project's renamings of attributes, but for those from a name that this one never had."""
    ours = renamings(workspace)
    names = {each.old for each in ours}.union(*attribute_counts(workspace))
    for each in theirs:
        if each in ours or each.old in names:
            names.add(each.new)
            yield each
