"""A list of results as the clusterers see it, and what they make of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.clustering.labels import Label, Labeller
from rubricator.core.clustering.passages import best_passages
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.suffixes import build_suffix_tree
from rubricator.core.clustering.wordstream import read_words
from rubricator.core.documents import Document
from rubricator.core.dossiers.notes import Note, Reader
from rubricator.core.text import plain_text
from rubricator.core.text.excerpts import shorten
from rubricator.core.text.legal_stop_words import are_laws
from rubricator.core.text.stop_words import Vocabulary
from rubricator.errors import InputError

MAX_HITS = 2000
MAX_QUERY_LENGTH = 10_000
_TITLE_LENGTH = 400
_WEIGHT_BY_ROLE = np.array([0, 0.3, 0, 0.4, 1])


@dataclass(frozen=True, slots=True)
class ResultList:
    """The hits of a query, best first. `keywords` has each document's concepts or other metadata, by its id.

    `notes` may be anyone's: those that `reader` may not see are never read.
    """

    query: str
    documents: Sequence[Document]
    keywords: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    reader: Reader | None = None

    def __post_init__(self) -> None:
        if len(self.documents) > MAX_HITS:
            raise InputError(f"{len(self.documents):,} results are too many to cluster: give the best {MAX_HITS:,}")
        if len(self.query) > MAX_QUERY_LENGTH:
            raise InputError(f"the query is longer than the limit of {MAX_QUERY_LENGTH:,} characters")


@dataclass(frozen=True, slots=True, eq=False)
class Draft:
    """A cluster's results, by their places in the list, and the labels that would suit it, the best first."""

    members: Ints
    labels: Sequence[Label]


class AnalyzedResults:
    """Reads a result list once for all clusterers. A document that is listed twice counts once."""

    def __init__(self, listed: ResultList, profile: Profile, language: str, banned: Sequence[str]) -> None:
        by_id: dict[str, Document] = {}
        for document in listed.documents:
            by_id.setdefault(document.id, document)
        self.ids = list(by_id)
        self.profile = profile
        self.reader = listed.reader
        self.keywords = [listed.keywords.get(document_id, ()) for document_id in self.ids]
        self.notes = [note for note in listed.notes if note.document in by_id and note.is_visible_to(listed.reader)]

        documents = list(by_id.values())
        self.vocabulary = Vocabulary(language, listed.query, profile.stemming, profile.stop_words)
        titles = [shorten(plain_text(document.title), _TITLE_LENGTH) for document in documents]
        passages = best_passages(documents, self.vocabulary.analyzer, listed.query)
        # A keyword such as "Treaty" is somebody's choice, so only the texts lose the words of legal drafting.
        of_texts = Vocabulary(language, listed.query, profile.stemming, profile.stop_words, of_laws=are_laws(documents))
        self.words = read_words(titles, ["\n".join(own) for own in passages], of_texts)
        self.tree = build_suffix_tree(self.words)
        self.keyword_vocabulary = Vocabulary(language, "", profile.stemming, profile.stop_words)
        self.labels = Labeller(self.words, self.tree, self.vocabulary, self.keyword_vocabulary, banned)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def term_weights(self) -> Floats:
        """Among one query's results a frequent word marks a large subtopic, so rarity counts only by its root."""
        size, ids = len(self.words.terms), self.words.ids
        by_role = np.bincount(ids, _WEIGHT_BY_ROLE[self.words.roles], size) / np.maximum(
            np.bincount(ids, None, size), 1
        )
        weights: Floats = by_role * self.words.distinction * self.rarity(self.words.holders)
        return weights

    @cached_property
    def vectors(self) -> csr_array:
        """Results by terms, weighted."""
        counts = self.words.counts
        weights = (1 + np.log(counts.data)) * self.term_weights[counts.indices]
        return csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)

    def rarity(self, holders: Ints) -> Floats:
        rarity: Floats = np.sqrt(np.log1p(len(self) / np.maximum(holders, 1)))
        return rarity


class Clusterer(Protocol):
    def __call__(self, results: AnalyzedResults, /) -> list[Draft]:
        """The clusters that choose their labels first come first."""


def name_drafts(drafts: Sequence[Draft]) -> list[tuple[Label, Ints]]:
    """Each cluster takes its best label that is still free. One with none left joins the holder of its best."""
    named: dict[Label, Ints] = {}
    holders: dict[str, Label] = {}
    for draft in drafts:
        for label in draft.labels:
            if label.key not in holders and label.text.casefold() not in holders:
                holders[label.key] = holders[label.text.casefold()] = label
                named[label] = draft.members
                break
        else:
            for label in draft.labels[:1]:
                holder = holders.get(label.key) or holders[label.text.casefold()]
                named[holder] = np.union1d(named[holder], draft.members)
    return list(named.items())
