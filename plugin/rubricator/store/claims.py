"""Which project files each rubric field of an index. It is noted for all to see in the mapping of the part `model`.

An index that we made also notes the fields that it is read by, so that they outlive detaching it.
"""

from contextlib import suppress
from dataclasses import dataclass

import msgspec
from elasticsearch import Elasticsearch

from rubricator.core.documents import Fields
from rubricator.core.rubric import RubricField
from rubricator.errors import ConflictError, EngineError, Hint
from rubricator.store import mappings
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.scrolling import Json
from rubricator.store.targets import Target

_LONGEST_VALUE = 50
"""The engine's limit on one value in a field's `meta`."""


@dataclass(frozen=True, slots=True)
class Claim:
    """With `external`, the project's worker was told that the index has external versions."""

    project: str
    external: bool = False


def claims_on(target: Target) -> dict[str, Claim]:
    """By the name of the field."""
    names = dict.fromkeys(name.partition(".")[0] for name in target.mapping.get("properties", ()))
    metas = {name: target.fields.get(f"{name}.model", {}).get("meta", {}) for name in names}
    return {
        name: Claim(meta["project"] + meta.get("continued", ""), meta.get("versioning") == "external")
        for name, meta in metas.items()
        if "project" in meta
    }


def other_claims(indices: ProjectIndices, target: Target) -> dict[str, Claim]:
    """Those of other projects. The claim of a project that was deleted has lapsed."""
    return {
        name: claim
        for name, claim in claims_on(target).items()
        if claim.project != indices.project and _exists(indices.client, claim.project)
    }


def _exists(client: Elasticsearch, project: str) -> bool:
    theirs = ProjectIndices(client, project).name(ATTACHMENTS.name)
    with engine_errors(client):
        return client.options(ignore_status=403).indices.exists(index=theirs).meta.status != 404


def check_available(indices: ProjectIndices, target: Target, field: RubricField) -> None:
    """Refuse an index where the field is its owner's own, or another project's."""
    mappings.check_mappable(target.name, target.mapping, field)
    claim = claims_on(target).get(field.name)
    if claim and claim.project != indices.project and _exists(indices.client, claim.project):
        raise ConflictError(
            f'the index "{target.name}" is filed by the project "{claim.project}", in the field "{field.name}"',
            Hint(
                "detach it there to hand it over; or, to keep both, give this project another field",
                command=mappings.ANOTHER_FIELD.command,
            ),
        )


def stake(client: Elasticsearch, target: Target, field: RubricField, claim: Claim) -> None:
    """Note the claim, and map whatever part of the rubric is not mapped yet."""
    lacking = mappings.lacking_parts(target.mapping, field)
    if not lacking and claims_on(target).get(field.name) == claim:
        return
    meta = {
        "project": claim.project[:_LONGEST_VALUE],
        "continued": claim.project[_LONGEST_VALUE:],
        "versioning": "external" if claim.external else "",
    }
    _note(client, target, field, {key: value for key, value in meta.items() if value}, lacking)


def release(indices: ProjectIndices, target: Target) -> None:
    """An index whose mapping cannot be changed keeps the note."""
    for name, claim in claims_on(target).items():
        if claim.project == indices.project and target.takes_mappings:
            _note(indices.client, target, RubricField(name), {}, {})


def _note(client: Elasticsearch, target: Target, field: RubricField, meta: Json, further_parts: Json) -> None:
    parts = further_parts | {"model": mappings.load("rubric")["properties"]["model"] | {"meta": meta}}
    body = mappings.for_users_index(field, parts, flat=mappings.is_flat(target.mapping))
    with engine_errors(client):
        client.indices.put_mapping(index=target.name, body=body)


def noted_fields(target: Target) -> Fields | None:
    noted = target.mapping.get("_meta", {}).get("rubricator", {}).get("fields")
    return msgspec.convert(noted, Fields) if noted else None


def note_fields(indices: ProjectIndices, target: Target, fields: Fields) -> None:
    """The attachment has them too, so a user who may not change mappings does without.

    Where several projects file the index, the note stays as it is, or each would keep writing its own.
    """
    if target.made_by_us and noted_fields(target) != fields and not other_claims(indices, target):
        client = indices.client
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
