"""The concrete indices behind a name, and what their settings allow a program that rewrites documents to do."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from elasticsearch import Elasticsearch

from rubricator.core.paging import Page
from rubricator.core.rubric import RubricField
from rubricator.errors import NotFoundError
from rubricator.store import mappings
from rubricator.store.attachments import Versioning
from rubricator.store.connection import engine_errors, is_opensearch
from rubricator.store.documents import page_request, read_page
from rubricator.store.indices import PREFIX
from rubricator.store.queries import Query
from rubricator.store.scrolling import Json

LEAST_GC_DELETES = 30.0
"""Seconds for which the engine must remember a delete, so that a write of ours on its way cannot undo it."""

ANNOTATE_FIRST = "annotate before indexing instead"

_BLOCKS = ("write", "read_only", "read_only_allow_delete")
_INFERRED = ("semantic_text", "semantic")
_MODES_THAT_STORE = ("standard", "lookup", "vectordb_document")
"""Under any other `index.mode`, such as logsdb, the source is taken to be synthetic unless a setting says otherwise."""
_FIRST_TO_HIDE_VECTORS = 9_030_000
_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400, "": 1}


@dataclass(frozen=True, slots=True)
class Target:
    """One concrete index. It is searched `through` the name that it was `found_by` where that may filter it.

    `filters` spells out those of the aliases that the name takes in. `other_names` are its aliases and its data stream.
    Where it `hides_vectors`, it leaves them out of a source unless asked, whether or not any are mapped yet.
    """

    name: str
    uuid: str
    shards: int
    found_by: str
    other_names: tuple[str, ...]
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
    def made_for_ingest(self) -> bool:
        return self.made_by_us and not self.mapping["_meta"]["rubricator"].get("shared")

    def maps(self, field: RubricField) -> bool:
        return field.part("status") in self.fields

    @property
    def gc_deletes(self) -> float:
        value = self.settings.get("index.gc_deletes", "60s").strip().lower()
        number = value.rstrip("abcdefghijklmnopqrstuvwxyz")
        return float(number) * _SECONDS[value.removeprefix(number)]

    @property
    def is_closed(self) -> bool:
        return self._is_on("index.verified_before_close")

    @property
    def is_out_of_disk(self) -> bool:
        return self._is_on("index.blocks.read_only_allow_delete") and not self._is_on("index.blocks.write")

    @property
    def rolls_over(self) -> bool:
        return self.in_data_stream or any(name.endswith(".rollover_alias") for name in self.settings)

    @property
    def takes_mappings(self) -> bool:
        return not self._is_on("index.blocks.read_only")

    @property
    def has_search_pipeline(self) -> bool:
        return "index.search.default_pipeline" in self.settings

    @property
    def handling(self) -> Hashable:
        """All that can change about how its documents have to be read and written."""
        return self.through, self.filters, self.has_search_pipeline, self.replacing_hazard()

    def goes_by(self, name: str) -> bool:
        """Whether an index name, alias, pattern or data stream takes this index in."""
        return _takes_in(name, [self.name, *self.other_names])

    def closed_to_writes(self) -> str | None:
        """Why the index cannot be written to for now. This endangers nothing, and may pass."""
        if self.is_closed:
            return "is closed: open it"
        if block := next((block for block in _BLOCKS if self._is_on(f"index.blocks.{block}")), None):
            return f"is read-only: lift index.blocks.{block}"
        return None

    def hazard(self, versioning: Versioning) -> str | None:
        """Why writing a rubric into its documents would do harm, or cannot work, and the way out."""
        if self._is_on("index.append_only.enabled") or self._mode == "time_series":
            return f"is append-only: {ANNOTATE_FIRST}"
        if why := self.source_hazard():
            return f"{why}: {ANNOTATE_FIRST}"
        if self._is_on("index.disable_sequence_numbers"):
            return f"has no sequence numbers, so a concurrent write could be lost: {ANNOTATE_FIRST}"
        return self._external_hazard() if versioning == "external" else None

    def source_hazard(self) -> str | None:
        """Why the source that the engine gives is not the one that was written."""
        source = self.mapping.get("_source", {})
        implied = "stored" if self._mode in _MODES_THAT_STORE else "synthetic"
        mode = str(source.get("mode") or self.settings.get("index.mapping.source.mode", implied)).lower()
        if source.get("enabled") is False or mode == "disabled" or source.get("excludes") or source.get("includes"):
            return "leaves fields out of _source, and any rewrite would lose them"
        if mode != "stored" or self._is_on("index.derived_source.enabled"):
            return "rebuilds _source from its fields, so a rewrite would index other values"
        return None

    def replacing_hazard(self) -> str | None:
        """Why a document cannot be indexed again just as it was read."""
        if self.settings.get("index.final_pipeline", "_none") != "_none":
            return "has a final pipeline, which would run again on every document"
        with_multi_fields = (
            each for field in self.fields.values() for each in (field, *field.get("fields", {}).values())
        )
        if any(field.get("type") in _INFERRED for field in with_multi_fields):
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

    @property
    def _mode(self) -> str:
        return self.settings.get("index.mode", "standard").lower()

    def _is_on(self, setting: str) -> bool:
        return self.settings.get(setting) == "true"


def find_targets(client: Elasticsearch, name: str) -> list[Target]:
    """The indices behind an index name, alias, pattern or data stream; none if it does not exist."""
    with engine_errors(client):
        reply = client.options(ignore_status=404).indices.get(index=name, flat_settings=True)
        found = sorted(reply.body.items()) if reply.meta.status == 200 else []
        return [_target(client, name, concrete, about) for concrete, about in found if not concrete.startswith(PREFIX)]


def retired(targets: Sequence[Target]) -> list[Target]:
    """Those that were made read-only or closed, as a lifecycle policy does, while another still takes writes.

    The block that a full disk sets is trouble, and retires nothing.
    """
    if all(target.closed_to_writes() for target in targets):
        return []
    return [each for each in targets if each.closed_to_writes() and not each.is_out_of_disk]


def as_it_is_now(client: Elasticsearch, target: Target) -> Target:
    """The same index, asked about again. It is an error if it was deleted, or replaced by another of its name."""
    with engine_errors(client):
        reply = client.options(ignore_status=404).indices.get(index=target.name, flat_settings=True)
        about = reply.body.get(target.name) if reply.meta.status == 200 else None
        if about is None or _identity(target.name, about["settings"]) != target.uuid:
            raise NotFoundError(f'the index "{target.name}" was deleted or replaced')
        return _target(client, target.found_by, target.name, about)


def page_of_open(
    client: Elasticsearch, name: str, query: Query, source: Sequence[str] = (), *, size: int
) -> Page[Json]:
    """Like `DocumentIndex.page`, but it passes over any closed index behind the name."""
    body = page_request(query, source, size)
    with engine_errors(client):
        reply = client.search(index=name, body=body, ignore_unavailable=True, allow_partial_search_results=False)
    return read_page(reply.body)


class IndexNames:
    """All the names that lead to the documents under `name`, or to those of its `concrete` index. Test them with `in`.

    The engine is asked once, and only if some other name is tested.
    """

    def __init__(self, client: Elasticsearch, name: str, concrete: str | None = None) -> None:
        self._client = client
        self._name = name
        self._concrete = concrete

    def __contains__(self, name: object) -> bool:
        return name == self._name or any(target.goes_by(str(name)) for target in self._targets)

    @cached_property
    def _targets(self) -> list[Target]:
        return find_targets(self._client, self._concrete or self._name)


def _target(client: Elasticsearch, name: str, concrete: str, about: Json) -> Target:
    settings, mapping = about["settings"], about["mappings"]
    in_data_stream = "data_stream" in about
    narrowed = in_data_stream or any("filter" in alias for alias in about["aliases"].values())
    # Serverless projects keep these two settings to themselves.
    shards = settings.get("index.number_of_shards") or client.search(index=concrete, size=0)["_shards"]["total"]
    recent = int(settings.get("index.version.created", _FIRST_TO_HIDE_VECTORS)) >= _FIRST_TO_HIDE_VECTORS
    return Target(
        name=concrete,
        uuid=_identity(concrete, settings),
        shards=int(shards),
        found_by=name,
        other_names=(*about["aliases"], *([about["data_stream"]] if in_data_stream else ())),
        through=name if narrowed else concrete,
        filters=_filters(name, about["aliases"]),
        in_data_stream=in_data_stream,
        hides_vectors=recent and not is_opensearch(client),
        settings=settings,
        mapping=mapping,
        fields=dict(mappings.fields_in(mapping)),
    )


def _filters(name: str, aliases: Json) -> str:
    named = (alias for alias in aliases if _takes_in(name, [alias]))
    return json.dumps({alias: aliases[alias].get("filter") for alias in named}, sort_keys=True)


def _takes_in(expression: str, names: Sequence[str]) -> bool:
    """The last part that matches decides, and one with a minus in front excludes."""
    parts = expression.split(",")
    matching = [part for part in parts if any(fnmatchcase(name, part.removeprefix("-")) for name in names)]
    return bool(matching) and not matching[-1].startswith("-")


def _identity(name: str, settings: Mapping[str, str]) -> str:
    """A serverless project shows neither setting, so there an index cannot be told from an earlier one of its name."""
    return settings.get("index.uuid") or f"{name}@{settings.get('index.creation_date', '')}"
