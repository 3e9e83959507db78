"""What every workflow works on: one project's indices, and who is acting."""

import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from threading import RLock
from typing import Any, TypeVar

from elasticsearch import Elasticsearch

from rubricator import store
from rubricator.core.documents import Fields
from rubricator.core.encoder import Encoder, EncoderInfo
from rubricator.core.languages import analyzer_for
from rubricator.core.model import Model
from rubricator.core.roles import Role
from rubricator.core.rubric import RubricField
from rubricator.core.rules.syntax import fields_named
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer
from rubricator.encoders import setting_for
from rubricator.errors import DamagedModelError, Hint, NotFoundError
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.collection import Collection, Kind
from rubricator.store.documents import DocumentIndex
from rubricator.store.indices import ProjectIndices
from rubricator.store.kinds import CONCEPTS, RULES, SETTINGS, SETTINGS_KEY
from rubricator.store.migration.live import migrate
from rubricator.store.models import ModelStore
from rubricator.workflows.encoding import StoredEncoder

T = TypeVar("T")


class Workspace:
    """Safe to share between threads. What it caches is checked against the engine on every use."""

    def __init__(self, client: Elasticsearch, project: str, author: str) -> None:
        self.client = client
        self.author = author
        self.role: Role = "admin"
        self.indices = ProjectIndices(client, project)
        migrate(self.indices)
        self.models = ModelStore(self.indices)
        self._cache: dict[str, tuple[Hashable, Any]] = {}
        self._cache_locks: dict[str, RLock] = {}

    def acting_as(self, author: str, role: Role = "admin") -> "Workspace":
        """The same project and caches, with another name in the history. A change above the role is refused."""
        other = copy(self)
        other.author, other.role = author, role
        return other

    def collection(self, kind: Kind[T]) -> Collection[T]:
        return Collection(self.indices, kind, self.role)

    def index(self, name: str) -> DocumentIndex:
        return DocumentIndex(self.client, name, self.rubric_field)

    def rubric_field(self) -> RubricField:
        """Where the project's rubrics lie, in all its indices. It cannot change while one is attached."""
        stored = self.collection(SETTINGS).get(SETTINGS_KEY)
        return RubricField(stored.rubric_field) if stored else RubricField()

    def settings(self) -> Settings:
        return self.collection(SETTINGS).get(SETTINGS_KEY) or Settings(encoder=self._unstated_encoder())

    def _unstated_encoder(self) -> str:
        """Only a project that has never been trained gets an encoder unasked."""
        if newest := self.models.newest():
            return newest.settings.encoder
        return setting_for(os.environ.get("RUBRICATOR_ENCODER") or "auto")

    def fields(self, index: str) -> Fields:
        """Where the documents of an index keep their text."""
        attachment = self.collection(ATTACHMENTS).get(self.index(index).name)
        return attachment.fields if attachment else self.settings().fields

    def value_paths(self, settings: Settings | None = None) -> frozenset[str]:
        """The fields that the next model reads beside the text. Examples keep their values."""
        rules = self.collection(RULES)
        ruled = self.cached("ruled fields", rules.stamp(), lambda: fields_named(rules.scan()))
        return (settings or self.settings()).value_paths | ruled

    def tried_paths(self) -> frozenset[str]:
        """Those, and the published model's, which may be imported or have rules that are since removed."""
        with suppress(NotFoundError, DamagedModelError):
            return self.value_paths() | self.model().value_paths
        return self.value_paths()

    def example_fields(self, index: str | None) -> Fields:
        """The fields to read examples from. Those of the labels are the project's, unless the index has its own."""
        project, usual = self.settings().fields, Fields()
        own = self.fields(index) if index else project
        return replace(
            own,
            categories=project.categories if own.categories == usual.categories else own.categories,
            attribute=project.attribute if own.attribute == usual.attribute else own.attribute,
        )

    def analyzer(self) -> Analyzer:
        settings = self.settings()
        taxonomy = self.taxonomy() if settings.other_languages else None
        key = settings.languages, settings.language_field, taxonomy
        return self.cached("analyzer", key, lambda: analyzer_for(settings, taxonomy or Taxonomy()))

    def taxonomy(self) -> Taxonomy:
        """The concepts as editors have them now, published or not."""
        concepts = self.collection(CONCEPTS)
        return self.cached("taxonomy", concepts.stamp(), lambda: Taxonomy(concepts.scan(size=5000)))

    def published_id(self) -> str:
        if publication := self.models.publication():
            return publication.model
        raise NotFoundError(
            f'the project "{self.indices.project}" has no published model yet', Hint("train one", command="train")
        )

    def published_taxonomy(self) -> Taxonomy:
        """The concepts that readers see; much cheaper to load than the model."""
        model = self.published_id()
        return self.cached("published taxonomy", model, lambda: Taxonomy(self.models.snapshot(model).concepts))

    def published_tree(self) -> "store.PublishedTree":
        """The filters and facets of the concepts that readers see."""
        field = self.rubric_field()
        return self.cached(
            "published tree",
            (self.models.publication(), field),
            lambda: store.PublishedTree(self.published_taxonomy(), self.models.drift(), field),
        )

    def model(self, model_id: str | None = None) -> Model:
        """The published model, or another by its id."""
        slot, wanted = ("other model", model_id) if model_id else ("model", self.published_id())
        return self.cached(slot, wanted, lambda: self.load_model(wanted))

    def load_model(self, model_id: str) -> Model:
        """Read from the engine and checked, whatever is cached."""
        packed = self.models.load(model_id)
        return Model.unpack(packed, self.encoder(packed.encoder) if packed.encoder else None)

    def encoder(self, info: EncoderInfo) -> Encoder:
        """One for all the models that share it, so that a publication does not load it again."""
        return self.cached("encoder", info, lambda: StoredEncoder(self.models.assets, info))

    def cached(self, slot: str, version: Hashable, load: Callable[[], T]) -> T:
        """What `load` gave last time, as long as the version is the same."""
        with self._cache_locks.setdefault(slot, RLock()):
            if slot not in self._cache or self._cache[slot][0] != version:
                self._cache[slot] = version, load()
            value: T = self._cache[slot][1]
            return value
