"""Whole models, and the one pointer that says which is published."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import msgspec

from rubricator.core.documents import digest
from rubricator.core.editing.changes import Snapshot
from rubricator.core.encoder import EncoderInfo
from rubricator.core.learning.packing import Centroid, PackedModel
from rubricator.core.questions.lexicon import Lexicon
from rubricator.core.settings import Settings
from rubricator.core.taxonomy.drift import Drift
from rubricator.errors import ConflictError, DamagedModelError, Hint, NotFoundError
from rubricator.store.assets import AssetStore
from rubricator.store.collection import Collection, Kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.locks import locked
from rubricator.store.parts import Parts, PartStore
from rubricator.store.queries import field_is, latest_first
from rubricator.store.renamings import Renaming
from rubricator.store.vectors import VectorStore

KEPT_MODELS = 5
"""How many of the newest models, and how many of those last published, outlive pruning."""

_SNAPSHOT = ".snapshot"
_LEXICON = ".lexicon"
_RENAMINGS = ".renamings"
"""These are kept beside a model's own parts, so that they can be read without loading it."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """A stored model. It has `chunks`, the number of documents for each part, only once it is whole.

    One that was `imported_from` another project counts as `trained` when it arrived.
    """

    id: str
    trained: datetime
    author: str
    settings: Settings
    concepts: int
    examples: int
    chunks: Mapping[str, int] = field(default_factory=dict)
    encoder: EncoderInfo | None = None
    imported_from: str | None = None

    @property
    def lacks_encoder(self) -> bool:
        """Whether it uses words alone because its encoder could not be fetched."""
        return self.encoder is None and self.settings.encoder != "none"

    @property
    def assets(self) -> set[str]:
        """The ids of what it keeps from being pruned."""
        return set(filter(None, (self.encoder.digest if self.encoder else None, self.settings.unlabelled_asset)))


@dataclass(frozen=True, slots=True)
class Publication:
    """The published model, and those before it, the latest first."""

    model: str
    published: datetime
    author: str
    earlier: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _StoredCentroid(Centroid):
    model: str


def _centroid_key(model: str, kind: str, target: str) -> str:
    return f"{model}:{digest(kind, target)}"


POINTER = "published"
_MODELS = Kind("models", ModelInfo, lambda info: info.id)
PUBLICATION = Kind("publication", Publication, lambda publication: POINTER)
_DRIFT = Kind("drift", Drift, lambda drift: POINTER)
_CENTROIDS = Kind("centroids", _StoredCentroid, lambda c: _centroid_key(c.model, c.kind, c.target))


class ModelStore:
    def __init__(self, indices: ProjectIndices) -> None:
        self._indices = indices
        self._infos = Collection(indices, _MODELS)
        self._pointer = Collection(indices, PUBLICATION)
        self._drift = Collection(indices, _DRIFT)
        self._parts = PartStore(indices)
        self._centroids = Collection(indices, _CENTROIDS)
        self.assets = AssetStore(indices)
        self.vectors = VectorStore(indices)

    def save(
        self,
        packed: PackedModel,
        snapshot: Snapshot,
        lexicon: Lexicon,
        renamings: tuple[Renaming, ...],
        author: str,
        new_assets: Sequence[Parts] = (),
        imported_from: str | None = None,
    ) -> ModelInfo:
        """Write a model without publishing it; writing it again mends it. Nothing lists it until it is whole."""
        model = packed.digest()
        info = ModelInfo(
            model, datetime.now(UTC), author, snapshot.settings, len(snapshot.concepts), len(snapshot.examples)
        )
        beside = {_SNAPSHOT: snapshot, _LEXICON: lexicon, _RENAMINGS: renamings}
        parts = {**packed.parts, **{name: msgspec.json.encode(part) for name, part in beside.items()}}
        with locked(self._indices, "models"):
            if self._infos.get(model) is None:
                self._infos.put(info)
            for asset in new_assets:
                self.assets.put(asset)
            if packed.encoder and packed.encoder.digest not in self.assets:
                raise ConflictError("meanwhile the project gave up this encoder: train again")
            chunks = self._parts.put(model, parts)
            self._centroids.put(
                *(_StoredCentroid(c.kind, c.target, c.label, c.top_terms, c.weights, model) for c in packed.centroids)
            )
            self._infos.put(info := replace(info, chunks=chunks, encoder=packed.encoder, imported_from=imported_from))
        return info

    def load(self, model: str) -> PackedModel:
        info = self.info(model)
        parts = {name: self._part(info, name) for name in info.chunks if name not in (_SNAPSHOT, _LEXICON, _RENAMINGS)}
        centroids = sorted(self._centroids.scan(field_is("model", model), size=200), key=lambda c: (c.kind, c.target))
        packed = PackedModel(parts, centroids)
        if packed.digest() != model:
            raise self._damaged(model)
        return packed

    def snapshot(self, model: str) -> Snapshot:
        return msgspec.json.decode(self._part(self.info(model), _SNAPSHOT), type=Snapshot)

    def lexicon(self, model: str) -> Lexicon:
        return msgspec.json.decode(self._part(self.info(model), _LEXICON), type=Lexicon)

    def renamings(self, model: str) -> tuple[Renaming, ...]:
        """Those in force when a model was trained. Format 1 logged none."""
        info = self.info(model)
        data = self._part(info, _RENAMINGS) if _RENAMINGS in info.chunks else b"[]"
        return msgspec.json.decode(data, type=tuple[Renaming, ...])

    def centroid(self, model: str, kind: str, target: str) -> Centroid | None:
        return self._centroids.get(_centroid_key(model, kind, target))

    def info(self, model: str) -> ModelInfo:
        info = self._infos.get(model) if model else None
        if info is None or not info.chunks:
            raise NotFoundError(f'there is no model "{model}"', Hint("see those that are kept", command="models list"))
        return info

    def infos(self) -> list[ModelInfo]:
        """The whole models, the newest first."""
        return sorted((info for info in self._infos.scan() if info.chunks), key=lambda info: info.trained, reverse=True)

    def newest(self) -> ModelInfo | None:
        return next(iter(self._infos.page(sort=latest_first("trained"), size=1).items), None)

    def publication(self) -> Publication | None:
        return self._pointer.get(POINTER)

    def drift(self) -> Drift:
        return self._drift.get(POINTER) or Drift()

    def publish(self, model: str, author: str, seen: str | None, drifted: Callable[[Drift], Drift]) -> None:
        """`drifted` gives the drift after this publication from that before it, while no other can happen."""
        with locked(self._indices, "models"):
            self.info(model)
            current = self.publication()
            if current and seen not in (None, current.model):
                who = current.author or "someone"
                raise ConflictError(f"meanwhile {who} published the model {current.model}: compare again, then repeat")
            if current:
                self._drift.put(drifted(self.drift()), refresh=False)
            earlier = [each for each in (current.model, *current.earlier) if each != model] if current else []
            self._pointer.put(Publication(model, datetime.now(UTC), author, tuple(earlier[: KEPT_MODELS - 1])))

    def prune(self) -> None:
        """Delete old models, the remains of any whose writing was cut off a day ago, and what no model uses."""
        with locked(self._indices, "models"):
            kept = {info.id for info in self.infos()[:KEPT_MODELS]}
            if publication := self.publication():
                kept.update([publication.model], publication.earlier)
            yesterday = datetime.now(UTC) - timedelta(days=1)
            for info in list(self._infos.scan()):
                if info.id not in kept and (info.chunks or info.trained < yesterday):
                    self._delete(info)
            used = {asset for info in self.infos() for asset in info.assets}
            self.assets.keep_only(used)
            self.vectors.keep_only(used)

    def _delete(self, info: ModelInfo) -> None:
        self._infos.put(replace(info, chunks={}))
        self._centroids.delete(*self._centroids.keys(field_is("model", info.id)))
        self._parts.delete(info.id)
        self._infos.delete(info.id)

    def _part(self, info: ModelInfo, name: str) -> bytes:
        if (data := self._parts.get(info.id, name, info.chunks[name])) is None:
            raise self._damaged(info.id)
        return data

    def _damaged(self, model: str) -> DamagedModelError:
        return DamagedModelError(f'the stored model "{model}" is damaged: train again, or publish an earlier one')
