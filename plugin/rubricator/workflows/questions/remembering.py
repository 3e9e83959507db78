"""An encoder that remembers its latest vectors, since the same documents answer many questions."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from rubricator.core.encoder import Encoder, Vectors

_KEPT = 4096


class RememberingEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self.info = encoder.info
        self._vector = lru_cache(_KEPT)(lambda text: encoder.encode([text])[0])

    def encode(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._vector(text) for text in texts], np.float32).reshape(-1, self.info.dimensions)
