"""Which project files an index, and from which fields. It is noted for all to see in the mapping of `rubric.model`."""

from dataclasses import dataclass

from elasticsearch import Elasticsearch

from rubricator.core.documents import Fields, digest
from rubricator.errors import ConflictError, Hint
from rubricator.store import mappings
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.targets import Target

_LONGEST_VALUE = 50
"""The engine's limit on one value in a field's `meta`."""


@dataclass(frozen=True, slots=True)
class Claim:
    project: str
    text: str

    @classmethod
    def of(cls, project: str, fields: Fields) -> "Claim":
        return cls(project, digest(fields.title, *fields.text))


def claim_on(target: Target) -> Claim | None:
    meta = target.fields.get("rubric.model", {}).get("meta", {})
    return Claim(meta["project"] + meta.get("continued", ""), meta.get("text", "")) if "project" in meta else None


def check_unclaimed(indices: ProjectIndices, target: Target) -> None:
    """Refuse an index that another project files. The claim of a project that was deleted has lapsed."""
    claim = claim_on(target)
    if claim is None or claim.project == indices.project:
        return
    theirs = ProjectIndices(indices.client, claim.project).name(ATTACHMENTS.name)
    with engine_errors(indices.client):
        lapsed = indices.client.options(ignore_status=403).indices.exists(index=theirs).meta.status == 404
    if not lapsed:
        raise ConflictError(
            f'the index "{target.name}" is filed by the project "{claim.project}"',
            Hint(
                "to hand it over, detach it there",
                command=f"detach --project {claim.project} --index {target.name} --keep-rubrics",
            ),
        )


def stake(client: Elasticsearch, target: Target, claim: Claim) -> None:
    """Note the claim, and map whatever part of the rubric is not mapped yet."""
    rubric = mappings.load("rubric")
    lacking = {name: field for name, field in rubric["properties"].items() if f"rubric.{name}" not in target.fields}
    if not lacking and claim_on(target) == claim:
        return
    meta = {"project": claim.project[:_LONGEST_VALUE], "continued": claim.project[_LONGEST_VALUE:], "text": claim.text}
    model = rubric["properties"]["model"] | {"meta": {key: value for key, value in meta.items() if value}}
    with engine_errors(client):
        client.indices.put_mapping(
            index=target.name, properties={"rubric": rubric | {"properties": lacking | {"model": model}}}
        )


def release(indices: ProjectIndices, target: Target) -> None:
    claim = claim_on(target)
    if claim and claim.project == indices.project:
        model = mappings.load("rubric")["properties"]["model"] | {"meta": {}}
        with engine_errors(indices.client):
            indices.client.indices.put_mapping(
                index=target.name, properties={"rubric": {"properties": {"model": model}}}
            )


def disown(client: Elasticsearch, target: Target) -> None:
    """An index that we made is taken to have internal versions. After this it is asked about, like any other."""
    if target.made_by_us:
        meta = {name: value for name, value in target.mapping["_meta"].items() if name != "rubricator"}
        with engine_errors(client):
            client.indices.put_mapping(index=target.name, meta=meta)
