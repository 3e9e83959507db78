"""Attribute discovery: clusters of a concept's documents, with their phrases (the paper's section 3.2, step 1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.attributes.markers import Markers, Masker, find_markers
from rubricator.core.documents import Document
from rubricator.core.learning.features.masked_ngrams import MaskedVectorizer
from rubricator.core.rules.mining import SharedPhrases, shared_phrases
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer
from rubricator.core.text.stop_words import Role, Vocabulary

MAX_DISCOVERY_DOCUMENTS = 2000
_MOST_CLUSTERS = 15
_PHRASES = 6
# Words that any text may hold are mostly filler, such as "also", but some name an attribute, as "causes" does.
_FILLER_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Discovery:
    """`members` are places in the list of documents, the most typical first."""

    phrases: tuple[str, ...]
    members: tuple[int, ...]


def discover(
    documents: Sequence[Document],
    concepts: Sequence[str | None],
    taxonomy: Taxonomy,
    analyzer: Analyzer,
    count: int | None = None,
) -> list[Discovery]:
    """The largest cluster first. Concepts' names are masked, or the clusters would be those of subjects."""
    from scipy.cluster.hierarchy import fcluster, linkage

    tokens = analyzer.documents(documents)
    if len(documents) < 2 or not len(tokens.ids):
        return []
    named = Masker(Markers({}, ()), taxonomy, analyzer)(tokens, concepts)
    common = find_markers(tokens, concepts, np.zeros(len(documents), dtype=np.int64), named).common
    masked = Masker(Markers({}, common), taxonomy, analyzer)(tokens, concepts)
    matrix = MaskedVectorizer.fit(tokens, masked, word_order=True).matrix(tokens, masked)
    count = count or int(np.clip(np.sqrt(len(documents)) * 0.8, 2, _MOST_CLUSTERS))
    points = _embed((matrix @ matrix.T).toarray(), concepts, count)
    labels = fcluster(linkage(points, "ward"), count, "maxclust")

    phrases, vocabulary = shared_phrases(tokens, masked, 2), Vocabulary(analyzer.language, query="")
    found = []
    for inside in (labels == label for label in np.unique(labels)):
        members = np.flatnonzero(inside)
        typical = np.argsort(-points[members] @ points[members].mean(axis=0), kind="stable")
        found.append(Discovery(_telling(phrases, inside, vocabulary), tuple(members[typical].tolist())))
    return sorted(found, key=lambda each: -len(each.members))


def _embed(similarities: Floats, concepts: Sequence[str | None], dimensions: int) -> Floats:
    """Kernel PCA, with each document at length 1."""
    numbers: Ints = np.unique([concept or "" for concept in concepts], return_inverse=True)[1]
    same = numbers[:, None] == numbers
    pairs = same & ~np.eye(len(same), dtype=bool)
    if pairs.any() and not same.all():
        # Two documents of one concept are alike in their subject, which is not what is sought.
        similarities[pairs] -= similarities[pairs].mean() - similarities[~same].mean()
    np.fill_diagonal(similarities, similarities.mean(axis=0))
    centred = similarities - similarities.mean(axis=0) - similarities.mean(axis=1)[:, None] + similarities.mean()
    values, vectors = np.linalg.eigh(centred)
    points = vectors[:, -dimensions:] * np.sqrt(np.maximum(values[-dimensions:], 0))
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9))


def _telling(phrases: SharedPhrases, inside: Flags, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Those that are far commoner in the cluster than outside it, longer ones preferred, and none part of another."""
    within = phrases.documents @ inside.astype(np.float64)
    share, elsewhere = within / inside.sum(), (np.diff(phrases.documents.indptr) - within + 1) / ((~inside).sum() + 2)
    scores = (within > 1) * share * np.log(np.maximum(share, 1e-9) / elsewhere) * phrases.lengths**0.3
    weighed = {}
    for number in np.argsort(-scores, kind="stable")[: 30 * _PHRASES]:
        text = phrases.text(number)
        roles = [word.role for word in vocabulary.words(text)]
        if scores[number] > 0 and roles and Role.STOP not in (roles[0], roles[-1]):
            weighed[text] = scores[number] * (1 if Role.TELLING in roles else _FILLER_WEIGHT)
    chosen: list[str] = []
    for text in sorted(weighed, key=weighed.__getitem__, reverse=True):
        words = {word for word in text.split() if len(word) > 3} or set(text.split())
        if words.isdisjoint(" ".join(chosen).split()):
            chosen.append(text)
    return tuple(chosen[:_PHRASES])
