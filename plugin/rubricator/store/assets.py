"""What several models share, and is kept once: an encoder, or the unlabelled documents of some files."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from rubricator.core.learning.packing import digest_parts
from rubricator.store.collection import Collection, Kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.parts import Parts, PartStore


@dataclass(frozen=True, slots=True)
class _Asset:
    """Its id is the digest of its parts. It has `chunks` only once it is whole."""

    id: str
    chunks: Mapping[str, int] = field(default_factory=dict)


_ASSETS = Kind("assets", _Asset, lambda asset: asset.id)


class AssetStore:
    """Writers hold the lock on models."""

    def __init__(self, indices: ProjectIndices) -> None:
        self._assets = Collection(indices, _ASSETS)
        self._parts = PartStore(indices)

    def __contains__(self, asset_id: str) -> bool:
        return bool((asset := self._assets.get(asset_id)) and asset.chunks)

    def get(self, asset_id: str) -> Parts | None:
        """None if it is gone or damaged."""
        asset = self._assets.get(asset_id) or _Asset(asset_id)
        parts = {name: self._parts.get(asset_id, name, count) or b"" for name, count in asset.chunks.items()}
        return parts if digest_parts(parts.items()) == asset_id else None

    def put(self, parts: Parts) -> None:
        """Writing one again mends it."""
        asset_id = digest_parts(parts.items())
        if self._assets.get(asset_id) is None:
            self._assets.put(_Asset(asset_id))
        self._assets.put(_Asset(asset_id, self._parts.put(asset_id, parts)))

    def keep_only(self, used: Container[str]) -> None:
        for asset_id in self._assets.keys():  # noqa: SIM118
            if asset_id not in used:
                self._assets.put(_Asset(asset_id))
                self._parts.delete(asset_id)
                self._assets.delete(asset_id)
