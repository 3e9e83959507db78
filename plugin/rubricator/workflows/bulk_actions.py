"""Adding rubrics to the user's own bulk actions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from elasticsearch.helpers import expand_action

from rubricator.core.documents import Document, Fields
from rubricator.core.rubric import Rubric, RubricField
from rubricator.errors import InputError
from rubricator.store import claims
from rubricator.store.targets import find_targets
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.ingest import prepare
from rubricator.workflows.reading import batches
from rubricator.workflows.workspace import Workspace

Action = Mapping[str, Any]


def annotate_actions(
    workspace: Workspace, annotator: Annotator, actions: Iterable[Action], fields: Fields | None, index: str | None
) -> Iterator[Action]:
    """The same actions in the same order. The caller's own dictionaries are left as they are."""
    mapped: set[str] = set()
    disowned: set[str] = set()
    field = annotator.field

    @cache
    def fields_of(name: str | None) -> Fields:
        return fields or (workspace.fields(name) if name else workspace.settings().fields)

    pairs = (
        (action, _document(action, fields_of(action.get("_index", index)), field)) for action in map(_checked, actions)
    )
    for batch in batches(pairs, lambda pair: pair[1]):
        result = [action for action, _ in batch]
        by_index: dict[str | None, dict[int, Document]] = defaultdict(dict)
        for position, (action, document) in enumerate(batch):
            if document:
                by_index[action.get("_index", index)][position] = document
        for name, documents in by_index.items():
            if name and name not in mapped:
                prepare(workspace, name, fields_of(name), annotator.model.settings.language, shared=True)
                mapped.add(name)
            for position, rubric in zip(documents, annotator.rubrics(list(documents.values()), name), strict=True):
                result[position] = _with_rubric(result[position], field, rubric)
        for name in {action.get("_index", index) for action in result if _is_external(action)} - {None, *disowned}:
            for target in find_targets(workspace.client, name):
                claims.disown(workspace.client, target)
                disowned.add(name)
        yield from result


def _checked(action: object) -> Action:
    if not isinstance(action, Mapping):
        raise InputError(f"a bulk action must be a dictionary to gain a rubric, not {type(action).__name__}")
    return action


def _document(action: Action, fields: Fields, field: RubricField) -> Document | None:
    """The document that an action writes whole. Deletes and partial updates have none: those are the worker's."""
    header, source = expand_action(dict(action))
    ((operation, metadata),) = header.items()
    if operation not in ("index", "create"):
        return None
    if not isinstance(source, Mapping):
        raise InputError("an action's _source must be a dictionary to gain a rubric")
    field.check_free(source)
    return fields.document(source, str(metadata["_id"]) if "_id" in metadata else None)


def _is_external(action: Action) -> bool:
    return str(action.get("version_type") or action.get("_version_type")).startswith("external")


def _with_rubric(action: Action, field: RubricField, rubric: Rubric) -> Action:
    if "_source" in action:
        return {**action, "_source": {**action["_source"], field.name: rubric}}
    return {**action, field.name: rubric}
