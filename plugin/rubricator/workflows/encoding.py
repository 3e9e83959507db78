"""A project's encoder: loaded from the engine when first needed, and in training with a cache of its vectors."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from threading import Lock

import numpy as np

from rubricator.core.encoder import MAX_CHARACTERS, Encoder, EncoderInfo, Vectors
from rubricator.encoders import Bundle, OnnxEncoder
from rubricator.errors import DamagedModelError, EngineError, Hint
from rubricator.store.assets import AssetStore
from rubricator.store.parts import Parts
from rubricator.store.vectors import BLOCK_SIZE, KEY_BYTES, VectorStore

_TEXTS_AT_ONCE = 125


class StoredEncoder:
    """Takes no time and no memory until a text needs it."""

    def __init__(self, assets: AssetStore | Mapping[str, Parts], info: EncoderInfo) -> None:
        self.info = info
        self._assets = assets
        self._running: OnnxEncoder | None = None
        self._lock = Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self.info.dimensions), np.float32)
        with self._lock:
            self._running = self._running or self._load()
        return self._running.encode(texts)

    def _load(self) -> OnnxEncoder:
        """Its errors are the engine's, so that a worker waits and blames no document."""
        if (parts := self._assets.get(self.info.digest)) is None:
            message = f'the stored encoder "{self.info.name}" is damaged'
            raise DamagedModelError(message, Hint("train again, which fetches it anew", command="train"))
        try:
            return OnnxEncoder(Bundle(self.info, parts))
        except Exception as error:
            raise EngineError(f'the encoder "{self.info.name}" does not run on this machine: {error}') from error


class CachingEncoder:
    """Encodes only the texts that no earlier training has. It stores as it goes, in case it is cut off."""

    def __init__(self, encoder: Encoder, store: VectorStore, progress: Callable[[str, float], None]) -> None:
        self.info = encoder.info
        self.plain = encoder
        self.encoded = 0
        self._store = store
        self._progress = progress
        self._known: dict[bytes, bytes] | None = None
        self._used: dict[bytes, bytes] = {}
        self._unsaved: dict[bytes, bytes] = {}
        self._lock = Lock()

    @property
    def texts(self) -> int:
        """How many different texts it was asked for; `encoded` of them were new."""
        return len(self._used)

    def encode(self, texts: Sequence[str]) -> Vectors:
        keys = [_key(text) for text in texts]
        with self._lock:
            known = self._cached()
            new = list({key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items())
            for start in range(0, len(new), _TEXTS_AT_ONCE):
                self._progress(f"Encoding {len(new):,} new texts", start / len(new))
                known |= self._encoded(dict(new[start : start + _TEXTS_AT_ONCE]))
            self._used.update((key, known[key]) for key in keys)
        halves = np.frombuffer(b"".join(known[key] for key in keys), "<f2")
        return halves.reshape(len(keys), self.info.dimensions).astype(np.float32)

    def knows(self, text: str) -> bool:
        with self._lock:
            return _key(text) in self._cached()

    def save(self) -> None:
        """Store the last vectors."""
        with self._lock:
            self._save()

    def settle(self) -> None:
        """Store the last vectors, and forget those of texts that training no longer reads."""
        with self._lock:
            self._save()
            if self._used:
                self._store.compact(self.info.digest, self._used)

    def _cached(self) -> dict[bytes, bytes]:
        if self._known is None:
            self._known = self._store.all(self.info.digest)
        return self._known

    def _encoded(self, texts: dict[bytes, str]) -> dict[bytes, bytes]:
        rows = self.plain.encode(list(texts.values())).astype("<f2")
        vectors = {key: row.tobytes() for key, row in zip(texts, rows, strict=True)}
        self.encoded += len(vectors)
        self._unsaved |= vectors
        if len(self._unsaved) >= BLOCK_SIZE:
            self._save()
        return vectors

    def _save(self) -> None:
        self._store.add(self.info.digest, self._unsaved)
        self._unsaved = {}


def _key(text: str) -> bytes:
    return blake2b(text[:MAX_CHARACTERS].encode(errors="ignore"), digest_size=KEY_BYTES).digest()
