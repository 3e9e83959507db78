"""Proposed concepts: the topics among the documents without a place, each with a name and a parent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.dense import unit
from rubricator.core.clustering.agglomeration import agglomerate
from rubricator.core.clustering.wordstream import read_words
from rubricator.core.discovery.naming import Namer
from rubricator.core.discovery.topics import branches, centroids, find_topics, latent_vectors
from rubricator.core.documents import Document
from rubricator.core.encoder import Encoder, opening, text_of
from rubricator.core.rubric import Filing
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text.excerpts import shorten
from rubricator.core.text.stop_words import Vocabulary

SAMPLES = 8
_TITLE, _TEXT, _SHOWN = 200, 1500, 200
_OUTNUMBERED = 1.5
"""A topic is the fringe of a known concept if this many times as many filed documents lie among its own."""
_RELATED = 0.05
_FEWEST_IN_A_NEW_BRANCH = 3
_GUESSED = 0.7


@dataclass(frozen=True, slots=True)
class Sampled:
    """A document that stands for `weight` of its index. Without a model it has no filing."""

    document: Document
    filing: Filing | None = None
    weight: float = 1.0

    @property
    def is_placed(self) -> bool:
        return self.filing is not None and self.filing.status == "filed"


@dataclass(frozen=True, slots=True)
class Sample:
    id: str
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Proposal:
    """`path` ends in the `name`. It runs through `parent`, the id of a concept that exists, and perhaps a new branch.

    `documents` are the ids of its documents in the sample, the most typical first, and `samples` shows the first few.
    `size` estimates how many the whole index has. `phrases` are what they have in common.
    """

    path: tuple[str, ...]
    name: str
    parent: str | None
    size: int
    phrases: tuple[str, ...]
    documents: tuple[str, ...]
    samples: tuple[Sample, ...]


def propose(sample: Sequence[Sampled], taxonomy: Taxonomy, language: str, encoder: Encoder | None) -> list[Proposal]:
    """Branch by branch, the largest first. With an empty taxonomy they draft one of two levels."""
    sample = sorted((each for each in sample if text_of(each.document)), key=lambda each: each.document.id)
    placed = np.array([each.is_placed for each in sample], dtype=bool)
    if placed.all():
        return []
    documents, weights = [each.document for each in sample], np.array([each.weight for each in sample])
    vocabulary = Vocabulary(language, "")
    titles = [opening(each.title)[:_TITLE] for each in documents]
    words = read_words(titles, [opening(each.text)[:_TEXT] for each in documents], vocabulary)
    plain = encoder.encode([text_of(each) for each in documents]) if encoder else latent_vectors(words)
    vectors = unit(plain - np.average(plain, axis=0, weights=weights))

    rows = np.flatnonzero(~placed & plain.any(axis=1))
    # Five documents make a topic: three in a small index, and up to ten where there are thousands to cluster.
    smallest = max(int(np.clip(weights.sum() // 100, 3, 5)), len(rows) // 300)
    topics = [rows[found] for found in find_topics(vectors[rows], smallest)]
    topics = [_typical_first(vectors, each) for each in topics if not _is_fringe(vectors, each, placed, weights)]
    topics.sort(key=lambda members: -weights[members].sum())
    namer = Namer(words, vocabulary, encoder, plain, (concept.label for concept in taxonomy))
    named = [(each, phrases, name) for each in topics if (name := namer.name(phrases := namer.phrases(each)))]
    topics = [members for members, _, _ in named]

    filings = [[filing for row in members if (filing := sample[row].filing)] for members in topics]
    places = _places(taxonomy, namer, topics, filings, centroids(vectors, topics))
    proposals = [
        Proposal(
            (*(taxonomy.labels(parent) if parent else ()), *filter(None, [branch]), name),
            name,
            parent,
            round(weights[members].sum()),
            tuple(phrases),
            tuple(documents[row].id for row in members),
            tuple(_shown(documents[row]) for row in members[:SAMPLES]),
        )
        for (members, phrases, name), (parent, branch) in zip(named, places, strict=True)
    ]
    sizes = Counter[tuple[str, ...]]()
    for each in proposals:
        sizes[each.path[:-1]] += each.size
    return sorted(proposals, key=lambda each: (-sizes[each.path[:-1]], each.path[:-1], -each.size))


def _typical_first(vectors: Floats, members: Ints) -> Ints:
    return members[np.argsort(-vectors[members] @ vectors[members].mean(axis=0), kind="stable")]


def _is_fringe(vectors: Floats, members: Ints, placed: Flags, weights: Floats) -> bool:
    total = vectors[members].sum(axis=0, keepdims=True)
    # Each member is compared with the others alone, as the filed documents are.
    edge = np.median((vectors[members] * unit(total - vectors[members])).sum(axis=1))
    among = placed & (vectors @ unit(total)[0] >= edge)
    return bool(weights[among].sum() > _OUTNUMBERED * weights[members].sum())


def _places(
    taxonomy: Taxonomy, namer: Namer, topics: Sequence[Ints], filings: Sequence[Sequence[Filing]], centres: Floats
) -> list[tuple[str | None, str | None]]:
    """Each topic's parent, and the name of a new branch between the two.

    A topic goes where its documents stopped. Of the rest, those with several like them share a new branch, and the
    others go beside the model's guesses.
    """
    stopped = [
        _commonest(taxonomy, [each.concepts[0] if each.concepts else None for each in own], 0.5) for own in filings
    ]
    root = _commonest(taxonomy, [each.id for each in taxonomy if not taxonomy.children(each.id)], 1, above=True)
    places: list[tuple[str | None, str | None]] = [
        (stop or _commonest(taxonomy, [each.guess for each in own], _GUESSED, above=True) or root, None)
        for stop, own in zip(stopped, filings, strict=True)
    ]
    orphans = np.flatnonzero([stop is None for stop in stopped])
    centres = centres[orphans]
    groups = agglomerate(centres @ centres.T, _RELATED, _FEWEST_IN_A_NEW_BRANCH) if len(taxonomy) else branches(centres)
    for group in groups:
        branch = namer.name_branch(np.concatenate([topics[number] for number in orphans[group]]))
        for number in orphans[group]:
            places[number] = root, branch
    return places


def _commonest(taxonomy: Taxonomy, concepts: Sequence[str | None], share: float, *, above: bool = False) -> str | None:
    """The deepest concept at or `above` this share of the concepts."""

    def holders(concept: str) -> Iterable[str]:
        return (each for each in taxonomy.lineage(concept) if not (above and each == concept))

    counts = Counter(holder for concept in concepts if concept for holder in holders(concept))
    enough = [concept for concept, count in counts.items() if count >= share * len(concepts)]
    return max(enough, key=lambda concept: (len(taxonomy.labels(concept)), counts[concept]), default=None)


def _shown(document: Document) -> Sample:
    return Sample(document.id, *(shorten(opening(part), _SHOWN) for part in (document.title, document.text)))
