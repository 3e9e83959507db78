"""Which project files an index. It is noted for all to see in the mapping of `rubric.model`.

An index that we made also notes the fields that it is read by, so that they outlive detaching it.
"""

from contextlib import suppress

import msgspec
from elasticsearch import Elasticsearch

from rubricator.core.documents import RUBRIC, Fields
from rubricator.core.rubric import rubric_field
from rubricator.errors import ConflictError, EngineError, Hint
from rubricator.store import mappings
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.targets import Target

_LONGEST_VALUE = 50
"""The engine's limit on one value in a field's `meta`."""


def claim_on(target: Target) -> str | None:
    """The name of the project that files an index."""
    meta = target.fields.get(rubric_field("model"), {}).get("meta", {})
    return str(meta["project"] + meta.get("continued", "")) if "project" in meta else None


def check_unclaimed(indices: ProjectIndices, target: Target) -> None:
    """Refuse an index that another project files. The claim of a project that was deleted has lapsed."""
    claim = claim_on(target)
    if claim is None or claim == indices.project:
        return
    theirs = ProjectIndices(indices.client, claim).name(ATTACHMENTS.name)
    with engine_errors(indices.client):
        lapsed = indices.client.options(ignore_status=403).indices.exists(index=theirs).meta.status == 404
    if not lapsed:
        raise ConflictError(
            f'the index "{target.name}" is filed by the project "{claim}"',
            Hint(
                "to hand it over, detach it there",
                command=f"detach --project {claim} --index {target.name} --keep-rubrics",
            ),
        )


def stake(client: Elasticsearch, target: Target, project: str) -> None:
    """Note the claim, and map whatever part of the rubric is not mapped yet."""
    rubric = mappings.load("rubric")
    lacking = {name: field for name, field in rubric["properties"].items() if rubric_field(name) not in target.fields}
    if not lacking and claim_on(target) == project:
        return
    meta = {"project": project[:_LONGEST_VALUE], "continued": project[_LONGEST_VALUE:]}
    model = rubric["properties"]["model"] | {"meta": {key: value for key, value in meta.items() if value}}
    with engine_errors(client):
        client.indices.put_mapping(
            index=target.name, properties={RUBRIC: rubric | {"properties": lacking | {"model": model}}}
        )


def release(indices: ProjectIndices, target: Target) -> None:
    claim = claim_on(target)
    if claim == indices.project:
        model = mappings.load("rubric")["properties"]["model"] | {"meta": {}}
        with engine_errors(indices.client):
            indices.client.indices.put_mapping(index=target.name, properties={RUBRIC: {"properties": {"model": model}}})


def noted_fields(target: Target) -> Fields | None:
    noted = target.mapping.get("_meta", {}).get("rubricator", {}).get("fields")
    return msgspec.convert(noted, Fields) if noted else None


def note_fields(client: Elasticsearch, target: Target, fields: Fields) -> None:
    """The attachment has them too, so a user who may not change mappings does without."""
    if target.made_by_us and noted_fields(target) != fields:
        meta = target.mapping["_meta"]
        ours = meta["rubricator"] | {"fields": msgspec.to_builtins(fields)}
        with suppress(EngineError), engine_errors(client):
            client.indices.put_mapping(index=target.name, meta=meta | {"rubricator": ours})


def disown(client: Elasticsearch, target: Target) -> None:
    """An index that we made is taken to have internal versions. After this it is asked about, like any other."""
    if target.made_by_us:
        meta = {name: value for name, value in target.mapping["_meta"].items() if name != "rubricator"}
        with engine_errors(client):
            client.indices.put_mapping(index=target.name, meta=meta)
