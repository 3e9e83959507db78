"""The pool of active learning: a sample of the documents as one model reads them, and how alike they are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.dense import unit
from rubricator.core.documents import Document
from rubricator.core.encoder import text_of
from rubricator.core.model import Model

POOL_SIZE = 5000
"""How many documents are worth reading."""
_HASHED_DIMENSIONS = 1024
_NEIGHBOURS = 40
_ROWS_AT_ONCE = 500
_LEAST_REACH = 0.15


@dataclass(frozen=True, slots=True, eq=False)
class PoolRow:
    """A document's vector, the model's probabilities for its shortlisted `classes`, and where the model files it."""

    vector: Floats
    classes: Ints
    probabilities: Floats
    filed: str | None


class DocumentPool:
    """Documents are compared by meaning, or by their words if the model has no encoder. Each text is read once."""

    def __init__(self, model: Model, documents: Sequence[Document]) -> None:
        self.model = model
        self.documents = [each for each in documents if text_of(each)]
        self._readings: dict[str, PoolRow] = {}
        self._frequencies = Counter(term for each in self.documents if not model.encoder for term in self._terms(each))
        vectors = [each.vector for each in self.read(self.documents)]
        # A few vectors say little of the mean, so it is shrunk towards zero.
        self._centre = np.float32(0.7) * np.sum(vectors, axis=0, dtype=np.float32) / np.float32(len(vectors) + 10)
        self.vectors = self.vectors_of(self.documents)

    def read(self, documents: Sequence[Document]) -> list[PoolRow]:
        model, keys = self.model, [each.fingerprint for each in documents]
        new = [each for key, each in zip(keys, documents, strict=True) if key not in self._readings]
        for batch in model.batches([new[row] for row in model.in_order_of_language(new)]):
            prediction = model.predict(batch, thorough=True)
            evidence, filings = prediction.concepts.evidence, model.decide(prediction, *model.choices(None, None))
            vectors = model.vectors(batch) if model.encoder else self._hashed(batch)
            listed = evidence.probabilities
            parts = listed.columns, listed.values * ~evidence.silent[listed.rows]
            rows = zip(*(np.split(part, listed.starts[1:-1]) for part in parts), strict=True)
            for document, vector, (classes, chances), filing in zip(batch, vectors, rows, filings, strict=True):
                filed = next(iter(filing.concepts), None)
                self._readings[document.fingerprint] = PoolRow(vector, classes, chances, filed)
        return [self._readings[key] for key in keys]

    def vectors_of(self, documents: Sequence[Document]) -> Floats:
        """Unit vectors, without most of what all documents have in common."""
        width = self.model.encoder.info.dimensions if self.model.encoder else _HASHED_DIMENSIONS
        vectors = np.array([each.vector for each in self.read(documents)], np.float32).reshape(-1, width)
        return unit(vectors - self._centre)

    def likeness(self, cosines: Floats) -> Floats:
        """A Gaussian kernel: 1 for the same text, and about a third at the distance of a typical neighbour."""
        return np.asarray(np.exp((cosines - 1) / np.float32(self._graph[1])), np.float32)

    @cached_property
    def neighbours(self) -> csr_array:
        """The likeness of each document to its nearest ones, itself among them."""
        cosines = self._graph[0]
        return csr_array((self.likeness(cosines.data), cosines.indices, cosines.indptr), shape=cosines.shape)

    @cached_property
    def _graph(self) -> tuple[csr_array, float]:
        """The cosines with the nearest neighbours, and the kernel's width."""
        size, count = len(self.vectors), min(_NEIGHBOURS, len(self.vectors))
        if not size:
            return csr_array(self.vectors[:, :0]), 1.0
        nearest, cosines = [], []
        for start in range(0, size, _ROWS_AT_ONCE):
            block = self.vectors[start : start + _ROWS_AT_ONCE] @ self.vectors.T
            nearest.append(np.argpartition(block, -count, axis=1)[:, -count:].copy())
            cosines.append(np.take_along_axis(block, nearest[-1], axis=1))
        cells = np.concatenate(cosines).ravel(), np.concatenate(nearest).ravel(), np.arange(size + 1) * count
        return csr_array(cells, shape=(size, size)), max(1 - float(np.median(cells[0])), _LEAST_REACH)

    def _hashed(self, documents: Sequence[Document]) -> Floats:
        """Each term's IDF, by feature hashing (Weinberger et al. 2009)."""
        vectors = np.zeros((len(documents), _HASHED_DIMENSIONS), np.float32)
        for vector, document in zip(vectors, documents, strict=True):
            terms = self._terms(document)
            hashes = np.array([crc32(term.encode(errors="ignore")) for term in terms], np.int64)
            rarity = np.log((len(self.documents) + 2) / (np.array([self._frequencies[term] for term in terms]) + 1))
            np.add.at(vector, hashes % _HASHED_DIMENSIONS, np.where(hashes >> 31, rarity, -rarity))
        return unit(vectors)

    def _terms(self, document: Document) -> list[str]:
        return list(dict.fromkeys(self.model.analyzer.terms(text_of(document)[:1000])))
