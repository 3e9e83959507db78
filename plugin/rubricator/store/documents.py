"""An index of the user's documents."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from elasticsearch import BadRequestError, Elasticsearch
from elasticsearch import NotFoundError as MissingError

from rubricator.core.documents import Fields
from rubricator.core.paging import Page
from rubricator.core.rubric import RubricField
from rubricator.errors import EngineError, Hint, InputError, NotFoundError
from rubricator.store import mappings
from rubricator.store.connection import engine_errors
from rubricator.store.indices import PREFIX, create_index
from rubricator.store.queries import MAX_WINDOW, Query, any_of, everything, has
from rubricator.store.retrying import patiently
from rubricator.store.scrolling import Json, scroll
from rubricator.store.semantic_fields import reaching, semantic_fields

_ANALYSERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish",
    "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "ja": "cjk", "ko": "cjk",
    "lt": "lithuanian", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "sv": "swedish", "th": "thai", "tr": "turkish", "zh": "cjk",
}  # fmt: skip


def shown_fields(fields: Fields, rubric: RubricField) -> list[str]:
    """What a page needs of a document."""
    return [fields.title, *fields.text, fields.date, rubric.name]


def stamp(hit: Json) -> Hashable:
    """Changes whenever the document does. The rubric tells apart an index that was made again under its old name."""
    return hit["_index"], hit["_id"], hit["_seq_no"], hit["_primary_term"], repr(sorted(hit.get("fields", {}).items()))


def page_request(query: Query | None, source: Sequence[str], size: int) -> Json:
    return {"query": query or everything(), "size": size, "_source": list(source) or False, "track_total_hits": True}


def read_page(reply: Json) -> Page[Json]:
    return Page(reply["hits"]["total"]["value"], tuple(reply["hits"]["hits"]))


class DocumentIndex:
    """`name` may be an index, an alias, a pattern or a data stream. `rubric` is asked once, and only if needed."""

    def __init__(self, client: Elasticsearch, name: str, rubric: Callable[[], RubricField] = RubricField) -> None:
        if not name.strip():
            raise InputError("the index's name is empty")
        if name.startswith(PREFIX):
            raise InputError(f'"{name}" cannot hold documents: names that begin with "{PREFIX}" are Rubricator\'s own')
        self.client = client
        self.name = name
        self._rubric = rubric

    @cached_property
    def rubric(self) -> RubricField:
        return self._rubric()

    @property
    def is_pattern(self) -> bool:
        return "*" in self.name or "," in self.name or self.name == "_all"

    def exists(self) -> bool:
        with self._errors():
            return bool(self.client.indices.exists(index=self.name, allow_no_indices=False))

    def mappings(self) -> dict[str, Json]:
        """The mapping of each concrete index behind the name."""
        with self._errors():
            found = self.client.indices.get_mapping(index=self.name, allow_no_indices=False).body
        if ours := next((name for name in found if name.startswith(PREFIX)), None):
            raise InputError(f'"{self.name}" also matches Rubricator\'s own index "{ours}": give a narrower name')
        return {name: index["mappings"] for name, index in found.items()}

    def prepare(self, fields: Fields, language: str, *, shared: bool = False) -> None:
        """Make the index, or add the rubric's mapping to the one that is there. `shared`: another program fills it."""
        if self.is_pattern:
            raise InputError(f'"{self.name}" is a pattern, and documents go into one index: name it, or its alias')
        if not self.exists():
            self._create(fields, language, shared)
        self.add_rubric_mapping()

    def _create(self, fields: Fields, language: str, shared: bool) -> None:
        """The user's own template, if one matches, says what the index is like and whether it is a data stream.

        Only the new index shows for sure whether one did, so it gets our mapping afterwards.
        """
        try:
            create_index(self.client, self.name, {}, {})
        except EngineError as error:
            if "Invalid index name" in str(error):
                raise InputError(f'"{self.name}" cannot name an index: it {str(error).partition("], ")[2]}') from None
            if "creates data streams only" not in str(error):
                raise
            with self._errors():
                self.client.indices.create_data_stream(name=self.name)
        if self._is_blank():
            mapping = self._own_mapping(fields, language)
            mapping["_meta"] = {"rubricator": {"format": mappings.FORMAT, "shared": shared}}
            with self._errors():
                self.client.indices.put_mapping(index=self.name, body=mapping)

    def _own_mapping(self, fields: Fields, language: str) -> Json:
        """Text is stemmed if the server has an analyser for the language."""
        mapping = mappings.load("documents")
        standard = mapping["properties"]
        analyser = _ANALYSERS.get(language)
        text = standard["text"] | ({"analyzer": analyser} if analyser and self._has_analyser(analyser) else {})
        mapping["properties"] = {
            fields.id: standard["id"],
            fields.date: standard["date"],
            **dict.fromkeys((fields.title, *fields.text), text),
            self.rubric.name: mappings.load("rubric"),
        }
        return mapping

    def add_rubric_mapping(self) -> None:
        """Map the rubric wherever it is missing. A field of that name that is not ours is refused, not overwritten."""
        with self._errors():
            for name, mapping in self._mappable().items():
                if lacking := mappings.lacking_parts(mapping, self.rubric):
                    body = mappings.for_users_index(self.rubric, lacking, flat=mappings.is_flat(mapping))
                    self.client.indices.put_mapping(index=name, body=body)

    def _mappable(self) -> dict[str, Json]:
        found = self.mappings()
        for name, mapping in found.items():
            mappings.check_mappable(name, mapping, self.rubric)
        return found

    def search(self, body: Json) -> Json:
        """A pattern that takes in Rubricator's own indices is refused: they hold examples and readers' notes."""
        if self.is_pattern:
            self.mappings()
        body = self._reaching_semantic_fields(body)
        with self._errors():
            try:
                response = self.client.search(
                    index=self.name, body=body, allow_partial_search_results=False, allow_no_indices=False
                )
            except BadRequestError as error:
                if f"[{self.rubric.name}." in str(error.body):
                    self._mappable()
                raise
        return dict(response.body)

    def check_has_text(self, fields: Fields) -> None:
        """Tells a search that found nothing from one that looked in the wrong fields."""
        paths = [fields.title, *fields.text]
        if not self.count(any_of(*map(has, paths))) and self.count():
            names = " or ".join(f'"{path}"' for path in paths)
            raise InputError(
                f'no document of "{self.name}" has text in {names}',
                Hint("attach it again, naming its fields", options=("title-field", "fields")),
            )

    def scan(self, query: Json | None = None, **body: Any) -> Iterator[Json]:
        self.mappings()
        body = self._reaching_semantic_fields({"query": query or everything(), **body})
        return scroll(self.client, self.name, body, size=500)

    def page(self, query: Query | None, source: Sequence[str] = (), *, size: int, offset: int = 0) -> Page[Json]:
        """The best hits, with these fields of their source. `shown_fields` names the usual ones."""
        return read_page(self.search(page_request(query, source, size) | {"from": offset}))

    def best(self, query: Query, source: Sequence[str], *, size: int) -> list[Json]:
        """The first hits of a `page`, sooner, since the rest are not counted."""
        return list(self.search(page_request(query, source, size) | {"track_total_hits": False})["hits"]["hits"])

    def stamped(self, query: Query, source: Sequence[str] = (), *, size: int = MAX_WINDOW) -> Page[Json]:
        """A page whose hits have a `stamp`."""
        stamps = {"seq_no_primary_term": True, "docvalue_fields": [*map(self.rubric.part, ("fingerprint", "model"))]}
        return read_page(self.search(page_request(query, source, size) | stamps))

    def count(self, query: Query | None = None) -> int:
        return self.page(query, size=0).total

    def counts(self, query: Query, parts: Mapping[str, Query]) -> dict[str, int]:
        """How many of a query's matches fall into each of the named parts."""
        response = self.search({"query": query, "size": 0, "aggs": {k: {"filter": v} for k, v in parts.items()}})
        return {name: response["aggregations"][name]["doc_count"] for name in parts}

    def tally(
        self, part: str, query: Query | None = None, *, among: Sequence[str] | None = None, size: int = MAX_WINDOW
    ) -> dict[str, int]:
        """How many documents have each of the commonest values of a part of the rubric."""
        terms = {"field": self.rubric.part(part), "size": size} | ({} if among is None else {"include": among[:50_000]})
        response = self.search({"query": query or everything(), "size": 0, "aggs": {"values": {"terms": terms}}})
        return {bucket["key"]: bucket["doc_count"] for bucket in response["aggregations"]["values"]["buckets"]}

    def refresh(self) -> None:
        patiently(self.client, lambda: self.client.indices.refresh(index=self.name))

    def _reaching_semantic_fields(self, body: Json) -> Json:
        return dict(reaching(body, partial(semantic_fields, self.client, self.name)))

    def _is_blank(self) -> bool:
        """Whether nothing says how its fields are mapped or analysed. Another process may have mapped a rubric."""
        with self._errors():
            (about,) = self.client.indices.get(index=self.name, flat_settings=True).body.values()
        mapping = about["mappings"]
        said = (mapping.keys() - {"properties"}) | {
            name
            for name, field in mapping.get("properties", {}).items()
            if "fingerprint" not in field.get("properties", ())
        }
        return not (said or any(name.startswith("index.analysis.analyzer.default") for name in about["settings"]))

    def _has_analyser(self, name: str) -> bool:
        with engine_errors(self.client):
            probe = self.client.options(ignore_status=(400, 403)).indices.analyze(
                index=self.name, analyzer=name, text="a"
            )
        return probe.meta.status == 200

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with engine_errors(self.client):
            try:
                yield
            except MissingError:
                raise NotFoundError(
                    f'there is no index "{self.name}"', Hint("add its documents", command="ingest")
                ) from None
            except BadRequestError as error:
                if error.error != "invalid_index_name_exception":
                    raise
                raise InputError(f'"{self.name}" cannot name an index: {error.body["error"]["reason"]}') from None
