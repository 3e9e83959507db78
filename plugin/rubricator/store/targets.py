"""The concrete indices behind a name, and what their settings allow a program that rewrites documents to do."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from elasticsearch import Elasticsearch

from rubricator.store import mappings
from rubricator.store.attachments import Versioning
from rubricator.store.connection import engine_errors, is_opensearch
from rubricator.store.indices import PREFIX
from rubricator.store.scrolling import Json

LEAST_GC_DELETES = 30.0
"""Seconds for which the engine must remember a delete, so that a write of ours on its way cannot undo it."""

ANNOTATE_FIRST = "annotate before indexing instead"

_BLOCKS = ("write", "read_only", "read_only_allow_delete")
_VECTORS = {"dense_vector", "sparse_vector", "rank_vectors"}
_FIRST_TO_HIDE_VECTORS = 9_030_000
_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400, "": 1}


@dataclass(frozen=True, slots=True)
class Target:
    """One concrete index. It is searched `through` the user's name where that may be an alias with a filter.

    `filters` spells out those of the aliases that the name takes in.
    """

    name: str
    uuid: str
    shards: int
    through: str
    filters: str
    in_data_stream: bool
    hides_vectors: bool
    settings: Mapping[str, str]
    mapping: Json
    fields: Mapping[str, Json]

    @property
    def made_by_us(self) -> bool:
        return "rubricator" in self.mapping.get("_meta", {})

    @property
    def gc_deletes(self) -> float:
        value = self.settings.get("index.gc_deletes", "60s").strip().lower()
        number = value.rstrip("abcdefghijklmnopqrstuvwxyz")
        return float(number) * _SECONDS[value.removeprefix(number)]

    @property
    def is_closed(self) -> bool:
        return self._is_on("index.verified_before_close")

    def closed_to_writes(self) -> str | None:
        """Why the index cannot be written to for now. This endangers nothing, and may pass."""
        if self.is_closed:
            return "is closed: open it"
        if block := next((block for block in _BLOCKS if self._is_on(f"index.blocks.{block}")), None):
            return f"is read-only: lift index.blocks.{block}"
        return None

    def hazard(self, versioning: Versioning) -> str | None:
        """Why writing a rubric into its documents would do harm, or cannot work, and the way out."""
        source = self.mapping.get("_source", {})
        mode = str(source.get("mode") or self.settings.get("index.mapping.source.mode")).lower()
        if source.get("enabled") is False or mode == "disabled" or source.get("excludes") or source.get("includes"):
            return f"leaves fields out of _source, and any rewrite would lose them: {ANNOTATE_FIRST}"
        if self._is_on("index.append_only.enabled") or self.settings.get("index.mode") == "time_series":
            return f"is append-only: {ANNOTATE_FIRST}"
        if mode == "synthetic" or self._is_on("index.derived_source.enabled"):
            return f"rebuilds _source from its fields, so a rewrite would index other values: {ANNOTATE_FIRST}"
        if self._is_on("index.disable_sequence_numbers"):
            return f"has no sequence numbers, so a concurrent write could be lost: {ANNOTATE_FIRST}"
        if mappings.maps_foreign_rubric(self.mapping):
            return 'already has a field "rubric" with another mapping: copy it to an index where that has another name'
        return self._external_hazard() if versioning == "external" else None

    def replacing_hazard(self) -> str | None:
        """Why a document cannot be indexed again just as it was read."""
        if self.settings.get("index.final_pipeline", "_none") != "_none":
            return "has a final pipeline, which would run again on every document"
        if any(field.get("type") in ("semantic_text", "semantic") for field in self.fields.values()):
            return "has a semantic_text field, whose inference would run again on every document"
        return None

    def _external_hazard(self) -> str | None:
        if self.in_data_stream:
            return "belongs to a data stream, which has no external versions: choose internal versioning"
        if why := self.replacing_hazard():
            return f"{why} with external versions: {ANNOTATE_FIRST}"
        if self.gc_deletes < LEAST_GC_DELETES:
            return f"forgets deletes so soon that one could be undone: set index.gc_deletes to {LEAST_GC_DELETES:.0f}s"
        return None

    def _is_on(self, setting: str) -> bool:
        return self.settings.get(setting) == "true"


def find_targets(client: Elasticsearch, name: str) -> list[Target]:
    """The indices behind an index name, alias, pattern or data stream; none if it does not exist."""
    with engine_errors(client):
        reply = client.options(ignore_status=404).indices.get(index=name, flat_settings=True)
        found = sorted(reply.body.items()) if reply.meta.status == 200 else []
        return [_target(client, name, concrete, about) for concrete, about in found if not concrete.startswith(PREFIX)]


def is_still_there(client: Elasticsearch, target: Target) -> bool:
    """Whether the index has been neither deleted nor replaced by another of its name."""
    with engine_errors(client):
        lenient = client.options(ignore_status=404)
        reply = lenient.indices.get_settings(
            index=target.name, name="index.uuid,index.creation_date", flat_settings=True
        )
    return reply.meta.status == 200 and _identity(reply.body.get(target.name, {}).get("settings", {})) == target.uuid


def search_open(client: Elasticsearch, name: str, body: Json) -> Json:
    """The `hits` of a search, counted in full, that passes over any closed index behind the name."""
    with engine_errors(client):
        body = body | {"track_total_hits": True}
        return dict(
            client.search(index=name, body=body, ignore_unavailable=True, allow_partial_search_results=False)["hits"]
        )


def _target(client: Elasticsearch, name: str, concrete: str, about: Json) -> Target:
    settings, mapping = about["settings"], about["mappings"]
    fields = dict(mappings.fields_in(mapping))
    in_data_stream = "data_stream" in about
    narrowed = in_data_stream or any("filter" in alias for alias in about["aliases"].values())
    # Serverless projects keep these two settings to themselves.
    shards = settings.get("index.number_of_shards") or client.search(index=concrete, size=0)["_shards"]["total"]
    recent = int(settings.get("index.version.created", _FIRST_TO_HIDE_VECTORS)) >= _FIRST_TO_HIDE_VECTORS
    has_vectors = any(field.get("type") in _VECTORS for field in fields.values())
    return Target(
        name=concrete,
        uuid=_identity(settings),
        shards=int(shards),
        through=name if narrowed else concrete,
        filters=_filters(name, about["aliases"]),
        in_data_stream=in_data_stream,
        hides_vectors=has_vectors and recent and not is_opensearch(client),
        settings=settings,
        mapping=mapping,
        fields=fields,
    )


def _filters(name: str, aliases: Json) -> str:
    named = (alias for alias in aliases if any(fnmatchcase(alias, part) for part in name.split(",")))
    return json.dumps({alias: aliases[alias].get("filter") for alias in named}, sort_keys=True)


def _identity(settings: Mapping[str, str]) -> str:
    return settings.get("index.uuid") or settings.get("index.creation_date", "")
